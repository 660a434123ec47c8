/* The stack machine of a pickle's data opcodes. */
#include "pickle.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

enum {
    LONGEST_OPCODE = 9,
    OPCODES_BETWEEN_CHECKS = 1 << 18,
    MEMO_SLACK = 256,
    MOST_OBJECTS = 1 << 30,
    NONE_OBJECT = 0
};

typedef enum {
    DO_REFUSE,
    DO_NOTHING,
    DO_STOP,
    DO_MARK,
    DO_NONE,
    DO_CONSTANT,
    DO_UNSIGNED,
    DO_SIGNED,
    DO_LONG,
    DO_TEXT,
    DO_LIST,
    DO_DICT,
    DO_TUPLE,
    DO_FILL,
    DO_MEMOIZE,
    DO_PUT,
    DO_GET
} PickleAction;

enum { TO_MARK = -1 };

typedef struct {
    PickleAction action;
    uint8_t operand_bytes;
    int8_t amount;    /* a constant; or how many items it takes off the stack, or TO_MARK */
    const char *name; /* of one that is refused */
} Opcode;

static const Opcode opcodes[UCHAR_MAX + 1] = {
    [0x80] = {DO_NOTHING, .operand_bytes = 1}, /* PROTO */
    [0x95] = {DO_NOTHING, .operand_bytes = 8}, /* FRAME */
    ['.'] = {.action = DO_STOP},
    ['('] = {.action = DO_MARK},
    ['N'] = {.action = DO_NONE},
    ['G'] = {DO_NONE, .operand_bytes = 8}, /* BINFLOAT */
    [0x88] = {DO_CONSTANT, .amount = 1},   /* NEWTRUE */
    [0x89] = {DO_CONSTANT, .amount = 0},   /* NEWFALSE */
    ['K'] = {DO_UNSIGNED, .operand_bytes = 1},
    ['M'] = {DO_UNSIGNED, .operand_bytes = 2},
    ['J'] = {DO_SIGNED, .operand_bytes = 4},
    [0x8A] = {DO_LONG, .operand_bytes = 1},
    [0x8C] = {DO_TEXT, .operand_bytes = 1},
    ['X'] = {DO_TEXT, .operand_bytes = 4},
    [']'] = {.action = DO_LIST},
    ['}'] = {.action = DO_DICT},
    [')'] = {DO_TUPLE, .amount = 0},
    [0x85] = {DO_TUPLE, .amount = 1},
    [0x86] = {DO_TUPLE, .amount = 2},
    [0x87] = {DO_TUPLE, .amount = 3},
    ['t'] = {DO_TUPLE, .amount = TO_MARK},
    ['a'] = {DO_FILL, .amount = 1},       /* APPEND */
    ['s'] = {DO_FILL, .amount = 2},       /* SETITEM */
    ['e'] = {DO_FILL, .amount = TO_MARK}, /* APPENDS */
    ['u'] = {DO_FILL, .amount = TO_MARK}, /* SETITEMS */
    [0x94] = {.action = DO_MEMOIZE},
    ['q'] = {DO_PUT, .operand_bytes = 1},
    ['r'] = {DO_PUT, .operand_bytes = 4},
    ['h'] = {DO_GET, .operand_bytes = 1},
    ['j'] = {DO_GET, .operand_bytes = 4},
    ['c'] = {.name = "GLOBAL"},
    [0x93] = {.name = "STACK_GLOBAL"},
    ['R'] = {.name = "REDUCE"},
    ['b'] = {.name = "BUILD"},
    ['i'] = {.name = "INST"},
    ['o'] = {.name = "OBJ"},
    [0x81] = {.name = "NEWOBJ"},
    [0x92] = {.name = "NEWOBJ_EX"},
    ['P'] = {.name = "PERSID"},
    ['Q'] = {.name = "BINPERSID"},
    [0x82] = {.name = "EXT1"},
    [0x83] = {.name = "EXT2"},
    [0x84] = {.name = "EXT4"},
    ['B'] = {.name = "BINBYTES"},
    ['C'] = {.name = "SHORT_BINBYTES"},
    [0x8E] = {.name = "BINBYTES8"},
    [0x8F] = {.name = "EMPTY_SET"},
};

