/* rocprofv3's JSON and CSV, the dialects of Chrome's JSON that other devices have, memory
 * snapshots, and the ways in which a file can be packed. */
#include "../support/support.h"

#define ROCPROF "\"$DATA/cases/rocprofv3\""
#define ROCPROF_WORK                                                                               \
    "Memcpy HtoD,500,400,1,,4\n\"scale(float*, \"\"a;b\"\")\",3000,700,1,\"10,1,1\",4\n"

static const char *work_of(const char *path, const char *columns)
{
    return output_of(
        "gpuscope events %s -f kind:kernel,memcpy --format csv --columns %s | tail -n +2", path,
        columns);
}

TEST(rocprofs_json_and_its_csvs_hold_the_same_run)
{
    output_of("mkdir tables saved && cp " ROCPROF "/*.csv tables && for file in tables/*; do "
              "{ printf '\\357\\273\\277sep=;\\r\\n'; sed 's/,\\([\"0-9]\\)/;\\1/g; s/$/\\r/' "
              "$file; printf "
              "';;;\\r\\n'; } >saved/${file#*/}; done");
    static const char *const paths[] = {"tables", "saved", ROCPROF,
                                        "\"$DATA/cases/rocprofv3-sorted.json\""};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_string_equal(work_of(paths[i], "name,start_ns,dur_ns,gpu,grid,step"), ROCPROF_WORK);
        assert_contains(view_rows(paths[i], "memory", "name,peak_allocated_bytes,net_bytes"),
                        "GPU 1 memory,4096,0\n");
        assert_contains(output_of("gpuscope info %s", paths[i]), "MI300X");
    }
    expect_failure(1, "--to chrome", "gpuscope slice tables");
    output_of("gpuscope slice tables --to chrome -o out.json");
    assert_string_equal(work_of("out.json", "name,start_ns,dur_ns,gpu,grid,step"), ROCPROF_WORK);
}

TEST(a_rounded_timestamp_is_refused_and_a_cut_row_is_partial)
{
    expect_failure(1, "as a spreadsheet rounds it",
                   "sed s/5000003000/5.00E+09/ " ROCPROF "/7_kernel_trace.csv | gpuscope info -");
    assert_contains(output_of("head -c -12 " ROCPROF "/7_hip_api_trace.csv | gpuscope info -"),
                    "PARTIAL");
    assert_contains(output_of("head -c -300 " ROCPROF "/7_results.json | gpuscope info -"),
                    "PARTIAL");
}

TEST(other_devices_have_work)
{
    assert_string_equal(work_of("\"$DATA/cases/ascend.json\"", "dur_ns,stream,step"),
                        "600000,2,1\n600000,2,2\n");
    assert_string_equal(view_rows("\"$DATA/cases/ascend.json\"", "range", "name"),
                        "ProfilerStep#N\n");
    assert_string_equal(view_rows("\"$DATA/cases/ort-cuda.json\"", "memcpy", "count,total_ns"),
                        "3,120000\n");
    assert_contains(work_of("\"$DATA/cases/ort-cuda.json\"", "name,operator,step"),
                    "conv_fwd,Conv,2\n");
    assert_contains(output_of("gpuscope info \"$DATA/cases/ort-cuda.json\""), "ONNX Runtime");
    write_json("mtia.json", "[{'ph':'X','cat':'mtia_ccp_events','name':'event_wait','pid':17,'ts':"
                            "1,'dur':90,'args':{'stream':3}},"
                            "{'ph':'X','cat':'mtia_ccp_events','name':'pe_exe','pid':17,'ts':5,'"
                            "dur':20,'args':{'stream':4}},"
                            "{'ph':'X','cat':'mtia_ccp_events','name':'dma_request','pid':17,'ts':"
                            "30,'dur':2,'args':{'stream':4,'size':64}}]");
    assert_string_equal(work_of("mtia.json", "kind,dur_ns,gpu,bytes"),
                        "kernel,20000,17,\nmemcpy,2000,17,64\n");
}

TEST(flows_link_work_where_there_are_no_launch_ids)
{
    write_json("rpd.json", "[{'ph':'M','name':'process_name','pid':'2','args':{'name':'GPU2'}},"
                           "{'ph':'X','name':'step 8','pid':'50','tid':'50','ts':'9','dur':'9'},"
                           "{'ph':'X','name':'gemm','pid':'2','tid':'0','ts':'40','dur':'5','args':"
                           "{'desc':'KernelExecution'}},"
                           "{'ph':'X','name':'relu','pid':'2','tid':'0','ts':'50','dur':'5','args':"
                           "{'desc':'KernelExecution'}},"
                           "{'ph':'X','name':'hipLaunchKernel','pid':'50','tid':'50','ts':'10','"
                           "dur':'4','args':{'desc':''}},"
                           "{'ph':'X','name':'hipLaunchKernel','pid':'50','tid':'50','ts':'20','"
                           "dur':'4','args':{'desc':''}},"
                           "{'ph':'s','id':'1','pid':'50','tid':'50','ts':'12'},{'ph':'f','id':'1',"
                           "'pid':'2','tid':'0','ts':'50'},"
                           "{'ph':'s','id':'2','pid':'50','tid':'50','ts':'22'},{'ph':'f','id':'2',"
                           "'pid':'2','tid':'0','ts':'40'}]");
    assert_string_equal(work_of("rpd.json", "name,gpu,step"), "gemm,2,\nrelu,2,8\n");
    output_of("gpuscope slice rpd.json --step 8 -o cut.json");
    assert_string_equal(work_of("cut.json", "name,gpu,step"), "relu,2,8\n");
    assert_string_equal(view_rows("\"$DATA/cases/rocprof-v1.json\"", "device", "gpu,busy_ns"),
                        "2,300000\n3,700000\n");
}

