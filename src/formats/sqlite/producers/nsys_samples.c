/* Reads Nsight Systems' samples of stacks, and its records of threads getting and leaving cores. */
#include "nsys_samples.h"

#include "gpuscope/base/search.h"

/* The stack that is being read, innermost frame first. */
typedef struct {
    const FoundRow *sample; /* NULL while rows are passed over */
    int64_t id;
    ThreadSeries series;
    ARRAY(StackFrame) frames;
    NumberMap symbols; /* the builder's, by string id and how the string is read */
} OpenStack;

typedef enum { AS_FUNCTION, AS_LIBRARY, AS_PYTHON, READING_COUNT } SampleReading;

/* Stacks that were taken as a thread left its core count no cycles, and are no samples. */
static bool is_sample(const void *context, const Cells *cells)
{
    (void)context;
    return !cells_have(cells, CELL_VALUE) || cells->value[CELL_VALUE];
}

static int compare_ids(const void *first, const void *second)
{
    return COMPARE(((const FoundRow *)first)->key, ((const FoundRow *)second)->key);
}

void samples_read_times(NsysSession *session, const Load *load, const Database *database)
{
    static const char *const tables[STACK_SERIES_COUNT] = {"COMPOSITE_EVENTS", "PYTHON_SAMPLES"};
    for (size_t series = 0; series < STACK_SERIES_COUNT; series++) {
        RowRequest request = {.database = database,
                              .table = tables[series],
                              .columns = {[CELL_START] = "start",
                                          [CELL_THREAD] = "globalTid",
                                          [CELL_KEY] = "id",
                                          [CELL_VALUE] = "cpuCycles"},
                              .window = ALL_TIME};
        session->samples[series] = pieces_find(readers_of(load), request, is_sample);
        ARRAY_SORT(session->samples[series], compare_ids);
    }
}

/* Nsight Systems stores Python's "<module>" as HTML. */
static void add_unescaped(Buffer *out, Text text)
{
    for (size_t i = 0; i < text.length; i++) {
        Text rest = {text.bytes + i, text.length - i};
        bool is_escape = text_starts(rest, "&lt;") || text_starts(rest, "&gt;");
        buffer_add_char(out, (char)(!is_escape ? *rest.bytes : rest.bytes[1] == 'l' ? '<' : '>'));
        i += is_escape ? strlen("lt;") : 0;
    }
}

static NameId read_symbol(Scan *scan, OpenStack *stack, int64_t id, SampleReading reading)
{
    int64_t key = (int64_t)((uint64_t)id * READING_COUNT + reading);
    int64_t symbol = number_map_get(&stack->symbols, key, -1);
    if (symbol >= 0)
        return (NameId)symbol;
    Text stored = scan_string(scan, id);
    AUTO(buffer_free) Buffer text = {0};
    if (reading == AS_PYTHON)
        add_unescaped(&text, stored);
    else if (reading == AS_LIBRARY && stored.length)
        file_base_name(&text, stored.bytes);
    else
        buffer_add_text(&text, stored);
    symbol = builder_symbol(scan->builder, text_of_buffer(&text));
    number_map_set(&stack->symbols, key, symbol);
    return (NameId)symbol;
}

static void close_stack(Scan *scan, OpenStack *stack)
{
    uint32_t caller = NO_FRAME;
    while (stack->frames.count) {
        StackFrame frame = stack->frames.items[--stack->frames.count];
        frame.caller = caller;
        caller = interner_add(&scan->builder->frames, &frame, sizeof frame);
    }
    if (caller != NO_FRAME)
        builder_add_thread_sample(
            scan->builder, (ThreadSampleRecord){stack->sample->start,
                                                scan_thread(scan, global_pid(stack->sample->thread),
                                                            global_thread(stack->sample->thread)),
                                                stack->series, caller});
}

