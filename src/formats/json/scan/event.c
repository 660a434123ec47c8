/* Splits one JSON event into the members that the readers know. */
#include "scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define SPELLING(literal, key)                                                                     \
    {                                                                                              \
        literal, sizeof(literal) - 1, key                                                          \
    }

/* The first row stands for "no key". */
static const struct {
    const char *text;
    size_t length;
    Key key;
} spellings[] = {
    SPELLING("", KEY_COUNT),
    SPELLING("ph", KEY_PHASE),
    SPELLING("name", KEY_NAME),
    SPELLING("cat", KEY_CATEGORY),
    SPELLING("ts", KEY_TIME),
    SPELLING("dur", KEY_DURATION),
    SPELLING("pid", KEY_PID),
    SPELLING("tid", KEY_TID),
    SPELLING("id", KEY_ID),
    SPELLING("id2", KEY_ID2),
    SPELLING("args", KEY_ARGS),
    SPELLING("device", ARG_DEVICE),
    SPELLING("Device Id", ARG_DEVICE),
    SPELLING("stream", ARG_STREAM),
    SPELLING("correlation", ARG_CORRELATION),
    SPELLING("correlation id", ARG_CORRELATION),
    SPELLING("correlation_id", ARG_CORRELATION),
    SPELLING("bytes", ARG_BYTES),
    SPELLING("Bytes", ARG_BYTES),
    SPELLING("increase_bytes", ARG_BYTES),
    SPELLING("grid", ARG_GRID),
    SPELLING("block", ARG_BLOCK),
    SPELLING("registers per thread", ARG_REGISTERS),
    SPELLING("shared memory", ARG_SHARED_BYTES),
    SPELLING("Input Dims", ARG_DIMS),
    SPELLING("Input dims", ARG_DIMS),
    SPELLING("Input type", ARG_TYPES),
    SPELLING("Concrete Inputs", ARG_VALUES),
    SPELLING("Input Strides", ARG_STRIDES),
    SPELLING("Call stack", ARG_STACK),
    SPELLING("callstack", ARG_STACK),
    SPELLING("Process Group Name", ARG_GROUP),
    SPELLING("Process Group Ranks", ARG_GROUP_RANKS),
    SPELLING("Group size", ARG_GROUP_SIZE),
    SPELLING("Collective name", ARG_COLLECTIVE),
    SPELLING("In msg nelems", ARG_ELEMENTS),
    SPELLING("Out msg nelems", ARG_OUT_ELEMENTS),
    SPELLING("dtype", ARG_DTYPE),
    SPELLING("wait_on_stream", ARG_AWAITED_STREAM),
    SPELLING("Addr", ARG_ADDRESS),
    SPELLING("addr", ARG_ADDRESS),
    SPELLING("Device Type", ARG_DEVICE_TYPE),
    SPELLING("Total Allocated", ARG_ALLOCATED),
    SPELLING("current_allocated", ARG_ALLOCATED),
    SPELLING("Total Reserved", ARG_RESERVED),
    SPELLING("current_reserved", ARG_RESERVED),
    SPELLING("place", ARG_PLACE),
    SPELLING("start_time", ARG_START_TIME),
    SPELLING("input_shapes", ARG_NAMED_SHAPES),
    SPELLING("input_dtypes", ARG_NAMED_TYPES),
    SPELLING("memcpy_details", ARG_COPY_DETAILS),
    SPELLING("long_name", ARG_LONG_NAME),
    SPELLING("step_num", ARG_STEP),
    SPELLING("step_name", ARG_STEP_NAME),
    SPELLING("group_id", ARG_STEP_GROUP),
    SPELLING("snapshot", ARG_SNAPSHOT),
    SPELLING("rank", ARG_RANK),
    SPELLING("pid_raw", ARG_PID_BEFORE_MERGE),
    SPELLING("gpuscope_pid", ARG_OWN_PROCESS),
    SPELLING("gpuscope_tid", ARG_OWN_THREAD),
    SPELLING("gpuscope_phase", ARG_MODEL_PHASE),
    SPELLING("op_name", ARG_OPERATOR),
    SPELLING("hlo_op", ARG_OPERATOR),
    SPELLING("gpuscope_scope", ARG_SCOPE),
    SPELLING("BeginNs", ARG_BEGIN),
    SPELLING("desc", ARG_DESCRIPTION),
    SPELLING("Task Type", ARG_TASK_TYPE),
    SPELLING("connection_id", ARG_CONNECTION),
    SPELLING("gpuscope_pool", ARG_POOL),
    SPELLING("External id", ARG_EXTERNAL_ID),
    SPELLING("Sequence number", ARG_SEQUENCE),
    SPELLING("Fwd thread id", ARG_FORWARD_THREAD),
    SPELLING("kernel", ARG_KERNEL),
};

