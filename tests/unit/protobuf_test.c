/* What is peculiar to XPlane and Perfetto files, on small ones that are built field by field. */
#include "../support/support.h"
#include "gpuscope/base/wire.h"

#include <stdio.h>
#include <zlib.h>

/* Reads "1:5 2:'text' 3{4:6}": numbers, strings and messages, each after its field's number. An x
 * before a number makes it eight bytes, and a z before a message packs it. */
static const char *add_fields(Buffer *out, const char *at)
{
    while (*(at += strspn(at, " ")) && *at != '}') {
        char *after = NULL;
        uint32_t number = (uint32_t)strtoul(at, &after, 10);
        Buffer inner = {0};
        if (*after == '{') {
            at = add_fields(&inner, after + 1) + 1;
            wire_add_message(out, number, &inner);
        } else if (*after == 'z') {
            at = add_fields(&inner, after + 2) + 1;
            Bytef packed[4096];
            uLongf length = sizeof packed;
            assert_int_equal(compress(packed, &length, (const Bytef *)inner.bytes, inner.length),
                             Z_OK);
            wire_add_bytes(out, number, (Text){(const char *)packed, length});
        } else if (after[1] == '\'') {
            at = strchr(after + 2, '\'') + 1;
            wire_add_bytes(out, number, text_between(after + 2, at - 1));
        } else {
            bool is_fixed = after[1] == 'x';
            uint64_t value = strtoull(after + 1 + is_fixed, &after, 10);
            (is_fixed ? wire_add_fixed64 : wire_add_integer)(out, number, value);
            at = after;
        }
        buffer_free(&inner);
    }
    return at;
}

static void write_fields(const char *path, const char *fields)
{
    Buffer bytes = {0};
    add_fields(&bytes, fields);
    FILE *file = fopen(path, "we");
    fwrite(bytes.bytes, 1, bytes.length, file);
    fclose(file);
    buffer_free(&bytes);
}

static const char *events_of(const char *path, const char *columns)
{
    return output_of("gpuscope events %s --format csv --columns %s | tail -n +2", path, columns);
}

#define STAT_NAME(id, name) " 5{1:" #id " 2{2:'" name "'}}"
#define EVENT_NAME(id, name) " 4{1:" #id " 2{2:'" name "'}}"

static const char gpu_space[] =
    "1{2:'/device:GPU:3'"
    " 3{1:13 2:'Stream #13(Compute)' 3:1000"
    " 4{1:1 2:500999 3:100002 4{1:1 4:7} 4{1:2 7:4} 4{1:5 5:'fusion.1'} 4{1:6 5:'jit(f)/dense'}}"
    " 4{1:2 2:900000 3:50000 4{1:3 5:'kind_src:pageable kind_dst:device size:4096'}}}"
    " 3{1:9 2:'XLA Ops' 3:1000 4{1:1 2:500000 3:450000}}" EVENT_NAME(1, "gemm") EVENT_NAME(
        2, "MemcpyH2D") STAT_NAME(1, "correlation_id") STAT_NAME(2, "kernel_details")
        STAT_NAME(3, "memcpy_details") STAT_NAME(
            4, "regs:32 static_shared:0 dynamic_shared:0 grid:8,2,1 block:1024,1,1")
            STAT_NAME(5, "hlo_op") STAT_NAME(6, "name") STAT_NAME(7, "core_count") STAT_NAME(
                8, "compute_cap_major") " 6{1:7 4:132} 6{1:8 4:9}}"
                                        "1{2:'/host:CPU' 3{1:5 2:'main' 4{1:1 2:1000000 3:100000 "
                                        "4{1:1 4:7}}"
                                        " 4{1:2 2:1200000 4{1:2 5:'GPU_3_bfc'} 4{1:3 4:900} 4{1:4 "
                                        "4:400} 4{1:5 5:'/home/alice/net.py'}}"
                                        " 4{1:3 2:1800000 3:50000 4{1:5 "
                                        "5:'/home/alice/net.py'}}}" EVENT_NAME(1, "gemm")
                                            EVENT_NAME(2, "MemoryAllocation") EVENT_NAME(
                                                3, "wait for node77") STAT_NAME(1, "correlation_id")
                                                STAT_NAME(2, "allocator_name")
                                                    STAT_NAME(3, "bytes_allocated")
                                                        STAT_NAME(4, "allocation_bytes")
                                                            STAT_NAME(5, "source") "} 4:'node77'";

