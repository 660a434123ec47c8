/* Writes the small traces of spans.h. */
#include "spans.h"

#include "support.h"

enum { FIRST_MICROSECOND = 1000 };

static void add_span(Buffer *text, const Span *span)
{
    buffer_printf(text,
                  "{'ph': 'X', 'cat': '%s', 'name': '%s', 'pid': %d, 'tid': %d, 'ts': %.3f, "
                  "'dur': %.3f, 'args': {'External id': 0",
                  span->category, span->name, span->pid, span->lane,
                  FIRST_MICROSECOND + span->start, span->end - span->start);
    if (span->launch)
        buffer_printf(text, ", 'correlation': %d", span->launch);
    if (span->arguments)
        buffer_printf(text, ", %s", span->arguments);
    buffer_add(text, "}}");
}

void write_spans(const char *path, const char *members, const Span *spans, size_t count)
{
    Buffer text = {0};
    buffer_printf(&text, "{%s 'traceEvents': [", members);
    for (size_t i = 0; i < count; i++) {
        buffer_add(&text, i ? ",\n" : "\n");
        add_span(&text, &spans[i]);
    }
    buffer_add(&text, "\n]}\n");
    write_json(path, text.bytes);
    buffer_free(&text);
}
