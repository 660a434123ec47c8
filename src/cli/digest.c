/* `gpuscope digest`: writes the digests of this task's share of the ranks, unless they are up to
 * date. */
#include "commands.h"
#include "gpuscope/analysis/digesting.h"
#include "gpuscope/base/machine.h"
#include "gpuscope/recording/rank_files.h"
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef enum { DIGEST_WRITTEN, DIGEST_KEPT, DIGEST_FAILED, DIGEST_RESULT_COUNT } DigestResult;

typedef struct {
    const Arguments *arguments;
    RankList ranks;
    char *folder; /* the absolute path of the run, if that is one folder; else NULL */

} DigestJob;

/* One rank of the job. */
typedef struct {
    const Arguments *arguments;
    const RankFiles *files;
    Digest digest;
    Buffer path;
    bool is_written;
    Error error;
} Digesting;

static int64_t time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

/* The files are described before they are read, so that one which grows meanwhile is out of date.
 */
static Digest plan_digest(const DigestJob *job, size_t index)
{
    const CatalogOptions *patterns = &job->arguments->catalog;
    const Messages *paths = &job->ranks.items[index].paths;
    Digest digest = {
        .head = {
            .program = memory_copy_text(GPUSCOPE_VERSION),
            .host = memory_copy_text(machine_name().text),
            .comm_pattern = memory_copy_text(patterns->comm_pattern ? patterns->comm_pattern : ""),
            .step_pattern = memory_copy_text(patterns->step_pattern ? patterns->step_pattern : ""),
            .made_at = time_of_day(),
            .is_local = job->arguments->is_local,
            .planned = (int64_t)job->ranks.count,
            .folder = memory_copy_text(job->folder ? job->folder : ""),
            .next_trace = file_absolute_path(
                job->ranks.items[(index + 1) % job->ranks.count].paths.items[0])}};
    for (size_t i = 0; i < paths->count; i++)
        ARRAY_PUSH(digest.files, digest_file_at(paths->items[i]));

    return digest;
}

static bool is_up_to_date(const Digest *old, const Digest *planned)
{
    bool is_same =
        (!*planned->head.folder || strcmp(old->head.folder, planned->head.folder) == 0) &&
        old->files.count == planned->files.count && old->head.is_local == planned->head.is_local &&
        strcmp(old->head.program, planned->head.program) == 0 &&
        strcmp(old->head.comm_pattern, planned->head.comm_pattern) == 0 &&
        strcmp(old->head.step_pattern, planned->head.step_pattern) == 0;
    for (size_t i = 0; is_same && i < old->files.count; i++)
        is_same = !old->files.items[i].is_unread &&
                  digest_files_match(&old->files.items[i], &planned->files.items[i]);
    /* One that names a trace which has been deleted would make the run partial for good. */
    return is_same && file_has_type(old->head.next_trace, S_IFREG);
}

/* If its traces are gone, they may only have been moved. */
static bool is_of_another_run(const Digest *old, const Digest *planned)
{
    for (size_t i = 0; i < old->files.count; i++)
        for (size_t j = 0; j < planned->files.count; j++)
            if (strcmp(old->files.items[i].path, planned->files.items[j].path) == 0)
                return false;
    return file_has_type(old->files.items[0].path, S_IFREG);
}

static void mark_unread(Digest *digest, const Messages *paths, const Messages *unread)
{
    for (size_t i = 0; i < paths->count; i++)
        for (size_t j = 0; j < unread->count; j++)
            digest->files.items[i].is_unread |= strcmp(paths->items[i], unread->items[j]) == 0;
}

static bool check_rank(const Trace *trace, const char *path, Error *error)
{
    if (trace->digested)
        return FAIL(error, "%s: it is a digest already; name the traces", path);
    return trace->events.count ||
           FAIL(error, "%s: it holds no events; record or copy it again", path);
}

static mode_t mode_of(const char *path)
{
    const mode_t readable_and_writable = 0666;
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mode & readable_and_writable : 0;
}

/* A digest is as private as the most private of its traces. */
static mode_t mode_for(const Messages *traces)
{
    mode_t mode = mode_of(traces->items[0]);
    for (size_t i = 1; i < traces->count; i++)
        mode &= mode_of(traces->items[i]);
    return mode | S_IRUSR | S_IWUSR;
}

static void make_and_write(void *context, Progress *progress)
{
    Digesting *own = context;
    const Messages *paths = &own->files->paths;
    RunRequest request = {.paths = (const char *const *)paths->items,
                          .path_count = paths->count,
                          .load = {.demand = DIGEST_DEMAND,
                                   .catalog = own->arguments->catalog,
                                   .jobs = (int)own->arguments->jobs},
                          .criteria = EVERYTHING,
                          .range = ALL_TIME};
    OpenRun run;
    if (run_open(&run, &request, progress, &own->error) &&
        check_rank(&run.recording.trace, paths->items[0], &own->error)) {
        mark_unread(&own->digest, paths, &run.recording.trace.unread_paths);
        digest_make(&own->digest, &run, progress);
        own->is_written = digest_write(&own->digest, own->path.bytes, mode_for(paths), &own->error);
    }
    run_close(&run);
}