typedef struct {
    Pickle *pickle;
    Window window;
    int64_t at;
    IndexArray stack, marks, memo;
    size_t item_count; /* in all lists and dictionaries */
} Unpickler;

static void push(Unpickler *machine, Pickled object)
{
    ARRAY_PUSH(machine->stack, (uint32_t)machine->pickle->objects.count);
    ARRAY_PUSH(machine->pickle->objects, object);
}

static uint64_t little_endian(const char *bytes, size_t count)
{
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(count, sizeof value); i++)
        value |= (uint64_t)(unsigned char)bytes[i] << (CHAR_BIT * i);
    return value;
}

static int64_t with_sign(uint64_t value, size_t bytes)
{
    bool is_negative = bytes && bytes < sizeof value && value >> (CHAR_BIT * bytes - 1);
    return (int64_t)(is_negative ? value | UINT64_MAX << (CHAR_BIT * bytes) : value);
}

static bool push_sized(Unpickler *machine, PickleAction action, uint64_t length)
{
    Text bytes = length <= MOST_WINDOW_BYTES ? window_read(&machine->window, machine->at, length)
                                             : (Text){0};
    if (bytes.length < length)
        return false;
    machine->at += (int64_t)length;
    Interner *texts = &machine->pickle->texts;
    if (action == DO_LONG)
        push(machine, (Pickled){.integer = with_sign(little_endian(bytes.bytes, length), length),
                                .type = PICKLED_INTEGER});
    else
        push(machine,
             (Pickled){.text = interner_get(texts, interner_add(texts, bytes.bytes, length)),
                       .count = (uint32_t)length,
                       .type = PICKLED_TEXT});
    return true;
}

/* The room that a list has, once it owns its items. */
static size_t room_for(size_t count)
{
    size_t room = 1;
    while (room < count)
        room *= 2;
    return room;
}

/* Many entries have the same stack, so a list that is filled at once shares its items. */
static void fill(Pickle *pickle, Pickled *container, const uint32_t *items, size_t count)
{
    size_t size = count * sizeof *items;
    if (!container->count) {
        const void *kept =
            container->type == PICKLED_LIST
                ? interner_get(&pickle->lists, interner_add(&pickle->lists, items, size))
                : interner_keep(&pickle->dictionaries, (Text){(const char *)items, size});
        container->items = (uint32_t *)kept;
    } else {
        if (!container->owns_items || room_for(container->count) < container->count + count) {
            uint32_t *larger = memory_allocate(room_for(container->count + count), sizeof *larger);
            memcpy(larger, container->items, container->count * sizeof *larger);
            if (container->owns_items)
                memory_free(container->items);
            container->items = larger;
            container->owns_items = true;
        }
        memcpy(container->items + container->count, items, size);
    }
    container->count += (uint32_t)count;
}

/* Where on the stack the items start that an opcode takes. False if there are too few. */
static bool take_items(Unpickler *machine, int amount, size_t *first)
{
    size_t floor = machine->marks.count ? ARRAY_LAST(machine->marks) : 0;
    if (amount == TO_MARK ? !machine->marks.count : machine->stack.count < floor + (size_t)amount)
        return false;
    *first = amount == TO_MARK ? machine->marks.items[--machine->marks.count]
                               : machine->stack.count - (size_t)amount;
    return true;
}

