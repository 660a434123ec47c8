/* Turns the paths the user named into open files. A directory stands for the traces in it. */
#include "files.h"

#include <errno.h>
#include <unistd.h>

#include "gpuscope/base/escape.h"
#include "gpuscope/formats/digest.h"
#include <sys/resource.h>

/* Each thread opens some files of its own. */
enum { SPARE_DESCRIPTORS = 32 };

/* How sure it is that a file which did not open belongs to the run. */
typedef enum {
    DOUBT_NONE,    /* it was named, or starts like a trace */
    DOUBT_BLANK,   /* it is empty or unreadable, so only its name can tell */
    DOUBT_FOREIGN, /* it holds something else */
} Doubt;

typedef struct {
    char *path, *cause;
    Doubt doubt;
} Reject;

typedef struct {
    Listing *listing;
    ARRAY(Reject) rejects;
    Progress *progress;
    Error *error;
} Search;

/* A report and its export would be counted twice. */
static bool pass_over_older_form(Search *search, const char *path)
{
    AUTO(buffer_free) Buffer newer = {0};
    bool exists = siblings_find_newer_form(&newer, path);
    if (exists)
        messages_add(&search->listing->warnings, "%s: passed over, since %s is %s", path,
                     newer.bytes,
                     text_ends(text_of(path), ".sqlite") ? "its report, and newer" : "its export");
    return exists;
}

static void add_reject(Search *search, const char *path, const char *cause, Doubt doubt)
{
    ARRAY_PUSH(search->rejects, (Reject){memory_copy_text(path), memory_copy_text(cause), doubt});
}

static Doubt doubt_about(const Input *input)
{
    if (input->file.contents.descriptor < 0 || !input->file.contents.size)
        return DOUBT_BLANK;
    return input->is_foreign ? DOUBT_FOREIGN : DOUBT_NONE;
}

static size_t count_found(const Listing *listing)
{
    return listing->inputs.count + listing->digest_paths.count;
}

/* Every trace of a run stays open. */
static bool check_room(Search *search, const char *path)
{
    struct rlimit files = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &files);
    size_t most = MIN(files.rlim_cur - MIN(files.rlim_cur / 2, SPARE_DESCRIPTORS), MOST_SOURCES);
    search->listing->is_too_large = search->listing->inputs.count >= most;
    return !search->listing->is_too_large ||
           FAIL(search->error, "%s: no more than %s can be open at once", path,
                format_counted((int64_t)most, "file").text);
}

/* A database changes through the log beside it too. */
static void note_file(Listing *listing, const char *path)
{
    messages_add_raw(&listing->read_paths, path);
    AUTO_FREE char *real = realpath(path, NULL);
    Buffer log = {0};
    buffer_printf(&log, "%s-wal", real ? real : path);
    ARRAY_PUSH(listing->read_paths, buffer_take(&log));
}

static bool add_file(Search *search, const char *path, bool is_named)
{
    Inputs *inputs = &search->listing->inputs;
    if (!check_room(search, path))
        return false;
    Input input;
    bool is_open = input_open(&input, path, search->progress, search->error);
    if (is_open && input.format == &digest_format) {
        messages_add_raw(&search->listing->digest_paths, path);
        input_close(&input);
        return true;
    }
    if (is_open && (is_named || !input.is_foreign)) {
        ARRAY_PUSH(*inputs, input);
        return true;
    }
    Doubt doubt = doubt_about(&input);
    input_close(&input);
    if (is_open)
        error_set(search->error, "%s: it does not start like a trace; copy it again", path);
    bool is_mistake = is_named && (doubt == DOUBT_FOREIGN || access(path, F_OK) != 0);
    if (is_mistake || progress_cancelled(search->progress))
        return false;
    add_reject(search, path, search->error->message, is_named ? DOUBT_NONE : doubt);
    return true;
}

static bool add_directory(Search *search, const char *path, int depth);

static bool add_subdirectories(Search *search, const Messages *paths, int depth)
{
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (!file_has_type(path, S_IFDIR))
            continue;
        if (access(path, R_OK | X_OK) != 0) {
            messages_add_raw(&search->listing->read_paths, path);
            error_set(search->error, "%s: %s; check the directory's permissions", path,
                      strerror(errno));
            add_reject(search, path, search->error->message, DOUBT_FOREIGN);
        } else if (!add_directory(search, path, depth + 1)) {
            return false;
        }
    }
    return true;
}

/* Looks into subdirectories only if there is no trace at this level, as in TensorBoard's log
 * folders. A link that leads nowhere is tried too, so that it can be reported. */
