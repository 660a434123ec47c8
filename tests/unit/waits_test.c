/* Which work a call or a stream waits for in a replay. Values are worked out by hand. */
#include "../support/spans.h"
#include "../support/support.h"

/* "a" ends at 104 and "b", which was launched last and on another stream, at 58. */
static const char *launch_after(Span wait, const char *what_if)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(4, 8, 2),
                KERNEL_ON(0, 8, "b", 8, 58, 2), wait, LAUNCH(wait.end, wait.end + 4, 3),
                KERNEL_ON(0, 9, "c", wait.end + 4, wait.end + 14, 3));
    return times_of("^c$", what_if);
}

TEST(a_call_waits_for_the_work_that_it_names)
{
    assert_string_equal(launch_after(SYNCHRONIZE(8, 106), "10% ^a$"), "64-74");
    assert_string_equal(launch_after(SYNCHRONIZE(8, 106), "400% ^b$"), "214-224");
    assert_string_equal(launch_after(SYNCHRONIZE(8, 106), "0% Synchronize"), "12-22");
    assert_string_equal(launch_after(CALL("cudaStreamSynchronize", 8, 60), "400% ^a$"), "64-74");
    assert_string_equal(launch_after(CALL("cudaStreamSynchronize", 8, 60), "20% ^b$"), "24-34");
    assert_string_equal(launch_after(CALL("cudaEventSynchronize", 8, 106), "50% ^a$"), "60-70");
    assert_string_equal(launch_after(CALL("cudaEventSynchronize", 8, 106), "400% ^b$"), "110-120");
    /* The work had ended before the call began, and the event may have been any. */
    assert_string_equal(launch_after(CALL("cudaEventSynchronize", 104, 106), "400% ^a$"),
                        "110-120");
    assert_string_equal(launch_after(CALL("cudaStreamSynchronize", 200, 202), "600% ^b$"),
                        "314-324");
}

TEST(work_may_seem_to_outlast_its_wait_by_50_microseconds)
{
    assert_string_equal(launch_after(SYNCHRONIZE(8, 54), "300% ^a$"), "158-168");
    assert_string_equal(launch_after(SYNCHRONIZE(8, 53), "300% ^a$"), "57-67");
}

TEST(blocking_launches_wait_for_their_kernels)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 106, 1), KERNEL("a", 4, 104, 1), LAUNCH(110, 216, 2),
                KERNEL("b", 114, 214, 2), RANGE("after", 220, 230));
    assert_string_equal(times_of("after", "50% kind:kernel"), "120-130");
    /* One kernel that ends within its launch is only short. */
    WRITE_SPANS("t.json", "", LAUNCH(0, 106, 1), KERNEL("a", 4, 104, 1), LAUNCH(110, 112, 2),
                KERNEL("b", 114, 214, 2), RANGE("after", 220, 230));
    assert_string_equal(times_of("after", "50% kind:kernel"), "220-230");
}

static const char *range_after_copy(const char *name, double call_end, double copy_start)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1),
                CALL("cudaMemcpyAsync", 10, call_end, 2),
                (Span){"gpu_memcpy", name, 0, 7, copy_start, copy_start + 10, 2},
                RANGE("after", 200, 210));
    return times_of("after", "50% ^a$");
}

TEST(a_pageable_copy_holds_the_host_up)
{
    assert_string_equal(range_after_copy("Memcpy DtoH (Device -> Pageable)", 120, 105), "150-160");
    assert_string_equal(range_after_copy("Memcpy DtoH (Device -> Pinned)", 120, 105), "200-210");
    /* The call returns once the data is staged, which it could be only after the kernel. */
    assert_string_equal(range_after_copy("Memcpy HtoD (Pageable -> Device)", 110, 112), "150-160");
}

TEST(work_that_starts_soon_after_it_was_ready_waited_for_no_other)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(90, 96, 2),
                KERNEL_ON(0, 8, "b", 106, 116, 2));
    assert_string_equal(times_of("^b$", "200% ^a$"), "106-116");
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(90, 95, 2),
                KERNEL_ON(0, 8, "b", 106, 116, 2));
    assert_string_equal(times_of("^b$", "200% ^a$"), "206-216");
}

