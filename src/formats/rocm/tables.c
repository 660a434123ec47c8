/* rocprofv3's CSV files. Those of one run are joined before they are loaded, so a file may hold
 * several tables, each under its own heading. */
#include "../csv.h"
#include "records.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum {
    HEAD_START,
    HEAD_END,
    HEAD_KERNEL,
    HEAD_FUNCTION,
    HEAD_DIRECTION,
    HEAD_OPERATION,
    HEAD_DOMAIN,
    HEAD_CORRELATION,
    HEAD_PID,
    HEAD_THREAD,
    HEAD_AGENT,
    HEAD_TO_AGENT,
    HEAD_STREAM,
    HEAD_QUEUE,
    HEAD_SHARED,
    HEAD_BYTES,
    HEAD_ADDRESS,
    HEAD_GRID_X,
    HEAD_GRID_Y,
    HEAD_GRID_Z,
    HEAD_BLOCK_X,
    HEAD_BLOCK_Y,
    HEAD_BLOCK_Z,
    HEAD_AGENT_TYPE,
    HEAD_MODEL,
    HEAD_COUNTER,
    HEAD_COUNT
} Heading;

static const struct {
    const char *name;
    Heading heading;
} headings[] = {
    {"Start_Timestamp", HEAD_START},
    {"End_Timestamp", HEAD_END},
    {"Kernel_Name", HEAD_KERNEL},
    {"Function", HEAD_FUNCTION},
    {"Direction", HEAD_DIRECTION},
    {"Operation", HEAD_OPERATION},
    {"Domain", HEAD_DOMAIN},
    {"Correlation_Id", HEAD_CORRELATION},
    {"Process_Id", HEAD_PID},
    {"Thread_Id", HEAD_THREAD},
    {"Agent_Id", HEAD_AGENT},
    {"Source_Agent_Id", HEAD_AGENT},
    {"Logical_Node_Id", HEAD_AGENT},
    {"Destination_Agent_Id", HEAD_TO_AGENT},
    {"Stream_Id", HEAD_STREAM},
    {"Queue_Id", HEAD_QUEUE},
    {"LDS_Block_Size", HEAD_SHARED},
    {"Group_Segment_Size", HEAD_SHARED},
    {"Allocation_Size", HEAD_BYTES},
    {"Address", HEAD_ADDRESS},
    {"Grid_Size_X", HEAD_GRID_X},
    {"Grid_Size_Y", HEAD_GRID_Y},
    {"Grid_Size_Z", HEAD_GRID_Z},
    {"Workgroup_Size_X", HEAD_BLOCK_X},
    {"Workgroup_Size_Y", HEAD_BLOCK_Y},
    {"Workgroup_Size_Z", HEAD_BLOCK_Z},
    {"Agent_Type", HEAD_AGENT_TYPE},
    {"Product_Name", HEAD_MODEL},
    {"Counter_Name", HEAD_COUNTER},
};

typedef enum {
    HOLDS_NOTHING,
    HOLDS_AGENTS,
    HOLDS_KERNELS,
    HOLDS_COPIES,
    HOLDS_CALLS,
    HOLDS_ALLOCATIONS
} TableType;

typedef struct {
    TableType type;
    size_t width;
    size_t places[HEAD_COUNT]; /* a column's index plus one, or 0 */
} CsvLayout;

/* The state: where each table starts. */
enum { MOST_TABLES = 64, MOST_TITLE_ROWS = 8 };
typedef struct {
    int64_t offsets[MOST_TABLES];
    size_t count;
} TableStarts;

typedef struct {
    RocmRun run;
    CsvRow row;
    CsvLayout layout;
    size_t short_rows;
} CsvLoader;

static TableType type_of(const size_t *places)
{
    if (places[HEAD_AGENT_TYPE] && places[HEAD_AGENT])
        return HOLDS_AGENTS;
    /* A table of counters repeats each kernel for each counter. */
    if (!places[HEAD_START] || !places[HEAD_END] || places[HEAD_COUNTER])
        return HOLDS_NOTHING;
    if (places[HEAD_KERNEL])
        return HOLDS_KERNELS;
    if (places[HEAD_DIRECTION])
        return HOLDS_COPIES;
    if (places[HEAD_FUNCTION])
        return HOLDS_CALLS;
    return places[HEAD_BYTES] && places[HEAD_ADDRESS] ? HOLDS_ALLOCATIONS : HOLDS_NOTHING;
}

static CsvLayout layout_of(const CsvRow *row)
{
    CsvLayout layout = {.width = row->cells.count};
    for (size_t column = 0; column < row->cells.count; column++) {
        Text cell = row->cells.items[column];
        for (size_t i = 0; i < COUNT_OF(headings); i++)
            if (text_is_in_any_case(cell, headings[i].name))
                layout.places[headings[i].heading] = column + 1;
    }
    layout.type = type_of(layout.places);
    return layout;
}

