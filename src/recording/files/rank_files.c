/* Finds the traces in directories by a few of each name, and sorts them into ranks. */
#include "gpuscope/recording/rank_files.h"
#include "files.h"
#include <errno.h>
#include <unistd.h>

enum {

    MOST_PEEKED = 1024, /* of more traces, none is opened for its rank */
    MOST_CAPTURES = 64, /* a number that more paths share, as in "lora_rank16", is no rank */
    LONGEST_RANK_NAME = 160
};

/* What is known of the files whose paths are the same but for their numbers. */
typedef struct {
    size_t seen;
    bool is_trace, is_foreign, states_rank;
} NamePattern;

typedef struct {
    char *path;
    size_t own_part; /* where the part of the path begins that the user did not type */
    bool states_rank;
    bool has_extension; /* of the traces beside it */
} FoundTrace;

typedef struct {
    Interner keys;
    ARRAY(NamePattern) patterns;
    ARRAY(FoundTrace) traces; /* until keep_traces(), every file */
} TraceSearch;

static NamePattern *pattern_of(TraceSearch *search, const char *path)
{
    AUTO(buffer_free) Buffer key = {0};
    for (const char *at = path; *at; at++)
        if (!is_digit(*at) || !is_digit(at[1]))
            buffer_add_bytes(&key, is_digit(*at) ? "0" : at, 1);
    size_t index = interner_add(&search->keys, buffer_text(&key), key.length);
    ARRAY_EXTEND(search->patterns, index + 1);
    return &search->patterns.items[index];
}

/* Of a pattern it opens the first, second, fourth and so on, so that neither a few damaged traces
 * mislead it nor thousands of logs slow it. Returns whether the pattern is known to be a trace's.
 */
static bool look_at(TraceSearch *search, const char *path)
{
    NamePattern *pattern = pattern_of(search, path);
    bool is_due = !(pattern->seen & (pattern->seen + 1));
    pattern->seen++;
    if (pattern->is_trace || !is_due)
        return pattern->is_trace;
    FileGlance glance =
        file_has_type(path, S_IFREG) ? input_glance(path) : (FileGlance){.stated_rank = NO_RANK};
    pattern->is_foreign |= !glance.is_blank;
    pattern->states_rank = glance.stated_rank != NO_RANK;
    return pattern->is_trace = glance.is_trace;
}

static bool has_xplane(const Messages *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (text_ends(codec_strip_extension(text_of(paths->items[i])), ".xplane.pb"))
            return true;
    return false;
}

/* Whether a better form of the same recording lies beside it, under a name that would part them. */
static bool is_there_twice(const char *path, const Messages *paths)
{
    AUTO(buffer_free) Buffer newer = {0};
    bool has_newer = siblings_find_newer_form(&newer, path);
    return has_newer || (siblings_export_folder(path).length && has_xplane(paths));
}

/* Returns whether any of them is a trace. */
static bool add_files(TraceSearch *search, const Messages *paths, size_t own_part)
{
    const char *example = NULL;
    for (size_t i = 0; i < paths->count; i++)
        example = look_at(search, paths->items[i]) ? paths->items[i] : example;
    Text extension = example ? extension_of(example) : (Text){0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!is_there_twice(path, paths))
            ARRAY_PUSH(search->traces,
                       (FoundTrace){memory_copy_text(path), own_part,
                                    .has_extension = extension.length &&
                                                     text_equals(extension, extension_of(path))});
    }
    return example;
}

/* Only now is all known about the patterns. A blank file with the traces' extension is one that was
 * lost. */
static void keep_traces(TraceSearch *search)
{
    size_t kept = 0;
    for (size_t i = 0; i < search->traces.count; i++) {
        FoundTrace found = search->traces.items[i];
        const NamePattern *pattern = pattern_of(search, found.path);
        found.states_rank = pattern->states_rank;
        if (pattern->is_trace || (!pattern->is_foreign && found.has_extension))
            search->traces.items[kept++] = found;
        else
            memory_free(found.path);
    }
    search->traces.count = kept;
}

/* As in opening a run, subdirectories count only if there is no trace beside them. */
static bool search_directory(TraceSearch *search, const char *path, size_t own_part, int depth,
                             Error *error)
{
    AUTO(messages_free) Messages paths = {0};

    bool is_sound = file_list_directory(path, &paths, error);
    bool goes_down = !add_files(search, &paths, own_part) && depth < DEEPEST_DIRECTORY;
    for (size_t i = 0; i < paths.count && is_sound && goes_down; i++)
        if (file_has_type(paths.items[i], S_IFDIR))
            is_sound = search_directory(search, paths.items[i], own_part, depth + 1, error);
    return is_sound;
}

/* Where the part of a typed path begins that may tell ranks apart: after the folder that all share.
 * A lone folder's own name counts only if it is such as "rank3". */
static size_t find_own_part(const char *const *paths, size_t count)
{
    size_t length = strlen(paths[0]);
    for (size_t i = 1; i < count; i++)
        while (strncmp(paths[0], paths[i], length) != 0)
            length--;
    while (count == 1 && length && paths[0][length - 1] == '/')
        length--;
    size_t name = length;
    while (name && paths[0][name - 1] != '/')
        name--;
    bool is_plain_folder = count == 1 && file_has_type(paths[0], S_IFDIR) &&
                           strncasecmp(paths[0] + name, "rank", strlen("rank")) != 0;
    return is_plain_folder ? length : name;
}

