/* What the files that make the account share. */
#ifndef GPUSCOPE_ANALYSIS_ACCOUNT_ACCOUNTANT_H
#define GPUSCOPE_ANALYSIS_ACCOUNT_ACCOUNTANT_H

#include "gpuscope/analysis/account.h"
#include "gpuscope/meaning/families.h"

/* Time that a process spends in an event that a cause names, or in a wait for the GPU. */
typedef struct {
    Range time;
    EventId event;
    uint32_t cause; /* its index */
} NamedTime;

typedef ARRAY(NamedTime) NamedTimes;

typedef struct {
    NamedTimes named, waits; /* each in order and apart */
    uint32_t wait_cause;
} ProcessTimes;

/* What a kernel's name tells. */
typedef struct {
    KernelSort sort; /* without a family until it is asked for */
    bool is_fusable, converts_layout, is_unaligned, could_use_tensor_cores;
    bool is_library, is_full_precision, is_product, normalizes_scores, may_shape_scores;
} KernelTraits;

struct Accountant {
    const Selection *selection;
    const Trace *trace;
    GivenPeaks given;
    HostActivity activity;
    ProcessTimes *processes;
    NumberMap rank_waits; /* by collective: how long it waited for the last rank */
    Range start_up;
    Arrivals *arrivals;
    uint32_t straggler;
    FieldReader reader;
    KernelTraits *traits;   /* for each name */
    const GpuPeaks **peaks; /* for each GPU */
    bool is_network;
    bool may_guess_loader; /* no range or frame would show one */
    size_t outlier_count;
    NumberMap uploads, downloads; /* by size, how many copies there are */
    ARRAY(EventId) migrations;    /* of managed memory to a GPU, by GPU and start */
    struct {
        EventId first, end;
        bool is_attention;
    } chain; /* the kernels between two products that were last looked at */
};

/* Sets the entry's cause. `named` is the one that names its host event, or NULL. */
void cause_choose(Accountant *accountant, AccountEntry *entry, const Cause *named);

/* A new array with one for each process. */
ProcessTimes *process_times_find(const HostActivity *activity);
void process_times_free(ProcessTimes *times, size_t count);
/* Whether a copy holds up the host, and is too large to be a result that is read. */
bool is_blocking_transfer(const Trace *trace, EventId copy);

bool is_tensor_operator(const Trace *trace, EventId event);
/* The thread that launched work, or without a launch its main thread; NULL if there is none. */
const Track *launching_thread(const Catalog *catalog, EventId work);
/* Until when the host is to blame for a gap before this work. */
int64_t host_late_until(const Trace *trace, Range gap, EventId next);
Range start_up_find(const Selection *selection);

const KernelTraits *kernel_traits(Accountant *accountant, EventId kernel);
/* The tests of causes that hold kernels back. */
bool kernel_avoids_tensor_cores(Accountant *accountant, AccountEntry *entry);
bool kernel_is_misaligned(Accountant *accountant, AccountEntry *entry);
bool kernel_converts_layout(Accountant *accountant, AccountEntry *entry);
bool kernel_underfills(Accountant *accountant, AccountEntry *entry);
bool kernel_is_in_attention(Accountant *accountant, AccountEntry *entry);
bool kernel_has_full_precision(Accountant *accountant, AccountEntry *entry);
bool kernel_is_unfused(Accountant *accountant, AccountEntry *entry);

/* Fills in what the tests of copies need. */
void copies_survey(Accountant *accountant);
bool copy_makes_round_trip(Accountant *accountant, AccountEntry *entry);
bool copy_could_overlap(Accountant *accountant, AccountEntry *entry);
bool kernel_waits_for_pages(Accountant *accountant, AccountEntry *entry);
bool stall_ends_in_input(Accountant *accountant, AccountEntry *entry);

/* The index of the line with the same key, which is added empty if there is none. */
size_t account_find_line(Account *account, const AccountLine *line);

/* Fills in the lines from what digests have stored. */
void account_from_digests(Account *account, const Selection *selection);

#endif
