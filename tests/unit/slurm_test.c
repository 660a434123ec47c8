/* `digest` under a real Slurm of two nodes, which the test starts on loopback. */
#include "../support/support.h"

enum { SKIPPED = 77 };

/* The task on node b is killed in the middle of its first write. */
static const char script[] =
    "srun -N2 sh -c 'test $SLURMD_NODENAME = a || export FAULT=9; exec gpuscope-faulty digest run "
    "-o digests' 2>killed\n"
    "echo $? >status; ls digests >first; gpuscope info digests >partial 2>&1\n"
    "set -e\n"
    "srun -N2 gpuscope digest run -o digests 2>resumed\n"
    "srun -N2 sh -c 'cd $SLURMD_NODENAME && exec gpuscope digest --local disk -o ../local' 2>&1\n"
    "sbatch --quiet --wait -N2 -n2 --output batch --wrap 'gpuscope digest run -o alone'\n"
    "salloc --quiet -N2 -n2 gpuscope digest run -o shell 2>&1\n";

TEST(a_job_that_loses_a_task_resumes)
{
    generate_job("run", &(LargeJob){16, 5, 11, 3 * MILLISECOND});
    output_of("mkdir -p a/disk b/disk && cp run/rank[0-7].json a/disk && cp run/rank[89].json "
              "run/rank1?.json b/disk");
    write_file("script", script);
    Outcome outcome = shell("timeout 300 sh \"$SOURCE/tests/scripts/with-slurm.sh\" 'sh script'");
    if (outcome.status == SKIPPED) {
        print_message("%s", outcome.errors);
        skip();
    }
    if (outcome.status)
        fail_msg("%s%s", outcome.out, outcome.errors);
    assert_string_equal(read_file("status"), "137\n");
    assert_string_equal(output_of("wc -l <first; grep -c '[02468].digest$' first"), "8\n8\n");
    assert_contains(read_file("partial"), "PARTIAL");
    assert_contains(read_file("partial"), "rank1.json has no digest");
    assert_contains(read_file("resumed"),
                    "a, task 0 of 2: wrote 0 digests to digests; 8 up to date");
    assert_contains(read_file("resumed"), "b, task 1 of 2: wrote 8 digests");
    assert_string_equal(output_of("ls local | grep -c @b; ls alone | wc -l; ls shell | wc -l"),
                        "8\n16\n16\n");
    output_of("gpuscope summary run --views distributed --format csv | cut -d, -f1-12 >wanted && "
              "for folder in "
              "digests local alone; do "
              "gpuscope summary $folder --views distributed --format csv 2>&1 | cut -d, -f1-12 | "
              "cmp - wanted || "
              "exit 1; done");
    assert_contains(output_of("gpuscope summary digests"), "slow rank: r11 GPU 3 on node1");
}

RUN_TESTS(T(a_job_that_loses_a_task_resumes))