static bool move_items(Unpickler *machine, const Opcode *opcode)
{
    Pickle *pickle = machine->pickle;
    size_t first = 0;
    if (!take_items(machine, opcode->amount, &first) || (opcode->action == DO_FILL && !first))
        return false;
    Pickled tuple = {.type = PICKLED_LIST};
    Pickled *container = opcode->action == DO_FILL
                             ? &pickle->objects.items[machine->stack.items[first - 1]]
                             : &tuple;
    size_t count = machine->stack.count - first;
    count -= container->type == PICKLED_DICT ? count % 2 : 0;
    machine->stack.count = first;
    if (container->type < PICKLED_LIST)
        return false;

    size_t lists_before = interner_count(&pickle->lists);
    if (count)
        fill(pickle, container, machine->stack.items + first, count);
    bool is_shared = container->type == PICKLED_LIST && !container->owns_items &&
                     interner_count(&pickle->lists) == lists_before;
    machine->item_count += is_shared ? 0 : count;
    if (container == &tuple)
        push(machine, tuple);
    return true;
}

/* Writers number the memo from 0, so an index far beyond its end is damage. */
static bool put(Unpickler *machine, uint64_t index)
{
    if (!machine->stack.count || index > machine->memo.count + MEMO_SLACK)
        return false;
    ARRAY_EXTEND(machine->memo, index + 1);
    machine->memo.items[index] = ARRAY_LAST(machine->stack);
    return true;
}

static bool execute(Unpickler *machine, const Opcode *opcode, uint64_t operand)
{
    switch (opcode->action) {
    case DO_MARK:
        ARRAY_PUSH(machine->marks, (uint32_t)machine->stack.count);
        return true;
    case DO_NONE:
        ARRAY_PUSH(machine->stack, NONE_OBJECT);
        return true;
    case DO_CONSTANT:
    case DO_UNSIGNED:
        push(machine,
             (Pickled){.integer = (int64_t)operand + opcode->amount, .type = PICKLED_INTEGER});
        return true;
    case DO_SIGNED:
        push(machine, (Pickled){.integer = with_sign(operand, opcode->operand_bytes),
                                .type = PICKLED_INTEGER});
        return true;
    case DO_LONG:
    case DO_TEXT:
        return push_sized(machine, opcode->action, operand);
    case DO_LIST:
    case DO_DICT:
        push(machine, (Pickled){.type = opcode->action == DO_LIST ? PICKLED_LIST : PICKLED_DICT});
        return true;
    case DO_TUPLE:
    case DO_FILL:
        return move_items(machine, opcode);
    case DO_MEMOIZE:
        return put(machine, machine->memo.count);
    case DO_PUT:
        return put(machine, operand);
    case DO_GET:
        if (operand < machine->memo.count)
            ARRAY_PUSH(machine->stack, machine->memo.items[operand]);
        return operand < machine->memo.count;
    default:
        return opcode->action == DO_NOTHING;
    }
}

/* At an early end, puts what is on the stack where it was going. A list that follows a list where
 * a key should be was to be appended alone, which needs no mark. */
static void unwind(Unpickler *machine)
{
    const Pickled *objects = machine->pickle->objects.items;
    while (machine->marks.count) {
        size_t first = ARRAY_LAST(machine->marks);
        size_t count = machine->stack.count - first;
        bool is_in_dictionary =
            first && objects[machine->stack.items[first - 1]].type == PICKLED_DICT;
        if (is_in_dictionary && count > 1 && count % 2 &&
            objects[ARRAY_LAST(machine->stack)].type >= PICKLED_LIST)
            move_items(machine, &opcodes['a']);
        move_items(machine, &opcodes['e']);
        machine->stack.count = MIN(machine->stack.count, first);
    }
}

