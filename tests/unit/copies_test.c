/* What copies tell, on small runs whose values are worked out by hand. */
#include "../support/entries.h"
#include "../support/overview.h"
#include "../support/support.h"

#define COPY_ON(gpu, stream, name, ...)                                                            \
    ((Span){"gpu_memcpy", "Memcpy " name, gpu, stream, __VA_ARGS__})
#define COPY(...) COPY_ON(0, 7, __VA_ARGS__)
#define UPLOAD "HtoD (Pinned -> Device)"
#define DOWNLOAD "DtoH (Device -> Pinned)"
#define PAGES_IN "HtoD (Managed -> Managed)"
#define PAGES_OUT "DtoH (Managed -> Managed)"
#define LARGE "'bytes': 65537"
#define SMALL "'bytes': 65536"

/* So many of each copy follow each other, and then a kernel on the first GPU or on another. */
static bool has_round_trips(int ups, Span up, int downs, Span down, int kernel_gpu)
{
    ARRAY(Span) spans = {0};
    for (int i = 0; i <= ups + downs; i++) {
        Span span = i < ups ? up : i < ups + downs ? down : KERNEL_ON(kernel_gpu, 7, "k", 0, 0);
        span.start = 10 * i;
        span.end = 10 * i + 10;
        ARRAY_PUSH(spans, span);
    }
    write_spans("t.json", "", spans.items, spans.count);
    ARRAY_FREE(spans);
    return strstr(entries(), "round trips");
}

TEST(round_trips_are_four_copies_each_way_and_at_most_twice_as_many_one_way)
{
    static const int cases[][4] = {{4, 4, 0, true},  {3, 4, 0, false}, {4, 3, 0, false},
                                   {4, 8, 0, true},  {8, 4, 0, true},  {4, 9, 0, false},
                                   {9, 4, 0, false}, {7, 7, 1, false}, {8, 8, 1, true}};
    Span up = COPY(UPLOAD, 0, 0, 0, LARGE);
    Span down = COPY(DOWNLOAD, 0, 0, 0, LARGE);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(has_round_trips(cases[i][0], up, cases[i][1], down, cases[i][2]),
                         cases[i][3]);
    assert_false(
        has_round_trips(4, COPY(UPLOAD, 0, 0, 0, SMALL), 4, COPY(DOWNLOAD, 0, 0, 0, SMALL), 0));
    assert_false(
        has_round_trips(4, COPY(PAGES_IN, 0, 0, 0, LARGE), 4, COPY(PAGES_OUT, 0, 0, 0, LARGE), 0));
    assert_false(has_round_trips(4, up, 4, COPY("DtoD (Device -> Device)", 0, 0, 0, LARGE), 0));
}

#define WRITE_KERNEL_WITH(...)                                                                     \
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("k", 100, 1100, 1), __VA_ARGS__)

TEST(a_kernel_waits_for_each_moment_of_a_fault_once)
{
    /* A fault takes the 50 before its pages move: 50 + 150 + 20 + 100 of 1,000. */
    WRITE_KERNEL_WITH(COPY_ON(0, 8, PAGES_IN, 50, 90), COPY_ON(0, 8, PAGES_IN, 100, 150),
                      COPY_ON(0, 8, PAGES_IN, 400, 500), COPY_ON(0, 9, PAGES_IN, 410, 420),
                      COPY_ON(0, 8, PAGES_IN, 510, 520), COPY_ON(0, 8, PAGES_IN, 1050, 1200));
    assert_contains(entries(), "100-1100 page faults saves 32%\n");
}

TEST(other_copies_are_no_page_faults)
{
    WRITE_KERNEL_WITH(COPY_ON(0, 8, PAGES_OUT, 200, 300), COPY_ON(0, 8, UPLOAD, 400, 500, 0, SMALL),
                      CALL("cudaMemPrefetchAsync", 1, 2, 2), COPY_ON(0, 8, PAGES_IN, 600, 700, 2),
                      COPY_ON(0, 8, PAGES_IN, 1100, 1200));
    assert_null(strstr(entries(), "page faults"));
    WRITE_KERNEL_WITH(COPY_ON(1, 8, PAGES_IN, 200, 300));
    assert_null(strstr(entries(), "page faults"));
}

static const char *words_for_copy(Span copy)
{
    WRITE_SPANS("t.json", "", CALL("cudaMemcpyAsync", 0, 0, 1), LAUNCH(0, 0, 2), copy,
                KERNEL("k", 100, 200, 2));
    return words("t.json");
}

TEST(the_advice_for_a_copy_goes_by_its_size_and_direction)
{
    assert_contains(words_for_copy(COPY(UPLOAD, 0, 100, 1, SMALL)), "They are small");
    assert_contains(words_for_copy(COPY(UPLOAD, 0, 100, 1, LARGE)), "Start the next copy");
    assert_contains(words_for_copy(COPY(UPLOAD, 0, 100, 1)), "Start the next copy");
    assert_contains(words_for_copy(COPY("DtoD (Device -> Device)", 0, 100, 1, LARGE)),
                    "Do without that copy");
    assert_contains(words_for_copy(COPY("HtoD (Pageable -> Device)", 0, 100, 1, LARGE)),
                    "Pin the memory");
    assert_contains(gains("t.json"), ",at most,");
}

/* The host is in `delay` for the first 2,000 of each step, and then launches a copy and a kernel.
 */
