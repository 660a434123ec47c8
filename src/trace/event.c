#include "gpuscope/trace/event.h"

const char *kind_name(Kind kind)
{
    static const char *const names[KIND_COUNT] = {"kernel", "memcpy",   "memset", "graph",
                                                  "api",    "op",       "range",  "python",
                                                  "sync",   "overhead", "other"};
    return names[kind];
}

const char *copy_direction_name(CopyDirection direction)
{
    static const char *const names[COPY_COUNT] = {"", "HtoD", "DtoH", "DtoD", "HtoH", "PtoP"};
    return names[direction];
}

const char *memory_kind_name(MemoryKind kind)
{
    static const char *const names[MEMORY_COUNT] = {"",       "Pageable", "Pinned",
                                                    "Device", "Array",    "Managed"};
    return names[kind];
}
