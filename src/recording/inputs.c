/* Turns the paths the user named into open files. A directory stands for the traces in it. */
#include "inputs.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

enum { DEEPEST_DIRECTORY = 4 };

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

/* A report whose export lies beside it would be counted twice. */
static bool is_exported_already(const char *path)
{
    if (!text_ends(text_of(path), ".nsys-rep") && !text_ends(text_of(path), ".qdrep"))
        return false;
    Buffer database = {0};
    buffer_printf(&database, "%.*s.sqlite", (int)(strrchr(path, '.') - path), path);
    bool exists = file_has_type(database.bytes, S_IFREG);
    buffer_free(&database);
    return exists;
}

/* Among the files of a directory, those that are no traces are passed over; damaged traces are not.
 */
static bool add_file(Inputs *inputs, const char *path, bool is_named, Progress *progress,
                     Error *error)
{
    if (inputs->count == MOST_SOURCES)
        return FAIL(error, "%s: more than %d files; open fewer at once", path, MOST_SOURCES);
    Input input;
    bool is_open = input_open(&input, path, progress, error);
    bool is_passed_over = input.is_foreign && !is_named;
    if (is_open && !is_passed_over)
        ARRAY_PUSH(*inputs, input);
    else
        input_close(&input);
    return is_open || is_passed_over;
}

/* Looks into subdirectories only if there is no trace at this level, as in TensorBoard's log
 * folders. */
static bool add_directory(Inputs *inputs, const char *path, int depth, Progress *progress,
                          Error *error)
{
    Messages paths = {0};
    size_t before = inputs->count;
    bool is_sound = list_directory(path, &paths, error);
    for (size_t i = 0; i < paths.count && is_sound; i++)
        if (file_has_type(paths.items[i], S_IFREG) && !is_exported_already(paths.items[i]))
            is_sound = add_file(inputs, paths.items[i], false, progress, error);
    bool looks_deeper = inputs->count == before && depth < DEEPEST_DIRECTORY;
    for (size_t i = 0; i < paths.count && is_sound && looks_deeper; i++)
        if (file_has_type(paths.items[i], S_IFDIR) && access(paths.items[i], R_OK | X_OK) == 0)
            is_sound = add_directory(inputs, paths.items[i], depth + 1, progress, error);
    messages_free(&paths);
    return is_sound;
}

bool inputs_open(Inputs *inputs, const char *const *paths, size_t count, Progress *progress,
                 Error *error)
{
    progress_begin(progress, "Opening", 0);
    for (size_t i = 0; i < count; i++) {
        size_t before = inputs->count;
        bool is_directory = strcmp(paths[i], "-") != 0 && file_has_type(paths[i], S_IFDIR);
        if (!(is_directory ? add_directory(inputs, paths[i], 0, progress, error)
                           : add_file(inputs, paths[i], true, progress, error)))
            return false;
        if (inputs->count == before)
            return FAIL(error,
                        "%s: there is no trace in this directory; name a file to see why it is not "
                        "taken for one",
                        paths[i]);
    }
    return true;
}
