/* Linked into a test program, this makes it run only the case that $TEST_CASE names. */
#include "../support/support.h"

__attribute__((constructor)) static void choose_case(void)
{
    cmocka_set_test_filter(getenv("TEST_CASE"));
}
