/* Puts a finding into words: what is lost, where, and what to do. */
#include "gpuscope/meaning/labels.h"
#include "inspection.h"

enum { MOST_LISTED = 3 };

static bool has_name(const Trace *trace, KindSet kinds, bool (*passes)(Text name))
{
    for (NameId name = 0; name < names_count(&trace->names); name++)
        if ((trace->names.kinds.items[name] & kinds) && passes(text_of(trace_text(trace, name))))
            return true;
    return false;
}

/* "3 times a step", on the mean GPU. */
static ShortText how_often(const Inspection *inspection, int64_t count)
{
    const Periods *periods = inspection->periods;
    double gpus = ratio(periods->total, periods->length);
    int64_t each =
        MAX((int64_t)((double)count / gpus / (double)MAX(periods->step_count, 1) + 0.5), 1);
    ShortText times =
        each > 2 ? format_counted(each, "time") : format_text("%s", each == 1 ? "once" : "twice");
    return format_text("%s%s", times.text, periods->step_count ? " a step" : "");
}

static const char *describe_blamed(Inspection *inspection, const Evidence *evidence,
                                   Finding *finding)
{
    EventId event = entry_blamed(&evidence->blamed.items[0].longest);
    finding_add_name(finding, inspection, ", most of all in ", event);
    buffer_add(&finding->text, ".");
    finding_set_origin(finding, inspection, event == NO_EVENT ? evidence->sum.longest.work : event);
    return NULL;
}

static const char *describe_calls(Inspection *inspection, const Evidence *evidence,
                                  Finding *finding)
{
    size_t count = MIN(evidence->blamed.count, MOST_LISTED);
    bool frees = false;
    for (size_t i = 0; i < count; i++) {
        EventId call = evidence->blamed.items[i].longest.host;
        finding_add_name(finding, inspection, !i ? ", in " : i + 1 < count ? ", " : " and ", call);
        frees |= strstr(event_name(inspection->trace, call), "Free") != NULL;
    }
    buffer_printf(&finding->text, ", %s.", how_often(inspection, evidence->sum.count).text);
    finding_set_origin(finding, inspection, evidence->blamed.items[0].longest.host);
    return frees ? NULL
                 : "Nothing is freed, so this may end once enough is allocated; allocate it "
                   "beforehand.";
}

static const char *describe_waits(Inspection *inspection, const Evidence *evidence,
                                  Finding *finding)
{
    buffer_printf(&finding->text, ". That happens %s",
                  how_often(inspection, evidence->sum.count).text);
    describe_blamed(inspection, evidence, finding);
    bool is_operator =
        event_kind(inspection->trace, evidence->blamed.items[0].longest.host) == KIND_OP;
    return is_operator ? NULL : evidence->cause->advice;
}

/* The busy time for each piece of work. The account's lines count none that begins beside another.
 */
static int64_t mean_work_time(const Inspection *inspection)
{
    const Periods *periods = inspection->periods;
    int64_t count = 0;
    FOR_EACH (const Period, own, periods->list) {
        WorkList work = trace_work_starting_in(inspection->trace, own->gpu, own->time);
        count += work.end - work.first;
    }
    Split split = periods_split(inspection->selection, periods, NO_GPU);
    return rounded_mean(split_busy(&split), count);
}

static const char *describe_launches(Inspection *inspection, const Evidence *evidence,
                                     Finding *finding)
{
    buffer_printf(&finding->text, "; its work takes %s on average.",
                  format_duration(mean_work_time(inspection)).text);
    if (inspection->trace->kind_counts[KIND_PYTHON])
        buffer_add(&finding->text, " Recording stacks slows the host, so check without.");
    finding_set_origin(finding, inspection, evidence->sum.longest.work);
    return has_name(inspection->trace, KINDS(KIND_API), framework_launches_graph)
               ? "Graphs are replayed already, so cut what the host does between them, or use "
                 "larger batches."
               : NULL;
}

static const char *describe_communication(Inspection *inspection, const Evidence *evidence,
                                          Finding *finding)
{
    describe_blamed(inspection, evidence, finding);
    return inspection->account->arrivals
               ? NULL
               : "Overlap it with computation, or send less." MAY_BE_WAITING;
}

