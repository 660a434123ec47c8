/* Links each operator of the backward pass to the forward operator that it belongs to. PyTorch
 * gives both one sequence number, which it counts for each thread of the forward pass. */
#include "assembly.h"

/* Operators that share a number follow each other closely. */
enum { LONGEST_LOOK_BACK = 64 };

typedef struct {
    uint32_t process, track;
    SequenceNumber sequence;
    EventId event;
    int64_t start;
} NumberedOperator;

typedef ARRAY(NumberedOperator) NumberedOperators;

static int compare_operators(const void *first_item, const void *second_item)
{
    const NumberedOperator *first = first_item;
    const NumberedOperator *second = second_item;
    if (first->process != second->process)
        return COMPARE(first->process, second->process);
    if (sequence_number(first->sequence) != sequence_number(second->sequence))
        return COMPARE(sequence_number(first->sequence), sequence_number(second->sequence));
    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : COMPARE(first->event, second->event);
}

/* Takes the numbers out of the column that will hold the links. */
static NumberedOperators take_operators(Trace *trace)
{
    NumberedOperators operators = {0};
    for (uint32_t i = 0; i < trace->tracks.count; i++) {
        const Track *track = &trace->tracks.items[i];
        for (EventId event = track->first; event < track->end && !track_is_on_gpu(track); event++) {
            if (!trace->events.context[event])
                continue;
            ARRAY_PUSH(operators,
                       (NumberedOperator){track->process, i, trace->events.context[event], event,
                                          trace->events.start[event]});
            trace->events.context[event] = 0;
        }
    }
    ARRAY_SORT(operators, compare_operators);
    return operators;
}

/* A backward operator names its forward thread by a number that no track has. That thread is the
 * one whose operators have the sequence numbers most often. */
static int64_t vote_key(const NumberedOperator *backward, const NumberedOperator *forward)
{
    return (int64_t)forward->track << SEQUENCE_THREAD_BITS |
           sequence_forward_thread(backward->sequence);
}

/* Of the earlier forward operators with its number, the last one on the likeliest thread. */
static EventId choose_forward(const NumberedOperators *operators, size_t place, NumberMap *votes,
                              bool is_voting)
{
    const NumberedOperator *backward = &operators->items[place];
    EventId chosen = NO_EVENT;
    int64_t most = 0;
    uint32_t last_track = NO_TRACK;
    for (size_t i = place; i-- > place - MIN(place, (size_t)LONGEST_LOOK_BACK);) {
        const NumberedOperator *forward = &operators->items[i];
        if (forward->process != backward->process ||
            sequence_number(forward->sequence) != sequence_number(backward->sequence))
            break;
        if (sequence_forward_thread(forward->sequence) || forward->track == last_track)
            continue;
        last_track = forward->track;
        int64_t count = number_map_get(votes, vote_key(backward, forward), 0);
        if (is_voting)
            number_map_set(votes, vote_key(backward, forward), count + 1);
        chosen = count > most ? forward->event : chosen;
        most = MAX(most, count);
    }
    return chosen;
}

void assemble_backward(Trace *trace)
{
    AUTO_FREE NumberedOperators operators = take_operators(trace);
    AUTO(number_map_free) NumberMap votes = {0};
    for (size_t i = 0; i < operators.count; i++)
        if (sequence_forward_thread(operators.items[i].sequence))
            choose_forward(&operators, i, &votes, true);
    for (size_t i = 0; i < operators.count; i++) {
        EventId forward = sequence_forward_thread(operators.items[i].sequence)
                              ? choose_forward(&operators, i, &votes, false)
                              : NO_EVENT;
        /* An operator that began later cannot lead back here, so no walk goes in a circle. */
        if (forward != NO_EVENT && event_end(trace, forward) <= operators.items[i].start &&
            trace->events.start[forward] < operators.items[i].start)
            trace_set_context(trace, operators.items[i].event, forward);
    }
}
