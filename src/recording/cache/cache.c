/* A run's file is named after the request. It is used only if the program, and each file and folder
 * that loading looked at, are exactly as they were. */
#include "cache.h"

#include <inttypes.h>
#include <time.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/meaning/layers.h"
#include "gpuscope/meaning/roles.h"
#include "store.h"

/* A file could change again within one tick of its clock, and look the same. */
#define CLOCK_TICK (20 * MILLISECOND)
#define COARSE_CLOCK_TICK (2 * SECOND)

typedef struct {
    CacheEntry *entry;
    OpenRun *run; /* NULL to read only the heading */
    Demand wanted, held;
} RunArchiving;

static int64_t nanoseconds_of(struct timespec time)
{
    return saturating_add(CLAMP(time.tv_sec, 0, TIME_LIMIT / SECOND) * SECOND, time.tv_nsec);
}

/* The time of change cannot be set back as that of modification can. The device is left out, since
 * machines number a shared one differently. Returns the time up to which it may have changed. */
static int64_t add_identity(Buffer *out, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        buffer_add(out, "none\n");
        return 0;
    }
    buffer_printf(out, "%ju %jd %" PRId64 " %" PRId64 "\n", (uintmax_t)status.st_ino,
                  (intmax_t)status.st_size, nanoseconds_of(status.st_mtim),
                  nanoseconds_of(status.st_ctim));
    return nanoseconds_of(status.st_ctim) +
           (status.st_ctim.tv_nsec ? CLOCK_TICK : COARSE_CLOCK_TICK);
}

/* False if any of them may have changed since the entry was made. */
static bool identify(CacheEntry *entry, const Messages *read_paths)
{
    buffer_set(&entry->identity, entry->request.bytes);
    add_identity(&entry->identity, OWN_PROGRAM);
    int64_t changed = 0;
    for (size_t i = 0; i < read_paths->count; i++) {
        int64_t own = add_identity(&entry->identity, read_paths->items[i]);
        changed = MAX(changed, own);
    }
    return changed < nanoseconds_of(entry->began);
}

/* Texts have their lengths before them, so that no two requests read the same. */
static void add_text(Buffer *request, const char *text)
{
    buffer_printf(request, "%zd:%s ", text ? (ssize_t)strlen(text) : -1, text ? text : "");
}

/* Ranks and messages come from a path as it was typed, so that counts too. */
static bool add_path(Buffer *request, const char *path)
{
    AUTO_FREE char *real = strcmp(path, "-") == 0 ? NULL : realpath(path, NULL);
    bool is_stored = real && (file_has_type(real, S_IFREG) || file_has_type(real, S_IFDIR));
    add_text(request, path);
    add_text(request, real);
    return is_stored;
}

CacheEntry *cache_entry_new(const RunRequest *request)
{
    const LoadOptions *load = &request->load;
    if (request->cache == CACHE_UNUSED || load->first_rows || !store_exists() ||
        !file_has_type(OWN_PROGRAM, S_IFREG))
        return NULL;
    CacheEntry *entry = memory_allocate(1, sizeof *entry);
    *entry = (CacheEntry){.is_browsed = request->cache == CACHE_FOR_BROWSER,
                          .started = monotonic_nanoseconds(),
                          .opening = PTHREAD_MUTEX_INITIALIZER};
    clock_gettime(CLOCK_REALTIME, &entry->began);
    buffer_printf(&entry->request, "%u %zu ", (unsigned)load->left_out, request->path_count);
    add_text(&entry->request, load->catalog.comm_pattern);
    add_text(&entry->request, load->catalog.step_pattern);
    bool is_stored = !load->capture || add_path(&entry->request, load->capture);
    for (size_t i = 0; i < request->path_count; i++) {
        is_stored &= add_path(&entry->request, request->paths[i]);
        messages_add_raw(&entry->paths, request->paths[i]);
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < entry->request.length; i++)
        hash = hash_mix(hash, (unsigned char)entry->request.bytes[i]);
    entry->name = format_text("%0*" PRIx64, STORED_NAME_DIGITS, hash);
    if (is_stored)
        return entry;
    cache_entry_free(entry);
    return NULL;
}