static const char *cause_of_silence(Span delay, Span copy, const char *kernel)
{
    STEPS(4, 7000, delay, CALL("cudaMemcpyAsync", 2000, 2000, 1), copy, LAUNCH(2000, 2000, 2),
          KERNEL(kernel, 3000, 7000, 2), SYNCHRONIZE(2000, 7000));
    write_steps("t.json", "");
    return strstr(entries(), "starved by input") ? "input" : "other";
}

TEST(a_silence_is_the_loaders_only_if_nothing_else_could_show_it)
{
    Span nothing = RANGE("nothing", 0, 0);
    Span batch = COPY(UPLOAD, 2000, 3000, 1, LARGE);
    const char *network = "cudnn::conv";
    assert_string_equal(cause_of_silence(nothing, batch, network), "input");
    assert_contains(words("t.json"), "while the host loads data. No range says so");
    assert_string_equal(
        cause_of_silence((Span){"host_other", "poll", HOST_PID, MAIN_THREAD, 0, 2000}, batch,
                         network),
        "input");
    assert_string_equal(cause_of_silence(RANGE("think", 0, 2000), batch, network), "other");
    assert_string_equal(cause_of_silence(FRAME("a.py(1): f", 0, 0), batch, network), "other");
    assert_string_equal(cause_of_silence(RANGE(LOADER, 6999, 7000), batch, network), "other");
    assert_string_equal(cause_of_silence(nothing, batch, "relax"), "other");
    assert_string_equal(cause_of_silence(nothing, COPY(UPLOAD, 2000, 3000, 1, SMALL), network),
                        "other");
    assert_string_equal(cause_of_silence(nothing, COPY(DOWNLOAD, 2000, 3000, 1, LARGE), network),
                        "other");
}

/* A kernel and a fill, a silence, an upload and a fill, and perhaps another kernel of that step. */
static const char *entries_of_late_upload(bool step_goes_on)
{
    STEPS(4, 7000, LAUNCH(0, 0, 1), KERNEL("cudnn::conv", 0, 2990, 1),
          CALL("cudaMemsetAsync", 0, 0, 2), {"gpu_memset", "Memset (Device)", 0, 7, 2990, 3000, 2},
          CALL("cudaMemcpyAsync", 5000, 5000, 3), COPY(UPLOAD, 5000, 6000, 3, LARGE),
          CALL("cudaMemsetAsync", 5000, 5000, 4),
          {"gpu_memset", "Memset (Device)", 0, 7, 6000, 6010, 4}, LAUNCH(5000, 5000, 5),
          step_goes_on ? KERNEL("cudnn::conv", 6010, 7000, 5)
                       : COPY(DOWNLOAD, 6010, 7000, 5, SMALL));
    write_steps("t.json", "");
    write_file("entries", entries());
    return output_of("grep starved entries | cut -d' ' -f1");
}

TEST(an_upload_is_a_batch_only_if_the_next_kernel_begins_a_step)
{
    assert_string_equal(entries_of_late_upload(true), "");
    /* No step follows the last upload. */
    assert_string_equal(entries_of_late_upload(false), "3000-5000\n10000-12000\n17000-19000\n");
}

/* Without the copy, the kernel starts the usual 2 after its launch. */
TEST(the_gain_of_hiding_copies_is_a_bound)
{
    static const char *const names[] = {"Memcpy " UPLOAD, "Memcpy HtoD (Pageable -> Device)"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        STEPS(3, 2000, CALL("cudaMemcpyAsync", 0, 0, 1),
              {"gpu_memcpy", names[i], 0, 7, 0, 1000, 1, LARGE}, LAUNCH(0, 0, 2),
              KERNEL("k", 1000, 2000, 2), SYNCHRONIZE(0, 2000));
        write_steps("t.json", "");
        assert_string_equal(rows_of("t.json", "finding", "name,gain_ns,gain_basis"),
                            i ? "blocking copies,998000,at most\n"
                              : "exposed copies,998000,at most\n");
    }
}

static void add_loading_steps(int count, double silence)
{
    STEPS(count, silence + 5000, CALL("cudaMemcpyAsync", silence, silence, 1),
          COPY(UPLOAD, silence, silence + 1000, 1, LARGE), LAUNCH(silence, silence, 2),
          KERNEL("cudnn::conv", silence + 1000, silence + 5000, 2),
          SYNCHRONIZE(silence, silence + 5000));
}

TEST(one_long_silence_is_an_outlier_and_two_are_the_loader)
{
    for (int silences = 1; silences <= 2; silences++) {
        add_loading_steps(4, 0);
        add_loading_steps(silences, 20000);
        add_loading_steps(4, 0);
        write_steps("t.json", "");
        assert_contains(entries(), silences == 1 ? "20000-40000 outlier step"
                                                 : "20000-40000 starved by input");
    }
}

RUN_TESTS(T(round_trips_are_four_copies_each_way_and_at_most_twice_as_many_one_way),
          T(a_kernel_waits_for_each_moment_of_a_fault_once), T(other_copies_are_no_page_faults),
          T(the_advice_for_a_copy_goes_by_its_size_and_direction),
          T(a_silence_is_the_loaders_only_if_nothing_else_could_show_it),
          T(an_upload_is_a_batch_only_if_the_next_kernel_begins_a_step),
          T(the_gain_of_hiding_copies_is_a_bound),
          T(one_long_silence_is_an_outlier_and_two_are_the_loader))
