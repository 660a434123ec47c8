/* Chooses and checks the path of each file of a slice. */
#include "paths.h"

#include <unistd.h>

/* "trace.json.gz" is "trace" and ".json.gz". */
static size_t stem_length(const char *name)
{
    Text stem = codec_strip_extension(text_of(name));
    for (size_t dot = stem.length; dot-- > 1;)
        if (name[dot] == '.')
            return dot;
    return stem.length;
}

static void add_file_name(Buffer *out, const Input *input, const char *infix, bool as_chrome)
{
    const Codec *codec = input->file.contents.codec;
    AUTO(buffer_free) Buffer name = {0};
    file_base_name(&name, input->file.path);
    size_t stem = stem_length(buffer_text(&name));
    const char *extension = buffer_text(&name) + stem;
    bool is_report =
        input->format->virtual_tables || text_is_one_of(text_of(extension), ".nsys-rep .qdrep");
    ShortText chrome_extension = format_text(".json%s", codec ? codec->extension : "");
    if (as_chrome)
        extension = chrome_extension.text;
    else if (!*extension || is_report)
        extension = input->format->extension;
    buffer_printf(out, "%.*s%s%s", (int)stem, buffer_text(&name), infix, extension);
}

void slice_add_usual_path(Buffer *out, const Recording *recording, bool as_chrome)
{
    if (recording->input_count == 1) {
        add_file_name(out, recording->inputs, ".slice", as_chrome);
        return;
    }
    AUTO_FREE char *directory = realpath(recording->inputs->file.path, NULL);
    char *slash = directory ? strrchr(directory, '/') : NULL;
    if (slash && slash > directory) {
        *slash = '\0';
        file_base_name(out, directory);
    } else {
        buffer_add(out, "run");
    }
    buffer_add(out, ".slice");
}

void slice_add_target(Buffer *out, const Recording *recording, const SliceOptions *options)
{
    if (options->path)
        buffer_add(out, options->path);
    else if (options->in_place)
        buffer_add(out, recording->inputs->file.path);
    else
        slice_add_usual_path(out, recording, options->as_chrome);
}

static bool is_directory(const char *path)
{
    return strcmp(path, "-") != 0 && file_has_type(path, S_IFDIR);
}

void slice_destinations(const Recording *recording, const SliceOptions *options, Messages *paths)
{
    AUTO(interner_free) Interner used = {0};
    for (size_t i = 0; i < recording->input_count; i++) {
        const Input *input = &recording->inputs[i];
        Buffer path = {0};
        if (options->in_place && !options->path) {
            messages_add_raw(paths, input->file.path);
            continue;
        }
        slice_add_target(&path, recording, options);
        if (recording->input_count > 1 || is_directory(buffer_text(&path))) {
            buffer_add(&path, text_ends(text_of_buffer(&path), "/") ? "" : "/");
            size_t directory_length = path.length;
            add_file_name(&path, input, recording->input_count > 1 ? "" : ".slice",
                          options->as_chrome);
            if (interner_find(&used, path.bytes, path.length) !=
                NOT_INTERNED) { /* equal names from several directories */
                buffer_truncate(&path, directory_length);
                add_file_name(&path, input, format_text("-%zu", i).text, options->as_chrome);
            }
            interner_add(&used, path.bytes, path.length);
        }
        ARRAY_PUSH(*paths, buffer_take(&path));
    }
}

bool slice_would_replace(const Recording *recording, const SliceOptions *options)
{
    AUTO(messages_free) Messages paths = {0};
    slice_destinations(recording, options, &paths);
    bool exists = false;
    for (size_t i = 0; i < paths.count; i++)
        exists |= access(paths.items[i], F_OK) == 0;
    return exists;
}

/* Replacing a source must lose nothing but what the user chose to leave out. */
static bool check_replaceable(const Recording *recording, size_t index, Error *error)
{
    const Input *input = &recording->inputs[index];
    const char *reason = NULL;
    if (input->file.log_descriptor >= 0)
        reason = "it has a pending write-ahead log";
    else if (source_is_partial(&recording->trace.sources.items[index]) ||
             input->file.has_unread_bytes)
        reason = "only a part of it could be read, and the rest would be lost";
    else if (!input_file_is_still_at_path(&input->file))
        reason = "it has changed since it was opened";
    return !reason || FAIL(error, "%s: %s, so it cannot be replaced; write to another name with -o",
                           input->file.path, reason);
}

static bool check_destination(const Recording *recording, const SliceOptions *options,
                              const char *path, Error *error)
{
    struct stat status;
    if ((strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &status) : stat(path, &status)) != 0 ||
        !S_ISREG(status.st_mode))
        return true;
    for (size_t i = 0; i < recording->input_count; i++) {
        const Input *input = &recording->inputs[i];
        if (input->file.original.st_dev != status.st_dev ||
            input->file.original.st_ino != status.st_ino)
            continue;
        if (!options->in_place || strcmp(path, "-") == 0)
            return FAIL(error,
                        "%s: that is the trace being read; choose another name, or replace it with "
                        "--in-place",
                        path);
        if (!check_replaceable(recording, i, error))
            return false;
    }
    return true;
}

bool slice_check_destinations(const Recording *recording, const SliceOptions *options,
                              const Messages *paths, Error *error)
{
    if (options->path && strcmp(options->path, "-") == 0 && recording->input_count > 1)
        return FAIL(error, "several files cannot go to standard output; name a directory with -o");
    for (size_t i = 0; i < recording->input_count; i++) {
        const Input *input = &recording->inputs[i];
        bool is_unpacked_copy =
            S_ISREG(input->file.original.st_mode) && codec_of_name(text_of(input->file.path));
        bool is_converted =
            input->format->virtual_tables || (input->file.is_copy && !is_unpacked_copy);
        if (options->in_place && !options->path && is_converted)
            return FAIL(error,
                        "%s: only a trace file that was read directly can be replaced; name the "
                        "output with -o",
                        input->file.path);
        if (options->in_place && !options->path && !check_replaceable(recording, i, error))
            return false;
        if (!check_destination(recording, options, paths->items[i], error))
            return false;
    }
    return true;
}
