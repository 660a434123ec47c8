/* Chooses the worst GPU and the events to blame, and words them. */
#include "evidence.h"
#include "gpuscope/meaning/labels.h"
#include "gpuscope/query/filter.h"

#include <ctype.h>
#include <math.h>

/* Large products in recorded runs on H100s and H200s reach about these shares of the peaks. */
#define REACHED_ARITHMETIC 0.6
#define REACHED_BANDWIDTH 0.7
enum { LONGEST_NAME_IN_TEXT = 70 };

ShortText inspection_amount(const Inspection *inspection, int64_t time)
{
    return format_text("%s (%.0f%%)", format_duration(time).text,
                       100 * inspection_share(inspection, time));
}

bool inspection_find_worst(const Inspection *inspection, const Toll *tolls, double least_share,
                           WorstGpu *worst, Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    if (!trace->gpus.count)
        return false;
    uint32_t gpu = 0;
    for (uint32_t i = 0; i < trace->gpus.count; i++)
        if (tolls[i].time > tolls[gpu].time)
            gpu = i;
    const Toll *toll = &tolls[gpu];
    *worst =
        (WorstGpu){gpu, *toll, peer_label(trace, gpu), inspection_amount(inspection, toll->time)};
    finding->cost = toll->time;
    finding->target = target_time(toll->worst.time, toll->worst.event);
    return toll->time > 0 && inspection_share(inspection, toll->time) >= least_share;
}

bool inspection_find_idle(const Inspection *inspection, IdleType type, double least_share,
                          WorstGpu *worst, Finding *finding)
{
    return inspection_find_worst(inspection, inspection->idle[type],
                                 inspection->is_needed[type] ? 0 : least_share, worst, finding);
}

void blamed_offer(Blamed *blamed, const Toll *toll)
{
    size_t place = blamed->count;
    for (; place > 0 && blamed->tolls[place - 1].time < toll->time; place--)
        if (place < MOST_BLAMED)
            blamed->tolls[place] = blamed->tolls[place - 1];
    if (place < MOST_BLAMED)
        blamed->tolls[place] = *toll;
    blamed->count = MIN(blamed->count + 1, MOST_BLAMED);
}

Blamed blamed_for_idle(const Inspection *inspection, IdleType type, uint32_t gpu)
{
    Blamed blamed = {.only_long = type == IDLE_LONG};
    for (size_t i = 0; i < inspection->culprits.count; i++)
        if (inspection->culprits.items[i].type == type && inspection->culprits.items[i].gpu == gpu)
            blamed_offer(&blamed, &inspection->culprits.items[i].toll);
    return blamed;
}

/* Spaces would end the term, and a dot matches any sign without being escaped. */
static void add_as_pattern(Buffer *out, const char *name)
{
    for (; *name; name++)
        buffer_add_bytes(
            out, isalnum((unsigned char)*name) || *name == '_' || (*name & 0x80) ? name : ".", 1);
}

int64_t blamed_add_term(Buffer *out, const Trace *trace, const Blamed *blamed)
{
    enum { NEGLIGIBLE_PARTS = 50 };
    size_t count = 0;
    int64_t time = 0;
    for (; count < blamed->count &&
           blamed->tolls[count].time >= blamed->tolls[0].time / NEGLIGIBLE_PARTS;
         count++)
        time = saturating_add(time, blamed->tolls[count].time);
    if (count == 1) {
        filter_add_literal(out, event_name(trace, blamed->tolls[0].worst.event));
        return time;
    }
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i ? "|" : "^(");
        add_as_pattern(out, event_name(trace, blamed->tolls[i].worst.event));
    }
    buffer_add(out, count ? ")$" : "");
    return time;
}

void finding_add_name(Finding *finding, const Inspection *inspection, EventId event)
{
    Buffer name = {0};
    catalog_add_label(&name, inspection->selection->catalog, event);
    text_add_fitted(&finding->text, buffer_text(&name), LONGEST_NAME_IN_TEXT);
    buffer_free(&name);
}

void finding_set_origin(Finding *finding, Inspection *inspection, EventId event)
{
    Value place = event == NO_EVENT ? NO_VALUE : field_reader_place(&inspection->reader, event);
    /* That something happens in a step says nothing. */
    bool is_bare_step = place.is_present && strcmp(place.text, "ProfilerStep#N") == 0;
    buffer_set(&finding->origin, place.is_present && !is_bare_step ? place.text : "");
}

Toll inspection_sum_kernels(Inspection *inspection,
                            bool (*passes)(const KernelSum *sum, const char *name),
                            Finding *finding)
{
    const Trace *trace = inspection->selection->trace;
    Toll all = {0};
    int64_t most = 0;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        const KernelSum *sum = &inspection->kernels[name];
        if (!sum->toll.count || !passes(sum, trace_text(trace, name)))
            continue;
        all.time = saturating_add(all.time, sum->toll.time);
        all.count += sum->toll.count;
        if (sum->toll.time >= most) {
            most = sum->toll.time;
            all.worst = sum->toll.worst;
        }
    }
    finding->cost = rounded_mean(all.time, inspection->gpu_count);
    finding->target = target_time(all.worst.time, all.worst.event);
    return all;
}

const Efficiency *inspection_efficiency(Inspection *inspection)
{
    if (!inspection->has_efficiency)
        inspection->efficiency = efficiency_measure(&inspection->steady, inspection->peaks);
    inspection->has_efficiency = true;
    return &inspection->efficiency;
}

int64_t workload_reachable_time(const Inspection *inspection, const Workload *workload,
                                const Dtype *dtype)
{
    GivenPeaks given = inspection->peaks;
    double flops = given.flops ? (double)given.flops : peaks_flops(workload->peaks, dtype, true);
    double bandwidth = given.bandwidth ? (double)given.bandwidth : peaks_bandwidth(workload->peaks);
    if (flops <= 0)
        return 0;
    double seconds = (double)workload->flops / (REACHED_ARITHMETIC * flops);
    if (bandwidth > 0)
        seconds = fmax(seconds, (double)workload->bytes / (REACHED_BANDWIDTH * bandwidth));
    return llround(fmin(seconds * SECOND, (double)TIME_LIMIT));
}