TEST(xplane_work_has_its_operator_and_derived_lanes_do_not_count)
{
    write_fields("host.xplane.pb", gpu_space);
    /* 1,500.999 to 1,601.001 ns is 101 once both ends are rounded down. Two blocks fill an SM. */
    assert_string_equal(
        events_of("host.xplane.pb -f kind:kernel", "start_ns,dur_ns,gpu,stream,operator,occupancy"),
        "500,101,3,13,fusion.1,100.000\n");
    assert_string_equal(view_rows("host.xplane.pb", "device", "busy_ns"), "151\n");
    assert_string_equal(view_rows("host.xplane.pb", "operator", "name,gpu_ns"), "fusion.1,101\n");
    assert_contains(view_rows("host.xplane.pb", "tree", "name,gpu_ns,self_gpu_ns,depth"),
                    "jit(f),101,0,0\ndense,101,101,1\n");
    assert_contains(output_of("gpuscope summary host.xplane.pb --views memcpy --format csv"),
                    "Pageable");
    assert_contains(
        view_rows("host.xplane.pb", "memory", "name,peak_allocated_bytes,allocated_bytes"),
        "GPU 3 GPU_3_bfc,900,400\n");
    assert_contains(output_of("gpuscope slice host.xplane.pb --to chrome -o out.json && gpuscope "
                              "summary out.json --views tree,memory"),
                    "dense");
}

TEST(an_xplane_slice_drops_unused_names_and_keeps_the_last_level)
{
    write_fields("host.xplane.pb", gpu_space);
    output_of("gpuscope slice host.xplane.pb -s 800ns -f 'kind:memcpy,range' -o cut && ! grep -qa "
              "'gemm\\|regs:' cut && grep -qa alice cut");
    assert_string_equal(events_of("cut", "name,dur_ns"), "wait for node77,50\nMemcpyH2D,50\n");
    assert_contains(view_rows("cut", "memory", "peak_allocated_bytes"), "900\n");
    output_of(
        "gpuscope slice host.xplane.pb --scrub -o clean && ! grep -qa 'alice\\|node77' clean");
    assert_string_equal(events_of("clean -f kind:range", "name"), "wait for host\n");
}

TEST(a_log_folder_opens_its_xplanes_in_place_of_their_replicas)
{
    output_of("mkdir -p log/plugins/profile/day");
    generate(&xplane_writer, "log/plugins/profile/day", &USUAL_RUN);
    generate(&tensorflow2_writer, "log/plugins/profile/day/rank0.trace.json.gz",
             &(Run){.gpus = 1, .steps = 1});
    output_of("cd log/plugins/profile/day && cp rank0.trace.json.gz perfetto_trace.json.gz && for "
              "i in 0 1; do mv rank$i.xplane.pb host$i.xplane.pb; done && mv rank0.trace.json.gz "
              "host0.trace.json.gz");
    Outcome outcome = shell("gpuscope summary log --views device --format csv --columns rank,gpu");
    assert_string_equal(outcome.out, "rank,gpu\n0,0\n1,1\n");
    assert_contains(outcome.errors, "host0.trace.json.gz: passed over");
}

TEST(a_tpu_waits_for_copies_without_computing)
{
    write_fields("tpu",
                 "1{2:'/device:TPU:0' 3{1:2 2:'XLA Modules' 4{1:4 2:2000000 3:900000 4{1:2 3:44}}}"
                 " 3{1:3 2:'XLA Ops' 4{1:5 2:2000000 3:900000} 4{1:1 2:2000000 3:100000} 4{1:2 "
                 "2:2100000 3:700000} 4{1:3 2:2800000 3:50000}}"
                 " 4{1:1 2{2:'%fusion = f32[] fusion()' 4:'fusion' 5{1:1 5:'loop fusion'}}} 4{1:2 "
                 "2{4:'copy-done.3' 5{1:1 5:'copy-done'}}}"
                 " 4{1:3 2{4:'all-reduce.1' 5{1:1 5:'all-reduce'}}} 4{1:5 2{4:'while.2' 5{1:1 "
                 "5:'while'}}}" EVENT_NAME(4, "jit_f") STAT_NAME(1, "hlo_category") STAT_NAME(
                     2, "_c") "}"
                              "1{2:'/host:CPU' 3{1:1 4{1:1 2:1000000 3:900000 4{1:2 4:6}} 4{1:2 "
                              "2:1100000 3:100000 4{1:1 3:44}}}" EVENT_NAME(1, "train")
                                  EVENT_NAME(2, "DoEnqueueProgram") STAT_NAME(1, "_p")
                                      STAT_NAME(2, "step_num") "}");
    assert_string_equal(view_rows("tpu", "device", "busy_ns,compute_ns,comm_ns"), "850,100,50\n");
    output_of("gpuscope slice tpu --step 6 -f kind:kernel -o cut");
    assert_string_equal(events_of("cut -f kind:kernel", "name,step"), "fusion,6\nall-reduce.1,6\n");
}