/* A stack belongs to the piece of the table that has its first row. */
static const FoundRow *find_sample(const Scan *scan, const Cells *cells, ThreadSeries series)
{
    const FoundRows *samples = &((const NsysSession *)scan->context)->samples[series];
    size_t place = 0;
    BINARY_SEARCH(place, samples->count, samples->items[probe].key < cells->value[CELL_KEY]);
    bool is_wanted = !cells->value[CELL_VALUE] && cells_row_id(cells) <= scan->rows.end &&
                     place < samples->count &&
                     samples->items[place].key == cells->value[CELL_KEY] &&
                     range_holds(scan->builder->scope.host_window, samples->items[place].start);
    return is_wanted ? &samples->items[place] : NULL;
}

/* NULL if the row is passed over. */
static OpenStack *stack_of_row(Scan *scan, const Cells *cells, ThreadSeries series)
{
    bool is_first = !scan->state;
    if (is_first)
        scan->state = memory_zeroed(1, sizeof(OpenStack));
    OpenStack *stack = scan->state;
    if (is_first || stack->id != cells->value[CELL_KEY]) {
        close_stack(scan, stack);
        stack->id = cells->value[CELL_KEY];
        stack->series = series;
        stack->sample = find_sample(scan, cells, series);
    }
    return stack->sample && stack->frames.count < DEEPEST_STACK ? stack : NULL;
}

void samples_read_native_frame(Scan *scan, const Cells *cells)
{
    OpenStack *stack = stack_of_row(scan, cells, SERIES_NATIVE);
    if (!stack)
        return;
    StackFrame frame = {.module = read_symbol(scan, stack, cells->value[CELL_FROM], AS_LIBRARY)};
    if (!cells->value[CELL_TYPE])
        frame.function = read_symbol(scan, stack, cells->value[CELL_NAME], AS_FUNCTION);
    /* A remark such as "[Broken backtraces]" ends a stack. Addresses in one library are one frame.
     */
    bool is_remark = stack->frames.count &&
                     text_starts(interner_text(&scan->builder->symbols, frame.function), "[");
    bool is_repeat = stack->frames.count && !frame.function &&
                     !memcmp(&ARRAY_LAST(stack->frames), &frame, sizeof frame);
    if (!is_remark && !is_repeat)
        ARRAY_PUSH(stack->frames, frame);
}

void samples_read_python_frame(Scan *scan, const Cells *cells)
{
    OpenStack *stack = stack_of_row(scan, cells, SERIES_PYTHON);
    if (!stack)
        return;
    StackFrame frame = {.function = read_symbol(scan, stack, cells->value[CELL_NAME], AS_PYTHON),
                        .module = read_symbol(scan, stack, cells->value[CELL_FROM], AS_PYTHON),
                        .line = (uint32_t)cells->value[CELL_TO]};
    ARRAY_PUSH(stack->frames, frame);
}

void samples_finish_stacks(Scan *scan)
{
    OpenStack *stack = scan->state;
    if (!stack)
        return;
    close_stack(scan, stack);
    ARRAY_FREE(stack->frames);
    number_map_free(&stack->symbols);
    memory_free(stack);
}

void samples_read_switch(Scan *scan, const Cells *cells)
{
    /* By the threadState with which a thread leaves its core: unknown, running, two kinds of
     * sleep, stopped, terminated, unscheduled, waiting. */
    static const CoreState states[] = {CORE_LEFT,    CORE_AWAITED, CORE_BLOCKED, CORE_BLOCKED,
                                       CORE_BLOCKED, CORE_UNKNOWN, CORE_AWAITED, CORE_BLOCKED};
    uint64_t reason = (uint64_t)cells->value[CELL_TYPE];
    CoreState state = reason < COUNT_OF(states) ? states[reason] : CORE_LEFT;
    int64_t thread = cells->value[CELL_THREAD];
    builder_add_thread_sample(
        scan->builder,
        (ThreadSampleRecord){cells->value[CELL_START],
                             scan_thread(scan, global_pid(thread), global_thread(thread)),
                             SERIES_CORE, cells->value[CELL_VALUE] ? CORE_RUNNING : state});
}
