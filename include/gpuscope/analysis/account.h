/* The one account of where time went: every nanosecond of every GPU has exactly one cause. */
#ifndef GPUSCOPE_ANALYSIS_ACCOUNT_H
#define GPUSCOPE_ANALYSIS_ACCOUNT_H

#include "gpuscope/analysis/ranks.h"
#include "gpuscope/analysis/samples.h"

/* An initializer for what an account with causes needs, plus more. */
#define ACCOUNT_DEMAND(more_needs) LINKED_DEMAND(ALL_KINDS, NEED_SAMPLES | (more_needs))

/* The one rule for what is worth reporting: this share of the step. Runs of one program differ by a
 * percent or two, and every program has some input, launches and logging that cost as much. */
#define LEAST_GAIN_SHARE 0.05

/* A launch that comes later than this follows a stall, and not just the cost of one launch. */
#define SHORTEST_STALL MILLISECOND
/* A shorter gap before work that was launched in time is the GPU's own. */
#define LONGEST_TURNAROUND (30 * MICROSECOND)

/* CUDA copies up to this size from pageable memory without waiting, and results are smaller. */
enum { LARGEST_SMALL_COPY = 64 << 10 };

/* What a GPU does. The first three are the classes of work; see covered_exposed(). */
typedef enum { PART_COMPUTE, PART_COMM, PART_COPIES, PART_IDLE, PART_COUNT } Part;

typedef struct {
    int64_t parts[PART_COUNT];
} Split;

/* Time that is accounted for: a GPU's period of one step, or a piece of the run. */
typedef struct {
    uint32_t gpu, step; /* NO_STEP for the latter */
    Range time;
} Period;

typedef struct {
    ARRAY(Period) list; /* by GPU, then time */
    uint64_t *steps;    /* a bit for each that is among them; NULL if they are no steps */
    int64_t step_count;
    Stage stage;           /* that they were chosen by, or STAGE_NONE */
    int64_t length, total; /* of the mean GPU, and summed over all */
} Periods;

/* All of the selected time, start-up included. It begins with the first step, where that is before
 * the first work. What was not recorded is left out. */
Periods periods_of_run(const Selection *selection);
/* The same with the time in which a GPU still ran earlier work, which looks like a gap. */
Periods periods_of_timeline(const Selection *selection);
/* The steady steps that lie in the selection, or else the run. */
Periods periods_to_judge(const Selection *selection);
/* The same with the steps of start-up. */
Periods periods_of_all_steps(const Selection *selection);
void periods_free(Periods *periods);

/* The step time: the mean length of the steps. Without steps, the length of the run. */
static inline int64_t periods_step_time(const Periods *periods)
{
    return rounded_mean(periods->length, MAX(periods->step_count, 1));
}

/* " a step", " a decode step", or without steps nothing. */
ShortText periods_unit(const Periods *periods);
/* The step time at other times of the same steps. */
int64_t periods_step_time_in(const Periods *periods, const Steps *steps);
/* A sum over all GPUs, as the mean GPU's. */
int64_t periods_mean(const Periods *periods, int64_t sum);
/* The same for one step, if there are steps. */
int64_t periods_mean_step(const Periods *periods, int64_t sum);

/* The parts alone are known at once, without their causes. */
Split period_split(const Selection *selection, Period period);
/* Summed over the periods of one GPU, or with NO_GPU of all. */
Split periods_split(const Selection *selection, const Periods *periods, uint32_t gpu);

static inline int64_t split_busy(const Split *split)
{
    return split->parts[PART_COMPUTE] + split->parts[PART_COMM] + split->parts[PART_COPIES];
}

/* How much of the GPUs' peaks the operators with a formula use, as shares of all the periods' time.
 * A share is 0 if it is unknown. */
typedef struct {
    double arithmetic, bandwidth;
    double known_products; /* the share of the time of products and attention that has a formula */
} Utilization;

Utilization utilization_measure(const Selection *selection, const Periods *periods,
                                GivenPeaks given);

/* A server's steps of one stage and batch. */
typedef struct {
    Serving serving; /* with the tokens of all of them */
    int64_t steps, length;
    int64_t gpu_steps, busy; /* both summed over the GPUs */
    Range last;              /* the period of one */
} StageTotal;

typedef ARRAY(StageTotal) StageTotals;

/* Of the selected steps, start-up included. The caller frees the array. */
StageTotals stages_measure(const Selection *selection);

