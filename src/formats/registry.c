/* The table of formats, and the search through it for the one that reads a file. */
#include "gpuscope/formats/registry.h"

#include "gpuscope/formats/digest.h"
#include "refusal.h"

extern const Format nsys_format, nsys_report_format, nvprof_format, rocpd_format, rpd_format,
    deepview_time_format, deepview_memory_format, deepview_analysis_format, xplane_format,
    perfetto_format, snapshot_format, rocprof_csv_format, rocprof_json_format, chrome_format;

/* Each is asked in turn, so one that accepts more stands later. */
static const Format *const formats[] = {
    &digest_format,        &nsys_format,
    &nsys_report_format,   &nvprof_format,
    &rocpd_format,         &rpd_format,
    &deepview_time_format, &deepview_memory_format,
    &xplane_format,        &perfetto_format,
    &snapshot_format,      &rocprof_csv_format,
    &rocprof_json_format,  &deepview_analysis_format,
    &chrome_format,
};

enum { HEAD_BYTES = 64 << 10, BEGINNING_BYTES = 4 << 20 };

static ProbeResult ask_formats(Probe *probe)
{
    const Codec *codec = probe->input->file.contents.codec;
    if (codec && !probe->head.length) {
        error_set(probe->error, "a %s file with nothing readable in it; copy it again",
                  codec->name);
        return PROBE_FAILED;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        ProbeResult result = formats[i]->probe(formats[i], probe);
        if (result == PROBE_YES)
            probe->input->format = formats[i];
        if (result != PROBE_NO)
            return result;
    }
    probe->input->is_foreign = true;
    refusal_explain(probe);
    return PROBE_NO;
}

/* The probe has all but its head. */
static bool identify(Probe *probe)
{
    ProbeResult result = PROBE_CONVERTED;
    while (result == PROBE_CONVERTED) {
        char bytes[HEAD_BYTES + 1];
        Stream *stream = stream_open(&probe->input->file.contents, 0, NULL);
        size_t length = stream_read(stream, bytes, HEAD_BYTES);
        bytes[length] = '\0';
        bool is_readable = stream_check(stream, probe->error);
        stream_close(stream);
        if (!is_readable)
            return false;
        probe->head = (Text){bytes, length};
        result = ask_formats(probe);
        messages_free(&probe->tables);
        probe->has_listed_tables = false;
        probe->head = (Text){0};
    }
    return result == PROBE_YES;
}

FileGlance input_glance(const char *path)
{
    Input input = {0};
    Error ignored;
    Probe probe = {.input = &input, .is_glance = true, .stated_rank = NO_RANK, .error = &ignored};
    FileGlance glance = {.is_blank = !input_file_open(&input.file, path, NULL, &ignored) ||
                                     !input.file.contents.size};
    if (!glance.is_blank)
        identify(&probe);
    glance.is_trace = !glance.is_blank && !input.is_foreign && input.format != &digest_format;
    glance.stated_rank = probe.stated_rank;
    glance.loads_parts = input.format && input.format->loads_parts && !input.file.contents.codec;
    input_close(&input);
    return glance;
}

bool input_open(Input *input, const char *path, Progress *progress, Error *error)
{
    *input = (Input){0};
    if (input_file_open(&input->file, path, progress, error) &&
        identify(&(Probe){.input = input, .progress = progress, .error = error}))
        return true;
    error_prefix(error, input->file.path);
    return false;
}

bool input_open_beginning(Input *input, const char *path, Error *error)
{
    *input = (Input){0};
    return input_file_open(&input->file, path, NULL, error) &&
           (input_glance(path).loads_parts ||
            input_file_keep_beginning(&input->file, BEGINNING_BYTES, error)) &&
           identify(&(Probe){.input = input, .error = error});
}

bool input_adopt(Input *input, int descriptor, Error *error)
{
    *input = (Input){0};
    return input_file_adopt(&input->file, descriptor, NULL, error) &&
           identify(&(Probe){.input = input, .error = error});
}

void input_close(Input *input)
{
    input_file_close(&input->file);
    (input->format && input->format->free_state ? input->format->free_state
                                                : memory_free)(input->state);
    messages_free(&input->notes);
}
