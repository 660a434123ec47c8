/* A report that gpuscope does not understand is turned into a database by NVIDIA's own program. */
#include <fcntl.h>
#include <unistd.h>

#include "gpuscope/base/emergency.h"
#include "gpuscope/base/escape.h"
#include "gpuscope/io/program.h"
#include "report.h"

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
    AUTO(buffer_free) Buffer database = {0};
    add_export_path(&database, path);
    buffer_add(out, "nsys export --type sqlite --force-overwrite true --output ");
    escape_for_shell(out, database.bytes);
    buffer_add(out, " ");
    escape_for_shell(out, path);
}

/* Returns a descriptor of the database, or -1. */
static int export_report(const char *path, Progress *progress)
{
    Buffer directory = {0};
    buffer_printf(&directory, "%s/gpuscope-XXXXXX", file_scratch_directory());
    if (!mkdtemp(directory.bytes)) {
        buffer_free(&directory);
        return -1;
    }
    AUTO(buffer_free) Buffer database = {0};
    AUTO(buffer_free) Buffer report = {0};
    buffer_printf(&database, "%s/export.sqlite", directory.bytes);
    buffer_printf(&report, "%s%s", path[0] == '-' ? "./" : "", path);
    emergency_remember_file(database.bytes);
    int status = run_export(report.bytes, database.bytes, progress);
    int descriptor = status == 0 ? open(database.bytes, O_RDONLY | O_CLOEXEC) : -1;
    unlink(database.bytes);
    emergency_forget_file(database.bytes);
    rmdir(directory.bytes);
    buffer_free(&directory);
    return descriptor;
}

/* The export of the report's own name beside it, unless the report is newer; else -1. */
static int open_export(const InputFile *report)
{
    AUTO(buffer_free) Buffer path = {0};
    add_export_path(&path, report->path);
    int descriptor =
        file_is_up_to_date(path.bytes, report->path) ? open(path.bytes, O_RDONLY | O_CLOEXEC) : -1;

    /* An export that is under way, or was interrupted, has no header yet. */
    char magic[sizeof DATABASE_MAGIC] = "";
    if (descriptor >= 0 && (file_read_at(descriptor, magic, sizeof magic, 0) < 0 ||
                            memcmp(magic, DATABASE_MAGIC, sizeof magic) != 0)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

/* The note is for later loads of the same input, and the warning for this one. */
static void advise_export(Load *load)
{
    AUTO(buffer_free) Buffer command = {0};
    add_export_command(&command, load->input->file.path);
    messages_add(&load->input->notes,
                 "it holds what this gpuscope cannot read, so nsys exported it; to open it at once "
                 "from now on, run: %s",
                 command.bytes);
    messages_add_raw(&load->warnings, ARRAY_LAST(load->input->notes));
}

bool report_use_export(Load *load)
{
    InputFile *file = &load->input->file;
    if (file->is_copy)
        return false;
    int database = open_export(file);
    if (database < 0) {
        database = export_report(file->path, load->progress);
        if (database < 0)
            return false;
        advise_export(load);
    }
    input_file_replace(file, database);
    load->input->format = &nsys_format;
    return true;
}