static bool search_path(TraceSearch *search, const char *path, size_t own_part, Error *error)
{
    if (file_has_type(path, S_IFDIR))
        return search_directory(search, path, own_part, 0, error);
    if (!file_has_type(path, S_IFREG))
        return FAIL(error, "%s: %s", path,
                    access(path, F_OK) == 0 || strcmp(path, "-") == 0
                        ? "a digest must be able to name its trace, so save that as a file first"
                        : strerror(errno));
    look_at(search, path);
    pattern_of(search, path)->is_trace = true;
    ARRAY_PUSH(search->traces, (FoundTrace){.path = memory_copy_text(path), .own_part = own_part});
    return true;
}

static Text without_ending(Text text, const char *ending)
{
    return (Text){text.bytes, text.length - (text_ends(text, ending) ? strlen(ending) : 0)};
}

/* What the captures of a rank and the files of a recording share. PyTorch's are named
 * "WORKER.TIME.pt.trace.json". */
static Text stem_of(const char *path)
{
    Text stem = siblings_stem(path);
    if (!stem.bytes)
        stem =
            (Text){path, codec_strip_extension(text_of(path)).length - extension_of(path).length};
    stem = without_ending(without_ending(stem, ".slice"), ".trace");
    if (!text_ends(stem, ".pt"))
        return stem;
    stem = without_ending(stem, ".pt");
    Text worker = stem;
    while (worker.length && is_digit(worker.bytes[worker.length - 1]))
        worker.length--;
    return text_ends(worker, ".") ? worker : stem;
}

/* It neither hides its file, nor puts it in a folder. */
static void add_stem(Buffer *name, const char *path)
{
    static const char separators[] = "/._-";
    Text stem = stem_of(path + strspn(path, separators));
    while (stem.length && strchr(separators, stem.bytes[stem.length - 1]))
        stem.length--;
    uint64_t hash = 0;
    for (size_t i = 0; i < stem.length; i++) {
        hash = hash_mix(hash, (unsigned char)stem.bytes[i]);
        if (i < LONGEST_RANK_NAME)
            buffer_add_bytes(name, stem.bytes[i] == '/' ? "-" : &stem.bytes[i], 1);
    }
    if (stem.length > LONGEST_RANK_NAME)
        buffer_printf(name, "-%llx", (unsigned long long)hash);
    buffer_add(name, stem.length ? "" : "trace");
}

static void add_name(Buffer *name, const FoundTrace *trace, const NumberMap *path_ranks,
                     bool may_peek)
{
    const char *own = trace->path + trace->own_part;
    int rank = rank_in_path(own);
    if (number_map_get(path_ranks, rank, 0) > MOST_CAPTURES)
        rank = NO_RANK;
    if (rank == NO_RANK && trace->states_rank && may_peek)
        rank = input_glance(trace->path).stated_rank;
    if (rank == NO_RANK)
        add_stem(name, own);
    else
        buffer_printf(name, "rank%d", rank);
}

/* It takes over the traces' paths. */
static void sort_into_ranks(RankList *ranks, const TraceSearch *search)
{
    const FoundTrace *traces = search->traces.items;
    AUTO(number_map_free) NumberMap path_ranks = {0};
    for (size_t i = 0; i < search->traces.count; i++) {
        int rank = rank_in_path(traces[i].path + traces[i].own_part);
        number_map_set(&path_ranks, rank, number_map_get(&path_ranks, rank, 0) + 1);
    }
    AUTO(interner_free) Interner names = {0};
    for (size_t i = 0; i < search->traces.count; i++) {
        AUTO(buffer_free) Buffer name = {0};
        add_name(&name, &traces[i], &path_ranks, search->traces.count <= MOST_PEEKED);
        size_t index = interner_add(&names, name.bytes, name.length);
        if (index == ranks->count)
            ARRAY_PUSH(*ranks, (RankFiles){.name = buffer_take(&name)});
        ARRAY_PUSH(ranks->items[index].paths, traces[i].path);
    }
}

/* Without the traces' paths. */
static void search_free(TraceSearch *search)
{
    ARRAY_FREE(search->traces);
    ARRAY_FREE(search->patterns);
    interner_free(&search->keys);
}

bool rank_list_make(RankList *ranks, const char *const *paths, size_t count, Error *error)
{
    AUTO(search_free) TraceSearch search = {0};
    bool is_sound = true;
    size_t own_part = count ? find_own_part(paths, count) : 0;
    for (size_t i = 0; i < count && is_sound; i++)
        is_sound = search_path(&search, paths[i], own_part, error);
    keep_traces(&search);
    *ranks = (RankList){0};
    sort_into_ranks(ranks, &search);
    return is_sound;
}

Messages rank_list_traces_in(const char *folder)
{
    AUTO(search_free) TraceSearch search = {0};
    Error ignored;
    Messages paths = {0};
    search_directory(&search, folder, 0, 0, &ignored);
    keep_traces(&search);
    for (size_t i = 0; i < search.traces.count; i++)
        ARRAY_PUSH(paths, search.traces.items[i].path);
    return paths;
}

void rank_list_free(RankList *ranks)
{
    for (size_t i = 0; i < ranks->count; i++) {
        memory_free(ranks->items[i].name);
        messages_free(&ranks->items[i].paths);
    }
    ARRAY_FREE(*ranks);
}
