/* Finds the files of one recording by the endings of their names. */
#include "files.h"

#include <stdlib.h>

typedef enum { WRITER_XLA, WRITER_ROCPROF } SiblingWriter;

/* Of one writer's files, the first listed is preferred. Parts are joined in the reverse order, so
 * that agents come before the kernels that run on them. */
static const struct {
    const char *ending;
    SiblingWriter writer;
    bool is_part;
} endings[] = {
    {".xplane.pb", WRITER_XLA, false},
    {".trace.json", WRITER_XLA, false},
    {"results.db", WRITER_ROCPROF, false},
    {"results.json", WRITER_ROCPROF, false},
    {"results.pftrace", WRITER_ROCPROF, false},
    {"kernel_trace.csv", WRITER_ROCPROF, true},
    {"memory_copy_trace.csv", WRITER_ROCPROF, true},
    {"hip_api_trace.csv", WRITER_ROCPROF, true},
    {"hsa_api_trace.csv", WRITER_ROCPROF, true},
    {"rccl_api_trace.csv", WRITER_ROCPROF, true},
    {"marker_api_trace.csv", WRITER_ROCPROF, true},
    {"rocdecode_api_trace.csv", WRITER_ROCPROF, true},
    {"rocjpeg_api_trace.csv", WRITER_ROCPROF, true},
    {"memory_allocation_trace.csv", WRITER_ROCPROF, true},
    {"agent_info.csv", WRITER_ROCPROF, true},
};

enum { ENDING_COUNT = COUNT_OF(endings) };

/* For each ending, the index of the input that has it, plus one. */
typedef struct {
    uint32_t members[ENDING_COUNT];
} Siblings;

typedef ARRAY(Siblings) SiblingGroups;

static SiblingGroups find_groups(const Inputs *inputs)
{
    SiblingGroups groups = {0};
    AUTO(interner_free) Interner stems = {0};
    AUTO(buffer_free) Buffer key = {0};
    for (uint32_t i = 0; i < inputs->count; i++) {
        Text path = codec_strip_extension(text_of(inputs->items[i].file.path));
        for (size_t row = 0; row < ENDING_COUNT; row++) {
            if (!text_ends(path, endings[row].ending))
                continue;
            buffer_set(&key, endings[row].writer == WRITER_XLA ? "x" : "r");
            buffer_add_bytes(&key, path.bytes, path.length - strlen(endings[row].ending));
            size_t group = interner_add(&stems, key.bytes, key.length);
            ARRAY_EXTEND(groups, group + 1);
            if (!groups.items[group].members[row])
                groups.items[group].members[row] = i + 1;
        }
    }
    return groups;
}

static bool sift_group(Listing *listing, const Siblings *group, bool *is_dropped,
                       Progress *progress, Error *error)
{
    size_t best = 0;
    while (!group->members[best])
        best++;
    Input *kept = &listing->inputs.items[group->members[best] - 1];
    InputFile *parts[ENDING_COUNT];
    size_t part_count = 0;
    for (size_t row = ENDING_COUNT; row-- > best;) {
        if (!group->members[row])
            continue;
        Input *input = &listing->inputs.items[group->members[row] - 1];
        is_dropped[group->members[row] - 1] = row != best;
        if (endings[best].is_part)
            parts[part_count++] = &input->file;
        else if (row != best)
            messages_add(&listing->warnings, "%s: passed over, since %s is the same recording",
                         input->file.path, kept->file.path);
    }
    return part_count < 2 || input_file_join(&kept->file, parts, part_count, progress, error);
}

Text siblings_stem(const char *path)
{
    Text name = codec_strip_extension(text_of(path));
    for (size_t row = 0; row < ENDING_COUNT; row++)
        if (text_ends(name, endings[row].ending))
            return (Text){path, name.length - strlen(endings[row].ending)};
    return (Text){0};
}

/* JAX gives this export the same name on every host. */
Text siblings_export_folder(const char *path)
{
    Text name = codec_strip_extension(text_of(path));
    return text_ends(name, "/perfetto_trace.json")
               ? (Text){path, name.length - strlen("perfetto_trace.json")}
               : (Text){0};
}

static bool is_beside_xplane(const Inputs *inputs, const char *path)
{
    size_t directory = siblings_export_folder(path).length;
    if (!directory)
        return false;
    for (size_t i = 0; i < inputs->count; i++)
        if (!strcmp(inputs->items[i].format->name, "xplane") &&
            !strncmp(inputs->items[i].file.path, path, directory))
            return true;
    return false;
}

bool siblings_sift(Listing *listing, Progress *progress, Error *error)
{
    Inputs *inputs = &listing->inputs;
    AUTO_FREE SiblingGroups groups = find_groups(inputs);
    AUTO_FREE bool *is_dropped = memory_zeroed(inputs->count, sizeof *is_dropped);
    bool is_sound = true;
    for (size_t i = 0; i < groups.count && is_sound; i++)
        is_sound = sift_group(listing, &groups.items[i], is_dropped, progress, error);
    for (size_t i = 0; i < inputs->count; i++) {
        if (!is_beside_xplane(inputs, inputs->items[i].file.path))
            continue;
        is_dropped[i] = true;
        messages_add(&listing->warnings,
                     "%s: passed over, since it is made from the .xplane.pb beside it",
                     inputs->items[i].file.path);
    }

    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_dropped[i])
            input_close(&inputs->items[i]);
        else
            inputs->items[kept++] = inputs->items[i];
    }
    inputs->count = kept;
    return is_sound;
}

bool siblings_find_newer_form(Buffer *newer, const char *path)
{
    static const char *const reports[] = {".nsys-rep", ".qdrep"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; i < COUNT_OF(reports) && dot; i++) {
        bool is_report = strcmp(dot, reports[i]) == 0;
        if (!is_report && strcmp(dot, ".sqlite") != 0)
            continue;
        buffer_truncate(newer, 0);
        buffer_printf(newer, "%.*s%s", (int)(dot - path), path, is_report ? ".sqlite" : reports[i]);
        if (file_has_type(newer->bytes, S_IFREG))
            return is_report ? file_is_up_to_date(newer->bytes, path)
                             : !file_is_up_to_date(path, newer->bytes);
    }
    return false;
}
