/* Finds the traces of a run that have no valid digest. */
#include "digests.h"
#include "gpuscope/base/machine.h"
#include "gpuscope/recording/rank_files.h"

enum { MOST_NAMED = 8 };

void digest_set_check_traces(DigestSet *set)
{
    ShortText here = machine_name();
    for (SetMember *member = set->members; member < set->members + set->count; member++) {
        const Digest *digest = &member->digest;
        bool is_same_host = !member->is_dropped && strcmp(digest->head.host, here.text) == 0;
        member->is_here = is_same_host || !digest->head.is_local;
        for (size_t i = 0; i < digest->files.count && member->is_here && !member->is_dropped; i++) {
            DigestFile now = digest_file_at(digest->files.items[i].path);
            member->is_here = now.bytes >= 0 || is_same_host;
            member->lacks_trace |= now.bytes < 0;
            if (now.bytes >= 0 && !digest_files_match(&now, &digest->files.items[i])) {
                Error cause;
                error_set(&cause,
                          "%s has changed since it was digested; run `gpuscope digest` again",
                          now.path);
                listing_add_unread(set->listing, now.path, cause.message);
            }
            memory_free(now.path);
        }
    }
}

/* Digests that were planned together: all shared ones, or the local ones of a host. */
typedef struct {
    const DigestHead *newest;
    int64_t count;
} Plan;

static const char *planner_of(const DigestHead *head)
{
    return head->is_local ? head->host : "";
}

typedef struct {
    const DigestSet *set;
    Interner files; /* by their keys: those that have a digest, or have been missed */
    Interner folders;
    Buffer key;
    int64_t missed;
} Roll;

static void set_key(Roll *roll, const DigestHead *head, const char *path)
{
    buffer_set(&roll->key, planner_of(head));
    buffer_printf(&roll->key, ":%s", path);
}

/* Returns whether it is new among them. */
static bool add_key(Interner *keys, const Buffer *key)
{
    uint32_t known = interner_count(keys);
    return interner_add(keys, key->bytes, key->length) == known;
}

static void call_trace(Roll *roll, const DigestHead *head, const char *path)
{
    set_key(roll, head, path);
    if (!add_key(&roll->files, &roll->key) || roll->missed++ >= MOST_NAMED)
        return;
    Error cause;
    error_set(&cause, "%s has no digest; `gpuscope digest` makes one, or says why it cannot",
              roll->key.bytes + !head->is_local);
    listing_add_unread(roll->set->listing, path, cause.message);
}

static void call_folder(Roll *roll, const SetMember *member)
{
    const DigestHead *head = &member->digest.head;
    set_key(roll, head, head->folder);
    if (!*head->folder || !member->is_here || !add_key(&roll->folders, &roll->key))
        return;
    AUTO(messages_free) Messages traces = rank_list_traces_in(head->folder);
    for (size_t i = 0; i < traces.count; i++) {
        AUTO_FREE char *path = file_absolute_path(traces.items[i]);
        call_trace(roll, head, path);
    }
}

/* Each digest names a trace of the next, which serves where the traces' folder is out of reach.
 * Returns how many are missed. */
static int64_t call_roll(const DigestSet *set)
{
    Roll roll = {.set = set};
    const SetMember *end = set->members + set->count;
    for (const SetMember *member = set->members; member < end && !member->failure; member++) {
        for (size_t i = 0; i < member->digest.files.count; i++) {
            set_key(&roll, &member->digest.head, member->digest.files.items[i].path);
            add_key(&roll.files, &roll.key);
        }
    }
    for (const SetMember *member = set->members; member < end && !member->failure; member++) {
        call_folder(&roll, member);
        call_trace(&roll, &member->digest.head, member->digest.head.next_trace);
    }
    buffer_free(&roll.key);
    interner_free(&roll.files);
    interner_free(&roll.folders);
    return roll.missed;
}

/* A folder of one rank, or of one node, is only a part of a run. */
static bool is_of_a_run(const DigestHead *head)
{
    return *head->folder && head->planned > 1 && !head->is_local;
}

/* A digest outlives its trace, which may have been deleted for not being of the run. */
static void warn_of_strays(const DigestSet *set)
{
    const SetMember *gone = NULL;
    const SetMember *foreign = NULL;
    bool has_any_trace = false;
    const Digest *first = &set->members[0].digest;
    for (const SetMember *member = set->members;
         member < set->members + set->count && !member->failure; member++) {
        const Digest *own = &member->digest;
        has_any_trace |= !member->lacks_trace && !own->head.is_local;
        gone = gone || !member->lacks_trace ? gone : member;
        if (is_of_a_run(&own->head) && is_of_a_run(&first->head) &&
            strcmp(own->head.folder, first->head.folder) != 0)
            foreign = member;
    }
    if (gone && has_any_trace)
        messages_add(&set->listing->warnings,
                     "%s: its trace is gone; delete it too, if that rank is not of the run",
                     gone->path);
    if (foreign)
        messages_add(&set->listing->warnings,
                     "the digests are of %s and of %s, which may be different runs; give each run "
                     "a folder of its own",
                     first->head.folder, foreign->digest.head.folder);
}

static int64_t count_missing(const DigestSet *set)
{
    AUTO(interner_free) Interner planners = {0};
    AUTO_FREE ARRAY(Plan) plans = {0};
    for (const SetMember *member = set->members; member < set->members + set->count; member++) {
        if (member->failure)
            continue;
        const DigestHead *head = &member->digest.head;
        size_t index = interner_add(&planners, planner_of(head), strlen(planner_of(head)));
        ARRAY_EXTEND(plans, index + 1);
        Plan *plan = &plans.items[index];
        plan->count++;
        if (!plan->newest || head->made_at > plan->newest->made_at)
            plan->newest = head;
    }
    int64_t missing = 0;
    for (size_t i = 0; i < plans.count; i++)
        missing =
            saturating_add(missing, MAX(plans.items[i].newest->planned - plans.items[i].count, 0));
    return missing;
}

void digest_set_check_whole(DigestSet *set)
{
    int64_t missed = call_roll(set);
    int64_t missing = MAX(count_missing(set), missed);
    warn_of_strays(set);
    if (missing <= MIN(missed, MOST_NAMED))
        return;
    Error cause;
    error_set(&cause, "%s or more in all have no digest; run `gpuscope digest` again",
              format_counted(missing, "trace").text);
    listing_add_unread(set->listing, set->members[0].path, cause.message);
}