static const char *describe_stalls(Inspection *inspection, const Evidence *evidence,
                                   Finding *finding)
{
    const Trace *trace = inspection->trace;
    const AccountLine *costliest = &evidence->blamed.items[0];
    buffer_printf(&finding->text, ". For %.0f%% of that it is ",
                  100 * ratio(costliest->time, evidence->sum.time));
    finding->target = target_time(costliest->longest.time, costliest->longest.host);
    bool is_shown = finding_add_host_place(finding, inspection, &costliest->longest);
    CoreState state = entry_thread_doing(inspection, &costliest->longest).state;
    if (is_shown && costliest->name && event_kind(trace, costliest->longest.host) == KIND_OTHER)
        return "Find what that call waits for, and start it earlier.";
    if (state == CORE_BLOCKED)
        return "Find what it waits for, and start that earlier.";
    if (state == CORE_LEFT)
        return "It is blocked, or has no free core. Check that the job has enough cores; if so, "
               "find what it waits for, and start that earlier.";
    if (is_shown || trace->kind_counts[KIND_PYTHON])
        return NULL;
    if (strcmp(trace->sources.items[0].format, "nsys") == 0)
        return "To see what that is, add NVTX ranges, or record with --trace=cuda,nvtx,osrt "
               "--sample=process-tree.";
    return trace->kind_counts[KIND_OP]
               ? "To see what that is, mark it with a range, or record Python stacks "
                 "(with_stack=True)."
               : "To see what that is, mark the parts of the program with NVTX or ROCTx ranges.";
}

static const char *describe_warm_up(Inspection *inspection, const Evidence *evidence,
                                    Finding *finding)
{
    const AccountEntry *longest = &evidence->sum.longest;
    if (inspection->periods->step_count) {
        buffer_add(&finding->text, ": the first step waits for the host, which then runs ahead.");
        return "It is paid once, and weighs less if more steps are recorded.";
    }
    buffer_printf(&finding->text, ", in its first %s.",
                  format_duration(range_length(inspection->account->start_up)).text);
    if (longest->thread) {
        buffer_printf(&finding->text, " For %s the host is ",
                      format_duration(range_length(longest->time)).text);
        finding_add_host_place(finding, inspection, longest);
    }
    return NULL;
}

static const char *describe_unexplained(Inspection *inspection, const Evidence *evidence,
                                        Finding *finding)
{
    const Trust *trust = &inspection->selection->catalog->trust;
    const AccountEntry *longest = &evidence->sum.longest;
    buffer_add(&finding->text, ".");
    if (!(trust->faults & BLINDING_FAULTS) && longest->work != NO_EVENT &&
        event_link(inspection->trace, longest->work) != NO_EVENT) {
        buffer_printf(&finding->text,
                      " In the longest gap, %s, work had been launched and did not start.",
                      format_duration(range_length(longest->time)).text);
        return "Another process may have held the GPU, or it ran work that was not recorded.";
    }
    if (longest->work != NO_EVENT &&
        payload_is_migration(event_payload(inspection->trace, longest->work)))
        return "Managed memory migrates meanwhile, so the host is probably working on it.";
    for (Fault fault = 0; fault < FAULT_COUNT; fault++) {
        if (trust->faults & FAULTS(fault)) {
            buffer_add(&finding->text, " The recording is at fault: ");
            trust_add_fault(&finding->text, trust, fault);
            buffer_add(&finding->text, ".");
            return "";
        }
    }
    return inspection->trace->kind_counts[KIND_API]
               ? NULL
               : "Record the API calls too, to see whether the host is late.";
}

static const char *describe_misaligned(Inspection *inspection, const Evidence *evidence,
                                       Finding *finding)
{
    Padding padding = evidence_padding(inspection, evidence);
    describe_blamed(inspection, evidence, finding);
    if (!padding.size)
        return NULL;
    buffer_printf(&finding->text, " The size %lld is no multiple of %lld. Pad it to %lld.",
                  (long long)padding.size, (long long)padding.multiple,
                  (long long)(padding.size + padding.multiple - padding.size % padding.multiple));
    return "";
}

static const char *describe_launch_size(Inspection *inspection, const Evidence *evidence,
                                        Finding *finding)
{
    const AccountEntry *worst = &evidence->blamed.items[0].longest;
    const Payload *payload = event_payload(inspection->trace, worst->work);
    int64_t sms = inspection->trace->gpus.items[worst->gpu].limits.sm_count;
    int64_t blocks = 1;
    int64_t threads = 1;
    for (size_t i = 0; i < COUNT_OF(payload->grid); i++) {
        blocks = saturating_multiply(blocks, MAX(payload->grid[i], 1));
        threads = saturating_multiply(threads, MAX(payload->block[i], 1));
    }
    describe_blamed(inspection, evidence, finding);
    buffer_printf(&finding->text, " That has %s of %s", format_counted(blocks, "block").text,
                  format_counted(threads, "thread").text);
    if (blocks < sms)
        buffer_printf(&finding->text, ", for %s.", format_counted(sms, "SM").text);
    else
        buffer_printf(&finding->text, ", and a warp has %d.", WARP_SIZE);
    return NULL;
}