/* Streams 7 and 9 have long finished when "b" is launched on 8, after a wait with this record. */
static const char *start_after_wait(const char *record, const char *what_if)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 14, 1), LAUNCH(4, 8, 2),
                KERNEL_ON(0, 9, "c", 8, 18, 2),
                (Span){"cuda_sync", "Stream Wait Event", 0, 8, 20, 21, 0, record},
                LAUNCH(22, 26, 3), KERNEL("later", 26, 36, 3), LAUNCH(96, 100, 4),
                KERNEL_ON(0, 8, "b", 100, 110, 4));
    return times_of("^b$", what_if);
}

TEST(a_recorded_wait_is_for_what_was_launched_before_it)
{
    /* No work here follows other work at once, so that takes the 1.5 that it does on an H200. */
    const char *named = "'stream': 8, 'wait_on_stream': 7";
    assert_string_equal(start_after_wait(named, "2000% ^a$"), "205.5-215.5");
    assert_string_equal(start_after_wait(named, "2000% later"), "100-110");
    assert_string_equal(start_after_wait(named, "2000% ^c$"), "100-110");
    assert_string_equal(start_after_wait("'stream': 8", "2000% ^c$"), "209.5-219.5");
    assert_string_equal(start_after_wait("'stream': 8, 'wait_on_stream': 5", "2000% ^c$"),
                        "100-110");
}

/* "a" ends at 104. An event is recorded after it, and then "b" is launched behind it. */
static const char *launch_after_event(double call_start, double call_end, const char *what_if)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1),
                CALL("cudaEventRecord", 4, 5, 2), LAUNCH(6, 8, 3), KERNEL("b", 104, 114, 3),
                CALL("cudaEventSynchronize", call_start, call_end, 4),
                {"cuda_sync", "Event Sync", 0, -1, call_end, call_end, 4,
                 "'wait_on_stream': 7, 'wait_on_cuda_event_record_corr_id': 2"},
                LAUNCH(call_end, call_end, 5), KERNEL_ON(0, 8, "c", call_end, call_end + 1, 5));
    return times_of("^c$", what_if);
}

TEST(the_host_waits_for_the_work_before_its_event)
{
    assert_string_equal(launch_after_event(300, 302, "400% ^a$"), "406-407");
    assert_string_equal(launch_after_event(300, 302, "4000% ^b$"), "302-303");
    /* The GPU's clock may be 50 ahead. Half way through "a" is then 100 in. */
    assert_string_equal(launch_after_event(10, 54, "200% ^a$"), "104-105");
    assert_string_equal(launch_after_event(10, 53, "200% ^a$"), "53-54");
}

TEST(each_wait_for_the_device_is_for_all_streams_anew)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL_ON(0, 8, "a", 0, 10, 1), SYNCHRONIZE(0, 10),
                LAUNCH(10, 10, 2), KERNEL_ON(0, 8, "short", 10, 20, 2), LAUNCH(11, 11, 3),
                KERNEL("long", 11, 100, 3), SYNCHRONIZE(11, 100), RANGE("after", 100, 110));
    assert_string_equal(times_of("after", "2000% short"), "210-220");
}

TEST(a_wait_is_not_for_what_another_thread_launches_during_it)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1), SYNCHRONIZE(1, 100),
                OTHER_LAUNCH(10, 10, 2), KERNEL_ON(0, 8, "b", 10, 20, 2), RANGE("after", 100, 110));
    assert_string_equal(times_of("after", "2000% ^b$"), "100-110");
}

/* On stream 8, "b" follows "own", which ends at 100. On stream 7, "a" ends in between. */
static const char *start_behind(double other_end, double start)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 0, 1), LAUNCH(0, 0, 2), LAUNCH(1, 2, 3),
                KERNEL("a", 0, other_end, 1), KERNEL_ON(0, 8, "own", 0, 100, 2),
                KERNEL_ON(0, 8, "b", start, start + 10, 3));
    return times_of("^b$", "200% ^a$");
}

TEST(work_waited_for_another_stream_only_if_its_own_had_long_been_free)
{
    assert_string_equal(start_behind(105, 110), "110-120");
    assert_string_equal(start_behind(105, 111), "216-226");
    assert_string_equal(start_behind(120, 120), "240-250");
    assert_string_equal(start_behind(100, 120), "120-130");
}

