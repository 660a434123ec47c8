/* libFuzzer's entry. */
#include <locale.h>
#include <stdlib.h>

#include "targets.h"

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *target;
    if (!target)
        setlocale(LC_CTYPE, "C.UTF-8");
    target = getenv("FUZZ_TARGET");
    fuzz_target(target ? target : "json", bytes, size);
    return 0;
}
