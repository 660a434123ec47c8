/* Finds the events in a stream of JSON, and its way back after damage. */
#include "scan.h"

#include <inttypes.h>

#include "gpuscope/base/units.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    READ_BYTES = 256 << 10,
    BRIEF_READ_BYTES = 2 << 10, /* where most of the text will be passed over */
    LARGEST_VALUE = 256 << 20,
    REPAIR_REACH = 128 << 10, /* a damaged value longer than this is skipped */
    NEAR_END = 8,       /* a failure this close to the end of the buffer may only want more bytes */
    REPAIR_EFFORT = 32, /* bytes that repairs may look at, per byte of the file */
};

typedef struct {
    Stream *stream;
    const JsonVisitor *visitor;
    ScanReport *report;
    Error *error;
    char *buffer;
    size_t capacity;
    const char *at, *end;
    int64_t buffer_offset;
    int64_t effort;
    bool is_at_end, has_stopped;
    KeyIndex keys;
    Repaired repaired;
    JsonEvent event;
} Scanner;

static int64_t offset_of(const Scanner *scanner)
{
    return scanner->buffer_offset + (scanner->at - scanner->buffer);
}

static size_t available(const Scanner *scanner)
{
    return (size_t)(scanner->end - scanner->at);
}

static void count_damage(const Scanner *scanner, Damage *damage)
{
    if (!damage->count++)
        damage->first_offset = offset_of(scanner);
}

/* Drops what has been read and reads on, at least doubling what is left. False if there is no more.
 */
static bool read_at_least(Scanner *scanner, size_t least)
{
    size_t kept = available(scanner);
    if (kept > LARGEST_VALUE && !scanner->has_stopped) {
        error_set(scanner->error,
                  "the value at byte %" PRId64
                  " is larger than %s, which no trace event is; the file is damaged",
                  offset_of(scanner), format_bytes(LARGEST_VALUE).text);
        scanner->has_stopped = true;
    }
    if (scanner->is_at_end || scanner->has_stopped)
        return false;
    scanner->buffer_offset = offset_of(scanner);
    memmove(scanner->buffer, scanner->at, kept);
    size_t wanted = MAX(kept, least);
    if (kept + wanted > scanner->capacity) {
        scanner->capacity = kept + wanted;
        scanner->buffer = memory_resize(scanner->buffer, scanner->capacity + JSON_PADDING, 1);
    }
    size_t count = stream_read(scanner->stream, scanner->buffer + kept, wanted);
    memset(scanner->buffer + kept + count, 0, JSON_PADDING);
    scanner->is_at_end = count < wanted;
    scanner->at = scanner->buffer;
    scanner->end = scanner->buffer + kept + count;
    return true;
}

static bool read_more(Scanner *scanner)
{
    return read_at_least(scanner, scanner->visitor->take_prepared ? BRIEF_READ_BYTES : READ_BYTES);
}

static void look_ahead(Scanner *scanner, size_t bytes)
{
    if (available(scanner) < bytes)
        read_at_least(scanner, MAX(bytes - available(scanner), BRIEF_READ_BYTES));
}

/* Moves to the next token. False at the end of the file. */
static bool skip_space(Scanner *scanner)
{
    do
        scanner->at = json_skip_space(scanner->at);
    while (scanner->at == scanner->end && read_more(scanner));
    return scanner->at < scanner->end && !scanner->has_stopped;
}

/* Parses the value here without moving, reading on as far as it needs. Returns its end, or NULL. */
static const char *parse_strictly(Scanner *scanner, bool is_event)
{
    for (;;) {
        const char *end = scanner->at;
        bool is_valid = is_event ? event_parse(&scanner->keys, &end, &scanner->event)
                                 : json_skip_value(&end, 0);
        if (!is_valid)
            scanner->effort += end - scanner->at;
        if (scanner->end - end > NEAR_END || !read_more(scanner))
            return is_valid ? end : NULL;
    }
}

static const char *parse_repairing(Scanner *scanner, bool is_event)
{
    look_ahead(scanner, REPAIR_REACH);
    Repaired *repaired = &scanner->repaired;
    bool is_repaired =
        json_repair(scanner->at, scanner->at + MIN(available(scanner), REPAIR_REACH), repaired);
    scanner->effort += repaired->end - scanner->at;
    if (scanner->effort > LARGEST_VALUE + offset_of(scanner) * REPAIR_EFFORT) {
        error_set(scanner->error,
                  "it is too badly damaged to be read, from about byte %" PRId64
                  " on; record or copy it again",
                  scanner->report->skipped.first_offset);
        scanner->has_stopped = true;
    }
    const char *text = repaired->text.bytes;
    if (!is_repaired || (is_event && (!event_parse(&scanner->keys, &text, &scanner->event) ||
                                      scanner->event.has_duplicate)))
        return NULL;
    for (Repair repair = 0; repair < REPAIR_COUNT; repair++)
        if (repaired->kinds >> repair & 1)
            count_damage(scanner, &scanner->report->repairs[repair]);
    return repaired->end;
}

