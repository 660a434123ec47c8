/* Tells whether a file is a database, readies it for reading, and looks for a format's tables. */
#include <fcntl.h>
#include <unistd.h>

#include "database.h"
#include "vfs.h"

#include "gpuscope/formats/registry.h"

static bool has_hot_journal(const InputFile *file)
{
    struct stat status;
    int journal = input_file_open_beside(file, "-journal", &status);
    if (journal < 0)
        return false;
    char first = 0;
    bool is_hot = file_read_at(journal, &first, 1, 0) == 1 && first;
    close(journal);
    return is_hot;
}

static bool prepare_file(const Probe *probe)
{
    InputFile *file = &probe->input->file;
    if (!input_file_unpack(file, probe->progress, probe->error))
        return false;
    if (probe->head.length < DATABASE_HEADER_BYTES)
        return FAIL(probe->error, "a database cut off within its header; copy it again");
    if (has_hot_journal(file))
        return FAIL(probe->error,
                    "it has a hot journal: a write is under way or was interrupted, so its "
                    "rows cannot be trusted; wait for the profiler to finish, or open a "
                    "copy of both files once in sqlite3 to roll the write back");
    file->log_descriptor = input_file_open_beside(file, "-wal", &file->opened_log);
    int64_t stated_size = database_stated_size((const unsigned char *)probe->head.bytes);
    probe->input->is_cut = file->log_descriptor < 0 && stated_size > file->contents.size;
    file->has_unread_bytes |= stated_size && stated_size < file->contents.size;
    return true;
}

static bool list_tables(Probe *probe)
{
    Database database;
    bool is_open = database_open(&database, probe->input, NULL, probe->error);
    probe->tables = database.tables;
    probe->has_listed_tables = true;
    database.tables = (Messages){0};
    database_close(&database);
    return is_open;
}

ProbeResult database_probe(const Format *format, Probe *probe)
{
    if (!text_starts(probe->head, DATABASE_MAGIC))
        return PROBE_NO;
    if (probe->is_glance && probe->input->file.contents.codec)
        return PROBE_YES;
    if (!probe->has_listed_tables && !(prepare_file(probe) && list_tables(probe)))
        return PROBE_FAILED;
    for (size_t i = 0; i < probe->tables.count; i++)
        if (sqlite3_strglob(format->marker_table, probe->tables.items[i]) == 0)
            return PROBE_YES;
    return PROBE_NO;
}
