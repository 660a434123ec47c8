/* The command that writes a simulated run. */
#include <stdio.h>

#include "generate.h"
#include "gpuscope/base/array.h"

static const char usage[] =
    "usage: generate FORMAT PATH [gpus=N] [steps=N | events=N] [seed=N] [faults=LIST] [bare=1]\n"
    "       generate streams|names|deep|spanning|overlapping|requests|frames PATH events=N\n"
    "       generate replays PATH events=STEPS\n"
    "       generate job FOLDER [gpus=N] [steps=N] [slow=RANK] [skew=MICROSECONDS]\n"
    "formats: nsys nvprof rocpd rpd pytorch paddle tensorflow1 tensorflow2 xplane perfetto\n"
    "faults:  none stall slow starved launch exposed pageable\n";

static int64_t setting(char **words, const char *name, int64_t value)
{
    for (; *words; words++)
        if (text_starts(text_of(*words), name))
            parse_decimal(text_of(*words + strlen(name)), 0, &value);
    return value;
}

static unsigned faults_in(char **words, unsigned faults)
{
    static const char *const names[] = {"stall",  "slow",    "starved",
                                        "launch", "exposed", "pageable"};
    for (; *words; words++) {
        if (!text_starts(text_of(*words), "faults="))
            continue;
        faults = 0;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            faults |= strstr(*words, names[i]) ? 1U << i : 0;
    }
    return faults;
}

static void count_event(void *count, const Simulated *event)
{
    *(int64_t *)count += event->kind != KIND_PYTHON;
}

int main(int count, char **words)
{
    if (count < 3)
        return fputs(usage, stderr) ? 2 : 1;
    char **settings = words + 3;
    Run run = {(int)setting(settings, "gpus=", USUAL_RUN.gpus), 1,
               faults_in(settings, USUAL_RUN.faults), (uint64_t)setting(settings, "seed=", 1),
               setting(settings, "bare=", 0)};
    int64_t events = setting(settings, "events=", 0);
    int64_t per_step = 0;
    simulate(&run, count_event, &per_step);
    run.steps =
        (int)setting(settings, "steps=", events ? events / MAX(per_step, 1) + 1 : USUAL_RUN.steps);
    for (size_t i = 0; writer_at(i); i++) {
        if (strcmp(words[1], writer_at(i)->name) != 0)
            continue;
        generate(writer_at(i), words[2], &run);
        return 0;
    }
    if (strcmp(words[1], "job") == 0) {
        generate_job(words[2], &(LargeJob){run.gpus, run.steps, (int)setting(settings, "slow=", -1),
                                           setting(settings, "skew=", 0) * MICROSECOND});
        return 0;
    }
    if (generate_shape(words[1], words[2], (int)events))
        return 0;
    fputs(usage, stderr);
    return 2;
}
