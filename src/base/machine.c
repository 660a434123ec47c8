/* Reads the variables that Slurm sets for a task; see srun(1). */
#include "gpuscope/base/machine.h"
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* A batch script and an allocation's shell are steps too, with ids from here on. */
#define FIRST_SPECIAL_STEP INT64_C(0xFFFFFFF0)

ShortText machine_name(void)
{
    char name[HOST_NAME_MAX + 1] = "";
    const char *node = getenv("SLURMD_NODENAME");
    gethostname(name, sizeof name - 1);
    return format_text("%s", node && *node ? node : name);
}

static int64_t variable(const char *name, int64_t fallback)
{
    const char *text = getenv(name);
    int64_t value = 0;
    return text && text_integer(text_of(text), &value) ? value : fallback;
}

/* Any of the standard streams may be redirected, so they do not tell. */
static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* A batch script has SLURM_PROCID and SLURM_NTASKS too. After `srun --pty bash`, only one task has
 * the shell. */
static bool is_started_by_srun(void)
{
    int64_t step = variable("SLURM_STEP_ID", variable("SLURM_STEPID", -1));
    bool is_in_shell = getenv("SLURM_PTY_PORT") && has_terminal();
    return step >= 0 && step < FIRST_SPECIAL_STEP && !is_in_shell;
}

/* The list reads "2(x3),1" for three nodes with two tasks and then one with one. */
static int64_t count_tasks_on_node(void)
{
    const char *list = getenv("SLURM_STEP_TASKS_PER_NODE");
    list = list ? list : getenv("SLURM_TASKS_PER_NODE");
    int64_t node = variable("SLURM_NODEID", 0);
    Text item;
    for (Text rest = list ? text_of(list) : (Text){0};
         node >= 0 && text_split(&rest, ",", &item);) {
        int64_t tasks = 0;
        int64_t nodes = 1;
        text_integer(item, &tasks);
        text_integer_after(item, "(x", &nodes);
        if (node < nodes)
            return tasks;
        node -= nodes > 0 ? nodes : 0;
    }
    return 0;
}

bool machine_task(bool on_its_node, TaskPlace *place)
{
    if (!is_started_by_srun())
        *place = (TaskPlace){0, 1};
    else if (on_its_node)
        *place = (TaskPlace){variable("SLURM_LOCALID", -1), count_tasks_on_node()};
    else
        *place = (TaskPlace){variable("SLURM_PROCID", -1),
                             variable("SLURM_STEP_NUM_TASKS", variable("SLURM_NTASKS", 0))};
    return place->index >= 0 && place->index < place->count;
}
