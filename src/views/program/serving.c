/* The serving view: a server's steps by their stage and batch. */
#include "gpuscope/analysis/account.h"
#include "gpuscope/views/view.h"

static const Column columns[] = {
    {"stage", "Stage", VALUE_TEXT, 0, 0},
    {"batch", "Batch", VALUE_COUNT, 0, 0},
    {"steps", "Steps", VALUE_COUNT, 0, 0},
    {"tokens", "Tokens", VALUE_COUNT, 0, 2},
    {"period_ns", "A step", VALUE_DURATION, 0, 0},
    {"busy_ns", "GPU busy", VALUE_DURATION, 0, 1},
    {"tokens_per_s", "Tokens/s", VALUE_REAL, 0, 0},
    {"percent", "Of the time", VALUE_PERCENT, COLUMN_WITH_BAR, 3},
};

static void add_row(Table *table, const StageTotal *own, int64_t all)
{
    RowHandle row = table_add_row(table, NO_ROW_INDEX);
    row.about->target = target_time(own->last, NO_EVENT);
    row.about->subject = class_subject(CLASS_COMPUTE);
    row_set(row, "stage", value_text(stage_name(own->serving.stage)));
    row_set(row, "batch", value_integer(own->serving.batch));
    row_set(row, "steps", value_integer(own->steps));
    row_set(row, "tokens", value_if(own->serving.tokens, value_integer(own->serving.tokens)));
    row_set(row, "period_ns", value_integer(rounded_mean(own->length, own->steps)));
    row_set(row, "busy_ns", value_integer(rounded_mean(own->busy, own->gpu_steps)));
    row_set(row, "tokens_per_s",
            value_if(own->serving.tokens && own->length,
                     value_real(SECOND * ratio(own->serving.tokens, own->length))));
    row_set(row, "percent", value_percent(own->length, all));
}

static void build(const ViewRequest *request, Table *table)
{
    AUTO_FREE StageTotals totals = stages_measure(&request->selection);
    int64_t tokens = 0;
    int64_t length = 0;
    for (size_t i = 0; i < totals.count; i++) {
        tokens = saturating_add(tokens, totals.items[i].serving.tokens);
        length = saturating_add(length, totals.items[i].length);
    }
    for (size_t i = 0; i < totals.count; i++)
        add_row(table, &totals.items[i], length);
    if (totals.count > 1)
        messages_add(&table->notes, "%s in %s: %.0f a second in all.",
                     format_counted(tokens, "token").text, format_duration(length).text,
                     SECOND * ratio(tokens, length));
}

const View serving_view = {
    .name = "serving",
    .title = "Serving",
    .question = "How fast are prefill and decode, at each batch size?",
    VIEW_COLUMNS(columns),
    .sort_key = "percent",
    .demand = LINKED_DEMAND(0, 0),
    .is_of_whole_run = true,
    .advice = "Record vLLM or SGLang with their own profiler options, which mark each step; see "
              "gpuscope-formats(7).",
    .build = build,
};
