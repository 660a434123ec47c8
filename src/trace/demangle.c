/* Demangles C++ names, with libiberty or the C++ runtime. */
#include <setjmp.h>

#include "gpuscope/base/versions.h"
#include "gpuscope/trace/names.h"

/* Longer input overflows the demangler's stack; substitutions can make the output exponential. */
enum { LONGEST_MANGLED = 16 << 10, LONGEST_DEMANGLED = 256 << 10 };

#ifdef HAVE_LIBIBERTY
#define DEMANGLER "libiberty"
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

typedef struct {
    Buffer *out;
    size_t limit;
    jmp_buf give_up; /* the demangler allocates nothing, and has no other way to be stopped */
} Sink;

static void collect(const char *bytes, size_t length, void *context)
{
    Sink *sink = context;
    if (sink->out->length + length > sink->limit)
        longjmp(sink->give_up, 1);
    buffer_add_bytes(sink->out, bytes, length);
}

static bool run_demangler(Buffer *out, const char *mangled)
{
    Sink sink = {.out = out, .limit = out->length + LONGEST_DEMANGLED};
    if (setjmp(sink.give_up))
        return false;
    return cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                      collect, &sink);
}
#else
#define DEMANGLER "the C++ runtime, which leaves names over 1,024 bytes mangled"
/* NOLINTNEXTLINE: the C++ runtime's name */
char *__cxa_demangle(const char *mangled, char *out, size_t *length, int *status);

static bool run_demangler(Buffer *out, const char *mangled)
{
    int status = 0;
    AUTO_FREE char *text = __cxa_demangle(mangled, NULL, NULL, &status);
    bool is_usable = text && strlen(text) <= LONGEST_DEMANGLED;
    if (is_usable)
        buffer_add(out, text);
    return is_usable;
}
#endif

void add_demangler_name(Buffer *out)
{
    buffer_add(out, "demangling by " DEMANGLER "\n");
}

bool demangle(Buffer *out, const char *mangled)
{
    if (strncmp(mangled, "_Z", 2) != 0 || strlen(mangled) > LONGEST_MANGLED)
        return false;
    size_t before = out->length;
    if (run_demangler(out, mangled))
        return true;
    buffer_truncate(out, before);
    return false;
}
