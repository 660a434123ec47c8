/* The table of formats, and the search through it for the one that reads a file. */
#include "gpuscope/formats/registry.h"

#include "refusal.h"

extern const Format nsys_format, nsys_report_format, nvprof_format, rocpd_format, rpd_format,
    deepview_time_format, deepview_memory_format, deepview_analysis_format, xplane_format,
    perfetto_format, snapshot_format, rocprof_csv_format, rocprof_json_format, chrome_format;

/* Each is asked in turn, so one that accepts more stands later. */
static const Format *const formats[] = {
    &nsys_format,
    &nsys_report_format,
    &nvprof_format,
    &rocpd_format,
    &rpd_format,
    &deepview_time_format,
    &deepview_memory_format,
    &xplane_format,
    &perfetto_format,
    &snapshot_format,
    &rocprof_csv_format,
    &rocprof_json_format,
    &deepview_analysis_format,
    &chrome_format,
};

enum { HEAD_BYTES = 64 << 10 };

static Verdict ask_formats(Probe *probe)
{
    const Codec *codec = probe->input->file.contents.codec;
    if (codec && !probe->head.length) {
        error_set(probe->error, "a %s file with nothing readable in it; copy it again",
                  codec->name);
        return PROBE_FAILED;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Verdict verdict = formats[i]->probe(formats[i], probe);
        if (verdict == PROBE_YES)
            probe->input->format = formats[i];
        if (verdict != PROBE_NO)
            return verdict;
    }
    probe->input->is_foreign = true;
    refusal_explain(probe);
    return PROBE_NO;
}

static bool identify(Input *input, Progress *progress, Error *error)
{
    Verdict verdict = PROBE_CONVERTED;
    while (verdict == PROBE_CONVERTED) {
        char bytes[HEAD_BYTES + 1];
        Stream *stream = stream_open(&input->file.contents, 0, NULL);
        size_t length = stream_read(stream, bytes, HEAD_BYTES);
        bytes[length] = '\0';
        bool is_readable = stream_check(stream, error);
        stream_close(stream);
        if (!is_readable)
            return false;
        Probe probe = {
            .input = input, .head = {bytes, length}, .progress = progress, .error = error};
        verdict = ask_formats(&probe);
        messages_free(&probe.tables);
    }
    return verdict == PROBE_YES;
}

bool input_open(Input *input, const char *path, Progress *progress, Error *error)
{
    *input = (Input){0};
    if (input_file_open(&input->file, path, progress, error) && identify(input, progress, error))
        return true;
    error_prefix(error, input->file.path);
    return false;
}

bool input_adopt(Input *input, int descriptor, Error *error)
{
    *input = (Input){0};
    return input_file_adopt(&input->file, descriptor, NULL, error) && identify(input, NULL, error);
}

void input_close(Input *input)
{
    input_file_close(&input->file);
    free(input->state);
    messages_free(&input->notes);
}
