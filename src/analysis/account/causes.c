/* The table of causes. A new cause of idle time is one row, and then is a line of the overview,
 * a finding with a gain, and a what-if. */
#include "accountant.h"
#include "gpuscope/base/search.h"

#define LATE "host launched late"
#define HOST_IS_LATE (IN_NAMED_EVENT | IN_STALL | IN_CORE_WAIT | IN_SHORT_DELAY)
#define ANY_GAP (HOST_IS_LATE | IN_TURNAROUND | IN_STREAM_WAIT | IN_UNKNOWN_GAP)
#define LEAST_EXCESS_SHARE_OF_IDLE 0.5

/* The GPU still ran what was launched before the recording began. */
static bool is_backlog(Accountant *accountant, AccountEntry *entry)
{
    if (entry->step != NO_STEP)
        return false;
    SpanList spans = steps_of_gpu(catalog_steps(accountant->selection->catalog), entry->gpu);
    size_t next = 0;
    BINARY_SEARCH(next, (size_t)(spans.end - spans.first),
                  spans.first[probe].period.start < entry->time.end);
    return spans.first + next < spans.end && spans.first[next].queued != NO_EVENT &&
           entry->time.start >= spans.first[next].time.start;
}

/* Where the host runs ahead, only the first step waits for it to begin. */
static bool fills_queue(const Accountant *accountant, const AccountEntry *entry)
{
    const Steps *steps = catalog_steps(accountant->selection->catalog);
    SpanList spans = steps_of_gpu(steps, entry->gpu);
    if (entry->work != accountant->trace->gpus.items[entry->gpu].work[0] ||
        spans.end - spans.first < 2 || !steps->are_timed)
        return false;
    int64_t delay = accountant->trace->events.start[entry->work] - spans.first->period.start;
    return spans.first->period.end - spans.first[1].time.start > delay;
}

static bool is_start_up(Accountant *accountant, AccountEntry *entry)
{
    return (entry->step == NO_STEP && entry->time.start < accountant->start_up.end) ||
           fills_queue(accountant, entry);
}

/* The others' waiting, and the long delays of the slow rank itself. */
static bool is_for_slow_rank(Accountant *accountant, AccountEntry *entry)
{
    if (accountant->straggler == NO_PEER || entry->situation == IN_RANK_WAIT)
        return accountant->straggler != NO_PEER;
    return accountant->arrivals[entry->gpu].is_straggler &&
           (entry->situation == IN_STALL ||
            !framework_communicates_on_host(text_of(event_name(accountant->trace, entry->host))));
}

static bool blocks_host(Accountant *accountant, AccountEntry *entry)
{
    return entry->part != PART_COPIES || is_blocking_transfer(accountant->trace, entry->work);
}

/* Where a usual step idles too, its short delays are no part of an outlier's excess. */
static bool idles_mostly_in_excess(const Accountant *accountant, const AccountEntry *entry,
                                   const Step *step)
{
    Split split = period_split(accountant->selection, (Period){entry->gpu, NO_STEP, step->period});
    return ratio(step->length - step->usual, split.parts[PART_IDLE]) >= LEAST_EXCESS_SHARE_OF_IDLE;
}

static bool is_in_outlier(Accountant *accountant, AccountEntry *entry)
{
    const Steps *steps = catalog_steps(accountant->selection->catalog);
    uint32_t step =
        entry->step == NO_STEP ? steps_in_period(steps, entry->time.start) : entry->step;
    if (step == NO_STEP || !steps->list.items[step].is_outlier)
        return false;
    return entry->situation & IN_SHORT_DELAY
               ? idles_mostly_in_excess(accountant, entry, &steps->list.items[step])
               : blocks_host(accountant, entry);
}

static bool is_in_pipeline(Accountant *accountant, AccountEntry *entry)
{
    return accountant->arrivals[entry->gpu].exchanges;
}

static const char *lacks_limits(const Selection *selection)
{
    const Trace *trace = selection->trace;
    bool has_them = trace->digested ? !trace->digested->sums.without_limits
                                    : trace->gpus.count && trace->gpus.items[0].limits.sm_count;
    return has_them ? NULL : "record grids, and the GPU's number of SMs";
}

static const char *lacks_calls(const Selection *selection)
{
    return trace_recorded_count(selection->trace, KIND_API) ? NULL : "record the API calls";
}

static const char *lacks_ranges(const Selection *selection)
{
    bool has_any = trace_recorded_count(selection->trace, KIND_RANGE) ||
                   trace_recorded_count(selection->trace, KIND_OP);
    has_any |= catalog_steps(selection->catalog)->are_timed;
    return has_any ? NULL : "record a range around the loading of data";
}

static const char *lacks_steps(const Selection *selection)
{
    const Steps *steps = catalog_steps(selection->catalog);
    if (steps->list.count < FEWEST_FOR_OUTLIERS)
        return "record four steps or more";
    return steps->are_timed ? NULL : "mark each whole step with a range, and record its launches";
}

