#include <zlib.h>

#include "gpuscope/base/versions.h"
#include "sqlite/database.h"

void add_format_library_versions(Buffer *out)
{
    buffer_printf(out, "SQLite %s\nzlib %s\n", sqlite3_libversion(), zlibVersion());
}

/* The first whose marker table exists is chosen. */
static const Format *const database_formats[] = {&nsys_format,          &nvprof_format,
                                                 &rocpd_format,         &rpd_format,
                                                 &deepview_time_format, &deepview_memory_format};

bool registry_identify_database(Input *input, Error *error)
{
    Database database;
    bool is_open = database_open(&database, input, NULL, error);
    for (size_t i = 0; is_open && i < COUNT_OF(database_formats) && !input->format; i++)
        if (database_match_table(&database, database_formats[i]->marker_table))
            input->format = database_formats[i];
    if (is_open && !input->format) {
        input->is_foreign = true;
        if (database_match_table(&database, "CUPTI_ACTIVITY_KIND_*") ||
            database_match_table(&database, "rocpd_*"))
            error_set(error, "a profiler database with an unknown schema: its string table is "
                             "missing; export it again from the profiler");
        else
            error_set(
                error,
                "a SQLite database, but not from nvprof, Nsight Systems, rocprofv3, "
                "rocmProfileData or DeepView; see gpuscope-formats(7) for how to record a trace");
    }
    database_close(&database);
    return input->format;
}
