#include "tally.h"

static const struct {
    const char *name, *title;
    Demand demand;
} groupings[BY_COUNT] = {
    [BY_DEFAULT] = {"", NULL, {0, 0}},
    [BY_GRID] = {"grid", "Grid × block", {0, NEED_PAYLOADS}},
    [BY_SHAPE] = {"shape", "Input shapes", LINKED_DEMAND(0, 0)},
    [BY_GPU] = {"gpu", "GPU", {0, 0}},
    [BY_RANK] = {"rank", "Rank", {0, 0}},
    [BY_RANGE] = {"range", "Range", LINKED_DEMAND(0, 0)},
    [BY_SHORT] = {"short", NULL, {0, 0}},
    [BY_NAME] = {"name", NULL, {0, 0}},
    [BY_MODULE] = {"module", NULL, {0, 0}},
};

const char *grouping_name(Grouping by)
{
    return groupings[by].name;
}

Demand grouping_demand(Grouping by)
{
    return groupings[by].demand;
}

Text unnumbered_name(Text name)
{
    Text stem = name;
    while (stem.length && is_digit(stem.bytes[stem.length - 1]))
        stem.length--;
    return text_ends(stem, " ") || text_ends(stem, "#") ? stem : name;
}

void add_unnumbered_name(Buffer *out, const char *name)
{
    Text stem = unnumbered_name(text_of(name));
    buffer_printf(out, "%.*s%s", (int)stem.length, name, name[stem.length] ? "N" : "");
}

static bool has_shapes(const void *trace, EventId event)
{
    return event_payload(trace, event)->shapes;
}

Grouper grouper_start(const Catalog *catalog, Grouping by)
{
    Grouper grouper = {
        .catalog = catalog, .by = by, .ancestry = ancestry_of_kind(catalog, KIND_RANGE)};
    grouper.ancestry.crosses_threads = by == BY_RANGE;
    if (by == BY_SHAPE)
        grouper.ancestry.is_wanted = has_shapes;
    if (!groupings[by].title)
        grouper.name_groups = memory_zeroed(names_count(&catalog->trace->names), sizeof(uint32_t));
    return grouper;
}

/* A number that is cheap to get and from which the label follows. */
static int64_t label_source(Grouper *grouper, EventId event, const Track *track)
{
    const Trace *trace = grouper->catalog->trace;
    if (grouper->by == BY_GRID)
        return trace->events.payload[event];
    if (grouper->by == BY_GPU)
        return track->gpu;
    if (grouper->by == BY_RANK)
        return track_rank(trace, track);
    if (grouper->by == BY_SHORT)
        return trace->events.name[event];
    if (grouper->by != BY_SHAPE && grouper->by != BY_RANGE)
        return 0;
    EventId owner = grouper->by == BY_SHAPE && !kind_is_work(event_kind(trace, event))
                        ? event
                        : ancestry_find(&grouper->ancestry, event);
    if (owner == NO_EVENT)
        return 0;
    return grouper->by == BY_SHAPE ? event_payload(trace, owner)->shapes
                                   : trace->events.name[owner];
}

static void add_label(Buffer *out, const Grouper *grouper, EventId event, int64_t source)
{
    const Trace *trace = grouper->catalog->trace;
    const Payload *payload = event_payload(trace, event);
    if (grouper->by == BY_GRID && payload->grid[0])
        buffer_printf(out, "%u,%u,%u x %u,%u,%u", payload->grid[0], payload->grid[1],
                      payload->grid[2], payload->block[0], payload->block[1], payload->block[2]);
    if (grouper->by == BY_GPU && source != NO_GPU)
        trace_add_gpu_label(out, trace, &trace->gpus.items[source]);
    if (grouper->by == BY_RANK)
        buffer_printf(out, "%d", (int)source);
    if (grouper->by == BY_SHORT && event_kind(trace, event) == KIND_RANGE)
        add_unnumbered_name(out, event_name(trace, event));
    else if (grouper->by == BY_SHORT)
        short_name(out, event_name(trace, event), event_kind(trace, event));
    if (grouper->by == BY_SHAPE)
        buffer_add(out, trace_text(trace, (NameId)source));
    if (grouper->by == BY_RANGE)
        add_unnumbered_name(out, trace_text(trace, (NameId)source));
}

uint32_t grouper_add(Grouper *grouper, EventId event, const Track *track)
{
    NameId name = grouper->catalog->trace->events.name[event];
    int64_t source = label_source(grouper, event, track);
    int64_t label = number_map_get(&grouper->label_numbers, source, -1);
    if (label < 0) {
        Buffer text = {0};
        add_label(&text, grouper, event, source);
        label = interner_add(&grouper->labels, buffer_text(&text), text.length);
        number_map_set(&grouper->label_numbers, source, label);
        buffer_free(&text);
    }
    uint32_t key[] = {grouper->by == BY_SHORT ? 0 : name, (uint32_t)label};
    uint32_t group = interner_add(&grouper->keys, key, sizeof key);
    if (group == grouper->first_events.count) {
        ARRAY_PUSH(grouper->first_events, event);
        ARRAY_PUSH(grouper->group_labels, (uint32_t)label);
    }
    if (grouper->name_groups)
        grouper->name_groups[name] = group + 1;
    return group;
}

void grouper_free(Grouper *grouper)
{
    ancestry_free(&grouper->ancestry);
    free(grouper->name_groups);
    number_map_free(&grouper->label_numbers);
    interner_free(&grouper->labels);
    interner_free(&grouper->keys);
    ARRAY_FREE(grouper->first_events);
    ARRAY_FREE(grouper->group_labels);
}

void grouper_add_column(const Grouper *grouper, Table *table)
{
    Column column = {groupings[grouper->by].name, groupings[grouper->by].title, COLUMN_TEXT, 0, 0};
    if (grouper->by == BY_RANK)
        column.type = COLUMN_ID;
    if (grouper->by == BY_SHAPE)
        column = (Column){column.key, column.title, COLUMN_JSON, COLUMN_TRAILS, 0};
    if (column.title)
        table_add_column(table, column);
}

TableRow *grouper_add_row(const Grouper *grouper, uint32_t group, Table *table, Cell **cells)
{
    EventId event = grouper->first_events.items[group];
    Text label = interner_text(&grouper->labels, grouper->group_labels.items[group]);
    TableRow *row = table_add_row(table, NO_ROW_INDEX, cells);
    row_stand_for(row, grouper->catalog, event, grouper->by);
    (*cells)[0] = grouper->by == BY_SHORT ? table_keep_text(table, label.bytes)
                                          : cell_text(event_name(grouper->catalog->trace, event));
    if (grouper->by == BY_SHORT)
        row->kind = KIND_COUNT;
    int64_t rank = 0;
    if (groupings[grouper->by].title && label.length)
        (*cells)[table->column_count - 1] = grouper->by == BY_RANK && text_integer(label, &rank)
                                                ? cell_integer(rank)
                                                : table_keep_text(table, label.bytes);
    return row;
}
