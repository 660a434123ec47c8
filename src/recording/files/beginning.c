/* Chooses and opens what the browser shows while a large run loads: the start of its first file. */
#include "files.h"

enum {
    FEWEST_BYTES = 16 << 20, /* less loads in a moment */
    MOST_GLANCES = 32,       /* at files that turn out to be no traces, such as digests */
    REPORT_PACKING = 8,      /* about how much larger a report is once unpacked */
};

typedef struct {
    char *first; /* trace; NULL while there is none */
    int64_t bytes;
    int glances;
} RunSize;

/* It tells by names, since a folder may hold thousands of files. */
static int64_t likely_bytes(const char *path)
{
    struct stat status;
    const Codec *codec = codec_of_name(text_of(path));
    int packing = text_ends(text_of(path), ".nsys-rep") ? REPORT_PACKING : 1;
    return stat(path, &status) == 0 ? status.st_size * (codec ? codec->usual_ratio : packing) : 0;
}

static bool is_settled(const RunSize *size)
{
    return size->bytes >= FEWEST_BYTES || size->glances > MOST_GLANCES;
}

static void measure(RunSize *size, const char *const *paths, size_t count, int depth)
{
    for (size_t i = 0; i < count && !is_settled(size); i++) {
        if (strcmp(paths[i], "-") == 0 || !file_has_type(paths[i], S_IFREG))
            continue;
        size->glances += !size->first;
        if (!size->first && input_glance(paths[i]).is_trace)
            size->first = memory_copy_text(paths[i]);
        size->bytes += size->first ? likely_bytes(paths[i]) : 0;
    }
    bool has_files = size->first;
    for (size_t i = 0; i < count && !has_files && !is_settled(size) && depth <= DEEPEST_DIRECTORY;
         i++) {
        AUTO(messages_free) Messages inside = {0};
        Error not_a_folder;
        if (file_list_directory(paths[i], &inside, &not_a_folder))
            measure(size, (const char *const *)inside.items, inside.count, depth + 1);
    }
}

bool inputs_open_beginning(Listing *listing, const char *const *paths, size_t count, Error *error)
{
    RunSize size = {0};
    measure(&size, paths, count, 0);
    bool is_open = size.bytes >= FEWEST_BYTES || FAIL(error, "it is small enough to wait for");
    if (is_open) {
        ARRAY_EXTEND(listing->inputs, 1);
        is_open = input_open_beginning(listing->inputs.items, size.first, error);
    }
    memory_free(size.first);
    return is_open;
}