static const char *lacks_ranks(const Selection *selection)
{
    const Trace *trace = selection->trace;
    bool is_alone =
        !trace_has_peers(trace) && (catalog_contents(selection->catalog) & HAS_COMMUNICATION);
    return is_alone || trace->sources.items[0].world_size > trace->rank_count
               ? "open the traces of all ranks together"
               : NULL;
}

static const char *lacks_shapes(const Selection *selection)
{
    const Digested *digested = selection->trace->digested;
    bool has_them = digested ? digested->sums.counts[KIND_OP] && !digested->sums.without_shapes
                             : catalog_contents(selection->catalog) & HAS_SHAPES;
    return has_them ? NULL : "record operators with their shapes";
}

static const char *lacks_peaks(const Selection *selection)
{
    const Trace *trace = selection->trace;
    for (size_t i = 0; i < trace->gpus.count; i++)
        if (peaks_of(trace, &trace->gpus.items[i]))
            return NULL;
    return "record the name of a GPU whose peaks gpuscope knows";
}

static const Cause causes[] = {
    {"unselected work", "unselected work ran", .situations = IN_HIDDEN_WORK},
    {"earlier work", "unknown", .situations = IN_UNKNOWN_GAP, is_backlog},
    {"start-up", LATE, "while the program warms up", ANY_GAP, is_start_up,
     .advice = "It is paid once; warm up before recording."},
    {"slow rank", LATE, "waiting for a slow rank", IN_RANK_WAIT | IN_NAMED_EVENT | IN_STALL,
     is_for_slow_rank, .fix = FIX_BOUND, .advice = "", .lack = lacks_ranks},
    {"no free core", LATE, "while the thread that launches waits for a CPU core", IN_CORE_WAIT,
     .fix = FIX_TIME, .is_special_case = true,
     .advice = "Give the job more cores, or start fewer workers and OpenMP threads."},
    {"compilation", LATE, "while code is compiled or loaded", .is_named = framework_compiles,
     .fix = FIX_BLAMED, .lack = lacks_calls,
     .advice = "New shapes usually cause that: pad them to a few sizes.",
     .pytorch_advice = "New shapes usually cause that: pad them to a few sizes or mark them "
                       "dynamic. TORCH_LOGS=recompiles says why."},
    {"starved by input", LATE, "while the host loads data", IN_STALL, stall_ends_in_input,
     .phase = PHASE_DATA, .fix = FIX_BLAMED, .advice = "Add loader workers, or prefetch.",
     .lack = lacks_ranges},
    {"outlier step", LATE, "in steps that take much longer than the others",
     HOST_IS_LATE | IN_UNKNOWN_GAP | IN_RANK_WAIT | IN_COMM | IN_COPY, is_in_outlier,
     .fix = FIX_TIME, .advice = "Do that less often, or in the background.", .lack = lacks_steps},
    {"allocator churn", LATE, "while memory is allocated and freed",
     .is_named = framework_allocates, .fix = FIX_BLAMED, .lack = lacks_calls,
     .advice = "Allocate once and reuse the memory, or take it from a pool.",
     .pytorch_advice = "Let the caching allocator keep its memory: drop empty_cache(), and if "
                       "memory is tight, set expandable_segments:True."},
    {"round trips", LATE, "to copies that seem to take the same data to the GPU and back", IN_COPY,
     copy_makes_round_trip, .fix = FIX_BLAMED, .is_bound = true,
     .advice = "If so, copy it once before the loop and once after, as a data region of OpenMP or "
               "OpenACC does. If it is new data, overlap the copies with the kernels.",
     .pytorch_advice = "Keep those tensors on the GPU, and do there what the host does with them."},
    {"blocking copies", LATE, "to pageable or blocking copies that no kernel hides", IN_COPY,
     blocks_host, .fix = FIX_BLAMED, .is_bound = true,
     .advice = "Pin the memory, and copy asynchronously on a second stream."},
    {"exposed copies", LATE, "to copies that no kernel overlaps, though they could", IN_COPY,
     copy_could_overlap, .fix = FIX_BLAMED, .is_bound = true,
     .advice =
         "Start the next copy on a second stream, into a second buffer, before this one's kernels.",
     .pytorch_advice = "Upload the next batch with non_blocking=True on a second stream, while "
                       "this one is computed."},
    {"pipeline bubbles", LATE,
     "while the stages of a pipeline wait for each other, none being slow", IN_RANK_WAIT,
     is_in_pipeline, .fix = FIX_BOUND, .lack = lacks_ranks,
     .advice = "Use more micro-batches a step, or an interleaved schedule."},
    {"uneven ranks", LATE, "waiting for other ranks, of which none is always the last",
     IN_RANK_WAIT, .fix = FIX_BOUND, .lack = lacks_ranks,
     .advice = "Give the ranks equal work between collectives."},
    {"exposed communication", LATE, "to communication that no computation hides", IN_COMM,
     .is_named = framework_communicates_on_host, .fix = FIX_BLAMED, .filter = "class:comm",
     .percent_left = 50, .advice = "Overlap it with computation, or send less."},
    {"host stalls", LATE, "in long gaps while the host does something else", IN_STALL,
     .fix = FIX_BLAMED, .lack = lacks_calls,
     .advice = "Make that faster, or move it to another thread while the GPU works."},
    {"synchronization", LATE, "until launches catch up after the host has waited for it",
     IN_LOST_LEAD, .fix = FIX_WAITS, .lack = lacks_calls,
     .advice = "Wait only where a result is needed, and order streams with events.",
     .pytorch_advice = "Keep such values on the GPU, or read many at once and less often."},
    {"launch-bound", LATE, "in short gaps before late launches", IN_LATE_LAUNCH, .fix = FIX_TIME,
     .filter = "launch-overhead", .lack = lacks_calls,
     .advice = "Fuse kernels, use larger batches, or replay a CUDA graph."},
    {"waiting for a GPU", "waiting on another stream", "waiting for work on another GPU",
     IN_STREAM_WAIT, .advice = "Split the work so that the GPUs run at the same time."},
    {"kernel gaps", "launch overhead", "between kernels that were launched in time", IN_TURNAROUND,
     .fix = FIX_BOUND, .advice = "Use fewer and larger kernels."},
    {"unexplained idle", "unknown", "with no cause that the recording shows", IN_UNKNOWN_GAP,
     .advice = "The idle view lists the gaps."},

    {"underfilled GPU", NULL, "in kernels whose grids or blocks are too small for it", IN_COMPUTE,
     kernel_underfills, .fix = FIX_FASTER, .is_bound = true, .lack = lacks_limits,
     .advice = "Give each SM several blocks, and each block 128 threads or more."},
    {"page faults", NULL, "in kernels that wait for managed memory to migrate", IN_COMPUTE,
     kernel_waits_for_pages, .fix = FIX_FASTER, .is_bound = true,
     .advice = "Prefetch that memory with cudaMemPrefetchAsync, or first touch it on the GPU."},
    {"unfused attention", NULL, "in passes over attention's scores, between its two products",
     IN_COMPUTE, kernel_is_in_attention, .fix = FIX_FASTER,
     .advice = "Use a fused kernel, such as FlashAttention.",
     .pytorch_advice = "Use scaled_dot_product_attention, or attn_implementation=\"sdpa\"."},
    {"no tensor cores", NULL, "in products that run without tensor cores", IN_COMPUTE,
     kernel_avoids_tensor_cores, .fix = FIX_FASTER, .filter = "tensor_core:no", .lack = lacks_peaks,
     .advice = "Allow TF32, or use 16-bit types, if the results may be less exact.",
     .pytorch_advice = "Use torch.autocast, or since Ampere allow TF32 with "
                       "torch.set_float32_matmul_precision(\"high\")."},
    {"full precision", NULL, "in products of 32-bit numbers", IN_COMPUTE, kernel_has_full_precision,
     .fix = FIX_FASTER, .lack = lacks_peaks,
     .advice = "Use mixed precision, with 16-bit types; other kernels then move less too.",
     .pytorch_advice = "Use torch.autocast with bfloat16; other kernels then move less too."},
    {"misaligned shapes", NULL, "in products whose sizes force slow kernels", IN_COMPUTE,
     kernel_is_misaligned, .fix = FIX_FASTER, .filter = "tensorop.*_align[12]\\b",
     .advice = "Pad their sizes to multiples of 8.", .lack = lacks_shapes},
    {"layout conversion", NULL, "in kernels that convert between NCHW and NHWC", IN_COMPUTE,
     kernel_converts_layout, .fix = FIX_FASTER, .filter = "family:layout nchw",
     .advice = "Keep the model and its inputs in NHWC; other kernels then get faster too.",
     .pytorch_advice = "Use memory_format=torch.channels_last for the model and its inputs; "
                       "other kernels then get faster too."},
    {"unfused elementwise", NULL, "in chains of kernels that each pass over memory", IN_COMPUTE,
     kernel_is_unfused, .fix = FIX_FASTER, .filter = "fusable:yes",
     .advice = "Fuse them, so that what one writes the next need not read.",
     .pytorch_advice = "Fuse them, as torch.compile does."},
};

size_t cause_count(void)
{
    return COUNT_OF(causes);
}

const Cause *cause_at(size_t index)
{
    return index < COUNT_OF(causes) ? &causes[index] : NULL;
}

const Cause *cause_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strcmp(causes[i].name, name) == 0)
            return &causes[i];
    return NULL;
}

uint32_t cause_index(const Cause *cause)
{
    return (uint32_t)(cause - causes);
}

void cause_choose(Accountant *accountant, AccountEntry *entry, const Cause *named)
{
    entry->cause = NULL;
    entry->saved_share = 0;
    /* Unrolled, the table becomes a few tests of the situation. This runs for every kernel. */
#pragma GCC unroll 64
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        const Cause *cause = &causes[i];
        if (cause == named || ((cause->situations & entry->situation) &&
                               (!cause->test || cause->test(accountant, entry)))) {
            entry->cause = cause;
            return;
        }
        entry->saved_share = 0;
    }
}
