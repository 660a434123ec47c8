/* Replays the inputs in tests/fuzz/cases, which are named TARGET-WHAT. A failure is a crash or a
 * hang. */
#include <fcntl.h>
#include <glob.h>
#include <unistd.h>

#include "../fuzz/targets.h"
#include "../support/support.h"
#include "gpuscope/io/file.h"

enum { SECONDS_UNTIL_HUNG = 300 };

TEST(past_findings_stay_fixed)
{
    alarm(SECONDS_UNTIL_HUNG);
    static uint8_t bytes[1 << 20];
    Buffer pattern = {0};
    buffer_printf(&pattern, "%s/tests/fuzz/cases/*", getenv("SOURCE"));
    glob_t cases;
    assert_int_equal(glob(pattern.bytes, 0, NULL, &cases), 0);
    for (size_t i = 0; i < cases.gl_pathc; i++) {
        const char *name = strrchr(cases.gl_pathv[i], '/') + 1;
        int descriptor = open(cases.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        ssize_t size = file_read_at(descriptor, bytes, sizeof bytes, 0);
        close(descriptor);
        assert_true(size > 0);
        fuzz_target(format_text("%.*s", (int)strcspn(name, "-"), name).text, bytes, (size_t)size);
    }
    globfree(&cases);
    buffer_free(&pattern);
}

RUN_TESTS(T(past_findings_stay_fixed))
