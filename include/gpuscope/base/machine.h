/* Which machine this is, and which task of a job step of Slurm's. */
#ifndef GPUSCOPE_BASE_MACHINE_H
#define GPUSCOPE_BASE_MACHINE_H

#include "gpuscope/base/units.h"

/* What Slurm calls this node, or else its host name. */
ShortText machine_name(void);

typedef struct {
    int64_t index, count;
} TaskPlace;

/* This task among those of its step, or among those of them on its node. Outside srun it is the
 * only one. False if Slurm's variables contradict each other. */
bool machine_task(bool on_its_node, TaskPlace *place);

#endif