static CsvLayout read_heading(CsvRow *row, Text text, size_t *length)
{
    row->delimiter = csv_find_delimiter(text);
    *length = csv_split(row, text, true);
    return *length ? layout_of(row) : (CsvLayout){0};
}

static Text cell_of(const CsvLoader *loader, Heading heading)
{
    size_t place = loader->layout.places[heading];
    return place && place <= loader->row.cells.count ? loader->row.cells.items[place - 1]
                                                     : (Text){0};
}

static bool read_whole(Text cell, int64_t *number)
{
    return cell.length && text_integer(cell, number) == cell.length;
}

static int64_t number_of(const CsvLoader *loader, Heading heading)
{
    int64_t number = 0;
    return read_whole(cell_of(loader, heading), &number) ? number : 0;
}

/* With --agent-index type-relative the cell has the GPU's own number, and not its agent's. */
static int64_t agent_of(const CsvLoader *loader, Heading heading)
{
    Text cell = cell_of(loader, heading);
    int64_t number = rocm_agent_number(cell);
    const NumberMap *gpus = &loader->run.gpus;
    bool is_listed = text_starts(cell, "GPU") && number >= 0 && (size_t)number < gpus->values.count;
    return is_listed ? number_map_key(gpus, (size_t)number) : number;
}

/* All of a run's tables are of one process, which only those of calls name. */
static RocmRecord record_of(const CsvLoader *loader, Range time, int64_t position)
{
    RocmRecord record = {.time = time,
                         .position = position,
                         .thread = number_of(loader, HEAD_THREAD),
                         .correlation = loader->layout.places[HEAD_CORRELATION]
                                            ? correlation_of(number_of(loader, HEAD_CORRELATION))
                                            : 0,
                         .agent = agent_of(loader, HEAD_AGENT),
                         .to_agent = agent_of(loader, HEAD_TO_AGENT),
                         .stream = number_of(loader, HEAD_STREAM),
                         .queue = number_of(loader, HEAD_QUEUE)};
    for (unsigned axis = 0; axis < 3; axis++) {
        record.payload.grid[axis] = (uint32_t)number_of(loader, HEAD_GRID_X + axis);
        record.payload.block[axis] = (uint32_t)number_of(loader, HEAD_BLOCK_X + axis);
    }
    if (loader->layout.places[HEAD_SHARED])
        payload_set_shared_bytes(&record.payload, number_of(loader, HEAD_SHARED));
    return record;
}

static void add_row(CsvLoader *loader, RocmRecord *record)
{
    RocmRun *run = &loader->run;
    if (loader->layout.type == HOLDS_KERNELS) {
        record->name = cell_of(loader, HEAD_KERNEL);
        rocm_add(run, rocm_kernel(run, record));
    } else if (loader->layout.type == HOLDS_COPIES) {
        record->name = cell_of(loader, HEAD_DIRECTION);
        rocm_add(run, rocm_copy(run, record));
    } else if (loader->layout.type == HOLDS_CALLS) {
        record->name = cell_of(loader, HEAD_FUNCTION);
        run->collector.fingerprint.pid = number_of(loader, HEAD_PID);
        rocm_add(run, rocm_call(run, record, text_starts(cell_of(loader, HEAD_DOMAIN), "MARKER")));
    } else {
        record->name = cell_of(loader, HEAD_OPERATION);
        record->address = (int64_t)strtoull(
            format_text("%.*s", PRINTED(cell_of(loader, HEAD_ADDRESS))).text, NULL, 0);
        record->payload.bytes = number_of(loader, HEAD_BYTES);
        rocm_add_allocation(run, record);
    }
}

static bool is_blank(const CsvRow *row)
{
    return !row->unquoted.length;
}

/* False if it is no row of the present table. */
static bool read_row(CsvLoader *loader, int64_t position)
{
    if (loader->row.cells.count < loader->layout.width)
        return false;
    if (loader->layout.type == HOLDS_AGENTS) {
        Text type = cell_of(loader, HEAD_AGENT_TYPE);
        if (text_is(type, "GPU"))
            rocm_add_gpu(&loader->run, number_of(loader, HEAD_AGENT),
                         (int64_t)loader->run.gpus.values.count, cell_of(loader, HEAD_MODEL));
        return text_is(type, "GPU") || text_is(type, "CPU");
    }
    /* A row of totals has times, but no name. */
    Range time;
    if (loader->layout.type == HOLDS_KERNELS && !cell_of(loader, HEAD_KERNEL).length)
        return false;
    if (!read_whole(cell_of(loader, HEAD_START), &time.start) ||
        !read_whole(cell_of(loader, HEAD_END), &time.end))
        return false;
    RocmRecord record = record_of(loader, time, position);
    add_row(loader, &record);
    return true;
}