/* Times are steps of 10 ns on an incremental clock, and a name is interned at its first use. */
#define INCREMENTAL_TRACE                                                                          \
    "1{10:2 13:1 6{1{1:6 2:5000} 1{1:64 2:70 3:1 4:10}} 59{58:64 11{11:9}}}"                       \
    "1{10:2 60{1:9 4{1:30 2:31 5:'worker'}}} 1{10:2 60{1:8 2:'heap' 8{3:3 4:1024}}}"               \
    "1{10:2 8:1 11{9:1 10:1} 12{2{1:1 2:'parse'}}} 1{10:2 8:1 11{9:4 11:8 30:2}} 1{10:2 8:3 "      \
    "11{9:2}}"                                                                                     \
    "1{10:3 8:9000 11{9:3 11:9 23:'late mark'}}"                                                   \
    "1{10:2 8:10 11{9:1 10:1}} 1{10:2 8:7 11{9:2}}"

TEST(a_perfetto_slice_keeps_names_and_times_that_dropped_packets_held)
{
    write_fields("whole", INCREMENTAL_TRACE);
    assert_string_equal(events_of("whole", "name,start_ns,dur_ns"),
                        "parse,0,40\nparse,140,70\nlate mark,3990,0\n");
    output_of("gpuscope slice whole -s 100ns -o cut");
    assert_string_equal(events_of("cut", "name,start_ns,dur_ns"), "parse,0,70\nlate mark,3850,0\n");
    assert_string_equal(output_of("gpuscope query cut --format csv --sql 'select name, value from "
                                  "counters' | tail -n +2"),
                        "heap,2048\n");
}

TEST(compressed_packets_are_read)
{
    write_fields("packed", "1{50z{" INCREMENTAL_TRACE "}}");
    assert_string_equal(events_of("packed", "name,dur_ns"), "parse,40\nparse,70\nlate mark,0\n");
    assert_string_equal(
        output_of(
            "gpuscope slice packed -e 50ns -o - | gpuscope events - --format csv --columns name"),
        "name\nparse\n");
}

TEST(a_group_of_beginnings_pairs_by_time_and_a_launch_owns_its_stages)
{
    write_fields("torch",
                 "1{8:100 10:1 13:1 60{1:1 4{1:5 2:5}} 12{24{1:1 2:'Kernel'} 24{1:2 2:'[07] stream "
                 "7'} 24{1:3 2:'Annotation'} 2{1:1 2:'add'}}}"
                 "1{8:100 10:1 11{9:1 11:1 22:'cpu_op' 23:'aten::add' 4{10:'Input Dims' 12{12{4:2} "
                 "12{4:3}} 12{}}}}"
                 "1{8:120 10:1 11{9:1 11:1 22:'cuda_runtime' 23:'cudaGraphLaunch' 3000{1:8 1:9}}}"
                 "1{8:200 10:1 11{9:2 11:1}} 1{8:150 10:1 11{9:2 11:1}}"
                 "1{8:300 10:1 53{1:8 2:10 11:2 13:2 14:1 20:1}} 1{8:320 10:1 53{1:9 2:20 11:2 "
                 "13:2 14:1 20:1}} 1{8:300 10:1 53{1:4 2:90 11:2 13:2 14:3}}");
    assert_string_equal(events_of("torch -f kind:op,api", "name,dur_ns"),
                        "aten::add,100\ncudaGraphLaunch,30\n");
    assert_string_equal(events_of("torch -f kind:kernel", "dur_ns,gpu,stream,shapes"),
                        "10,2,7,\"[[2,3],[]]\"\n20,2,7,\"[[2,3],[]]\"\n");
    assert_string_equal(view_rows("torch", "device", "busy_ns"), "30\n");
}

