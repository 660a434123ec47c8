/* Walks protobuf fields in a file, and rewrites messages without a schema. */
#include "fields.h"
#include "../mark.h"
#include "gpuscope/base/json.h"
#include "gpuscope/base/secrets.h"

enum { DEEPEST_SCRUB = 24 };

bool protobuf_next(Window *window, Stretch *rest, FileField *field)
{
    if (rest->at >= rest->end)
        return false;
    Text head = window_read(window, rest->at, WIRE_LONGEST_HEAD);
    WireField wire;
    const char *after = wire_read_head(
        head.bytes, head.bytes + MIN(head.length, (size_t)(rest->end - rest->at)), &wire);
    if (!after)
        return false;

    int64_t body = rest->at + (after - head.bytes);
    uint64_t length = wire.type == WIRE_BYTES ? wire.integer : 0;
    bool is_cut = length > (uint64_t)(rest->end - body);
    *field = (FileField){wire.number,
                         wire.type,
                         wire.integer,
                         rest->at,
                         {body, is_cut ? rest->end : body + (int64_t)length},
                         is_cut};
    rest->at = field->body.end;
    return true;
}

Text protobuf_body(Window *window, const FileField *field)
{
    size_t length = (size_t)(field->body.end - field->body.at);
    if (field->is_cut || length > MOST_WINDOW_BYTES)
        return (Text){0};
    Text bytes = window_read(window, field->body.at, length);
    return bytes.length < length ? (Text){0} : (Text){bytes.bytes, length};
}

static bool is_text(Text bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        if ((unsigned char)bytes.bytes[i] < ' ' && bytes.bytes[i] != '\n' && bytes.bytes[i] != '\t')
            return false;
    return true;
}

/* Short text can pass for a message of numbers, but hardly for one with lengths that add up. */
static bool holds_more_bytes(Text bytes)
{
    bool has_bytes = false;
    for (WireField field; wire_next(&bytes, &field);)
        has_bytes |= field.type == WIRE_BYTES;
    return has_bytes && !bytes.length;
}

static void add_scrubbed(Buffer *out, Scrubber *scrubber, Text message, int depth)
{
    AUTO(buffer_free) Buffer inner = {0};
    Text label = {0}; /* a name stands before its value, and an option before its word */
    for (WireField field; wire_next(&message, &field);) {
        Text clean = field.bytes;
        if (depth < DEEPEST_SCRUB && holds_more_bytes(field.bytes)) {
            buffer_truncate(&inner, 0);
            add_scrubbed(&inner, scrubber, field.bytes, depth + 1);
            clean = text_of_buffer(&inner);
        } else if (field.bytes.length && is_text(field.bytes)) {
            clean = scrubber_clean(scrubber, label, field.bytes);
            bool is_label = secret_may_follow(field.bytes) || environment_is_under(field.bytes);
            label = is_label ? field.bytes : (Text){0};
        }
        /* Packed numbers can look like a message, so what is unchanged keeps its very bytes. */
        if (text_equals(clean, field.bytes))
            buffer_add_text(out, field.whole);
        else
            wire_add_bytes(out, field.number, clean);
    }
    buffer_add_text(out, message); /* what is no field, if it was no message after all */
}

void protobuf_add_scrubbed(Buffer *out, Scrubber *scrubber, Text message)
{
    if (scrubber)
        add_scrubbed(out, scrubber, message, 0);
    else
        buffer_add_bytes(out, message.bytes, message.length);
}

void protobuf_add_mark(Buffer *out, const FileSlice *slice)
{
    AUTO(buffer_free) Buffer mark = {0};
    mark_add(&mark, slice);
    wire_add_message(out, MARK_FIELD, &mark);
}

void protobuf_read_mark(Source *source, Text mark)
{
    AUTO(buffer_free) Buffer json = {0};
    buffer_add_bytes(&json, mark.bytes, mark.length);
    if (json_prepare(&json))
        mark_read(source, text_of_buffer(&json));
}

int64_t protobuf_estimate(const FileSlice *slice, int64_t fixed)
{
    const Source *source = &slice->trace->sources.items[slice->source];
    double share = ratio((int64_t)slice->events.count, source->fingerprint.events);
    int64_t bytes = fixed + (int64_t)(share * (double)(slice->input->file.contents.size - fixed));
    /* Protobuf is denser than the JSON that the codecs' ratios are for. */
    const int json_over_protobuf = 3;
    return slice->codec ? bytes * json_over_protobuf / slice->codec->usual_ratio : bytes;
}
