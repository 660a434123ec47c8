/* A block starts out unreadable. The first touch of a chunk is a fault, whose handler checks that
 * chunk and opens it, so opening a file costs only as much as is looked at. */
#include "checked.h"

#include <errno.h>
#include <fcntl.h>
#include <lzma.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/base/parallel.h"
#include "gpuscope/io/file.h"

enum {
    MOST_CHUNKS = 1 << 12, /* of a block; the kernel allows only 65,530 runs of equal protection */
    MOST_BLOCKS = 1 << 12,
    MOST_FAULTS = 1 << 10, /* of a chunk: one a thread. More means that something writes to it */
};

typedef struct {
    StoredBlock stored; /* its own copy; the descriptor is -1 once all is checked */
    char *block;
    atomic_uint *faults;
    atomic_bool is_damaged;
    size_t slot;
} Checked;

/* For the signal handler. */
static _Atomic(Checked *) watched[MOST_BLOCKS];
static struct sigaction action_for_segv, action_for_bus;

uint64_t checksum_of(const void *bytes, size_t size, uint64_t before)
{
    return lzma_crc64(bytes, size, before);
}

size_t checked_chunk_bytes(size_t size)
{
    return (size / MOST_CHUNKS / MAPPING_ALIGNMENT + 1) * MAPPING_ALIGNMENT;
}

/* It reads the file and not the block, which other threads must not see yet. */
static bool is_sound(const StoredBlock *stored, size_t chunk)
{
    size_t step = checked_chunk_bytes(stored->size);
    size_t end = MIN((chunk + 1) * step, stored->size);
    uint64_t checksum = 0;
    char bytes[MAPPING_ALIGNMENT];
    for (size_t at = chunk * step; at < end; at += sizeof bytes) {
        size_t size = MIN(sizeof bytes, end - at);
        if (file_read_at(stored->descriptor, bytes, size, stored->offset + (int64_t)at) !=
            (ssize_t)size)
            return false;
        checksum = checksum_of(bytes, size, checksum);
    }
    return checksum == stored->checksums[chunk];
}

static bool open_chunk(const Checked *checked, size_t chunk)
{
    size_t step = checked_chunk_bytes(checked->stored.size);
    return is_sound(&checked->stored, chunk) &&
           mprotect(checked->block + chunk * step, MIN(step, checked->stored.size - chunk * step),
                    PROT_READ) == 0;
}

static const Checked *find_watched(const char *address)
{
    for (size_t i = 0; i < MOST_BLOCKS; i++) {
        const Checked *checked = watched[i];
        if (checked && address >= checked->block && address < checked->block + checked->stored.size)
            return checked;
    }
    return NULL;
}

/* A bus error is a file that was cut short, or removed by another machine. */
static void on_fault(int number, siginfo_t *fault, void *context)
{
    (void)context;
    int earlier_error = errno;
    const char *address = fault->si_addr;
    const Checked *checked = fault->si_code > 0 ? find_watched(address) : NULL;
    size_t chunk =
        checked ? (size_t)(address - checked->block) / checked_chunk_bytes(checked->stored.size)
                : 0;
    if (!checked || checked->faults[chunk]++ > MOST_FAULTS) {
        sigaction(number, number == SIGBUS ? &action_for_bus : &action_for_segv, NULL);
        raise(number);
    } else if (number == SIGBUS || !open_chunk(checked, chunk)) {
        unlink(checked->stored.path);
        emergency_damaged_cache(checked->stored.descriptor >= 0);
    }
    errno = earlier_error;
}

static void handle_faults(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, &action_for_segv);
    sigaction(SIGBUS, &action, &action_for_bus);
}

static bool watch(Checked *checked)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_faults);
    for (checked->slot = 0; checked->slot < MOST_BLOCKS; checked->slot++) {
        Checked *vacant = NULL;
        if (atomic_compare_exchange_strong(&watched[checked->slot], &vacant, checked))
            return true;
    }
    return false;
}

static void forget(void *context)
{
    Checked *checked = context;
    if (checked->slot < MOST_BLOCKS)
        watched[checked->slot] = NULL;
    if (checked->stored.descriptor >= 0)
        close(checked->stored.descriptor);
    memory_free((void *)checked->stored.path);
    memory_free((void *)checked->stored.checksums);
    memory_free(checked->faults);
    memory_free(checked);
}

static void check_chunk(void *context, size_t chunk)
{
    Checked *checked = context;
    if (!is_sound(&checked->stored, chunk))
        checked->is_damaged = true;
}

static bool check_all(Checked *checked, int jobs)
{
    parallel_for(jobs, checked_chunk_count(checked->stored.size), check_chunk, checked);
    close(checked->stored.descriptor);
    checked->stored.descriptor = -1;
    return !checked->is_damaged && mprotect(checked->block, checked->stored.size, PROT_READ) == 0;
}

void *checked_map(StoredBlock stored, Checking checking, int jobs)
{
    char *block = mmap(NULL, stored.size, PROT_NONE, MAP_SHARED, stored.descriptor, stored.offset);
    if (block == MAP_FAILED)
        return NULL;
    size_t count = checked_chunk_count(stored.size);
    stored.descriptor = fcntl(stored.descriptor, F_DUPFD_CLOEXEC, 0);
    stored.path = memory_copy_text(stored.path);
    stored.checksums = memory_copy(stored.checksums, count, sizeof *stored.checksums);
    Checked *checked = memory_allocate(1, sizeof *checked);
    *checked = (Checked){stored, block, .faults = memory_zeroed(count, sizeof *checked->faults)};
    memory_adopt((MappedBlock){block, stored.size, forget, checked});
    if (watch(checked) && stored.descriptor >= 0 &&
        (checking == CHECK_WHEN_USED || check_all(checked, jobs)))
        return block;
    memory_free(block);
    return NULL;
}