/* Takes a row that does not fit for the next heading, or else counts it as damaged. */
static bool read_odd_row(CsvLoader *loader, Window *window, int64_t position, int64_t *next)
{
    Load *load = loader->run.collector.load;
    TableStarts *starts = load->input->state;
    bool is_whole = loader->layout.type && loader->row.cells.count >= loader->layout.width;
    Text start = cell_of(loader, HEAD_START);
    ShortText time = format_text("%.*s", PRINTED(start));
    char delimiter = loader->row.delimiter;

    size_t length = 0;
    CsvLayout layout =
        read_heading(&loader->row, window_read(window, position, LONGEST_CSV_ROW), &length);
    if (layout.type) {
        if (starts->count == MOST_TABLES)
            return FAIL(&load->error, "it has more than %d headings; open the files of one run",
                        MOST_TABLES);
        starts->offsets[starts->count++] = position;
        loader->layout = layout;
        *next = position + (int64_t)length;
        return true;
    }
    loader->row.delimiter = delimiter;
    if (is_whole && is_digit(time.text[0]) && time.text[strspn(time.text, "0123456789")])
        return FAIL(&load->error,
                    "a timestamp reads \"%s\", as a spreadsheet rounds it; open the file that "
                    "rocprofv3 wrote, or format the timestamps as whole numbers before saving",
                    time.text);
    loader->short_rows += loader->layout.type != HOLDS_NOTHING; /* a title above is no loss */
    return true;
}

static bool load_csv(Load *load)
{
    memory_free(load->input->state);
    load->input->state_size = sizeof(TableStarts);
    load->input->state = memory_zeroed(1, load->input->state_size);
    CsvLoader loader = {.run.collector = collector_start(load), .row.delimiter = ','};
    AUTO(window_free) Window window = window_start(&load->input->file.contents, load->progress);
    bool is_read = true;
    int64_t next = 0;
    for (int64_t position = 0; is_read && !builder_has_failed(loader.run.collector.builder) &&
                               csv_read(&loader.row, &window, &next);
         position = next)
        if (!is_blank(&loader.row) && !(loader.layout.type && read_row(&loader, position)))
            is_read = read_odd_row(&loader, &window, position, &next);

    if (next < window.size)
        collector_stop_at(&loader.run.collector, next);
    if (loader.short_rows)
        messages_add(&load->warnings,
                     "partial: %s left out: cut short, or without a name or timestamps",
                     format_counted((int64_t)loader.short_rows, "row").text);
    load->source->is_damaged |= loader.short_rows > 0;
    load->skipped += loader.short_rows;
    rocm_finish(&loader.run);
    is_read = is_read && window_check(&window, &load->error);
    csv_row_free(&loader.row);
    return is_read;
}

static bool describe_csv(const Input *input, uint64_t position, Description *description,
                         Error *error)
{
    const TableStarts *starts = input->state;
    size_t table = sort_count_below(starts->offsets, starts->count, (int64_t)position);
    AUTO(window_free) Window window = window_start(&input->file.contents, NULL);
    AUTO(csv_row_free) CsvRow heading = {0};
    size_t length = 0;
    read_heading(&heading,
                 window_read(&window, starts->offsets[MAX(table, 1) - 1], LONGEST_CSV_ROW),
                 &length);

    AUTO(csv_row_free) CsvRow row = {.delimiter = heading.delimiter};
    int64_t offset = (int64_t)position;
    size_t count =
        length && csv_read(&row, &window, &offset) ? MIN(heading.cells.count, row.cells.count) : 0;
    for (size_t i = 0; i < count; i++)
        properties_add(&description->stored,
                       format_text("%.*s", PRINTED(heading.cells.items[i])).text, "%.*s",
                       PRINTED(row.cells.items[i]));
    return window_check(&window, error);
}

static ProbeResult probe_csv(const Format *format, Probe *probe)
{
    (void)format;
    AUTO(csv_row_free) CsvRow row = {0};
    TableType type = HOLDS_NOTHING;
    Text rest = probe->head;
    size_t length = 1;
    for (int line = 0; line <= MOST_TITLE_ROWS && length && !type; line++) {
        type = read_heading(&row, rest, &length).type;
        rest = (Text){rest.bytes + length, rest.length - length};
    }
    return type ? probe_accept_unpacked(probe) : PROBE_NO;
}

const Format rocprof_csv_format = {.name = "rocprof-csv",
                                   .producer = "rocprofv3",
                                   .extension = ".csv",
                                   .probe = probe_csv,
                                   .load = load_csv,
                                   .describe = describe_csv};