static DigestResult report(const Digesting *own)
{
    bool is_whole = own->is_written;
    for (size_t i = 0; i < own->digest.files.count; i++)
        is_whole &= !own->digest.files.items[i].is_unread;
    for (size_t i = 0; i < own->digest.warnings.count; i++)
        print_note("warning: %s", own->digest.warnings.items[i].text);
    if (!own->is_written)
        print_note("%s failed: %s", own->files->name, own->error.message);
    return is_whole ? DIGEST_WRITTEN : DIGEST_FAILED;
}

/* Two nodes may have files of one name on their own disks. */
static void add_digest_path(Buffer *out, const Arguments *arguments, const RankFiles *files)
{
    const char *folder = arguments->slice.path;
    ShortText host = machine_name();
    buffer_printf(out, "%s%s%s", folder, text_ends(text_of(folder), "/") ? "" : "/", files->name);
    if (arguments->is_local)
        buffer_printf(out, "@%.*s", (int)strcspn(host.text, "/"), host.text);
    buffer_add(out, DIGEST_EXTENSION);
}

static DigestResult digest_rank(const DigestJob *job, size_t index)
{
    Digesting own = {.arguments = job->arguments,
                     .files = &job->ranks.items[index],
                     .digest = plan_digest(job, index)};
    add_digest_path(&own.path, job->arguments, own.files);
    AUTO(digest_free) Digest old = {0};
    bool has_old =
        !job->arguments->slice.force && digest_read(&old, own.path.bytes, DIGEST_WHOLE, &own.error);
    DigestResult result = DIGEST_KEPT;
    if (has_old && is_of_another_run(&old, &own.digest)) {
        error_set(&own.error,
                  "%s is the digest of %s; choose another folder, or replace it with --force",
                  own.path.bytes, old.files.items[0].path);
        result = report(&own);
    } else if (!has_old || !is_up_to_date(&old, &own.digest) ||
               (mode_of(own.path.bytes) & ~mode_for(&own.files->paths))) {
        run_with_progress(make_and_write, &own);
        result = report(&own);
    }
    digest_free(&own.digest);
    buffer_free(&own.path);
    return result;
}

static ExitStatus digest_share(const DigestJob *job, TaskPlace task)
{
    int64_t counts[DIGEST_RESULT_COUNT] = {0};
    for (size_t i = (size_t)task.index; i < job->ranks.count; i += (size_t)task.count)
        counts[digest_rank(job, i)]++;
    AUTO(buffer_free) Buffer line = {0};
    if (task.count > 1 || job->arguments->is_local)
        buffer_printf(&line, "%s, task %lld of %lld: ", machine_name().text, (long long)task.index,
                      (long long)task.count);
    buffer_printf(&line, "wrote %s to %s", format_counted(counts[DIGEST_WRITTEN], "digest").text,
                  job->arguments->slice.path);
    if (counts[DIGEST_KEPT])
        buffer_printf(&line, "; %s up to date", format_count(counts[DIGEST_KEPT]).text);
    if (counts[DIGEST_FAILED])
        buffer_printf(&line, "; %s failed", format_count(counts[DIGEST_FAILED]).text);
    if ((size_t)task.index < job->ranks.count)
        print_note("%s", line.bytes);
    return counts[DIGEST_FAILED] ? STATUS_FAILED : STATUS_DONE;
}

/* With --local, a node that the job did not run on has nothing, and that is no failure. */
static bool list_ranks(DigestJob *job, Error *error)
{
    const Arguments *arguments = job->arguments;
    Words present = {0};
    for (size_t i = 0; i < arguments->paths.count; i++)
        if (!arguments->is_local || access(arguments->paths.items[i], F_OK) == 0)
            ARRAY_PUSH(present, arguments->paths.items[i]);
    bool is_listed = rank_list_make(&job->ranks, present.items, present.count, error);
    if (arguments->paths.count == 1 && file_has_type(arguments->paths.items[0], S_IFDIR))
        job->folder = realpath(arguments->paths.items[0], NULL);
    ARRAY_FREE(present);
    if (!is_listed || job->ranks.count)
        return is_listed;
    error_set(error, "%s: there is no trace there%s%s", arguments->paths.items[0],
              arguments->is_local ? " on " : "; name the folder that the profiler wrote",
              arguments->is_local ? machine_name().text : "");
    if (arguments->is_local)
        print_note("warning: %s", error->message);
    return arguments->is_local;
}

/* All tasks try, and one of them succeeds. */
static bool make_folder(const char *path, Error *error)
{
    const mode_t open_to_all = 0777;
    return mkdir(path, open_to_all) == 0 || file_has_type(path, S_IFDIR) ||
           FAIL(error, "%s: cannot make this directory: %s; choose another place", path,
                strerror(errno));
}

ExitStatus run_digest(const Arguments *arguments)
{
    if (!arguments->slice.path || strcmp(arguments->slice.path, "-") == 0)
        return print_usage_error(COMMAND_DIGEST,
                                 "expected a directory for the digests, as in -o digests/");
    DigestJob job = {.arguments = arguments};
    TaskPlace task;
    Error error;
    bool is_ready = (machine_task(arguments->is_local, &task) ||
                     FAIL(&error, "Slurm's variables do not say which task this is; start it with "
                                  "srun, or unset SLURM_STEP_ID and SLURM_STEPID")) &&
                    list_ranks(&job, &error) && make_folder(arguments->slice.path, &error);
    if (!is_ready)
        print_note("%s", error.message);
    ExitStatus status = is_ready ? digest_share(&job, task) : STATUS_FAILED;
    rank_list_free(&job.ranks);
    memory_free(job.folder);
    return status;
}
