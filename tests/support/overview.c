/* Writes the runs of overview.h, and reads their overviews. */
#include "overview.h"

#include "gpuscope/analysis/findings.h"
#include "support.h"

typedef struct {
    ARRAY(Span) spans;
    double now;
    int launches;
} Program;

static Program program;

void add_steps(int count, double length, const Span *spans, size_t span_count)
{
    enum { MOST_LAUNCHES = 10 };
    for (int step = 0; step < count; step++) {
        ARRAY_PUSH(program.spans, RANGE("step", program.now, program.now + length));
        for (size_t i = 0; i < span_count; i++) {
            Span span = spans[i];
            span.start += program.now;
            span.end += program.now;
            span.launch += span.launch ? program.launches : 0;
            ARRAY_PUSH(program.spans, span);
        }
        program.now += length;
        program.launches += MOST_LAUNCHES;
    }
}

void write_steps(const char *path, const char *members)
{
    write_spans(path, members, program.spans.items, program.spans.count);
    ARRAY_FREE(program.spans);
    program = (Program){0};
}

const char *rows_of(const char *path, const char *type, const char *columns)
{
    write_file("all", view_rows(path, "overview", format_text("type,%s", columns).text));
    return output_of("sed -n 's/^%s,//p' all", type);
}

const char *gains(const char *path)
{
    return rows_of(path, "finding", "name,gain_ns,gain_basis,what_if");
}

const char *words(const char *path)
{
    return rows_of(path, "finding", "finding");
}

const char *headline_of(const char *path)
{
    Recording recording;
    Error error;
    Buffer text = {0};
    open_whole(&recording, path);
    Subset *subset = subset_new(&recording.catalog, EVERYTHING, 1, NULL, &error);
    headline_add(&text, subset);
    subset_index(subset, 1);
    Selection whole = selection_of(subset, ALL_TIME, NULL);
    Advice advice = advice_find(&whole, &recording, (GivenPeaks){0});
    buffer_printf(&text, "\n%s|%s|%s|%zu", advice.problem ? advice.problem : "", advice.gain.text,
                  buffer_text(&advice.words), advice.others);
    write_file("headline", text.bytes);
    buffer_free(&text);
    advice_free(&advice);
    subset_free(subset);
    recording_close(&recording);
    return read_file("headline");
}
