/* Reads the heads of digests, and settles their ranks and clocks by the same rules as those of
 * traces. */
#include "digests.h"
#include "../load/load.h"

static void read_head(void *context, size_t index)
{
    const DigestSet *set = context;
    SetMember *member = &set->members[index];
    Error error = {"cancelled", 0};
    member->path = set->listing->digest_paths.items[index];
    if (progress_cancelled(set->progress) ||
        !digest_read(&member->digest, member->path, DIGEST_WITHOUT_BODY, &error))
        member->failure = memory_copy_text(error.message);
    member->is_dropped = member->failure;
    progress_advance(set->progress, 1);
}

/* Ranks that nothing names are numbered in the order of their traces. Of two digests that begin
 * with the same trace, the one that goes on comes first, and so stays. */
static int compare_members(const void *first_item, const void *second_item)
{
    const SetMember *first = first_item;
    const SetMember *second = second_item;
    int order = COMPARE(first->is_dropped, second->is_dropped);
    if (!order && !first->is_dropped)
        order = compare_naturally(first->digest.traces.items[0].given_path,
                                  second->digest.traces.items[0].given_path);
    if (!order)
        order = COMPARE(second->digest.traces.count, first->digest.traces.count);
    return order ? order : compare_naturally(first->path, second->path);
}

/* Scripts get a format's name as it is, so only a plain word passes. */
static const char *keep_plain(Digested *digested, const char *text)
{
    return interner_keep(&digested->texts, (Text){text, strcspn(text, "\"\\")});
}

static Source restore_source(Digested *digested, const DigestHead *head, const DigestTrace *stored)
{
    Source source = stored->source;
    source.path = memory_copy_text(stored->given_path);
    source.format = keep_plain(digested, stored->format);
    source.producer = keep_plain(digested, stored->producer);
    source.host = format_text("%s", !*stored->host && head->is_local ? head->host : stored->host);
    source.extent = NO_TIME;
    Text word;
    int64_t rank = 0;
    for (Text rest = text_of(stored->merged_ranks); text_split(&rest, " ", &word);)
        if (text_integer(word, &rank) && rank >= 0 && rank < MOST_RANK)
            ARRAY_PUSH(source.merged_ranks, (uint32_t)rank);
    return source;
}

static void list_sources(DigestSet *set, Trace *trace)
{
    for (size_t i = 0; i < trace->sources.count; i++)
        source_free(&trace->sources.items[i]);
    trace->sources.count = 0;
    for (SetMember *member = set->members; member < set->members + set->count; member++) {
        member->first_source = (uint32_t)trace->sources.count;
        for (size_t i = 0; i < member->digest.traces.count && !member->is_dropped; i++)
            ARRAY_PUSH(trace->sources, restore_source(trace->digested, &member->digest.head,
                                                      &member->digest.traces.items[i]));
    }
}

/* Totals cannot be taken apart, so a digest goes if any of its traces is there twice. */
static void drop_duplicates(DigestSet *set, Trace *trace)
{
    bool *is_twice = memory_zeroed(trace->sources.count, sizeof *is_twice);
    duplicates_find(trace, is_twice, &set->listing->warnings);
    for (SetMember *member = set->members; member < set->members + set->count; member++) {
        size_t twice = 0;
        for (size_t i = 0; i < member->digest.traces.count && !member->is_dropped; i++)
            twice += is_twice[member->first_source + i];
        member->is_dropped |= twice > 0;
        if (!twice || twice == member->digest.traces.count)
            continue;
        Error cause;
        error_set(&cause,
                  "%s: another digest has some of its traces; digest the run into a new folder",
                  member->path);
        listing_add_unread(set->listing, member->path, cause.message);
    }
    memory_free(is_twice);
    list_sources(set, trace);
}

/* From here on a source has the path by which it can be opened. */
static void take_location(const SetMember *member, Trace *trace, Listing *listing)
{
    const Digest *digest = &member->digest;
    Digested *digested = trace->digested;
    DigestLocation where = {.host = memory_copy_text(digest->head.host),
                            .is_here = member->is_here};
    for (size_t i = 0; i < digest->files.count; i++)
        messages_add_raw(digest->files.items[i].is_unread ? &listing->unread_paths : &where.paths,
                         digest->files.items[i].path);
    for (size_t i = 0; i < digest->traces.count; i++) {
        Source *source = &trace->sources.items[member->first_source + i];
        memory_free(source->path);
        source->path = memory_copy_text(digest->traces.items[i].path);
        ARRAY_PUSH(digested->digest_of_source, (uint32_t)digested->digests.count);
    }
    ARRAY_PUSH(digested->digests, where);
    for (size_t i = 0; i < digest->warnings.count; i++)
        messages_add_raw(&listing->warnings, digest->warnings.items[i].text);
}

static bool take_patterns(const DigestSet *set, Digested *digested, Error *error)
{
    const DigestHead *first = &set->members[0].digest.head;
    for (const SetMember *member = set->members; member < set->members + set->count; member++) {
        const DigestHead *head = &member->digest.head;
        if (!member->is_dropped && (strcmp(head->comm_pattern, first->comm_pattern) != 0 ||
                                    strcmp(head->step_pattern, first->step_pattern) != 0))
            return FAIL(error,
                        "%s: it was made with another --comm or --step-name than %s; run `gpuscope "
                        "digest` again",
                        member->path, set->members[0].path);
    }
    if (*first->comm_pattern)
        digested->comm_pattern = interner_keep(&digested->texts, text_of(first->comm_pattern));
    if (*first->step_pattern)
        digested->step_pattern = interner_keep(&digested->texts, text_of(first->step_pattern));
    return true;
}

static bool settle(DigestSet *set, Trace *trace, bool is_whole_folder, Error *error)
{
    qsort(set->members, set->count, sizeof *set->members, compare_members);
    if (set->members[0].failure)
        return FAIL(error, "%s", set->members[0].failure);
    for (size_t i = 0; i < set->count; i++)
        if (set->members[i].failure)
            listing_add_unread(set->listing, set->members[i].path, set->members[i].failure);
    digest_set_check_traces(set);
    if (is_whole_folder)
        digest_set_check_whole(set);
    list_sources(set, trace);
    drop_duplicates(set, trace);
    if (!trace->sources.count || trace->sources.count > MOST_SOURCES)
        return FAIL(
            error,
            "%s: the digests must hold from 1 to %s traces that are not copies; digest them anew",
            set->members[0].path, format_count(MOST_SOURCES).text);

    ranks_assign(trace, &set->listing->warnings);
    if (!sources_align(trace, &set->listing->warnings, error))
        return false;
    for (size_t i = 0; i < set->count; i++)
        if (!set->members[i].is_dropped)
            take_location(&set->members[i], trace, set->listing);
    return take_patterns(set, trace->digested, error);
}

bool digests_load(Trace *trace, Listing *listing, bool is_whole_folder, const LoadOptions *options,
                  Error *error)
{
    size_t count = listing->digest_paths.count;
    DigestSet set = {memory_zeroed(count, sizeof(SetMember)), count, listing, MAX(options->jobs, 1),
                     options->progress};
    trace->digested = memory_zeroed(1, sizeof *trace->digested);
    progress_begin(set.progress, "Reading digests", 2 * count);
    parallel_for(set.jobs, count, read_head, &set);
    bool is_loaded =
        settle(&set, trace, is_whole_folder, error) && digest_set_assemble(&set, trace, error);
    for (size_t i = 0; i < count; i++) {
        digest_free(&set.members[i].digest);
        memory_free(set.members[i].failure);
    }
    memory_free(set.members);
    return is_loaded;
}
