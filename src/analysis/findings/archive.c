/* Writes findings to the cache and reads them back, with their account. */
#include "inspection.h"

static void archive_line(Archive *archive, AccountLine *line, const Trace *trace)
{
    AccountEntry *entry = &line->longest;
    bool has_thread = entry->thread;
    ptrdiff_t thread =
        has_thread && !archive_is_reading(archive) ? entry->thread - trace->tracks.items : 0;
    ARCHIVE_VALUE(archive, thread);
    entry->thread = has_thread ? &trace->tracks.items[thread] : NULL;
    archive_static(archive, &entry->cause);
    archive_static(archive, &line->cause);
    archive_static(archive, &line->family);
}

static void archive_account(Archive *archive, ArchivedFindings *archived)
{
    Account *account = &archived->findings.account;
    account->keys = (Interner){0}; /* no line is added any more */
    ARCHIVE_FIXED_ARRAY(archive, account->periods.list);
    ARCHIVE_ITEMS(archive, account->periods.steps, bitset_words(archived->step_count));
    ARCHIVE_ITEMS(archive, account->arrivals, peer_count(archived->trace));
    ARCHIVE_ARRAY(archive, account->lines);
    FOR_EACH (AccountLine, line, account->lines)
        archive_line(archive, line, archived->trace);
}

void findings_archive(Archive *archive, void *context)
{
    ArchivedFindings *archived = context;
    Findings *findings = &archived->findings;
    ARCHIVE_VALUE(archive, *findings);
    archive_account(archive, archived);
    ARCHIVE_ARRAY(archive, findings->list);
    FOR_EACH (Finding, finding, findings->list) {
        archive_static(archive, &finding->name);
        archive_static(archive, &finding->target.by.field);
        archive_buffer(archive, &finding->text);
        archive_buffer(archive, &finding->origin);
        archive_buffer(archive, &finding->what_if);
    }
    ARCHIVE_ARRAY(archive, findings->unchecked);
    FOR_EACH (Unchecked, unchecked, findings->unchecked) {
        archive_static(archive, &unchecked->name);
        archive_static(archive, &unchecked->remedy);
    }
}