static bool pass_prepared(Scanner *scanner)
{
    const JsonVisitor *visitor = scanner->visitor;
    int64_t end = offset_of(scanner);
    scanner->has_stopped |=
        visitor->take_prepared && !visitor->take_prepared(visitor->context, &end);
    size_t length = (size_t)(end - offset_of(scanner));
    if (length > available(scanner)) {
        stream_skip(scanner->stream, length - available(scanner));
        scanner->buffer_offset += (int64_t)(length - available(scanner));
    }
    scanner->at += MIN(length, available(scanner));
    return length;
}

static bool scan_event(Scanner *scanner)
{
    const char *end = parse_strictly(scanner, true);
    if (!end && *scanner->at == '{')
        end = parse_repairing(scanner, true);
    if (!end)
        return false;
    scanner->event.offset = offset_of(scanner);
    scanner->at = end;
    scanner->has_stopped |= !scanner->visitor->event(scanner->visitor->context, &scanner->event);
    return true;
}

/* Whether the bracket here closes the array of events: the file or its top-level object goes on. */
static bool closes_events(Scanner *scanner)
{
    look_ahead(scanner, REPAIR_REACH);
    const char *next = json_skip_space(scanner->at + 1);
    if (*next == '}')
        next = json_skip_space(next + 1);
    else if (*next == ',')
        return *json_skip_space(next + 1) == '"';
    return next == scanner->end;
}

/* Moves past an unreadable event to the next object that is one, or to the end of the array.
 * False if the file ends first. */
static bool resume(Scanner *scanner)
{
    char previous = *scanner->at++;
    for (; skip_space(scanner); previous = *scanner->at++) {
        if (*scanner->at == ']' && previous == '}' && closes_events(scanner))
            return true;
        if (*scanner->at != '{' || previous == ':')
            continue;
        bool is_object = parse_strictly(scanner, true) || parse_repairing(scanner, true);
        if (is_object && event_has(&scanner->event, KEY_PHASE))
            return true;
    }
    return false;
}

static void skip_event(Scanner *scanner)
{
    ScanReport *report = scanner->report;
    ScanReport before = *report;
    int64_t offset = offset_of(scanner);
    bool has_resumed = resume(scanner);
    *report = before; /* repairs tried on the way are counted when their events are read */
    Damage *damage = has_resumed ? &report->skipped : &report->cut;
    if (!damage->count++)
        damage->first_offset = offset;
}

/* True if the array was closed. */
static bool scan_array(Scanner *scanner)
{
    scanner->at++;
    for (size_t items = 0, commas = 0; skip_space(scanner);) {
        if (*scanner->at == ',') {
            scanner->at++;
            commas++;
            continue;
        }
        bool is_closed = *scanner->at == ']';
        if (commas != (items && !is_closed))
            count_damage(scanner, &scanner->report->repairs[REPAIR_COMMA]);
        if (is_closed) {
            scanner->at++;
            return true;
        }
        bool is_read = pass_prepared(scanner) || scan_event(scanner);
        if (!is_read)
            skip_event(scanner);
        items = is_read;
        commas = 0;
    }
    return false;
}

static bool scan_events(Scanner *scanner, bool is_in_object)
{
    const JsonVisitor *visitor = scanner->visitor;
    scanner->report->has_events = true;
    scanner->has_stopped |=
        visitor->begin_events && !visitor->begin_events(visitor->context, is_in_object);
    bool is_closed = scan_array(scanner);
    scanner->has_stopped |= visitor->end_events && !visitor->end_events(visitor->context);
    return is_closed;
}

/* Skips a top-level value that is beyond repair, up to the events if they are still to come. */
static bool skip_to_events(Scanner *scanner)
{
    count_damage(scanner, &scanner->report->skipped);
    for (scanner->at++; skip_space(scanner); scanner->at++) {
        look_ahead(scanner, sizeof "\"traceEvents\"");
        if (text_starts(text_between(scanner->at, scanner->end), "\"traceEvents\""))
            return true;
    }
    scanner->report->skipped.count--;
    return false;
}

