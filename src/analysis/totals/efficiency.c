/* Sums the cost and the GPU time of operators, and holds them against the roofline. */
#include "gpuscope/analysis/totals.h"

#include <math.h>

#include "gpuscope/meaning/frameworks.h"

/* A stray product of an unknown kind must not hide the share of peak of all the rest. */
#define LEAST_SHARE_WITH_PEAK 0.99

typedef struct {
    const Trace *trace;
    FieldReader reader;
    Getter tensor_core;
    uint64_t *chosen, *counted; /* bitsets of operators */
    const GpuPeaks **peaks;     /* for each GPU */
    Interner keys;
    Efficiency efficiency;
} Survey;

Grouping workload_grouping(void)
{
    return (Grouping){field_named("shapes"), VARIANT_NONE};
}

/* A copy to or from the host is bound by the bus, of which the table knows nothing. */
static EventId operator_of(Survey *survey, EventId work)
{
    uint8_t direction = event_payload(survey->trace, work)->direction;
    bool leaves_gpu = event_kind(survey->trace, work) == KIND_MEMCPY && direction != COPY_ON_DEVICE;
    return leaves_gpu ? NO_EVENT : field_reader_costed(&survey->reader, work);
}

static void choose_operators(Survey *survey, const Selection *selection)
{
    Efficiency *efficiency = &survey->efficiency;
    bool has_work = false;
    for (Walk walk = walk_start(selection, WORK_KINDS); walk_next(&walk); has_work = true) {
        int64_t duration = survey->trace->events.duration[walk.event];
        EventId call = operator_of(survey, walk.event);
        efficiency->selected_time = saturating_add(efficiency->selected_time, duration);
        if (call == NO_EVENT)
            continue;
        efficiency->covered_time = saturating_add(efficiency->covered_time, duration);
        bitset_add(survey->chosen, call);
    }
    for (Walk walk = walk_start(selection, has_work ? 0 : KINDS(KIND_OP)); walk_next(&walk);)
        bitset_add(survey->chosen, walk.event);
}

static Workload *workload_of(Survey *survey, EventId call, const GpuPeaks *peaks)
{
    const Payload *payload = event_payload(survey->trace, call);
    uintptr_t key[] = {survey->trace->events.name[call], payload->shapes, payload->types,
                       (uintptr_t)peaks};
    uint32_t index = interner_add(&survey->keys, key, sizeof key);
    if (index == survey->efficiency.workloads.count)
        ARRAY_PUSH(survey->efficiency.workloads,
                   (Workload){.first = call,
                              .cost = *field_reader_cost(&survey->reader, call),
                              .peaks = peaks});
    return &survey->efficiency.workloads.items[index];
}

static void add_call(Survey *survey, Workload *workload, EventId call, EventId work)
{
    const Cost *cost = field_reader_cost(&survey->reader, call);
    int64_t bytes = cost->bytes;
    if (cost->untyped_elements)
        bytes =
            saturating_multiply(cost->untyped_elements,
                                framework_copied_bytes(text_of(event_name(survey->trace, work))));
    workload->count++;
    workload->flops = saturating_add(workload->flops, cost->flops);
    workload->bytes = saturating_add(workload->bytes, bytes);
    bitset_add(survey->counted, call);
}

static void add_work(Survey *survey, EventId work, uint32_t gpu)
{
    EventId call = operator_of(survey, work);
    if (call == NO_EVENT || !bitset_has(survey->chosen, call))
        return;
    Workload *workload = workload_of(survey, call, survey->peaks[gpu]);
    if (!bitset_has(survey->counted, call))
        add_call(survey, workload, call, work);
    int64_t duration = survey->trace->events.duration[work];
    workload->time = saturating_add(workload->time, duration);
    Value uses = survey->tensor_core(&survey->reader, work);
    if (!uses.is_present)
        return;
    int64_t *sum = strcmp(uses.text, "yes") == 0 ? &workload->tensor_time : &workload->plain_time;
    *sum = saturating_add(*sum, duration);
}

/* Only the kernels' names tell whether float32 ran on tensor cores. */
static double peak_flops_of(const Workload *workload)
{
    double plain = peaks_flops(workload->peaks, workload->cost.dtype, false);
    double matrix = peaks_flops(workload->peaks, workload->cost.dtype, true);
    if (workload->tensor_time)
        return matrix;
    return workload->plain_time || plain == matrix ? plain : 0;
}

static double time_at(int64_t amount, double rate)
{
    return rate > 0 ? (double)amount * (double)SECOND / rate : 0;
}

/* What beats the peak had its data in a cache, or did less than the formula says. */
static void judge(Workload *workload, GivenPeaks given)
{
    double bandwidth = given.bandwidth ? (double)given.bandwidth : peaks_bandwidth(workload->peaks);
    workload->peak_flops = given.flops ? (double)given.flops : peak_flops_of(workload);
    double least =
        MAX(time_at(workload->flops, workload->peak_flops), time_at(workload->bytes, bandwidth));
    bool is_beaten = least > (double)workload->time;
    if (is_beaten && workload->cost.may_be_less)
        workload->bytes = 0;
    /* A tiny operator needs less than a nanosecond, and 0 would mean that its need is unknown. */
    if (!is_beaten && least > 0 && (!workload->flops || workload->peak_flops > 0))
        workload->least_time = MAX(llround(least), 1);
}

static void conclude(Efficiency *efficiency, GivenPeaks given)
{
    int64_t flops_with_peak = 0;
    FOR_EACH (Workload, workload, efficiency->workloads) {
        judge(workload, given);
        efficiency->flops = saturating_add(efficiency->flops, workload->flops);
        efficiency->peak_time += time_at(workload->flops, workload->peak_flops);
        if (workload->peak_flops > 0)
            flops_with_peak = saturating_add(flops_with_peak, workload->flops);
    }
    if (ratio(flops_with_peak, efficiency->flops) < LEAST_SHARE_WITH_PEAK)
        efficiency->peak_time = 0;
}

Efficiency efficiency_measure(const Selection *selection, GivenPeaks given)
{
    const Trace *trace = selection->trace;
    if (!trace->kind_counts[KIND_OP] && !trace->captured_kinds)
        return (Efficiency){0};
    Survey survey = {.trace = trace,
                     .reader = field_reader_start(selection->catalog),
                     .tensor_core = field_named("tensor_core")->get,
                     .chosen = bitset_new(trace_id_count(trace)),
                     .counted = bitset_new(trace_id_count(trace)),
                     .peaks = memory_allocate(trace->gpus.count, sizeof(const GpuPeaks *))};
    for (size_t i = 0; i < trace->gpus.count; i++)
        survey.peaks[i] = peaks_of(trace, &trace->gpus.items[i]);
    choose_operators(&survey, selection);
    Subset everything = subset_of_everything(selection->catalog);
    Selection whole = selection_of(&everything, ALL_TIME, selection->progress);
    for (Walk walk = walk_start(&whole, WORK_KINDS); walk_next(&walk);)
        add_work(&survey, walk.event, walk.track->gpu);
    conclude(&survey.efficiency, given);
    interner_free(&survey.keys);
    memory_free((void *)survey.peaks);
    memory_free(survey.counted);
    memory_free(survey.chosen);
    field_reader_free(&survey.reader);
    return survey.efficiency;
}
