/* Tells the tables what is compared. */
#include "compare.h"

const Comparing *compare_current(const App *app)
{
    return app->is_comparing ? &compare_of(app)->comparing : NULL;
}

const Recording *compare_recording(const App *app, int side)
{
    const ComparePane *pane = compare_of(app);
    bool is_own = side == pane->comparing.own_side || !*pane->comparing.path || !pane->other;
    return is_own ? app->recording : &pane->other->recording;
}

CompareRequest compare_request(const App *app, const char *filter, Buffer filters[SIDE_COUNT],
                               Progress *progress)
{
    const Comparing *comparing = &compare_of(app)->comparing;
    CompareRequest request = {.range = ALL_TIME,
                              .shown_side = comparing->own_side,
                              .joins_renamed = true,
                              .jobs = app->recording->jobs,
                              .progress = progress};
    for (int side = BEFORE; side < SIDE_COUNT; side++) {
        request.catalogs[side] = &compare_recording(app, side)->catalog;
        request.criteria[side] = comparison_narrow((Criteria){filter, NO_TIME},
                                                   comparing->parts[side].text, &filters[side]);
    }
    return request;
}