TEST(what_is_not_understood_is_not_denied)
{
    write_json("odd.json", "[{'ph':'M','name':'process_name','pid':3,'args':{'name':'XPU "
                           "0'}},{'ph':'X','name':'gemm','pid':3,'ts':1,'dur':5}]");
    Outcome outcome = shell("gpuscope info odd.json");
    assert_contains(outcome.errors, "\"XPU 0\" look like a device's");
    assert_null(strstr(outcome.out, "no GPU work"));
    write_json("bare.json", "[{'ph':'X','cat':'kernel','name':'gemm','pid':3,'ts':1,'dur':5}]");
    assert_contains(output_of("gpuscope info bare.json"), "Chrome trace");
}

#define OOM "\"$DATA/cases/oom.pickle\""
#define OOM_PEAK                                                                                   \
    "/home/alice/net.py(10): embed,1000\n/home/alice/net.py(5): "                                  \
    "weights,300\n/home/alice/net.py(20): layer,200\n"

TEST(a_snapshot_is_anchored_at_its_end)
{
    /* 500 bytes are left at the end. Before the last free there were 1,000 more. */
    assert_contains(view_rows(OOM, "memory", "name,peak_allocated_bytes,peak_reserved_bytes"),
                    "GPU 1 memory,1500,4096\n");
    assert_string_equal(view_rows(OOM, "peak", "origin,bytes"), OOM_PEAK);
    assert_contains(output_of("COLUMNS=500 gpuscope summary " OOM " --views peak"),
                    "net.py(30): head asked for 4.9 KiB with 100 B free; 1.5 KiB were in use, and "
                    "2.5 KiB more reserved. Held: 1000 B by");
    output_of("gpuscope slice " OOM " --to chrome -o out.json && gpuscope slice " OOM
              " --to chrome --scrub -o clean.json && ! grep -q alice clean.json");
    assert_string_equal(view_rows("out.json", "peak", "origin,bytes"), OOM_PEAK);
    /* As Python's own unpickler and a sum from the end give it. */
    assert_contains(
        view_rows("\"$DATA/h200/gpt-memory-snapshot.pickle.xz\"", "memory", "peak_allocated_bytes"),
        "3903734036\n");
    assert_contains(output_of("head -c -60 " OOM " | gpuscope summary - --views peak 2>&1"),
                    "embed");
}

/* Each claims far more than it holds. */
TEST(lengths_in_a_file_take_no_memory_or_time)
{
    static const char *const makings[] = {
        "printf '\\200\\4}X\\377\\377\\377\\177total_size'",
        "printf '\\200\\4}r\\377\\377\\377\\177total_size'",
        "printf '\\200\\4'; head -c 3000000 /dev/zero | tr '\\0' '('",
        "printf "
        "'\\n\\377\\377\\377\\377\\377\\177\\22\\11/"
        "host:CPU\\32\\377\\377\\377\\377\\177\\42\\377\\377\\377\\177'",
        "printf '\\n\\2P\\1\\n\\2P\\1\\n\\377\\377\\377\\377\\377\\177P\\1'",
        "printf '{\"rocprofiler-sdk-tool\":[{\"a\":'; head -c 300000 /dev/zero | tr '\\0' '['",
        "printf 'Kernel_Name,Start_Timestamp,End_Timestamp\\n\"'; head -c 3000000 /dev/zero | tr "
        "'\\0' a",
    };
    for (size_t i = 0; i < COUNT_OF(makings); i++) {
        Outcome outcome = shell("{ %s; } >claim && %s ulimit -t 20 && gpuscope info claim",
                                makings[i], MEMORY_CAP);
        assert_true(outcome.status == 1 ? strstr(outcome.errors, "claim: ")
                                        : strstr(outcome.out, "PARTIAL"));
        assert_null(strstr(outcome.errors, "out of memory"));
    }
}

TEST(xz_and_zstd_work_wherever_gzip_does)
{
    generate(&nsys_writer, "run.sqlite", &(Run){.gpus = 1, .steps = 3});
    generate(&pytorch_writer, "run.json", &(Run){.gpus = 1, .steps = 30});
    static const char *const codecs[][2] = {{"xz", "xz"}, {"zstd", "zst"}};
    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        output_of("pack=%s end=%s; table() { gpuscope summary $1 --views kernel --format csv; }; "
                  "for file in run.sqlite run.json; do "
                  "table $file >wanted && { head -c 5000 $file | $pack; tail -c +5001 $file | "
                  "$pack; } >two && table two | cmp - wanted && "
                  "gpuscope slice two --force -o cut.$end && $pack -dc cut.$end | table - | cmp - "
                  "wanted || exit; done",
                  codecs[i][0], codecs[i][1]);
        assert_contains(output_of("head -c -3000 two | gpuscope info -"), "PARTIAL");
        expect_failure(1, "the rest would be lost",
                       "echo more >>two && gpuscope truncate two --in-place");
    }
    expect_failure(1, "unpack it with zstd first", "zstd --long=30 <run.json | gpuscope info -");
}

RUN_TESTS(T(rocprofs_json_and_its_csvs_hold_the_same_run),
          T(a_rounded_timestamp_is_refused_and_a_cut_row_is_partial), T(other_devices_have_work),
          T(flows_link_work_where_there_are_no_launch_ids), T(what_is_not_understood_is_not_denied),
          T(a_snapshot_is_anchored_at_its_end), T(lengths_in_a_file_take_no_memory_or_time),
          T(xz_and_zstd_work_wherever_gzip_does))