static size_t slot_of(Text key)
{
    return (key.length * 37 + (unsigned char)key.bytes[0] * (size_t)11 +
            (unsigned char)key.bytes[key.length - 1]) %
           KEY_SLOTS;
}

void key_index_build(KeyIndex *index)
{
    *index = (KeyIndex){0};
    for (uint8_t row = 1; row < (uint8_t)COUNT_OF(spellings); row++) {
        size_t slot = slot_of((Text){spellings[row].text, spellings[row].length});
        while (index->slots[slot])
            slot = (slot + 1) % KEY_SLOTS;
        index->slots[slot] = row;
    }
}

static inline Key find_key(const KeyIndex *index, Text key)
{
    if (!key.length)
        return KEY_COUNT;
    for (size_t slot = slot_of(key); index->slots[slot]; slot = (slot + 1) % KEY_SLOTS) {
        size_t row = index->slots[slot];
        if (spellings[row].length != key.length)
            continue;
        size_t same = 0;
        while (same < key.length && spellings[row].text[same] == key.bytes[same])
            same++;
        if (same == key.length)
            return spellings[row].key;
    }
    return KEY_COUNT;
}

static inline void store(JsonEvent *event, Key key, bool is_argument, Text value)
{
    if (is_argument && key == KEY_NAME)
        key = ARG_NAME;
    if (key == KEY_COUNT || is_argument != (key > KEY_ARGS))
        return;
    event->has_duplicate |= !is_argument && event_has(event, key);
    event->present |= UINT64_C(1) << key;
    event->values[key] = value;
}

/* As json_find_special(), with the vectors that every x86-64 has, so that nothing need be chosen
 * at run time. Most strings end within the first. */
static inline const char *find_special(const char *at)
{
#ifdef __SSE2__
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)at);
        __m128i marks = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        /* The comparison is signed, so what is not ASCII is less than a space too. */
        unsigned special = (unsigned)_mm_movemask_epi8(
            _mm_or_si128(marks, _mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
        if (special)
            return at + __builtin_ctz(special);
    }
#else
    return json_find_special(at);
#endif
}

/* The functions below return the end of what they accept. If there is none they return NULL, and
 * `wrong` gets the byte that is wrong. */
static inline const char *skip_any(const char *at, const char **wrong)
{
    *wrong = at;
    return json_skip_value(wrong, 2) ? *wrong : NULL;
}

static inline const char *skip_string(const char *at, const char **wrong)
{
    const char *special = find_special(at + 1);
    return *special == '"' ? special + 1 : skip_any(at, wrong);
}

static inline const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

/* Plain numbers are inline, and all else is left to the general reader. */
static inline const char *skip_value(const char *start, const char **wrong)
{
    if (*start == '"')
        return skip_string(start, wrong);
    if (*start < '1' || *start > '9')
        return skip_any(start, wrong);
    const char *at = skip_digits(start + 1);
    if (*at == '.' && is_digit(at[1]))
        at = skip_digits(at + 2);
    return *at == ',' || *at == '}' ? at : skip_any(start, wrong);
}

/* Moves past a separator, and the one space that nearly always follows it. */
static inline const char *pass_separator(const char *at)
{
    return json_skip_space(at + 1 + (at[1] == ' '));
}

static const char *refuse(const char *at, const char **wrong)
{
    *wrong = at;
    return NULL;
}

static const char *parse_object(const KeyIndex *keys, const char *at, JsonEvent *event,
                                bool is_arguments, const char **wrong)
{
    at = json_skip_space(at + 1);
    for (bool has_more = *at != '}'; has_more;) {
        const char *start = at;
        at = *at == '"' ? skip_string(at, wrong) : refuse(at, wrong);
        if (!at)
            return NULL;
        Key key = find_key(keys, text_between(start + 1, at - 1));
        at = json_skip_space(at);
        if (*at != ':')
            return refuse(at, wrong);
        start = pass_separator(at);
        bool opens_arguments = key == KEY_ARGS && !is_arguments && *start == '{';
        at = opens_arguments ? parse_object(keys, start, event, true, wrong)
                             : skip_value(start, wrong);
        if (!at)
            return NULL;
        store(event, key, is_arguments, text_between(start, at));
        at = json_skip_space(at);
        has_more = *at == ',';
        if (has_more)
            at = pass_separator(at);
    }
    return *at == '}' ? at + 1 : refuse(at, wrong);
}

bool event_parse(const KeyIndex *keys, const char **at, JsonEvent *event)
{
    const char *start = *at;
    event->present = 0;
    event->has_duplicate = false;
    const char *end = *start == '{' ? parse_object(keys, start, event, false, at) : NULL;
    if (!end)
        return false;
    *at = end;
    event->text = text_between(start, *at);
    return true;
}
