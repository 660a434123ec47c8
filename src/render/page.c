/* Puts the page together, section by section. */
#include "gpuscope/render/page.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/render/picture.h"
#include "gpuscope/views/registry.h"
#include "parts.h"

#include <stdlib.h>

enum { USUAL_ROWS = 15 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';style-src "
    "'unsafe-inline'\">\n"
    "<style>\n"
    ":root{color-scheme:light "
    "dark;--back:#fff;--text:#1f2328;--faint:#656d76;--line:#d8dee4;--card:#f6f8fa;--warn:#c4432b}"
    "\n"
    "@media(prefers-color-scheme:dark){:root{--back:#0d1117;--text:#e6edf3;--faint:#8d96a0;--line:#"
    "30363d;--card:#161b22;--warn:#f0796a}}\n"
    "body{background:var(--back);color:var(--text);font:15px/1.5 "
    "system-ui,sans-serif;max-width:1200px;margin:2em auto;padding:0 1em}\n"
    "h1{margin:0;overflow-wrap:anywhere}h2{margin:1.6em 0 "
    ".1em}h3{margin:0;color:var(--warn)}p{margin:.3em 0;overflow-wrap:anywhere}\n"
    ".headline{font-size:1.2em}.faint{color:var(--faint)}.note{color:var(--warn)}\n"
    ".finding{background:var(--card);border-left:4px solid var(--warn);padding:.7em "
    "1em;margin:.7em 0}\n"
    ".remark,td{font:13px/1.5 ui-monospace,Menlo,Consolas,monospace}\n"
    ".wide{overflow-x:auto}svg{min-width:900px;margin-top:.5em}table{border-collapse:collapse;"
    "margin-top:.4em}\n"
    "th,td{padding:.15em .5em;text-align:right;white-space:nowrap;border-bottom:1px solid "
    "var(--line)}th{font-size:13px}\n"
    ".name{text-align:left}.bar{width:80px;min-width:80px}.bar i{display:block;height:.8em}\n"
    "</style>\n";

static void add_paragraph(Buffer *out, const char *class, const char *text)
{
    html_add_element(out, "p", format_text("class=\"%s\"", class).text, text);
    buffer_add(out, "\n");
}

static void add_heading(Buffer *out, const char *title, const char *subtitle)
{
    html_add_element(out, "h2", "", title);
    add_paragraph(out, "faint", subtitle);
}

/* Whoever gets the page must see that it is not of the whole run. */
static void add_choice(Buffer *out, const PageRequest *page)
{
    const Selection *selection = &page->request.selection;
    Range steps = selection->subset->steps;
    Range time = range_intersection(selection->range, selection->trace->extent);
    AUTO(buffer_free) Buffer words = {0};
    if (page->filter && *page->filter)
        buffer_printf(&words, " Filter: %s.", page->filter);
    if (!range_is_empty(steps))
        buffer_printf(&words, " Steps: %lld to %lld.", (long long)steps.start,
                      (long long)steps.end);
    if (!range_is_all(selection->range) && !range_is_empty(time))
        buffer_printf(&words, " Time: %s to %s.", format_instant(time.start, MICROSECOND).text,
                      format_instant(time.end, MICROSECOND).text);
    if (words.length)
        add_paragraph(out, "note", "All that follows is of a part of the run.");
    if (words.length)
        add_paragraph(out, "remark", words.bytes);
}

static void add_top(Buffer *out, const PageRequest *page)
{
    const Trace *trace = page->request.selection.trace;
    AUTO(buffer_free) Buffer headline = {0};
    views_for(trace)->add_headline(&headline, page->request.selection.subset);
    buffer_add(out, head);
    html_add_element(out, "title", "", page->name);
    buffer_add(out, "\n</head>\n<body>\n");
    html_add_element(out, "h1", "", page->name);
    add_paragraph(out, "headline", buffer_text(&headline));
    if (trace->prediction)
        add_paragraph(out, "note", trace->prediction);
    for (size_t i = 0; i < trace->warnings.count; i++)
        add_paragraph(out, "note", trace->warnings.items[i]);
    add_choice(out, page);
}

static void add_finding(Buffer *out, const Table *overview, size_t row)
{
    buffer_add(out, "<div class=\"finding\">");
    html_add_element(out, "h3", "", table_get(overview, row, "name").text);
    add_paragraph(out, "", table_get(overview, row, "finding").text);
    const char *remarks = overview->rows.items[row].remarks;
    AUTO(buffer_free) Buffer line = {0};
    Text part;
    for (Text rest = remarks ? text_of(remarks) : (Text){0}; text_split(&rest, "\n", &part);) {
        buffer_truncate(&line, 0);
        buffer_add_text(&line, part);
        add_paragraph(out, "remark", line.bytes);
    }
    buffer_add(out, "</div>\n");
}

static void add_findings(Buffer *out, const Table *overview)
{
    add_heading(out, "What to fix",
                overview->first_notable ? "The largest gain first. Gains are predictions." : "");
    for (size_t i = 0; i < overview->notes.count; i++)
        add_paragraph(out, "", overview->notes.items[i]);
    for (size_t row = 0; row < overview->rows.count; row++)
        if (overview->rows.items[row].subject.topic == TOPIC_PROBLEM)
            add_finding(out, overview, row);
}

static void add_timeline(Buffer *out, Selection selection)
{
    Range typical = steps_typical(catalog_steps(selection.catalog), 1);
    bool is_typical = range_length(typical) && range_is_all(selection.range) &&
                      range_is_empty(selection.subset->steps);
    if (is_typical)
        selection.range = typical;
    add_heading(
        out, is_typical ? "A typical step" : "Timeline",
        "A colour is a family of kernels, as in the bar below. Point at a box for its name.");
    buffer_add(out, "<div class=\"wide\">");
    picture_write_timeline(out, &selection, PICTURE_IN_PAGE);
    buffer_add(out, "</div>\n");
}

static void add_flame(Buffer *out, const ViewRequest *request)
{
    Flame flame;
    flame_build(&flame, *request, FLAME_GPU_TIME, false);
    if (flame.total && flame.table.order.count > 1) {
        add_heading(out, "Flame graph",
                    flame.measure == FLAME_CPU_TIME
                        ? "Each box is as wide as its CPU time, and lies under its caller."
                        : "Each box is as wide as the GPU time that it launched, and lies under "
                          "its caller.");
        buffer_add(out, "<div class=\"wide\">");
        picture_write_flame(out, &flame);
        buffer_add(out, "</div>\n");
    }
    flame_free(&flame);
}

static void add_table(Buffer *out, const View *view, Table *table)
{
    if (!table->order.count)
        return;
    int prose = table_find_flagged(table, COLUMN_PROSE);
    add_heading(out, view->title, view->question);
    if (prose != NO_COLUMN)
        table->columns[prose].flags |= COLUMN_RARE;
    for (size_t i = 0; i < table->notes.count && prose == NO_COLUMN; i++)
        add_paragraph(out, "", table->notes.items[i]);
    html_add_table(out, table);
    if (table_count_left_out(table))
        add_paragraph(
            out, "faint",
            format_text("… and %s more", format_count((int64_t)table_count_left_out(table)).text)
                .text);
}

static void add_usual_tables(Buffer *out, const ViewRequest *request, const View *overview_view,
                             Table *overview)
{
    AUTO_FREE ViewList views = {0};
    views_list_for_summary(&views, request->selection.trace);
    for (size_t i = 0; i < views.count; i++) {
        if (views.items[i] == overview_view) {
            add_table(out, overview_view, overview);
            continue;
        }
        Table table;
        view_build(views.items[i], *request, &table);
        if (!progress_cancelled(request->selection.progress)) {
            table_keep_best(&table, views.items[i]->ignores_top ? 0 : USUAL_ROWS);
            add_table(out, views.items[i], &table);
        }
        table_free(&table);
    }
}

void page_write(Buffer *out, const PageRequest *page)
{
    const ViewRequest *request = &page->request;
    const ViewSet *views = views_for(request->selection.trace);
    const View *overview_view = views_find(views, TEXT("overview"));
    Table overview;
    view_build(overview_view, *request, &overview);
    add_top(out, page);
    if (views != &report_views)
        add_findings(out, &overview);
    if (views->has_timeline) {
        add_timeline(out, request->selection);
        add_flame(out, request);
    }
    if (!page->table_count)
        add_usual_tables(out, request, overview_view, &overview);
    for (size_t i = 0; i < page->table_count; i++)
        add_table(out, page->views[i], &page->tables[i]);
    buffer_add(out, "<p class=\"faint\">Made by gpuscope.</p>\n</body>\n</html>\n");
    table_free(&overview);
}
