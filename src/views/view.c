/* What is done in the same way for every view. */
#include "gpuscope/views/view.h"

#include "gpuscope/analysis/prediction.h"

static bool has_column(const View *view, const char *key)
{
    for (size_t i = 0; i < view->column_count; i++)
        if (strcmp(view->columns[i].key, key) == 0)
            return true;
    return false;
}

bool view_offers(const View *view, Grouping by)
{
    if (!by.field)
        return by.variant == VARIANT_NONE || by.variant == view->variant;
    if (view->own_key && by.field == field_named(view->own_key))
        return true;
    return view->grouped_kinds && !(view->grouped_kinds & ~by.field->key.kinds) &&
           !has_column(view, grouping_name(by));
}

Demand view_demand(const View *view, Grouping by, const char *columns)
{
    bool is_split = by.field && view_offers(view, by);
    Demand own = {view->demand.kinds,
                  view->demand.needs | (view->is_local ? 0 : NEED_SURROUNDINGS)};
    for (size_t i = 0; i < view->field_column_count; i++)
        if (columns_name(columns, view->field_columns[i].field))
            own = demand_union(
                own, field_demand(field_named(view->field_columns[i].field), view->grouped_kinds));
    return demand_union(own, is_split ? field_demand(by.field, view->grouped_kinds) : (Demand){0});
}

/* What the user has said of the recorded run does not hold for another GPU or batch. */
static ViewSettings predicted_settings(ViewSettings settings, Projection projection)
{
    if (projection.gpu)
        settings.peaks = (GivenPeaks){0};
    if (projection.from)
        settings.batch_size = share_of(settings.batch_size, projection.to, projection.from);
    return settings;
}

void view_build(const View *view, ViewRequest request, Table *table)
{
    const Selection *selection = &request.selection;
    if (!view_offers(view, request.by))
        request.by = USUAL_GROUPING;
    if (prediction_of(request.recording))
        request.settings =
            predicted_settings(request.settings, prediction_of(request.recording)->projection);
    table_init(table, view->columns, view->column_count);
    table->is_prediction = selection->trace->prediction;
    for (size_t i = 0; i < view->column_count; i++)
        if (view->columns[i].type == VALUE_INSTANT)
            trace_require_needs(selection->trace, NEED_CLOCK);
    if (view->sort_key)
        table->sort_column = table_find_column(table, text_of(view->sort_key));
    progress_begin(selection->progress, "Computing", selection->trace->events.count);
    view->build(&request, table);
    if (!progress_cancelled(selection->progress))
        table_sort(table, 0);
}