TEST(kernels_that_overlap_keep_their_stated_ends)
{
    write_fields("overlap",
                 "1{10:2 8:100 11{9:1 11:4 22:'kernel_dispatch' 23:'a.kd' 4{10:'end_ns' 3:300} "
                 "4{10:'agent' 6:'GPU-2'}}}"
                 "1{10:2 8:200 11{9:1 11:4 22:'kernel_dispatch' 23:'b' 4{10:'end_ns' 3:700} "
                 "4{10:'agent' 6:'GPU-2'}}}"
                 "1{10:2 8:300 11{9:2 11:4}} 1{10:2 8:700 11{9:2 11:4}} 1{10:1 35{1{18:3}}}");
    assert_string_equal(events_of("overlap", "name,dur_ns,gpu"), "a,200,2\nb,500,2\n");
    assert_contains(shell("gpuscope info overlap").errors, "events were lost");
}

TEST(a_cut_file_is_partial_at_every_length)
{
    const Writer *const writers[] = {&xplane_writer, &perfetto_writer};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        generate(writers[i], "whole", &(Run){.gpus = 1, .steps = 2});
        output_of("size=$(wc -c <whole); for part in 1 3 6 9; do head -c $((size * part / 10)) "
                  "whole >short; printf '\\n\\177' >>short;"
                  "gpuscope info short | grep -q 'PARTIAL.* [1-9][0-9,]* events' && gpuscope slice "
                  "short --force -o cut && gpuscope info cut | grep -q PARTIAL || exit; done");
    }
}

/* The same simulation as a database is the oracle. */
TEST(a_long_line_is_read_in_pieces)
{
    Run run = {.gpus = 1, .steps = 1500, .seed = 4};
    generate(&xplane_writer, "long.xplane.pb", &run);
    generate(&nsys_writer, "long.sqlite", &run);
    output_of("[ $(wc -c <long.xplane.pb) -gt 10000000 ] && for file in long.*; do "
              "gpuscope summary $file --views kernel --format csv --columns count,total_ns,max_ns "
              ">of-$file; done && cmp of-*");
    output_of("for jobs in 1 3; do gpuscope slice long.xplane.pb --step 1400 -j $jobs -o $jobs.pb; "
              "done && cmp 1.pb 3.pb");
}

TEST(a_long_perfetto_file_is_read_in_batches)
{
    Run run = {.gpus = 1, .steps = 400, .seed = 4};
    generate(&perfetto_writer, "long.pftrace", &run);
    generate(&nsys_writer, "long.sqlite", &run);
    output_of(
        "[ $(wc -c <long.pftrace) -gt 4000000 ] && for jobs in 1 2; do for file in long.*; do "
        "gpuscope summary $file -j $jobs --views kernel --format csv --columns "
        "count,total_ns,max_ns "
        ">of-$file; done && cmp of-* || exit; done");
}

TEST(a_packet_may_be_longer_than_a_batch)
{
    Buffer fields = {0};
    buffer_printf(&fields,
                  "1{10:2 8:100 11{9:1 11:4 23:'first'}} 1{10:2 8:110 11{9:1 11:4 23:'long' "
                  "4{10:'note' 6:'%*s'}}}"
                  " 1{10:2 8:130 11{9:2 11:4}} 1{10:2 8:170 11{9:2 11:4}}",
                  3 << 20, "");
    write_fields("t", fields.bytes);
    buffer_free(&fields);
    assert_string_equal(events_of("t", "name,dur_ns"), "first,70\nlong,20\n");
}

TEST(a_perfetto_thread_has_its_name)
{
    write_fields("t", INCREMENTAL_TRACE);
    assert_contains(output_of("gpuscope timeline t"), "worker");
}

RUN_TESTS(T(a_long_perfetto_file_is_read_in_batches), T(a_packet_may_be_longer_than_a_batch),
          T(a_perfetto_thread_has_its_name), T(a_long_line_is_read_in_pieces),
          T(xplane_work_has_its_operator_and_derived_lanes_do_not_count),
          T(an_xplane_slice_drops_unused_names_and_keeps_the_last_level),
          T(a_log_folder_opens_its_xplanes_in_place_of_their_replicas),
          T(a_tpu_waits_for_copies_without_computing),
          T(a_perfetto_slice_keeps_names_and_times_that_dropped_packets_held),
          T(compressed_packets_are_read),
          T(a_group_of_beginnings_pairs_by_time_and_a_launch_owns_its_stages),
          T(kernels_that_overlap_keep_their_stated_ends), T(a_cut_file_is_partial_at_every_length))
