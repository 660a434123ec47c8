#include "gpuscope/views/view.h"

#include <strings.h>

static const View *const views[] = {
    &kernel_view,      &overview_view,       &device_view,       &operator_view,
    &step_view,        &idle_view,           &memory_view,       &distributed_view,
    &range_view,       &model_view,          &memcpy_view,       &api_view,
    &source_view,      &entry_operator_view, &entry_memory_view, &entry_source_view,
    &entry_facts_view, &entry_model_view,    &entry_device_view,
};

const View *view_at(size_t index, bool is_untimed)
{
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (views[i]->is_untimed == is_untimed && index-- == 0)
            return views[i];
    return NULL;
}

static bool is_called(Text name, const char *word)
{
    return word && strlen(word) == name.length && strncasecmp(name.bytes, word, name.length) == 0;
}

const View *view_find(Text name, bool is_untimed)
{
    for (size_t i = 0; view_at(i, is_untimed); i++) {
        const View *view = view_at(i, is_untimed);
        if (is_called(name, view->name) || is_called(name, view->paddle_name) ||
            is_called(name, format_text("%ss", view->name).text))
            return view;
    }
    return NULL;
}

void view_build(const View *view, ViewRequest request, Table *table)
{
    if (!(view->groupings & GROUPINGS(request.by)))
        request.by = BY_DEFAULT;
    table_init(table, view->columns, view->column_count);
    if (view->sort_key)
        table->sort_column = table_find_column(table, text_of(view->sort_key));
    progress_begin(request.selection.progress, "Computing", request.selection.trace->events.count);
    view->build(&request, table);
    if (!progress_cancelled(request.selection.progress))
        table_sort(table, 0);
}

/* Each takes the first of its columns that a table has. For kernels any CPU key means GPUTotal. */
static const struct {
    const char *name, *columns;
    bool is_reversed;
} paddle_keys[] = {
    {"CPUTotal", "cpu total", false},    {"CPUAvg", "cpu_avg total", false},
    {"CPUMax", "cpu_max total", false},  {"CPUMin", "cpu_min total", true},
    {"GPUTotal", "gpu_ns total", false}, {"GPUAvg", "gpu_avg avg", false},
    {"GPUMax", "gpu_max max", false},    {"GPUMin", "gpu_min min", true},
};

static int find_paddle_key(const char *key)
{
    for (int i = 0; i < (int)COUNT_OF(paddle_keys); i++)
        if (strcasecmp(key, paddle_keys[i].name) == 0)
            return i;
    return -1;
}

bool is_paddle_sort_key(const char *key)
{
    return find_paddle_key(key) >= 0;
}

bool table_choose_sort(Table *table, const char *key)
{
    int paddle = find_paddle_key(key);
    Text name;
    for (Text rest = text_of(paddle < 0 ? key : paddle_keys[paddle].columns);
         text_split(&rest, " ", &name);) {
        int column = table_find_column(table, name);
        if (column < 0 || (paddle >= 0 && table->sort_column == UNSORTED))
            continue;
        table->sort_column = column;
        table->is_reversed =
            paddle >= 0 && paddle_keys[paddle].is_reversed && text_ends(name, "min");
        return true;
    }
    return false;
}
