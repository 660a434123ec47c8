/* Writes a simulated run as each database format, with the tables and columns that real files have
 * and that gpuscope reads. */
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "gpuscope/base/intern.h"
#include "gpuscope/base/memory.h"
#include "report.h"

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define INSERT(file, slot, sql, ...)                                                               \
    insert(file, slot, sql, (const int64_t[]){__VA_ARGS__},                                        \
           sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

enum {
    SLOT_STRING,
    SLOT_KERNEL,
    SLOT_COPY,
    SLOT_CALL,
    SLOT_RANGE,
    SLOT_LINK,
    SLOT_EXTRA,
    SLOT_COUNT
};

typedef struct {
    sqlite3 *handle;
    sqlite3_stmt *statements[SLOT_COUNT];
    const char *string_sql;
    Interner strings;
    int64_t serial;
} File;

static void check(const File *file, int status)
{
    if (status == SQLITE_OK || status == SQLITE_DONE)
        return;
    fprintf(stderr, "generate: %s\n", sqlite3_errmsg(file->handle));
    exit(1);
}

static sqlite3_stmt *prepared(File *file, int slot, const char *sql)
{
    if (!file->statements[slot])
        check(file, sqlite3_prepare_v2(file->handle, sql, -1, &file->statements[slot], NULL));
    sqlite3_reset(file->statements[slot]);
    return file->statements[slot];
}

static void insert(File *file, int slot, const char *sql, const int64_t *values, size_t count)
{
    sqlite3_stmt *statement = prepared(file, slot, sql);
    for (int i = 0; i < sqlite3_bind_parameter_count(statement) && i < (int)count; i++)
        sqlite3_bind_int64(statement, i + 1, values[i]);
    check(file, sqlite3_step(statement));
}

static int64_t string_id(File *file, const char *text)
{
    uint32_t known = interner_count(&file->strings);
    uint32_t id = interner_add(&file->strings, text, strlen(text));
    if (id < known)
        return id;
    sqlite3_stmt *statement = prepared(file, SLOT_STRING, file->string_sql);
    sqlite3_bind_int64(statement, 1, id);
    sqlite3_bind_text(statement, 2, text, -1, SQLITE_STATIC);
    check(file, sqlite3_step(statement));
    return id;
}

static void run_sql(const File *file, const char *sql)
{
    check(file, sqlite3_exec(file->handle, sql, NULL, NULL, NULL));
}

static File *create(const char *path, const char *schema, const char *string_sql)
{
    File *file = memory_zeroed(1, sizeof *file);
    unlink(path);
    check(file, sqlite3_open(path, &file->handle));
    run_sql(file, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
    run_sql(file, schema);
    file->string_sql = string_sql;
    return file;
}

static void close_file(void *writer)
{
    File *file = writer;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        sqlite3_finalize(file->statements[i]);
    run_sql(file, "COMMIT");
    sqlite3_close(file->handle);
    interner_free(&file->strings);
    free(file);
}

/* As PyTorch's emit_nvtx spells an operator. */
static int64_t label_id(File *file, const Simulated *event)
{
    Buffer label = {0};
    buffer_add(&label, event->name);
    if (event->shapes)
        buffer_printf(&label, ", seq = 1, sizes = %s", event->shapes);
    int64_t id = string_id(file, label.bytes);
    buffer_free(&label);
    return id;
}

#define GRID_COLUMNS                                                                               \
    "gridX INT, gridY INT, gridZ INT, blockX INT, blockY INT, blockZ INT, registersPerThread "     \
    "INT, staticSharedMemory INT, dynamicSharedMemory INT"
#define WORK_COLUMNS                                                                               \
    "start INT NOT NULL, end INT NOT NULL, deviceId INT, contextId INT, streamId INT, "            \
    "correlationId INT"
#define GRID_VALUES "?, 1, 1, 256, 1, 1, 128, 0, 49152"

static void *open_nsys(const char *path, const Run *run, int rank)
{
    (void)rank;
    File *file = create(path,
                        "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL); "
                        "CREATE TABLE ThreadNames (nameId INT, priority INT, globalTid INT);"
                        "CREATE TABLE " CUPTI "KERNEL (" WORK_COLUMNS
                        ", globalPid INT, demangledName INT, shortName INT, " GRID_COLUMNS ");"
                        "CREATE TABLE " CUPTI "MEMCPY (" WORK_COLUMNS
                        ", globalPid INT, bytes INT, copyKind INT, srcKind INT, dstKind INT);"
                        "CREATE TABLE " CUPTI
                        "RUNTIME (start INT NOT NULL, end INT NOT NULL, eventClass INT, globalTid "
                        "INT, correlationId INT, nameId INT, returnValue INT, callchainId INT);"
                        "CREATE TABLE NVTX_EVENTS (start INT NOT NULL, end INT, eventType INT, "
                        "text TEXT, globalTid INT, endGlobalTid INT, textId INT, domainId INT);"
                        "CREATE TABLE TARGET_INFO_GPU (id INT, name TEXT); CREATE TABLE "
                        "TARGET_INFO_CUDA_DEVICE (gpuId INT, cudaId INT, pid INT);"
                        "CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs INT); INSERT INTO "
                        "TARGET_INFO_SESSION_START_TIME VALUES (1750000000000000000);"
                        "CREATE TABLE META_DATA_CAPTURE (name TEXT, value TEXT); INSERT INTO "
                        "META_DATA_CAPTURE VALUES ('PROCESS_0:ENVIRONMENT_VARIABLE', '" SECRET "')",
                        "INSERT INTO StringIds VALUES (?, ?)");
    string_id(file, SECRET);
    for (int i = 0; i < run->gpus; i++) { /* each process sees its own GPU as device 0 */
        run_sql(file,
                format_text("INSERT INTO TARGET_INFO_GPU VALUES (%d, 'Generated A100')", i).text);
        INSERT(file, SLOT_EXTRA, "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (?, 0, ?)", i,
               FIRST_PID + i);
    }
    return file;
}

static void emit_nsys(void *writer, const Simulated *event)
{
    File *file = writer;
    int64_t process = written_global_id(event->rank, 0);
    if (event->kind == KIND_KERNEL)
        INSERT(file, SLOT_KERNEL,
               "INSERT INTO " CUPTI "KERNEL VALUES (?, ?, 0, 1, ?, ?, ?, ?6, ?6, " GRID_VALUES ")",
               event->start, event->end, event->lane, event->correlation, process,
               string_id(file, event->name), event->grid);
    else if (event->kind == KIND_MEMCPY)
        INSERT(file, SLOT_COPY,
               "INSERT INTO " CUPTI "MEMCPY VALUES (?, ?, 0, 1, ?, ?, ?, ?, 1, ?, 2)", event->start,
               event->end, event->lane, event->correlation, process, event->bytes,
               !event->is_pageable);
    else if (event->kind == KIND_API)
        INSERT(file, SLOT_CALL, "INSERT INTO " CUPTI "RUNTIME VALUES (?, ?, 0, ?, ?, ?, 0, NULL)",
               event->start, event->end, process + event->lane, event->correlation,
               string_id(file, event->name));
    else if (event->kind != KIND_PYTHON)
        INSERT(file, SLOT_RANGE, "INSERT INTO NVTX_EVENTS VALUES (?, ?, 59, NULL, ?, NULL, ?, 0)",
               event->start, event->end, process + event->lane, label_id(file, event));
}

static void *open_nvprof(const char *path, const Run *run, int rank)
{
    (void)run;
    File *file =
        create(path,
               "CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value TEXT NOT NULL UNIQUE); "
               "CREATE TABLE Version (version INT); INSERT INTO Version VALUES (12);"
               "CREATE TABLE " CUPTI "CONCURRENT_KERNEL (_id_ INTEGER PRIMARY KEY, " WORK_COLUMNS
               ", name INT, " GRID_COLUMNS ");"
               "CREATE TABLE " CUPTI "MEMCPY (_id_ INTEGER PRIMARY KEY, " WORK_COLUMNS
               ", bytes INT, copyKind INT, srcKind INT, dstKind INT);"
               "CREATE TABLE " CUPTI "RUNTIME (_id_ INTEGER PRIMARY KEY, cbid INT, start INT, end "
               "INT, processId INT, threadId INT, correlationId INT);"
               "CREATE TABLE " CUPTI "MARKER (_id_ INTEGER PRIMARY KEY, flags INT, timestamp INT, "
               "id INT, objectKind INT, objectId BLOB, name INT, domain INT);"
               "CREATE TABLE " CUPTI "NAME (_id_ INTEGER PRIMARY KEY, objectKind INT, objectId "
               "BLOB, name INT); CREATE TABLE " CUPTI
               "DEVICE (_id_ INTEGER PRIMARY KEY, id INT, name INT)",
               "INSERT INTO StringTable VALUES (?, ?)");
    string_id(file, "-- null --");
    INSERT(file, SLOT_EXTRA, "INSERT INTO " CUPTI "DEVICE VALUES (NULL, ?, ?)", rank,
           string_id(file, "Generated V100"));
    INSERT(file, SLOT_LINK, "INSERT INTO " CUPTI "NAME VALUES (NULL, 1, zeroblob(12), ?)",
           string_id(file, "env " SECRET " python train.py"));
    return file;
}

static void emit_marker(File *file, const Simulated *event, bool is_end)
{
    const unsigned char object[12] = {
        0, 0, 0, 0, (unsigned char)event->lane, (unsigned char)(event->lane >> 8)};
    int64_t name = is_end ? 0 : label_id(file, event);
    sqlite3_stmt *statement = prepared(
        file, SLOT_RANGE, "INSERT INTO " CUPTI "MARKER VALUES (NULL, ?, ?, ?, 2, ?, ?, 0)");
    sqlite3_bind_int(statement, 1, is_end ? 4 : 2);
    sqlite3_bind_int64(statement, 2, RUN_EPOCH + (is_end ? event->end : event->start));
    sqlite3_bind_int64(statement, 3, is_end ? file->serial : ++file->serial);
    sqlite3_bind_blob(statement, 4, object, sizeof object, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 5, name);
    check(file, sqlite3_step(statement));
}

static void emit_nvprof(void *writer, const Simulated *event)
{
    File *file = writer;
    int64_t start = RUN_EPOCH + event->start;
    int64_t end = RUN_EPOCH + event->end;
    int64_t call = strstr(event->name, "Memcpy") ? 41 : 131;
    if (event->kind == KIND_KERNEL)
        INSERT(file, SLOT_KERNEL,
               "INSERT INTO " CUPTI
               "CONCURRENT_KERNEL VALUES (NULL, ?, ?, ?, 1, ?, ?, ?, " GRID_VALUES ")",
               start, end, event->rank, event->lane, event->correlation,
               string_id(file, event->name), event->grid);
    if (event->kind == KIND_MEMCPY)
        INSERT(file, SLOT_COPY,
               "INSERT INTO " CUPTI "MEMCPY VALUES (NULL, ?, ?, ?, 1, ?, ?, ?, 1, ?, 3)", start,
               end, event->rank, event->lane, event->correlation, event->bytes,
               2 - event->is_pageable);
    if (event->kind == KIND_API)
        INSERT(file, SLOT_CALL, "INSERT INTO " CUPTI "RUNTIME VALUES (NULL, ?, ?, ?, ?, ?, ?)",
               strstr(event->name, "Launch") ? 211 : call, start, end, FIRST_PID + event->rank,
               event->lane, event->correlation);
    for (int half = 0; half < 2 && (event->kind == KIND_OP || event->kind == KIND_RANGE); half++)
        emit_marker(file, event, half);
}

#define BOOT_TIME (INT64_C(3000000) * SECOND)
#define TIMES                                                                                      \
    "id INTEGER PRIMARY KEY, pid INT, tid INT, start INT, end INT, event_id INT REFERENCES "       \
    "rocpd_event_run (id)"

static void *open_rocpd(const char *path, const Run *run, int rank)
{
    (void)run;
    File *file = create(
        path,
        "CREATE TABLE rocpd_string_run (id INTEGER PRIMARY KEY, string TEXT); CREATE TABLE "
        "rocpd_event_run (id INTEGER PRIMARY KEY, category_id INT, stack_id INT, extdata TEXT);"
        "CREATE TABLE rocpd_info_agent_run (id INTEGER PRIMARY KEY, type TEXT, type_index INT, "
        "product_name TEXT);"
        "CREATE TABLE rocpd_info_process_run (id INTEGER PRIMARY KEY, pid INT, command TEXT, "
        "environment TEXT); INSERT INTO rocpd_info_process_run VALUES (1, 1, 'train', '{\"" SECRET
        "\"}');"
        "CREATE TABLE rocpd_info_kernel_symbol_run (id INTEGER PRIMARY KEY, kernel_name TEXT, "
        "display_name TEXT);"
        "CREATE TABLE rocpd_region_run (" TIMES
        ", name_id INT); CREATE TABLE rocpd_memory_copy_run (" TIMES
        ", stream_id INT, size INT, src_agent_id INT, dst_agent_id INT);"
        "CREATE TABLE rocpd_kernel_dispatch_run (" TIMES
        ", stream_id INT, agent_id INT, kernel_id INT, grid_size_x INT, workgroup_size_x INT);"
        "CREATE VIEW rocpd_kernel_dispatch AS SELECT * FROM rocpd_kernel_dispatch_run",
        "INSERT INTO rocpd_string_run VALUES (?, ?)");
    INSERT(file, SLOT_EXTRA,
           "INSERT INTO rocpd_info_agent_run VALUES (0, 'CPU', 0, ''), (1, 'GPU', ?, 'Generated "
           "MI300X')",
           rank);
    return file;
}

static void emit_rocpd(void *writer, const Simulated *event)
{
    File *file = writer;
    if (event->kind == KIND_PYTHON)
        return;
    int64_t start = BOOT_TIME + event->start;
    int64_t end = BOOT_TIME + event->end;
    int64_t id = ++file->serial;
    INSERT(file, SLOT_LINK, "INSERT INTO rocpd_event_run VALUES (?, ?, ?, '{}')", id,
           string_id(file, event->correlation ? "HIP_RUNTIME_API_EXT" : "MARKER_CORE_API"),
           event->correlation);
    if (event->kind == KIND_KERNEL)
        INSERT(file, SLOT_KERNEL,
               "INSERT INTO rocpd_kernel_dispatch_run VALUES (NULL, 1, 1, ?, ?, ?, ?, 1, ?, ? * "
               "256, 256)",
               start, end, id, event->lane, string_id(file, event->name), event->grid);
    else if (event->kind == KIND_MEMCPY)
        INSERT(file, SLOT_COPY,
               "INSERT INTO rocpd_memory_copy_run VALUES (NULL, 1, 1, ?, ?, ?, ?, ?, 0, 1)", start,
               end, id, event->lane, event->bytes);
    else
        INSERT(file, SLOT_CALL, "INSERT INTO rocpd_region_run VALUES (NULL, 1, ?, ?, ?, ?, ?)",
               event->lane, start, end, id, label_id(file, event));
}

static void close_rocpd(void *writer)
{
    run_sql(writer,
            "INSERT INTO rocpd_info_kernel_symbol_run SELECT id, string, string FROM "
            "rocpd_string_run WHERE id IN (SELECT kernel_id FROM rocpd_kernel_dispatch_run)");
    close_file(writer);
}

static void *open_rpd(const char *path, const Run *run, int rank)
{
    (void)run;
    (void)rank;
    return create(
        path,
        "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string TEXT);"
        "CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid INT, tid INT, start INT, end INT, "
        "apiName_id INT REFERENCES rocpd_string (id), args_id INT REFERENCES rocpd_string (id));"
        "CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId INT, queueId INT, start INT, end "
        "INT, description_id INT REFERENCES rocpd_string (id), opType_id INT REFERENCES "
        "rocpd_string (id));"
        "CREATE TABLE rocpd_api_ops (id INTEGER PRIMARY KEY, api_id INT REFERENCES rocpd_api (id), "
        "op_id INT REFERENCES rocpd_op (id))",
        "INSERT INTO rocpd_string VALUES (?, ?)");
}

static void emit_rpd(void *writer, const Simulated *event)
{
    File *file = writer;
    int64_t start = BOOT_TIME + event->start;
    int64_t end = BOOT_TIME + event->end;
    int64_t call = (INT64_C(1) << 32) +
                   (event->correlation ? event->correlation : (INT64_C(1) << 31) + ++file->serial);
    if (kind_is_work(event->kind)) {
        bool is_kernel = event->kind == KIND_KERNEL;
        INSERT(file, SLOT_KERNEL, "INSERT INTO rocpd_op VALUES (?, ?, ?, ?, ?, ?, ?)", call,
               event->rank, event->lane, start, end, string_id(file, is_kernel ? event->name : ""),
               string_id(file, is_kernel ? "KernelExecution" : "CopyHostToDevice"));
        INSERT(file, SLOT_LINK, "INSERT INTO rocpd_api_ops VALUES (NULL, ?1, ?1)", call);
    } else if (event->kind != KIND_PYTHON) {
        bool is_call = event->kind == KIND_API;
        INSERT(file, SLOT_CALL, "INSERT INTO rocpd_api VALUES (?, ?, ?, ?, ?, ?, ?)", call,
               FIRST_PID + event->rank, event->lane, start, end,
               string_id(file, is_call ? event->name : "UserMarker"),
               is_call ? string_id(file, "") : label_id(file, event));
    }
}

const Writer nsys_writer = {"nsys", ".sqlite", true, open_nsys, emit_nsys, close_file};
const Writer nvprof_writer = {"nvprof", ".nvprof", false, open_nvprof, emit_nvprof, close_file};
const Writer rocpd_writer = {"rocpd", ".db", false, open_rocpd, emit_rocpd, close_rocpd};
const Writer rpd_writer = {"rpd", ".rpd", false, open_rpd, emit_rpd, close_file};