void cache_entry_free(CacheEntry *entry)
{
    if (!entry)
        return;
    buffer_free(&entry->request);
    buffer_free(&entry->identity);
    messages_free(&entry->paths);
    memory_free(entry);
}

/* Passes a text, and rejects an archive that has another. All builds lay this out alike. */
static bool archive_expected(Archive *archive, const char *expected)
{
    char *text = (char *)expected;
    archive_text(archive, &text);
    if (!archive_is_reading(archive))
        return true;
    if (!text || strcmp(text, expected) != 0)
        archive_reject(archive);
    memory_free(text);
    return archive_is_sound(archive);
}

static bool archive_build(Archive *archive)
{
    AUTO(buffer_free) Buffer build = {0};
    add_identity(&build, OWN_PROGRAM);
    return archive_expected(archive, build.bytes);
}

/* False if the rest is not to be read. */
static bool archive_heading(Archive *archive, RunArchiving *archiving)
{
    if (!archive_build(archive))
        return false;
    bool is_reading = archive_is_reading(archive);
    Messages read_paths = is_reading ? (Messages){0} : archiving->run->recording.read_paths;
    ARCHIVE_VALUE(archive, read_paths);
    archive_messages(archive, &read_paths);
    if (is_reading) {
        identify(archiving->entry, &read_paths);
        messages_free(&read_paths);
    }
    if (!archive_expected(archive, archiving->entry->identity.bytes))
        return false;
    ARCHIVE_VALUE(archive, archiving->held);
    if (!demand_covers(archiving->held, archiving->wanted))
        archive_reject(archive);
    return archive_is_sound(archive);
}

/* It comes back closed; see recording_open_files(). */
static void archive_input(Archive *archive, Input *input)
{
    Contents *contents = &input->file.contents;
    contents->descriptor = input->file.log_descriptor = -1;
    memset(&contents->checkpoints, 0, sizeof contents->checkpoints);
    input->state = input->state_size ? input->state : NULL;
    archive_text(archive, &input->file.path);
    archive_static(archive, &contents->codec);
    archive_static(archive, &input->format);
    archive_block(archive, &input->state, input->state_size);
    archive_messages(archive, &input->notes);
}

static void archive_run(Archive *archive, void *context)
{
    RunArchiving *archiving = context;
    OpenRun *run = archiving->run;
    if (!archive_heading(archive, archiving) || !run || !archive_end_heading(archive))
        return;
    Recording *recording = &run->recording;
    trace_archive(archive, &recording->trace);
    catalog_archive(archive, &recording->catalog, &recording->trace);
    ARCHIVE_VALUE(archive, recording->input_count);
    ARCHIVE_ITEMS(archive, recording->inputs, recording->input_count);
    for (size_t i = 0; i < recording->input_count; i++)
        archive_input(archive, &recording->inputs[i]);
    Error never;
    if (archive_is_reading(archive))
        run->subset = subset_new(&recording->catalog, EVERYTHING, 1, NULL, &never);
    if (recording->trace.loaded.needs & NEED_TIMELINE)
        subset_archive_index(archive, run->subset);
}

static Checking checking_of(const CacheEntry *entry)
{
    return entry->is_browsed ? CHECK_WHEN_USED : CHECK_AT_ONCE;
}

bool cache_has_run(CacheEntry *entry, Demand demand)
{
    return store_read(entry->name.text, CHECK_WHEN_USED, 1, archive_run,
                      &(RunArchiving){entry, .wanted = demand});
}

