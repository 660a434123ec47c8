/* The tree view: inclusive time from the top of the program down to its operators. */
#include "gpuscope/analysis/calls.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    NAME_COLUMN,
    {"count", "Count", VALUE_COUNT, 0, 3},
    {"cpu_ns", "CPU", VALUE_DURATION, 0, 1},
    {"gpu_ns", "GPU", VALUE_DURATION, 0, 0},
    {"self_gpu_ns", "Self GPU", VALUE_DURATION, 0, 4},
    DEPTH_COLUMN,
    {"percent", "Share", VALUE_PERCENT, 0, 2},
    {"least_gpu_ns", "Least", VALUE_DURATION, 0, 6},
    {"most_gpu_ns", "Most", VALUE_DURATION, 0, 5},
    {"slowest", "Slowest", VALUE_TEXT, 0, 1},
    {"forward_ns", "Forward", VALUE_DURATION, COLUMN_EARLY, 0},
    {"backward_ns", "Backward", VALUE_DURATION, COLUMN_EARLY, 0},
};

/* People see a branch folded if it has less than this share, so that the hot paths fit a screen. */
#define LEAST_OPEN_SHARE 0.05

typedef struct {
    const Catalog *catalog;
    CallTree tree;
    int64_t gpu, cpu; /* of the roots */
    bool has_backward;
    Table *table;
} Filling;

static RowHandle add_row(const Filling *filling, const Branch *branch, uint32_t parent)
{
    RowHandle row = table_add_row(filling->table, parent);
    row_set(row, "name", table_keep_text(row.table, branch->name));
    row_set(row, "gpu_ns", value_integer(branch->gpu));
    row_set(row, "percent", value_percent(branch->gpu, filling->gpu));
    row_set(row, "self_gpu_ns", value_integer(branch->self_gpu));
    if (filling->has_backward) {
        row_set(row, "forward_ns", value_integer(branch->gpu - branch->backward));
        row_set(row, "backward_ns", value_integer(branch->backward));
    }
    if (branch->first == NO_EVENT)
        return row;
    if (branch->cpu || !event_is_captured(filling->catalog->trace, branch->first))
        row_set(row, "cpu_ns", value_integer(branch->cpu));
    row_stand_for(row, filling->catalog, branch->first);
    row_set(row, "count", value_integer(branch->count));
    if (branch->is_numbered || branch->member_times.count)
        row.about->target.by.variant = VARIANT_SHORT;
    return row;
}

static void add_branch(const Filling *filling, const Branch *branch)
{
    RowHandle row =
        add_row(filling, branch, branch->parent == NO_BRANCH ? NO_ROW_INDEX : branch->parent);
    double share =
        filling->gpu ? ratio(branch->gpu, filling->gpu) : ratio(branch->cpu, filling->cpu);
    row.about->is_closed = row.about->is_minor = share < LEAST_OPEN_SHARE;
    if (branch->member_times.count < 2 || !branch->gpu)
        return;
    row_set(row, "least_gpu_ns", value_integer(branch->member_times.least));
    row_set(row, "most_gpu_ns", value_integer(branch->member_times.most));
    row_set(row, "slowest",
            table_keep_text(row.table, filling->tree.members.items[branch->slowest].name));
}

/* The folded row that a branch's members go under. Where the branch has children, it is one more
 * without figures, so that children still add up. */
static uint32_t add_holder(const Filling *filling, uint32_t branch)
{
    RowHandle row = table_row(filling->table, branch);
    if (row.about->has_children) {
        int64_t count = filling->tree.branches.items[branch].member_times.count;
        row = table_add_row(filling->table, branch);
        row_set(
            row, "name",
            table_keep_text(row.table, format_text("(each of the %lld)", (long long)count).text));
    }
    row.about->is_closed = true;
    row.about->is_minor = false;
    return row.index;
}

static void add_members(const Filling *filling)
{
    const CallTree *tree = &filling->tree;
    AUTO_FREE uint32_t *holders = memory_allocate(tree->branches.count, sizeof *holders);
    for (uint32_t i = 0; i < tree->branches.count; i++)
        holders[i] =
            tree->branches.items[i].member_times.count > 1 ? add_holder(filling, i) : NO_ROW_INDEX;
    for (size_t i = 0; i < tree->members.count; i++)
        if (holders[tree->members.items[i].parent] != NO_ROW_INDEX)
            add_row(filling, &tree->members.items[i], holders[tree->members.items[i].parent]);
}

static void build_form(const ViewRequest *request, TreeForm form, Table *table)
{
    const Selection *selection = &request->selection;
    Filling filling = {
        .catalog = selection->catalog, .tree = call_tree_measure(selection, form), .table = table};
    const Branches *branches = &filling.tree.branches;
    table->is_call_tree = true;
    FOR_EACH (const Branch, branch, *branches) {
        if (branch->parent != NO_BRANCH)
            continue;
        filling.gpu = saturating_add(filling.gpu, branch->gpu);
        filling.has_backward |= branch->backward > 0;
        filling.cpu = saturating_add(filling.cpu, branch->cpu);
    }
    for (size_t i = 0; i < branches->count; i++)
        add_branch(&filling, &branches->items[i]);
    add_members(&filling);
    if (!filling.gpu)
        table->sort_column = table_find_column(table, TEXT("cpu_ns"));
    call_tree_free(&filling.tree);
}

static void build(const ViewRequest *request, Table *table)
{
    build_form(request, request->by.field ? TREE_OF_MODULES : TREE_OF_CALLS, table);
}

static void build_down_to_work(const ViewRequest *request, Table *table)
{
    build_form(request, TREE_DOWN_TO_WORK, table);
}

const View work_tree_view = {
    .name = "tree", VIEW_COLUMNS(columns), .sort_key = "gpu", .build = build_down_to_work};

const View tree_view = {
    .name = "tree",
    .title = "Tree",
    .question = "Which function, layer or range is the time in, from the top down?",
    VIEW_COLUMNS(columns),
    .sort_key = "gpu",
    .demand = LINKED_DEMAND(0, 0),
    .own_key = "module",
    .advice = "Record operators or ranges; for Python frames and modules, add with_stack=True.",
    .build = build,
};
