/* Compares the step times of two runs, and says where the change lies. */
#include "sides.h"

#include <math.h>

static const char *const part_names[PART_COUNT] = {"compute", "communication", "copies", "idle"};

/* A run's step time, and what its mean GPU does in it. Without steps it is of the whole run. */
typedef struct {
    int64_t steps, time, deviation;
    int64_t parts[PART_COUNT];
} StepSplit;

static StepSplit step_split_measure(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    AUTO(periods_free) Periods periods = periods_to_judge(selection);
    Split sums = periods_split(selection, &periods, NO_GPU);
    StepSplit split = {periods.step_count, periods_step_time(&periods), 0, {0}};
    for (Part part = 0; part < PART_COUNT; part++)
        split.parts[part] = periods_mean_step(&periods, sums.parts[part]);
    double squares = 0;
    for (size_t i = 0; i < steps->list.count && split.steps > 1; i++)
        if (bitset_has(periods.steps, i))
            squares += pow((double)(steps->list.items[i].length - split.time), 2) /
                       (double)(split.steps - 1);
    split.deviation = llround(sqrt(squares));
    return split;
}

static bool measure(const CompareRequest *request, int side, StepSplit *split, Error *error)
{
    Subset *subset = comparison_subset(request, side, request->criteria[side], error);
    if (!subset)
        return false;
    Selection selection = comparison_selection(request, subset);
    *split = step_split_measure(&selection);
    subset_free(subset);
    return true;
}

static RowHandle add_row(Table *table, const char *name, int64_t before, int64_t after)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row_set(row, "name", value_text(name));
    row_set(row, "before_ns", value_integer(before));
    row_set(row, "after_ns", value_integer(after));
    row_set(row, "change_ns", value_integer(after - before));
    row_set(row, "change_percent", value_percent(after - before, before));
    row_set(row, "size_ns", value_integer(llabs(after - before)));
    return row;
}

static ShortText signed_duration(int64_t time)
{
    return format_text("%s%s", time > 0 ? "+" : "", format_duration(time).text);
}

/* Half the width of the 95% interval of the change, by Welch's test; 0 if it cannot be told. */
static double margin_of_difference(const StepSplit *before, const StepSplit *after)
{
    /* Student's t for 1 to 10 degrees of freedom. Beyond, it nears the normal value as below. */
    static const double critical[] = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23};
    const double normal = 1.96;
    const double correction = 2.6;
    if (before->steps < 2 || after->steps < 2 || !(before->deviation || after->deviation))
        return 0;
    double first = pow((double)before->deviation, 2) / (double)before->steps;
    double second = pow((double)after->deviation, 2) / (double)after->steps;
    double freedom = pow(first + second, 2) / (pow(first, 2) / (double)(before->steps - 1) +
                                               pow(second, 2) / (double)(after->steps - 1));
    size_t row = (size_t)MAX(lround(freedom), 1) - 1;
    return sqrt(first + second) *
           (row < COUNT_OF(critical) ? critical[row] : normal + correction / freedom);
}

static void add_notes(const StepSplit *before, const StepSplit *after, double growth, Table *table)
{
    AUTO(buffer_free) Buffer note = {0};
    buffer_printf(&note, "%s: %s before, %s after (%+.1f%%)",
                  before->steps ? "Step time" : "The whole run", format_duration(before->time).text,
                  format_duration(after->time).text, growth);
    const char *joint = ": ";
    for (int part = 0; part < PART_COUNT; part++) {
        if (before->parts[part] == after->parts[part])
            continue;
        buffer_printf(&note, "%s%s %s", joint, part_names[part],
                      signed_duration(after->parts[part] - before->parts[part]).text);
        joint = ", ";
    }
    messages_add(&table->notes, "%s.", note.bytes);
    double margin = margin_of_difference(before, after);
    if (margin > 0 && fabs((double)(after->time - before->time)) <= margin)
        messages_add(&table->notes,
                     "The steps' own spread leaves that uncertain by %s, so it may be chance.",
                     format_duration(llround(margin)).text);
}

bool diff_steps_fill(const CompareRequest *request, Table *table, double *growth, Error *error)
{
    StepSplit before;
    StepSplit after;
    table->sort_column = NO_COLUMN;
    if (!measure(request, BEFORE, &before, error) || !measure(request, AFTER, &after, error))
        return false;
    /* Whole runs can stand in for their steps only if they have equally many. */
    const Steps *steps[] = {catalog_steps(request->catalogs[BEFORE]),
                            catalog_steps(request->catalogs[AFTER])};
    if (!before.steps != !after.steps || (comparison_ignores_steps(request) &&
                                          steps[BEFORE]->list.count != steps[AFTER]->list.count)) {
        messages_add(&table->notes,
                     "The step times cannot be compared: the run %s has no steps to be judged by.",
                     before.steps || !steps[AFTER]->are_timed ? "after" : "before");
    } else if (before.time && after.time) {
        *growth = 100 * ratio(after.time - before.time, before.time);
        RowHandle row = add_row(table, before.steps ? "step" : "run", before.time, after.time);
        row_set(row, "before_count", value_if(before.steps, value_real((double)before.steps)));
        row_set(row, "after_count", value_if(after.steps, value_real((double)after.steps)));
        for (int part = 0; part < PART_COUNT; part++)
            if (before.parts[part] || after.parts[part])
                add_row(table, part_names[part], before.parts[part], after.parts[part])
                    .about->subject = part == PART_IDLE ? (Subject){.topic = TOPIC_IDLE}
                                                        : class_subject((WorkClass)part);
        add_notes(&before, &after, *growth, table);
    }
    return true;
}