static bool add_directory(Search *search, const char *path, int depth)
{
    AUTO(messages_free) Messages paths = {0};
    size_t before = count_found(search->listing);
    messages_add_raw(&search->listing->read_paths, path);
    bool is_sound = file_list_directory(path, &paths, search->error);
    for (size_t i = 0; i < paths.count && is_sound; i++) {
        bool is_file = file_has_type(paths.items[i], S_IFREG) || access(paths.items[i], F_OK) != 0;
        if (is_file)
            note_file(search->listing, paths.items[i]);
        if (is_file && !pass_over_older_form(search, paths.items[i]))
            is_sound = add_file(search, paths.items[i], false);
    }
    if (is_sound && count_found(search->listing) == before && depth < DEEPEST_DIRECTORY)
        is_sound = add_subdirectories(search, &paths, depth);
    return is_sound;
}

/* Whether the path is the other, or a directory above it, but for their numbers. */
static bool is_named_like(const char *path, const char *other)
{
    static const char digits[] = "0123456789";
    while (*path && (*path == *other || (is_digit(*path) && is_digit(*other)))) {
        size_t length = MAX(strspn(path, digits), 1);
        other += MAX(strspn(other, digits), 1);
        path += length;
    }
    return !*path && (!*other || *other == '/');
}

Text extension_of(const char *path)
{
    Text name = codec_strip_extension(text_of(path));
    for (size_t dot = name.length; dot-- > 0 && path[dot] != '/';)
        if (path[dot] == '.')
            return text_between(path + dot, path + name.length);
    return (Text){0};
}

static bool belongs_to_run(const Reject *reject, const Inputs *inputs)
{
    Text own = extension_of(reject->path);
    for (size_t i = 0; i < inputs->count && reject->doubt != DOUBT_NONE; i++) {
        const char *other = inputs->items[i].file.path;
        Text extension = extension_of(other);
        bool has_extension = own.length && text_equals(own, extension);
        if (is_named_like(reject->path, other) || (reject->doubt == DOUBT_BLANK && has_extension))
            return true;
    }
    return reject->doubt == DOUBT_NONE;
}

/* Gives the cause of the first reject, from `first` on, that was meant as a trace. */
static bool explain_nothing_opened(const Search *search, size_t first, const char *path)
{
    for (size_t i = first; i < search->rejects.count; i++)
        if (search->rejects.items[i].doubt == DOUBT_NONE)
            return FAIL(search->error, "%s", search->rejects.items[i].cause);
    return FAIL(
        search->error,
        "%s: there is no trace in this directory; name a file to see why it is not taken for one",
        path);
}

static bool add_path(Search *search, const char *path)
{
    if (strcmp(path, "-") == 0 || !file_has_type(path, S_IFDIR)) {
        note_file(search->listing, path);
        return add_file(search, path, true);
    }
    size_t inputs_before = count_found(search->listing);
    size_t rejects_before = search->rejects.count;
    if (!add_directory(search, path, 0))
        return false;
    return count_found(search->listing) > inputs_before ||
           explain_nothing_opened(search, rejects_before, path);
}

void listing_add_unread(Listing *listing, const char *path, const char *cause)
{
    messages_add(&listing->warnings, "partial: %s", cause);
    messages_add_raw(&listing->unread_paths, path);
}

void advise_digests(const char *const *paths, size_t count, Error *error)
{
    enum { MOST_NAMED = 3 };
    AUTO(buffer_free) Buffer text = {0};
    buffer_printf(&text, "%s. To see all ranks together, run: gpuscope digest", error->message);
    for (size_t i = 0; i < count && count <= MOST_NAMED; i++) {
        buffer_add(&text, " ");
        escape_for_shell(&text, paths[i]);
    }
    error_set(error, "%s%s -o digests/ && gpuscope digests/", text.bytes,
              count <= MOST_NAMED ? "" : " FILE...");
}

bool inputs_open(Listing *listing, const char *const *paths, size_t count, Progress *progress,
                 Error *error)
{
    progress_begin(progress, "Opening", 0);
    Search search = {.listing = listing, .progress = progress, .error = error};
    bool is_sound = true;
    for (size_t i = 0; i < count && is_sound; i++)
        is_sound = add_path(&search, paths[i]);
    if (is_sound && !count_found(listing))
        is_sound = explain_nothing_opened(&search, 0, paths[0]);
    FOR_EACH (Reject, reject, search.rejects) {
        if (is_sound && belongs_to_run(reject, &listing->inputs))
            listing_add_unread(listing, reject->path, reject->cause);
        memory_free(reject->path);
        memory_free(reject->cause);
    }
    ARRAY_FREE(search.rejects);
    return is_sound && siblings_sift(listing, progress, error);
}

void listing_free(Listing *listing)
{
    for (size_t i = 0; i < listing->inputs.count; i++)
        input_close(&listing->inputs.items[i]);
    ARRAY_FREE(listing->inputs);
    messages_free(&listing->digest_paths);
    messages_free(&listing->warnings);
    messages_free(&listing->unread_paths);
    messages_free(&listing->read_paths);
}
