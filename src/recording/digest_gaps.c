/* Finds the traces of a run that have no valid digest. */
#include "digest_set.h"
#include "gpuscope/base/machine.h"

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
            if (now.bytes >= 0 && !digest_files_match(&now, &digest->files.items[i])) {
                Error cause;
                error_set(&cause,
                          "%s has changed since it was digested; run `gpuscope digest` again",
                          now.path);
                listing_add_unread(set->listing, now.path, cause.message);
            }
            free(now.path);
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

static void set_key(Buffer *key, const DigestHead *head, const char *path)
{
    buffer_set(key, planner_of(head));
    buffer_printf(key, ":%s", path);
}

static Interner list_digested_files(const DigestSet *set)
{
    Interner files = {0};
    Buffer key = {0};
    for (const SetMember *member = set->members; member < set->members + set->count; member++) {
        for (size_t i = 0; i < member->digest.files.count && !member->failure; i++) {
            set_key(&key, &member->digest.head, member->digest.files.items[i].path);
            interner_add(&files, key.bytes, key.length);
        }
    }
    buffer_free(&key);
    return files;
}

/* Each digest names a trace of the next, so the first of any missing ones in a row is known. */
static int64_t name_missing(const DigestSet *set)
{
    Interner files = list_digested_files(set);
    Buffer key = {0};
    int64_t count = 0;
    for (const SetMember *member = set->members;
         member < set->members + set->count && count < MOST_NAMED; member++) {
        if (member->failure)
            continue;
        const DigestHead *head = &member->digest.head;
        uint32_t known = interner_count(&files);
        set_key(&key, head, head->next_trace);
        if (interner_add(&files, key.bytes, key.length) < known)
            continue;
        Error cause;
        error_set(&cause, "%s has no digest; run `gpuscope digest` again",
                  key.bytes + !head->is_local);
        listing_add_unread(set->listing, head->next_trace, cause.message);
        count++;
    }
    buffer_free(&key);
    interner_free(&files);
    return count;
}

static int64_t count_missing(const DigestSet *set)
{
    Interner planners = {0};
    ARRAY(Plan) plans = {0};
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
    ARRAY_FREE(plans);
    interner_free(&planners);
    return missing;
}

void digest_set_check_whole(DigestSet *set)
{
    int64_t named = name_missing(set);
    int64_t missing = count_missing(set);
    if (missing <= named)
        return;
    Error cause;
    error_set(&cause, "digests are missing for %s in all; run `gpuscope digest` again",
              format_counted(missing, "rank").text);
    listing_add_unread(set->listing, set->members[0].path, cause.message);
}
