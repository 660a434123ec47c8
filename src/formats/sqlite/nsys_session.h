/* What an Nsight Systems export says about its session: processes, GPUs, NVTX domains, the rank. */
#ifndef GPUSCOPE_FORMATS_SQLITE_NSYS_SESSION_H
#define GPUSCOPE_FORMATS_SQLITE_NSYS_SESSION_H

#include "cupti.h"

typedef struct {
    NumberMap physical_gpus;  /* by process and CUDA ordinal */
    NumberMap ordinal_gpus;   /* by CUDA ordinal alone, where that is all there is */
    NumberMap domain_numbers; /* by process and domain id, into `domains` */
    Interner domains;
    int64_t last_nvtx_time; /* where ranges that were never closed end */
} Session;

/* Also fills in the load's source, and gives it a builder of labels. */
void session_read(Session *session, Load *load, const Database *database);
void session_free(Session *session);

/* A global id holds the thread in its low 24 bits and the process in the next 24. */
static inline int64_t global_pid(int64_t id)
{
    return id >> 24 & 0xFFFFFF;
}

static inline int64_t global_thread(int64_t id)
{
    return id & 0xFFFFFF;
}

int64_t session_gpu(const Session *session, int64_t pid, int64_t ordinal);
/* Absent for the default domain. */
Text session_domain(const Session *session, int64_t pid, int64_t domain);

#endif
