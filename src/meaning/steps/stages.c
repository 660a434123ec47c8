/* Reads from the names of a server's ranges what each step serves. */
#include "gpuscope/base/bitset.h"
#include "gpuscope/meaning/frameworks.h"
#include "spans.h"

const char *stage_name(Stage stage)
{
    static const char *const names[STAGE_COUNT] = {NULL, "prefill", "decode", "mixed"};
    return names[stage];
}

/* "9(sq8155sk8430…)" or "2(700)": the requests, and their tokens. */
static bool read_requests(Text text, int64_t *requests, int64_t *tokens)
{
    Text sums = text_after(text, "(");
    return text_integer(text, requests) && *requests >= 0 && *requests < INT32_MAX &&
           text_integer(text_starts(sums, "sq") ? text_after(sums, "sq") : sums, tokens) &&
           *tokens >= 0 && *tokens < INT32_MAX;
}

/* vLLM's "execute_context_1(300)_generation_2(2)". */
static Serving read_vllm(Text name)
{
    int64_t prompts = 0;
    int64_t prompt_tokens = 0;
    int64_t replies = 0;
    int64_t reply_tokens = 0;
    if (!read_requests(text_after(name, "context_"), &prompts, &prompt_tokens) ||
        !read_requests(text_after(name, "_generation_"), &replies, &reply_tokens) ||
        !(prompts + replies))
        return (Serving){0};
    Stage stage = !replies ? STAGE_PREFILL : prompts ? STAGE_MIXED : STAGE_DECODE;
    return (Serving){stage, prompts + replies, prompt_tokens + reply_tokens};
}

/* SGLang's "step[DECODE bs=32]" and "step[EXTEND bs=15 toks=15360]". */
static Serving read_sglang(Text name)
{
    static const struct {
        const char *mode;
        Stage stage;
    } modes[] = {{"step[DECODE", STAGE_DECODE},
                 {"step[TARGET_VERIFY", STAGE_DECODE},
                 {"step[EXTEND", STAGE_PREFILL},
                 {"step[MIXED", STAGE_MIXED}};
    Serving serving = {0};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (text_starts(name, modes[i].mode) && text_integer_after(name, "bs=", &serving.batch))
            serving.stage = modes[i].stage;
    if (!text_integer_after(name, "toks=", &serving.tokens) && text_starts(name, "step[DECODE"))
        serving.tokens = serving.batch;
    return serving.batch > 0 && serving.tokens >= 0 ? serving : (Serving){0};
}

/* By the name of a range of vLLM's or SGLang's; zeros for any other. */
static Serving serving_of_name(Text name)
{
    if (text_starts(name, "execute_"))
        return read_vllm(name);
    return text_starts(name, "step[") ? read_sglang(name) : (Serving){0};
}

static bool names_any_stage(const Trace *trace, uint64_t *names)
{
    bool has_any = false;
    for (NameId name = 0; name < names_count(&trace->names); name++) {
        if ((trace->names.kinds.items[name] & NAMED_KINDS) &&
            serving_of_name(text_of(trace_text(trace, name))).stage) {
            bitset_add(names, name);
            has_any = true;
        }
    }
    return has_any;
}

/* Of two such ranges in one step, vLLM's kind says more. */
static void read_ranges(Steps *steps, const Trace *trace, const Track *thread,
                        const uint64_t *names)
{
    for (EventId event = thread->first; event < thread->end; event++) {
        if (!bitset_has(names, trace->events.name[event]))
            continue;
        Text name = text_of(event_name(trace, event));
        StepSpan *span = span_at(steps, thread->process, trace->events.start[event]);
        if (span && (!span->serving.stage || text_starts(name, "execute_")))
            span->serving = serving_of_name(name);
    }
}

void steps_find_stages(Steps *steps, const Trace *trace)
{
    uint64_t *names = bitset_new(names_count(&trace->names));
    if (!trace->digested && names_any_stage(trace, names))
        for (size_t i = 0; i < trace->tracks.count; i++)
            if (trace->tracks.items[i].type == TRACK_THREAD)
                read_ranges(steps, trace, &trace->tracks.items[i], names);
    memory_free(names);
    /* The ranks of one server run the same batch. */
    FOR_EACH (const StepSpan, span, steps->spans) {
        Step *step = &steps->list.items[span->step];
        step->serving = step->serving.stage ? step->serving : span->serving;
        steps->stages |= span->serving.stage ? 1U << step->serving.stage : 0;
    }
}