bool cache_read_run(OpenRun *run, CacheEntry *entry, const LoadOptions *options, Demand *held)
{
    RunArchiving archiving = {entry, run, .wanted = options->demand};
    int jobs = MAX(options->jobs, 1);
    bool is_read = store_read(entry->name.text, checking_of(entry), jobs, archive_run, &archiving);
    *held = archiving.held;
    entry->started = monotonic_nanoseconds();
    entry->lacks_files = is_read;
    run->recording.cache = is_read ? entry : NULL;
    run->recording.jobs = run->recording.trace.jobs = jobs;
    return is_read;
}

/* This is in the writer's own process, which ends without freeing anything. */
static void prepare_run(void *context)
{
    OpenRun *run = ((RunArchiving *)context)->run;
    Catalog *catalog = &run->recording.catalog;
    if (demand_covers(run->recording.trace.loaded, (Demand)LINKED_DEMAND(0, 0)))
        catalog->cached_contents = catalog_contents(catalog);
    trace_forget_secrets(&run->recording.trace);
    if (!run->subset->members)
        return;
    Error never;
    run->subset = subset_new(&run->recording.catalog, EVERYTHING, 1, NULL, &never);
    if (run->recording.trace.loaded.needs & NEED_TIMELINE)
        subset_index(run->subset, 1);
}

/* What could not be read may be readable next time, with nothing changed in the files. */
static bool is_repeatable(const Recording *recording)
{
    const Trace *trace = &recording->trace;
    for (size_t i = 0; i < recording->input_count; i++)
        if (recording->inputs[i].depends_on_programs)
            return false;
    return !trace->digested && !trace_is_window(trace) && !trace->unread_paths.count &&
           !recording->lacks_captures;
}

bool cache_write_run(OpenRun *run, CacheEntry *entry)
{
    int64_t time = monotonic_nanoseconds() - entry->started;
    if (!store_is_worth(time) || !is_repeatable(&run->recording) ||
        !identify(entry, &run->recording.read_paths))
        return false;
    store_write(entry->name.text, time, prepare_run, archive_run,
                &(RunArchiving){entry, run, .held = run->recording.trace.loaded});
    run->recording.cache = entry;
    return true;
}

typedef struct {
    const Recording *recording;
    const CachedResult *result;
} ResultArchiving;

/* A result has the numbers of events and names, which depend on what was loaded. */
static void archive_result(Archive *archive, void *context)
{
    const ResultArchiving *archiving = context;
    const CachedResult *result = archiving->result;
    Demand loaded = archiving->recording->trace.loaded;
    if (archive_expected(archive, archiving->recording->cache->identity.bytes) &&
        archive_expected(archive,
                         format_text("%u %u", (unsigned)loaded.kinds, loaded.needs).text) &&
        archive_expected(archive, result->variant.text) && archive_end_heading(archive))
        result->archiver(archive, result->context);
}

static ShortText name_of(const Recording *recording, const CachedResult *result)
{
    return format_text("%s.%s", recording->cache->name.text, result->name);
}

bool cache_read_result(const Recording *recording, CachedResult *result)
{
    bool is_read =
        recording->cache &&
        store_read(name_of(recording, result).text, checking_of(recording->cache), recording->jobs,
                   archive_result, &(ResultArchiving){recording, result});
    result->started = monotonic_nanoseconds();
    return is_read;
}

void cache_write_result(const Recording *recording, CachedResult *result)
{
    if (recording->cache)
        store_write(name_of(recording, result).text, monotonic_nanoseconds() - result->started,
                    NULL, archive_result, &(ResultArchiving){recording, result});
}

static void archive_found(Archive *archive, void *catalog)
{
    catalog_archive_found(archive, catalog);
}

void cache_find_layers_and_roles(const Recording *recording)
{
    const Catalog *catalog = &recording->catalog;
    CachedResult result = {"layers", .archiver = archive_found, .context = (void *)catalog};
    if ((catalog_known_layers(catalog) && catalog_known_roles(catalog)) ||
        cache_read_result(recording, &result))
        return;
    catalog_find_layers_and_roles(catalog);
    cache_write_result(recording, &result);
}
