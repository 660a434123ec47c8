/* The table of writers, and what they share. */
#include "generate.h"

#include <sys/stat.h>

#include "gpuscope/base/array.h"
#include "gpuscope/base/memory.h"

const Writer *writer_at(size_t index)
{
    static const Writer *const writers[] = {
        &nsys_writer,    &nvprof_writer,   &rocpd_writer,       &rpd_writer,
        &pytorch_writer, &paddle_writer,   &tensorflow1_writer, &tensorflow2_writer,
        &xplane_writer,  &perfetto_writer, &report_writer};
    return index < COUNT_OF(writers) ? writers[index] : NULL;
}

typedef struct {
    const Writer *writer;
    void **files;
    int count;
} Files;

static void route(void *context, const Simulated *event)
{
    const Files *files = context;
    files->writer->emit(files->files[files->count > 1 ? event->rank : 0], event);
}

void generate(const Writer *writer, const char *path, const Run *run)
{
    int count = writer->holds_every_rank ? 1 : run->gpus;
    Files files = {writer, memory_allocate((size_t)count, sizeof(void *)), count};
    if (count > 1)
        mkdir(path, 0777);
    for (int rank = 0; rank < count; rank++) {
        Buffer name = {0};
        buffer_add(&name, path);
        if (count > 1)
            buffer_printf(&name, "/rank%d%s", rank, writer->extension);
        files.files[rank] = writer->open(name.bytes, run, writer->holds_every_rank ? -1 : rank);
        buffer_free(&name);
    }
    simulate(run, route, &files);
    for (int rank = 0; rank < count; rank++)
        writer->close(files.files[rank]);
    free(files.files);
}