/* What is known of a stretch of a GPU's time before it has a cause. */
typedef enum {
    IN_COMPUTE = 1 << PART_COMPUTE,
    IN_COMM = 1 << PART_COMM,
    IN_COPY = 1 << PART_COPIES,
    IN_RANK_WAIT = 1 << 3,    /* in a collective, before the last rank has arrived */
    IN_NAMED_EVENT = 1 << 4,  /* the host is late, and in an event that some cause names */
    IN_STALL = 1 << 5,        /* late by SHORTEST_STALL or more */
    IN_LOST_LEAD = 1 << 6,    /* late by less, having given up its lead in a wait for the GPU */
    IN_LATE_LAUNCH = 1 << 7,  /* late by less, without that */
    IN_TURNAROUND = 1 << 8,   /* the next work was launched in time */
    IN_STREAM_WAIT = 1 << 9,  /* likewise, and another GPU's stream runs */
    IN_HIDDEN_WORK = 1 << 10, /* work runs that the filter hides */
    IN_UNKNOWN_GAP = 1 << 11,
    IN_CORE_WAIT = 1 << 12, /* a stall in which the thread could run, and has no core */
} Situation;

#define IN_SHORT_DELAY (IN_LOST_LEAD | IN_LATE_LAUNCH)

typedef struct Cause Cause;

typedef struct {
    Range time;
    uint32_t gpu, step;
    Part part;
    Situation situation;
    const Cause *cause;  /* NULL for work that nothing holds back */
    EventId work;        /* that runs, or that ends the gap; NO_EVENT after the last */
    EventId host;        /* that is to blame, or NO_EVENT */
    const Track *thread; /* that is late, or NULL */
    bool is_self_time;   /* the time is only a part of `host`, in which nothing else was traced */
    bool is_continued;   /* it goes on from an earlier entry, and does not count again */
    double saved_share;  /* of a kernel's time, that the fix of its cause saves */
} AccountEntry;

typedef struct Accountant Accountant;

/* What stands for the fix of a cause in a replay. */
typedef enum {
    FIX_UNKNOWN, /* nothing, so it has no gain */
    FIX_BOUND,   /* nothing, and it gains at most its time */
    FIX_BLAMED,  /* the blamed events go; where those explain too little, the cause's time does */
    FIX_WAITS,   /* the blamed waits go */
    FIX_TIME,    /* the cause's time goes */
    FIX_FASTER,  /* its kernels, or those of the filter, save what their entries say */
} Fix;

/* A row of the table in causes.c. The first row that fits takes the time. */
struct Cause {
    const char *name;
    const char *parent; /* the broader cause of idle time */
    const char *help;   /* it completes "The GPU loses 5 ms ..." */
    unsigned situations;
    bool (*test)(Accountant *accountant, AccountEntry *entry); /* may be NULL */
    bool (*is_named)(Text name); /* of a host event whose time it takes; may be NULL */
    Phase phase;                 /* likewise, on the main thread */
    Fix fix;
    int percent_left;           /* of its time, after a fix that cannot remove it all */
    bool is_bound;              /* the replay of its fix gains the most that the real one can */
    bool is_special_case;       /* of a later cause, which is the one that counts as checked */
    const char *filter;         /* the what-if of its fix, where that is always the same */
    const char *advice;         /* NULL for a cause that is no finding */
    const char *pytorch_advice; /* in its place, for such a program; may be NULL */
    /* What to record so that it can be judged; NULL if it can be. The function may be NULL. */
    const char *(*lack)(const Selection *selection);
};

size_t cause_count(void);
/* NULL past the last, and for a name that none has. */
const Cause *cause_at(size_t index);
const Cause *cause_named(const char *name);
uint32_t cause_index(const Cause *cause);

/* The entries of one GPU, part and cause that blame events of one name. */
typedef struct {
    uint32_t gpu;
    Part part;
    const Cause *cause;
    const char *family; /* of compute; else NULL */
    NameId name;
    bool is_self_time;
    int64_t time, count, saved;
    AccountEntry longest;
} AccountLine;

typedef ARRAY(AccountLine) AccountLines;

typedef struct {
    Periods periods;
    AccountLines lines; /* they add up to the periods' total */
    Interner keys;
    Range start_up;     /* the beginning of the run that warms up; may be empty */
    Arrivals *arrivals; /* for each peer; NULL if no collective could be matched */
    uint32_t straggler; /* the peer that the others wait for most, or NO_PEER */
} Account;

