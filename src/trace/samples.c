/* Searches the samples of threads. */
#include "gpuscope/trace/samples.h"

#include "gpuscope/base/search.h"

void samples_free(HostSamples *samples)
{
    for (size_t i = 0; i < samples->threads.count; i++)
        for (size_t series = 0; series < SERIES_COUNT; series++)
            ARRAY_FREE(samples->threads.items[i].series[series]);
    ARRAY_FREE(samples->threads);
    number_map_free(&samples->of_tracks);
    interner_free(&samples->frames);
    names_free(&samples->symbols);
}

const SampledThread *samples_of_track(const HostSamples *samples, uint32_t track)
{
    int64_t place = number_map_get(&samples->of_tracks, track, -1);
    return place < 0 ? NULL : &samples->threads.items[place];
}

static size_t count_until(const SampledThread *thread, ThreadSeries series, int64_t time)
{
    size_t count = 0;
    BINARY_SEARCH(count, thread->series[series].count,
                  thread->series[series].items[probe].time <= time);
    return count;
}

SampleSpan samples_within(const SampledThread *thread, ThreadSeries series, Range range)
{
    const ThreadSample *all = thread->series[series].items;
    if (!all || range.start > range.end)
        return (SampleSpan){0};
    return (SampleSpan){all + count_until(thread, series, MAX(range.start, -TIME_LIMIT) - 1),
                        all + count_until(thread, series, range.end)};
}

CoreState samples_core_state(const SampledThread *thread, int64_t time, int64_t *until)
{
    *until = TIME_LIMIT;
    if (!thread)
        return CORE_UNKNOWN;
    const ThreadSample *switches = thread->series[SERIES_CORE].items;
    size_t past = count_until(thread, SERIES_CORE, time);
    if (past < thread->series[SERIES_CORE].count)
        *until = switches[past].time;
    return past ? (CoreState)switches[past - 1].value : CORE_UNKNOWN;
}