static bool fits(const Unpickler *machine, Load *load)
{
    const Pickle *pickle = machine->pickle;
    size_t numbers =
        machine->item_count + machine->stack.count + machine->marks.count + machine->memo.count;
    size_t interned = (size_t)interner_count(&pickle->texts) + interner_count(&pickle->lists);
    size_t bytes = pickle->objects.count * sizeof(Pickled) + numbers * sizeof(uint32_t) +
                   interned * 2 * sizeof(Interned);
    if (pickle->objects.count + numbers > MOST_OBJECTS)
        return FAIL(&load->error,
                    "it holds more than a billion values; record with a lower max_entries");
    /* An array takes twice its size while it grows. */
    return load_expect_events(load, 2 * bytes / BYTES_PER_EVENT) ||
           FAIL(&load->error,
                "it does not fit in the memory available; record with a lower max_entries");
}

static bool run(Unpickler *machine, Load *load)
{
    for (size_t count = 1; count % OPCODES_BETWEEN_CHECKS || fits(machine, load); count++) {
        int64_t start = machine->at;
        Text bytes = window_read(&machine->window, start, LONGEST_OPCODE);
        const Opcode *opcode = &opcodes[(unsigned char)bytes.bytes[0]];
        if (opcode->name)
            return FAIL(
                &load->error,
                "a pickle, but no PyTorch memory snapshot: it has the opcode %s at byte %" PRId64
                ", and gpuscope reads only plain data; record one with "
                "torch.cuda.memory._dump_snapshot()",
                opcode->name, start);
        if (opcode->action == DO_STOP)
            return true;
        machine->at += 1 + opcode->operand_bytes;
        if (bytes.length <= opcode->operand_bytes ||
            !execute(machine, opcode, little_endian(bytes.bytes + 1, opcode->operand_bytes))) {
            machine->pickle->damage = start;
            unwind(machine);
            return true;
        }
    }
    return false;
}

bool pickle_read(Pickle *pickle, Load *load)
{
    *pickle = (Pickle){.damage = -1};
    ARRAY_PUSH(pickle->objects, (Pickled){.type = PICKLED_NONE});
    Unpickler machine = {.pickle = pickle,
                         .window = window_start(&load->input->file.contents, load->progress)};
    bool is_read = run(&machine, load) && window_check(&machine.window, &load->error);
    pickle->root = machine.stack.count ? machine.stack.items[0] : NONE_OBJECT;
    window_free(&machine.window);
    ARRAY_FREE(machine.stack);
    ARRAY_FREE(machine.marks);
    ARRAY_FREE(machine.memo);
    return is_read;
}

void pickle_free(Pickle *pickle)
{
    for (size_t i = 0; i < pickle->objects.count; i++)
        if (pickle->objects.items[i].owns_items)
            memory_free(pickle->objects.items[i].items);
    ARRAY_FREE(pickle->objects);
    interner_free(&pickle->texts);
    interner_free(&pickle->lists);
    interner_free(&pickle->dictionaries);
}

const Pickled *pickle_member(const Pickle *pickle, const Pickled *dictionary, const char *key)
{
    /* A snapshot's dictionaries have a dozen keys, and the search must not be made to take long. */
    enum { MOST_SEARCHED = 128 };
    for (uint32_t i = 0;
         dictionary->type == PICKLED_DICT && i + 1 < MIN(dictionary->count, MOST_SEARCHED);
         i += 2) {
        const Pickled *own = pickle_item(pickle, dictionary, i);
        if (own->type == PICKLED_TEXT && strcmp(own->text, key) == 0)
            return pickle_item(pickle, dictionary, i + 1);
    }
    return &pickle->objects.items[NONE_OBJECT];
}

int64_t pickle_integer(const Pickle *pickle, const Pickled *dictionary, const char *key,
                       int64_t fallback)
{
    const Pickled *value = pickle_member(pickle, dictionary, key);
    return value->type == PICKLED_INTEGER ? value->integer : fallback;
}

Text pickle_text(const Pickle *pickle, const Pickled *dictionary, const char *key)
{
    const Pickled *value = pickle_member(pickle, dictionary, key);
    return value->type == PICKLED_TEXT ? (Text){value->text, value->count} : (Text){0};
}