/* A pageable upload returns at 110, just before it begins. */
static const char *range_after_upload(double call_start, bool has_more_queued)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(5, 6, 3),
                KERNEL_ON(0, 8, "other", has_more_queued ? 150 : 6, has_more_queued ? 151 : 7, 3),
                CALL("cudaMemcpyAsync", call_start, 110, 2),
                {"gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", 0, 7, 112, 122, 2},
                RANGE("after", 200, 210));
    return times_of("after", "200% ^a$");
}

TEST(an_upload_waited_for_earlier_work_only_if_it_was_long_and_nothing_else_is_queued)
{
    assert_string_equal(range_after_upload(59, false), "300-310");
    assert_string_equal(range_after_upload(60, false), "200-210");
    assert_string_equal(range_after_upload(59, true), "200-210");
}

TEST(a_download_waits_for_its_own_copy)
{
    WRITE_SPANS("t.json", "", CALL("cudaMemcpyAsync", 0, 22, 1),
                {"gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 0, 7, 10, 20, 1},
                RANGE("after", 30, 40));
    assert_string_equal(times_of("after", "1000% kind:memcpy"), "120-130");
}

TEST(launches_block_if_nine_in_ten_hold_their_kernels)
{
    for (int held = 8; held <= 9; held++) {
        ARRAY(Span) spans = {0};
        for (int i = 0; i < 10; i++) {
            ARRAY_PUSH(spans, LAUNCH(100 * i, 100 * i + (i < held ? 50 : 10), i + 1));
            ARRAY_PUSH(spans, KERNEL(i ? "softmax" : "first", 100 * i + 10, 100 * i + 50, i + 1));
        }
        ARRAY_PUSH(spans, RANGE("after", 60, 70));
        write_spans("t.json", "", spans.items, spans.count);
        ARRAY_FREE(spans);
        assert_string_equal(times_of("after", "50% first"), held == 9 ? "40-50" : "60-70");
    }
}

TEST(a_stream_waits_for_work_that_was_launched_at_the_moment_of_its_wait)
{
    WRITE_SPANS(
        "t.json", "", LAUNCH(0, 0, 1), KERNEL_ON(0, 8, "a", 0, 10, 1),
        {"cuda_sync", "Stream Wait Event", 0, 7, 0, 0, 0, "'stream': 7, 'wait_on_stream': 8"},
        LAUNCH(100, 100, 2), KERNEL("b", 100, 110, 2));
    assert_string_equal(times_of("^b$", "2000% ^a$"), "201.5-211.5");
    /* The awaited stream is the first, and the wait is as late as can be. */
    WRITE_SPANS(
        "t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 100, 1),
        {"cuda_sync", "Stream Wait Event", 0, 8, 100, 100, 0, "'stream': 8, 'wait_on_stream': 7"},
        LAUNCH(100, 100, 2), KERNEL_ON(0, 8, "b", 100, 110, 2));
    assert_string_equal(times_of("^b$", "200% ^a$"), "200-210");
}

/* "a" runs on the first GPU until 104, and "b" on the second until 105. */
static const char *range_after_device(const char *record, const char *what_if)
{
    WRITE_SPANS("t.json", "", LAUNCH(0, 4, 1), KERNEL("a", 4, 104, 1), LAUNCH(4, 5, 2),
                KERNEL_ON(1, 7, "b", 5, 105, 2), SYNCHRONIZE(8, 106, 3),
                {"cuda_sync", "Context Sync", 0, -1, 8, 106, 3, record}, RANGE("after", 110, 120));
    return times_of("after", what_if);
}

TEST(a_wait_for_one_device_is_not_for_another)
{
    assert_string_equal(range_after_device("'device': 0", "200% ^a$"), "210-220");
    assert_string_equal(range_after_device("'device': 0", "200% ^b$"), "110-120");
    /* No GPU has that number, so it was for what ended last. */
    assert_string_equal(range_after_device("'device': 5", "200% ^b$"), "210-220");
}

TEST(a_range_does_not_wait_whatever_its_name)
{
    assert_string_equal(launch_after(RANGE("cudaDeviceSynchronize", 8, 106), "400% ^a$"),
                        "110-120");
}

TEST(a_thread_waits_for_the_last_work_of_a_launch_that_has_several)
{
    WRITE_SPANS("t.json", "", CALL("cudaGraphLaunch", 0, 4, 1), KERNEL("a", 4, 14, 1),
                KERNEL("b", 14, 24, 1), CALL("cudaStreamSynchronize", 100, 102),
                RANGE("after", 110, 120));
    assert_string_equal(times_of("after", "2000% ^b$"), "224-234");
}

TEST(calls_that_launch_nothing_do_not_fill_the_queue)
{
    enum { CALLS = 300 };
    AUTO_FREE ARRAY(Span) spans = {0};
    for (int i = 0; i < CALLS; i++)
        ARRAY_PUSH(spans, SYNCHRONIZE(i, i + 1));
    ARRAY_PUSH(spans, LAUNCH(400, 400, 1));
    ARRAY_PUSH(spans, KERNEL("a", 400, 500, 1));
    ARRAY_PUSH(spans, LAUNCH(480, 501, 2));
    ARRAY_PUSH(spans, KERNEL("b", 501, 600, 2));
    ARRAY_PUSH(spans, RANGE("after", 510, 520));
    write_spans("t.json", "", spans.items, spans.count);
    assert_string_equal(times_of("after", "200% ^a$"), "510-520");
}

TEST(waits_count_in_order_of_time_where_their_records_overlap)
{
    WRITE_SPANS(
        "t.json", "", LAUNCH(0, 0, 1), KERNEL("a", 0, 10, 1),
        {"cuda_sync", "Stream Wait Event", 0, 8, 20, 60, 0, "'stream': 8, 'wait_on_stream': 9"},
        {"cuda_sync", "Stream Wait Event", 0, 8, 30, 31, 0, "'stream': 8, 'wait_on_stream': 7"},
        {"cuda_sync", "Stream Wait Event", 0, 8, 300, 301, 0, "'stream': 8, 'wait_on_stream': 9"},
        LAUNCH(100, 100, 2), KERNEL_ON(0, 8, "b", 100, 110, 2), LAUNCH(400, 400, 3),
        KERNEL_ON(0, 9, "c", 400, 410, 3));
    assert_string_equal(times_of("^b$", "2000% ^a$"), "201.5-211.5");
}

TEST(a_wait_for_an_unknown_stream_is_for_all_only_among_up_to_32)
{
    for (int streams = 32; streams <= 33; streams++) {
        AUTO_FREE ARRAY(Span) spans = {0};
        for (int i = 1; i < streams; i++) {
            ARRAY_PUSH(spans, LAUNCH(0, 0, i));
            ARRAY_PUSH(spans, KERNEL_ON(0, 8 + i, "a", 0, 10, i));
        }
        ARRAY_PUSH(spans, (Span){"cuda_sync", "Stream Wait Event", 0, 8, 20, 21, 0, "'stream': 8"});
        ARRAY_PUSH(spans, LAUNCH(100, 100, 99));
        ARRAY_PUSH(spans, KERNEL_ON(0, 8, "b", 100, 110, 99));
        write_spans("t.json", "", spans.items, spans.count);
        assert_string_equal(times_of("^b$", "2000% ^a$"),
                            streams == 32 ? "201.5-211.5" : "100-110");
    }
}

RUN_TESTS(T(a_call_waits_for_the_work_that_it_names),
          T(work_may_seem_to_outlast_its_wait_by_50_microseconds),
          T(blocking_launches_wait_for_their_kernels), T(a_pageable_copy_holds_the_host_up),
          T(work_that_starts_soon_after_it_was_ready_waited_for_no_other),
          T(a_recorded_wait_is_for_what_was_launched_before_it),
          T(the_host_waits_for_the_work_before_its_event),
          T(each_wait_for_the_device_is_for_all_streams_anew),
          T(a_wait_is_not_for_what_another_thread_launches_during_it),
          T(work_waited_for_another_stream_only_if_its_own_had_long_been_free),
          T(an_upload_waited_for_earlier_work_only_if_it_was_long_and_nothing_else_is_queued),
          T(a_download_waits_for_its_own_copy), T(launches_block_if_nine_in_ten_hold_their_kernels),
          T(a_stream_waits_for_work_that_was_launched_at_the_moment_of_its_wait),
          T(a_wait_for_one_device_is_not_for_another), T(a_range_does_not_wait_whatever_its_name),
          T(a_thread_waits_for_the_last_work_of_a_launch_that_has_several),
          T(calls_that_launch_nothing_do_not_fill_the_queue),
          T(waits_count_in_order_of_time_where_their_records_overlap),
          T(a_wait_for_an_unknown_stream_is_for_all_only_among_up_to_32))
