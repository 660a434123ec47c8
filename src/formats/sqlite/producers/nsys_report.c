/* An Nsight Systems report has no public format. NVIDIA's own program turns it into a database. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "../database.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/formats/format.h"
#include "gpuscope/io/program.h"

/* The exit status of `nsys export`, or -1 if it did not exit. */
static int run_export(char *report, char *database, const Progress *progress)
{
    char *words[] = {"nsys", "export", "--type", "sqlite", "--output", database, report, NULL};
    return program_run(words, progress);
}

static void add_export_path(Buffer *out, const char *path)
{
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    buffer_printf(out, "%.*s.sqlite", (int)stem, path);
}

static void add_export_command(Buffer *out, const char *path)
{
    Buffer database = {0};
    add_export_path(&database, path);
    buffer_add(out, "nsys export --type sqlite --force-overwrite true --output ");
    escape_for_shell(out, database.bytes);
    buffer_add(out, " ");
    escape_for_shell(out, path);
    buffer_free(&database);
}

static void explain(const char *path, int status, Error *error)
{
    Buffer command = {0};
    add_export_command(&command, path);
    if (status == PROGRAM_NOT_FOUND)
        error_set(error,
                  "an Nsight Systems report, and nsys is not on the PATH to export it; open the "
                  ".sqlite file that this writes: %s",
                  command.bytes);
    else
        error_set(error, "nsys could not export this report; to see why, run: %s", command.bytes);
    buffer_free(&command);
}

/* Returns a descriptor of the database, or -1. */
static int export_report(const char *path, Progress *progress, Error *error)
{
    Buffer directory = {0};
    buffer_printf(&directory, "%s/gpuscope-XXXXXX", file_scratch_directory());
    if (!mkdtemp(directory.bytes)) {
        error_set(error, "cannot make a directory in %s to export it into: %s; set TMPDIR",
                  file_scratch_directory(), strerror(errno));
        buffer_free(&directory);
        return -1;
    }
    Buffer database = {0};
    Buffer report = {0};
    buffer_printf(&database, "%s/export.sqlite", directory.bytes);
    buffer_printf(&report, "%s%s", path[0] == '-' ? "./" : "", path);
    progress_begin(progress, "Exporting with nsys", 0);
    emergency_remember_file(database.bytes);
    int status = run_export(report.bytes, database.bytes, progress);
    int descriptor = status == 0 ? open(database.bytes, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        explain(report.bytes, status, error);
    unlink(database.bytes);
    emergency_forget_file(database.bytes);
    rmdir(directory.bytes);
    buffer_free(&report);
    buffer_free(&database);
    buffer_free(&directory);
    return descriptor;
}

/* The export of the report's own name beside it, unless the report is newer; else -1. */
static int open_export(const InputFile *report)
{
    Buffer path = {0};
    add_export_path(&path, report->path);
    int descriptor =
        file_is_up_to_date(path.bytes, report->path) ? open(path.bytes, O_RDONLY | O_CLOEXEC) : -1;
    buffer_free(&path);

    /* An export that is under way, or was interrupted, has no header yet. */
    char magic[sizeof DATABASE_MAGIC] = "";
    if (descriptor >= 0 && (file_read_at(descriptor, magic, sizeof magic, 0) < 0 ||
                            memcmp(magic, DATABASE_MAGIC, sizeof magic) != 0)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

static void advise_export(Input *input)
{
    Buffer command = {0};
    add_export_command(&command, input->file.path);
    messages_add(&input->notes,
                 "it was exported for this opening only; to open it at once from now on, run: %s",
                 command.bytes);
    buffer_free(&command);
}

static ProbeResult probe_report(const Format *format, Probe *probe)
{
    (void)format;
    InputFile *file = &probe->input->file;
    if (!text_starts(probe->head, "NVIDIA Tegra Profiler Report"))
        return PROBE_NO;
    if (probe->is_glance)
        return PROBE_YES;
    if (file->is_copy || file->contents.codec) {
        error_set(probe->error, "an Nsight Systems report, which only nsys can read; save it "
                                "unpacked and open that file");
        return PROBE_FAILED;
    }
    int database = open_export(file);
    if (database < 0) {
        database = export_report(file->path, probe->progress, probe->error);
        advise_export(probe->input);
    }
    if (database < 0)
        return PROBE_FAILED;
    input_file_replace(file, database);
    return PROBE_CONVERTED;
}

const Format nsys_report_format = {.probe = probe_report};