static bool scan_member(Scanner *scanner, Buffer *key)
{
    const char *end = *scanner->at == '"' ? parse_strictly(scanner, false) : NULL;
    if (!end)
        return skip_to_events(scanner);
    buffer_truncate(key, 0);
    buffer_add_bytes(key, scanner->at + 1, (size_t)(end - scanner->at) - 2);
    scanner->at = end;
    if (!skip_space(scanner))
        return false;
    if (*scanner->at != ':')
        return skip_to_events(scanner);
    scanner->at++;
    if (!skip_space(scanner))
        return false;
    if (*scanner->at == '[' && text_is(text_of_buffer(key), "traceEvents"))
        return scan_events(scanner, true);
    end = parse_strictly(scanner, false);
    bool is_valid = end && (end == scanner->end || strchr(",} \t\r\n", *end));
    if (!is_valid)
        end = parse_repairing(scanner, false);
    if (!end)
        return skip_to_events(scanner);
    Text value =
        is_valid ? text_between(scanner->at, end) : text_of_buffer(&scanner->repaired.text);
    scanner->has_stopped |=
        !scanner->visitor->member(scanner->visitor->context, text_of_buffer(key), value);
    scanner->at = end;
    return true;
}

static bool scan_object(Scanner *scanner)
{
    AUTO(buffer_free) Buffer key = {0};
    bool is_closed = false;
    for (scanner->at++; !is_closed && skip_space(scanner);) {
        is_closed = *scanner->at == '}';
        if (is_closed || *scanner->at == ',')
            scanner->at++;
        else if (!scan_member(scanner, &key))
            break;
    }
    return is_closed;
}

static Scanner *new_scanner(Stream *stream, const JsonVisitor *visitor, ScanReport *report,
                            Error *error)
{
    Scanner *scanner = memory_allocate(1, sizeof *scanner);
    *scanner = (Scanner){.stream = stream,
                         .visitor = visitor,
                         .report = report,
                         .error = error,
                         .buffer = memory_zeroed(JSON_PADDING, 1)};
    scanner->at = scanner->end = scanner->buffer;
    *report = (ScanReport){0};
    key_index_build(&scanner->keys);
    read_more(scanner);
    return scanner;
}

static bool finish_scanner(Scanner *scanner)
{
    stream_stop(scanner->stream);
    bool is_done = !scanner->has_stopped && stream_check(scanner->stream, scanner->error);
    buffer_free(&scanner->repaired.text);
    memory_free(scanner->buffer);
    memory_free(scanner);
    return is_done;
}

/* A protobuf can start with a newline and a bracket too, but JSON goes on with a quote or a
 * bracket. */
bool json_starts_document(Text head)
{
    const char *at = json_skip_space(
        head.bytes + (text_starts(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    const char *next = json_skip_space(at + (*at != '\0'));
    return (*at == '{' && (*next == '"' || *next == '}')) ||
           (*at == '[' && (*next == '{' || *next == ']'));
}

bool json_scan(Stream *stream, const JsonVisitor *visitor, ScanReport *report, Error *error)
{
    Scanner *scanner = new_scanner(stream, visitor, report, error);
    if (text_starts(text_between(scanner->at, scanner->end), BYTE_ORDER_MARK))
        scanner->at += strlen(BYTE_ORDER_MARK);
    skip_space(scanner);
    bool is_array = *scanner->at == '['; /* which the format allows to be left open */
    bool is_closed =
        is_array ? scan_events(scanner, false) : *scanner->at == '{' && scan_object(scanner);
    if (is_closed && skip_space(scanner))
        count_damage(scanner, &report->trailing);
    stream_stop(stream);
    if (!report->cut.count &&
        ((!is_closed && !is_array) || (!report->trailing.count && stream_is_cut(stream))))
        count_damage(scanner, &report->cut);
    report->size = offset_of(scanner);
    return finish_scanner(scanner);
}

bool json_scan_one(Stream *stream, const JsonVisitor *visitor, Error *error)
{
    ScanReport report;
    Scanner *scanner = new_scanner(stream, visitor, &report, error);
    bool is_read =
        scan_event(scanner) || FAIL(error, "the event is no longer there; open the file again");
    return finish_scanner(scanner) && is_read;
}

void scan_report_warn(const ScanReport *report, Messages *warnings)
{
    for (Repair repair = 0; repair < REPAIR_COUNT; repair++) {
        const Damage *damage = &report->repairs[repair];
        if (damage->count)
            messages_add(warnings, "invalid JSON repaired in %s, the first at byte %" PRId64 ": %s",
                         format_counted((int64_t)damage->count, "place").text, damage->first_offset,
                         repair_description(repair));
    }
    if (report->skipped.count)
        messages_add(warnings,
                     "%s skipped, the first at byte %" PRId64 ": invalid JSON beyond repair",
                     format_counted((int64_t)report->skipped.count, "event").text,
                     report->skipped.first_offset);
    if (report->cut.count)
        messages_add(warnings,
                     "partial: the file is cut short or damaged at byte %" PRId64
                     "; everything before that is loaded",
                     report->cut.first_offset);
    if (report->trailing.count)
        messages_add(warnings,
                     "partial: the trace ends at byte %" PRId64
                     ", and the text after it is not read",
                     report->trailing.first_offset);
}