typedef void (*EntryVisitor)(void *context, const AccountEntry *entry);

/* The subset must be indexed, and the trace loaded with ACCOUNT_DEMAND(). */
Accountant *accountant_new(const Selection *selection, GivenPeaks peaks);
void accountant_free(Accountant *accountant);
/* Visits entries that fill the periods exactly, in their order. Digests have none. */
void accountant_visit(Accountant *accountant, const Periods *periods, EntryVisitor visit,
                      void *context);

/* It takes the periods over. Nothing changes the account afterwards. */
Account account_make(const Selection *selection, Periods periods, GivenPeaks peaks);

typedef struct {
    uint32_t thread; /* a track */
    Range time;
} HostTime;

typedef ARRAY(HostTime) HostTimes;

/* Where a cause's time lies, so that a replay can take it away. */
typedef struct {
    uint64_t *work; /* a bit for each event; NULL if the cause is not asked for */
    HostTimes host_times;
} CauseTime;

/* The account of the periods to judge. The same sweep fills in `times`, which has one for each
 * cause, for the steps of start-up too. */
Account account_make_with_times(const Selection *whole, GivenPeaks peaks, CauseTime *times);
/* Frees the array too, which may be NULL. */
void cause_times_free(CauseTime *times);
/* Adds to the line with the same key, so that accounts can be merged. */
void account_add_line(Account *account, const AccountLine *line);
void account_free(Account *account);

void line_merge(AccountLine *sum, const AccountLine *line);
/* What it is called within its part: the family of compute, and else the cause. */
const char *line_label(const AccountLine *line);
/* Absent for a line that is left out. */
typedef Text LineKey(const AccountLine *line, const void *context);
/* These merge the lines that have one key, or one label, and put the longest first. The caller
 * frees the array. */
AccountLines account_sum(const Account *account, LineKey *key_of, const void *context);
AccountLines account_split_part(const Account *account, Part part);

/* The account in a few parts: compute by family, communication, copies, and idle time by cause. */
typedef struct {
    const char *name; /* static */
    Part part;
    double share;
} AccountShare;

typedef struct {
    ARRAY(AccountShare) list; /* by part, then the longest first */
    int64_t step_time;
    bool has_steps;
} AccountShares;

/* The caller frees the list. */
AccountShares account_shares(const Account *account);

/* A size of a product that is no multiple of what tensor cores want; or zeros. */
typedef struct {
    int64_t size, multiple;
} Padding;

Padding cost_padding(const Cost *cost);

static inline EventId entry_blamed(const AccountEntry *entry)
{
    return entry->part == PART_IDLE ? entry->host : entry->work;
}

/* What the host's threads are in, from moment to moment. It remembers what it has worked out. */
typedef struct {
    const Catalog *catalog;
    uint64_t *launching; /* a bit for each event that holds a launch */
} HostActivity;

typedef struct {
    Range time;
    EventId event; /* NO_EVENT outside all that was traced */
    bool is_self_time;
} HostStretch;

HostActivity host_activity_start(const Catalog *catalog);
void host_activity_free(HostActivity *activity);
/* The stretch of a delay that starts at `time`, in the outermost event that is no more than a part
 * of the delay. Where the thread is in nothing, its main thread tells. */
HostStretch host_activity_at(const HostActivity *activity, const Track *thread, Range delay,
                             int64_t time);
/* The thread that a stretch is about: its event's, or the late one. An autograd thread that is in
 * nothing waits for its main thread. NULL if neither is given. */
const Track *host_active_thread(const Catalog *catalog, const Track *late, EventId event);
/* The deepest event that a thread, or else its main thread, spends half of the time in. */
EventId host_deepest_event(const Catalog *catalog, const Track *thread, Range time);

/* A gap in a GPU's work, by the cause that has most of it. */
typedef struct {
    Range time;
    AccountEntry longest;
} IdleGap;

typedef struct {
    ARRAY(IdleGap) gaps; /* the longest, longest first */
    int64_t count;       /* of all, like the rest */
    int64_t median, p90, p99;
    NumberArray times; /* for each cause */
} GapSurvey;

GapSurvey gaps_survey(const Selection *selection, size_t limit);
void gap_survey_free(GapSurvey *survey);
/* Adds what the host was in as "range › call, working in function", and returns that event; or
 * NO_EVENT. */
EventId gap_add_host_activity(Buffer *out, const Catalog *catalog, const IdleGap *gap);

#endif
