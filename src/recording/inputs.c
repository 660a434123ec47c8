/* Turns the paths the user named into open files. A directory stands for the traces in it. */
#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "gpuscope/base/memory.h"
#include "siblings.h"

enum { DEEPEST_DIRECTORY = 4 };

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

/* Numbers compare by value, so that rank10 follows rank9. */
static int compare_naturally(const void *first_path, const void *second_path)
{
    const char *first = *(char *const *)first_path;
    const char *second = *(char *const *)second_path;
    for (; *first && *second; first++, second++) {
        size_t first_digits = strspn(first, "0123456789");
        size_t second_digits = strspn(second, "0123456789");
        if (first_digits && second_digits && first_digits != second_digits)
            return COMPARE(first_digits, second_digits);
        if (*first != *second)
            break;
    }
    return COMPARE(*first, *second);
}

static bool list_directory(const char *path, Messages *paths, Error *error)
{
    DIR *directory = opendir(path);
    if (!directory)
        return FAIL(error, "%s: %s; check the directory's permissions", path, strerror(errno));
    for (const struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        if (entry->d_name[0] == '.')
            continue;
        Buffer joined = {0};
        buffer_printf(&joined, "%s%s%s", path, text_ends(text_of(path), "/") ? "" : "/",
                      entry->d_name);
        ARRAY_PUSH(*paths, buffer_take(&joined));
    }
    closedir(directory);
    ARRAY_SORT(*paths, compare_naturally);
    return true;
}

/* A report whose export lies beside it would be counted twice, and takes long to open. */
static bool pass_over_report(Search *search, const char *path)
{
    if (!text_ends(text_of(path), ".nsys-rep") && !text_ends(text_of(path), ".qdrep"))
        return false;
    Buffer database = {0};
    buffer_printf(&database, "%.*s.sqlite", (int)(strrchr(path, '.') - path), path);
    bool exists = file_has_type(database.bytes, S_IFREG);
    if (exists)
        messages_add(&search->listing->warnings, "%s: passed over, since %s is its export%s", path,
                     database.bytes,
                     file_is_up_to_date(database.bytes, path)
                         ? ""
                         : "; that is older, so name the report if it was recorded again");
    buffer_free(&database);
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

static bool add_file(Search *search, const char *path, bool is_named)
{
    Inputs *inputs = &search->listing->inputs;
    if (inputs->count == MOST_SOURCES)
        return FAIL(search->error, "%s: more than %d files; open fewer at once", path,
                    MOST_SOURCES);
    Input input;
    bool is_open = input_open(&input, path, search->progress, search->error);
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
    Messages paths = {0};
    size_t before = search->listing->inputs.count;
    bool is_sound = list_directory(path, &paths, search->error);
    for (size_t i = 0; i < paths.count && is_sound; i++) {
        bool is_file = file_has_type(paths.items[i], S_IFREG) || access(paths.items[i], F_OK) != 0;
        if (is_file && !pass_over_report(search, paths.items[i]))
            is_sound = add_file(search, paths.items[i], false);
    }
    if (is_sound && search->listing->inputs.count == before && depth < DEEPEST_DIRECTORY)
        is_sound = add_subdirectories(search, &paths, depth);
    messages_free(&paths);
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

/* ".json" of both "a.json" and "a.json.gz"; absent if there is none. */
static Text extension_of(const char *path)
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
        bool has_extension = own.length && own.length == extension.length &&
                             memcmp(own.bytes, extension.bytes, own.length) == 0;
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
    if (strcmp(path, "-") == 0 || !file_has_type(path, S_IFDIR))
        return add_file(search, path, true);
    size_t inputs_before = search->listing->inputs.count;
    size_t rejects_before = search->rejects.count;
    if (!add_directory(search, path, 0))
        return false;
    return search->listing->inputs.count > inputs_before ||
           explain_nothing_opened(search, rejects_before, path);
}

void listing_add_unread(Listing *listing, const char *path, const char *cause)
{
    messages_add(&listing->warnings, "partial: %s", cause);
    messages_add_raw(&listing->unread_paths, path);
}

bool inputs_open(Listing *listing, const char *const *paths, size_t count, Progress *progress,
                 Error *error)
{
    progress_begin(progress, "Opening", 0);
    Search search = {.listing = listing, .progress = progress, .error = error};
    bool is_sound = true;
    for (size_t i = 0; i < count && is_sound; i++)
        is_sound = add_path(&search, paths[i]);
    if (is_sound && !listing->inputs.count)
        is_sound = explain_nothing_opened(&search, 0, paths[0]);
    for (size_t i = 0; i < search.rejects.count; i++) {
        Reject *reject = &search.rejects.items[i];
        if (is_sound && belongs_to_run(reject, &listing->inputs))
            listing_add_unread(listing, reject->path, reject->cause);
        free(reject->path);
        free(reject->cause);
    }
    ARRAY_FREE(search.rejects);
    return is_sound && siblings_sift(listing, progress, error);
}