static const char *describe_copies(Inspection *inspection, const Evidence *evidence,
                                   Finding *finding)
{
    const Payload *payload =
        event_payload(inspection->trace, evidence->blamed.items[0].longest.work);
    describe_blamed(inspection, evidence, finding);
    if (payload->direction == COPY_ON_DEVICE)
        return "Do without that copy, as by swapping the two buffers' pointers.";
    return payload->bytes && payload->bytes <= LARGEST_SMALL_COPY
               ? "They are small: gather them into fewer copies."
               : NULL;
}

static const char *describe_loader(Inspection *inspection, const Evidence *evidence,
                                   Finding *finding)
{
    if (evidence->blamed.items[0].longest.situation != IN_STALL)
        return describe_blamed(inspection, evidence, finding);
    buffer_add(&finding->text,
               ". No range says so, but it is silent or blocked until it uploads a step's batch.");
    return NULL;
}

static bool is_compiled_kernel(Text name)
{
    return text_starts(name, "triton_");
}

static const char *describe_chains(Inspection *inspection, const Evidence *evidence,
                                   Finding *finding)
{
    describe_blamed(inspection, evidence, finding);
    return has_name(inspection->trace, KINDS(KIND_KERNEL), is_compiled_kernel)
               ? "Other kernels are compiled; bring these into the compiled part too."
               : NULL;
}

/* A cause without a row here is described by the event that it blames most. */
static const struct {
    const char *cause;
    Describer *describe;
} describers[] = {{"start-up", describe_warm_up},
                  {"slow rank", describe_slow_rank},
                  {"starved by input", describe_loader},
                  {"underfilled GPU", describe_launch_size},
                  {"exposed copies", describe_copies},
                  {"outlier step", describe_outlier},
                  {"allocator churn", describe_calls},
                  {"exposed communication", describe_communication},
                  {"host stalls", describe_stalls},
                  {"synchronization", describe_waits},
                  {"launch-bound", describe_launches},
                  {"unexplained idle", describe_unexplained},
                  {"misaligned shapes", describe_misaligned},
                  {"unfused elementwise", describe_chains}};

/* Advice for a cause whose most blamed event has a name that holds a text. */
static const struct {
    const char *cause, *blamed, *advice;
} special_advice[] = {
    {"compilation", "Load",
     "Run every kernel once before it matters, or set CUDA_MODULE_LOADING=EAGER."},
    {"blocking copies", "Pinned",
     "The memory is pinned already: copy asynchronously, in pieces, while kernels work on the "
     "others."},
    {"starved by input", "SingleProcess",
     "The loader has no workers: set num_workers and pin_memory."},
    {"synchronization", "aten::to",
     "Copy from pinned memory with non_blocking=True, and read results later."},
    {"synchronization", "Launch", "Every launch waits for its kernel: unset CUDA_LAUNCH_BLOCKING."},
};

static const char *choose_advice(const Trace *trace, const Evidence *evidence, const char *own)
{
    const Cause *cause = evidence->cause;
    for (size_t i = 0; i < COUNT_OF(special_advice); i++)
        if (strcmp(special_advice[i].cause, cause->name) == 0 &&
            strstr(trace_text(trace, evidence->blamed.items[0].name), special_advice[i].blamed))
            return special_advice[i].advice;
    if (own)
        return own;
    bool is_pytorch = has_name(trace, KINDS(KIND_KERNEL), framework_is_pytorch_kernel) ||
                      has_name(trace, KINDS(KIND_OP), framework_is_tensor_operator);
    return is_pytorch && cause->pytorch_advice ? cause->pytorch_advice : cause->advice;
}

void finding_describe(Inspection *inspection, const Evidence *evidence, Finding *finding)
{
    const Cause *cause = evidence->cause;
    Describer *describe = describe_blamed;
    for (size_t i = 0; i < COUNT_OF(describers); i++)
        if (strcmp(describers[i].cause, cause->name) == 0)
            describe = describers[i].describe;
    buffer_printf(&finding->text, "The %s%s %s %s %s",
                  selection_gpu_count(inspection->selection) > 1 ? "mean " : "",
                  trace_device_noun(inspection->trace), cause->parent ? "loses" : "spends",
                  inspection_amount(inspection, evidence->sum.time).text, cause->help);
    const char *advice =
        choose_advice(inspection->trace, evidence, describe(inspection, evidence, finding));
    if (*advice && !finding->first_words)
        finding->first_words = finding->text.length + 1;
    buffer_printf(&finding->text, "%s%s", *advice ? " " : "", advice);
}
