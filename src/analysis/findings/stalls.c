/* Finds the event that a stall is spent in, or the place where it lies. */
#include "stalls.h"
#include "gpuscope/meaning/frameworks.h"

/* An event that is at most this much longer than the one inside it only wraps that, and its name
 * is nearer to the user's code. */
#define WRAPPER_FACTOR 1.25

/* The events of the row below `around` that the moment lies between. */
static void find_neighbours(const Trace *trace, Stall *stall, EventId around, int64_t moment)
{
    const Track *thread = stall->thread;
    uint32_t number = around == NO_EVENT ? thread->first_row : event_row(trace, around) + 1;
    if (number >= thread->first_row + thread->row_count)
        return;
    Row row = trace->rows.items[number];
    if (around != NO_EVENT)
        row = row_touching(trace, &row, event_range(trace, around));
    EventId next = row_first_starting(trace, &row, moment);
    if (next > row.first && event_end(trace, next - 1) > moment)
        return;
    stall->before = next > row.first ? next - 1 : NO_EVENT;
    stall->after = next < row.end ? next : NO_EVENT;
}

static EventId outermost_wrapper(const Trace *trace, EventId event)
{
    double longest = WRAPPER_FACTOR * (double)trace->events.duration[event];
    for (EventId parent = event_link(trace, event);
         parent != NO_EVENT && (double)trace->events.duration[parent] <= longest;
         parent = event_link(trace, parent)) {
        /* What also launches work does more than wrap. */
        Row below = row_touching(trace, &trace->rows.items[event_row(trace, event)],
                                 event_range(trace, parent));
        if (below.end - below.first > 1 && event_kind(trace, parent) != KIND_PYTHON)
            break;
        event = parent;
    }
    return event;
}

Stall stall_examine(const Catalog *catalog, const Gap *gap)
{
    const Trace *trace = catalog->trace;
    Stall stall = {gap->time, NULL, NO_EVENT, NO_EVENT, NO_EVENT, NO_EVENT, false};
    stall.innermost = gap_find_host_activity(catalog, gap, &stall.thread);
    if (!stall.thread)
        return stall;
    int64_t middle = range_middle(gap->time);
    find_neighbours(trace, &stall, stall.innermost, middle);
    if (stall.innermost == NO_EVENT)
        return stall;
    /* The host runs ahead, so a stall may have begun long before the GPU ran dry. */
    Range whole = event_range(trace, stall.innermost);
    Range hole = {stall.before == NO_EVENT ? whole.start : event_end(trace, stall.before),
                  stall.after == NO_EVENT ? whole.end : trace->events.start[stall.after]};
    EventId launch = event_link(trace, gap->next);
    /* A main thread is quiet all the while that its autograd thread works. */
    bool launches_itself = launch >= stall.thread->first && launch < stall.thread->end;
    bool is_in_hole =
        launches_itself && track_innermost(trace, stall.thread, middle) == stall.innermost;
    int64_t quiet = MAX(is_in_hole ? range_length(hole) : 0, range_length(gap->time));
    if (quiet >= range_length(whole) / 2 &&
        steps_of_range(catalog_steps(catalog), trace, stall.innermost) == NO_STEP) {
        stall.culprit = outermost_wrapper(trace, stall.innermost);
        stall.before = stall.after = NO_EVENT;
    }
    return stall;
}

static void add_neighbour(Finding *finding, const Inspection *inspection, const char *joint,
                          EventId event)
{
    if (event == NO_EVENT)
        return;
    buffer_add(&finding->text, joint);
    finding_add_name(finding, inspection, event);
}

static void add_samples(Finding *finding, const Inspection *inspection, Stall *stall)
{
    enum { FEWEST_SAMPLES = 3, LONGEST_FUNCTION = 60 };
    Sampled sampled =
        stall->thread ? recording_find_sampled(inspection->recording, stall->thread, stall->time)
                      : (Sampled){0};
    stall->is_sampled = sampled.count >= FEWEST_SAMPLES;
    if (stall->is_sampled) {
        buffer_printf(&finding->text, "; %lld of %lld CPU samples are in ",
                      (long long)sampled.count, (long long)sampled.all);
        text_add_fitted(&finding->text, sampled.function.bytes, LONGEST_FUNCTION);
    }
    buffer_free(&sampled.function);
}

void stall_describe(Finding *finding, Inspection *inspection, Stall *stall)
{
    finding_set_origin(finding, inspection, stall->innermost);
    if (stall->culprit != NO_EVENT) {
        add_neighbour(finding, inspection, "in ", stall->culprit);
        if (stall->innermost != stall->culprit)
            add_neighbour(finding, inspection, ", and there in ", stall->innermost);
    } else if (stall->innermost != NO_EVENT && stall->before == NO_EVENT &&
               stall->after == NO_EVENT) {
        add_neighbour(finding, inspection, "in ", stall->innermost);
    } else {
        buffer_add(&finding->text, "in untraced code");
        add_neighbour(finding, inspection, " of ", stall->innermost);
        add_neighbour(finding, inspection, " after ", stall->before);
        add_neighbour(finding, inspection, stall->before == NO_EVENT ? " before " : " and before ",
                      stall->after);
    }
    add_samples(finding, inspection, stall);
    buffer_add(&finding->text, ".");
}

void stall_advise(Finding *finding, const Trace *trace, const Stall *stall)
{
    bool is_blocked =
        stall->culprit != NO_EVENT && event_kind(trace, stall->innermost) == KIND_OTHER;
    if (is_blocked)
        buffer_add(&finding->text, " Find what that call waits for, and start it earlier.");
    else if (stall->culprit != NO_EVENT || stall->is_sampled || trace->kind_counts[KIND_PYTHON])
        buffer_add(&finding->text,
                   " Make that faster, or move it to another thread while the GPU works.");
    else if (strcmp(trace->sources.items[0].format, "nsys") == 0)
        buffer_add(&finding->text, " To see what that is, add NVTX ranges, or record with "
                                   "--trace=cuda,nvtx,osrt --sample=process-tree.");
    else if (trace->kind_counts[KIND_OP])
        buffer_add(&finding->text, " To see what that is, mark it with a range, or record Python "
                                   "stacks (with_stack=True).");
    else
        buffer_add(
            &finding->text,
            " To see what that is, mark the parts of the program with NVTX or ROCTx ranges.");
}
