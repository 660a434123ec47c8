/* Keeps the list of mapped blocks, and makes those that spill to a disk. */
#include "mapped.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "gpuscope/base/arithmetic.h"
#include "gpuscope/base/emergency.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks; /* a tree of MappedBlock */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void give_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A child that is forked while another thread has the lock could never take it. */
__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(take_lock, give_lock, give_lock);
}

static int compare_blocks(const void *first, const void *second)
{
    return COMPARE((uintptr_t)((const MappedBlock *)first)->block,
                   (uintptr_t)((const MappedBlock *)second)->block);
}

void memory_adopt(MappedBlock mapped)
{
    MappedBlock *kept = malloc(sizeof *kept);
    if (!kept)
        emergency_out_of_memory();
    *kept = mapped;
    take_lock();
    bool is_added = tsearch(kept, &blocks, compare_blocks);
    give_lock();
    if (!is_added)
        emergency_out_of_memory();
}

/* Few blocks of the heap start a page, so most need no search. */
static MappedBlock *find(const void *block)
{
    if (!block || (uintptr_t)block % PAGE_BYTES)
        return NULL;
    take_lock();
    MappedBlock **found = tfind(&(MappedBlock){.block = (void *)block}, &blocks, compare_blocks);
    MappedBlock *mapped = found ? *found : NULL;
    give_lock();
    return mapped;
}

size_t mapped_size(const void *block)
{
    const MappedBlock *mapped = find(block);
    return mapped ? mapped->size : 0;
}

bool mapped_free(void *block)
{
    MappedBlock *mapped = find(block);
    if (!mapped)
        return false;
    take_lock();
    tdelete(mapped, &blocks, compare_blocks);
    give_lock();
    if (mapped->forget)
        mapped->forget(mapped->context);
    munmap(mapped->block, mapped->size);
    free(mapped);
    return true;
}

/* /tmp is often memory, and /var/tmp is meant for large files. */
static const char *spill_directory(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

void *mapped_allocate(size_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gpuscope-XXXXXX", spill_directory());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    /* The room is taken now, since a later write to a full disk could only crash. */
    void *block = posix_fallocate(descriptor, 0, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    if (block == MAP_FAILED)
        return NULL;
    memory_adopt((MappedBlock){block, .size = size});
    return block;
}

uint64_t mapped_room(void)
{
    struct statfs disk;
    struct rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    if (addresses.rlim_cur != RLIM_INFINITY || access(spill_directory(), W_OK) != 0 ||
        statfs(spill_directory(), &disk) != 0 || disk.f_type == TMPFS_MAGIC ||
        disk.f_type == RAMFS_MAGIC)
        return 0;
    return (uint64_t)disk.f_bavail * (uint64_t)disk.f_bsize / 2; /* others need some too */
}
