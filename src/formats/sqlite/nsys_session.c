/* Reads the tables that describe an Nsight Systems session. */
#include "nsys_session.h"

static int64_t pair_key(int64_t pid, int64_t number)
{
    return (int64_t)((uint64_t)number << GLOBAL_ID_BITS | ((uint64_t)pid & GLOBAL_ID_MASK));
}

static void read_gpus(Session *session, Builder *builder, const Database *database)
{
    for (sqlite3_stmt *row =
             database_prepare(database, "SELECT pid, cudaId, gpuId FROM TARGET_INFO_CUDA_DEVICE");
         database_next(row);)
        number_map_set(&session->physical_gpus,
                       pair_key(sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)),
                       sqlite3_column_int64(row, 2));
    /* That column is not per process, so it is trusted only where it gives each ordinal one GPU. */
    bool is_one_to_one = database_number(
        database, 0, "SELECT count(*) = count(DISTINCT cuDevice) FROM TARGET_INFO_GPU");
    for (sqlite3_stmt *row =
             is_one_to_one && !session->physical_gpus.values.count
                 ? database_prepare(database, "SELECT cuDevice, id FROM TARGET_INFO_GPU")
                 : NULL;
         database_next(row);)
        number_map_set(&session->ordinal_gpus, sqlite3_column_int64(row, 0),
                       sqlite3_column_int64(row, 1));
    static const char *const queries[] = {"SELECT deviceId, name FROM TARGET_INFO_CUDA_GPU",
                                          "SELECT id, name FROM TARGET_INFO_GPU"};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (sqlite3_stmt *row = database_prepare(database, queries[i]); database_next(row);)
            builder_add_label(builder, (Label){LABEL_GPU, sqlite3_column_int64(row, 0), 0,
                                               builder_name(builder, column_text(row, 1))});
}

static void read_host_names(Builder *builder, const Database *database)
{
    for (sqlite3_stmt *row = database_prepare(database, "SELECT pid, name FROM PROCESSES");
         database_next(row);) {
        Buffer name = {0};
        file_base_name(&name, column_text(row, 1).bytes);
        builder_add_label(builder, (Label){LABEL_PROCESS, sqlite3_column_int64(row, 0), 0,
                                           builder_name(builder, text_of_buffer(&name))});
        buffer_free(&name);
    }
    for (sqlite3_stmt *row = database_prepare(
             database, "SELECT globalTid, value FROM ThreadNames JOIN StringIds ON id = nameId");
         database_next(row);) {
        int64_t id = sqlite3_column_int64(row, 0);
        Text name = column_text(row, 1);
        if (name.length)
            builder_add_label(builder, (Label){LABEL_THREAD, global_pid(id), global_thread(id),
                                               builder_name_printf(builder, "%s %lld", name.bytes,
                                                                   (long long)global_thread(id))});
    }
}

static void read_domains(Session *session, const Database *database)
{
    bool has_open_range = false;
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT globalTid, domainId, coalesce(text, (SELECT value FROM StringIds WHERE "
        "id = textId)), eventType "
        "FROM NVTX_EVENTS WHERE \"end\" IS NULL AND eventType != %d",
        NVTX_MARK);
    while (database_next(row)) {
        Text name = column_text(row, 2);
        int64_t key =
            pair_key(global_pid(sqlite3_column_int64(row, 0)), sqlite3_column_int64(row, 1));
        if (sqlite3_column_int(row, 3) == NVTX_DOMAIN_CREATE)
            number_map_set(&session->domain_numbers, key,
                           interner_add(&session->domains, name.bytes, name.length));
        has_open_range |= nvtx_is_range(sqlite3_column_int(row, 3));
    }
    if (has_open_range)
        session->last_nvtx_time =
            database_number(database, 0, "SELECT max(coalesce(\"end\", start)) FROM NVTX_EVENTS");
}

/* The value of NAME=123 among variables, which may be joined by anything. */
static int64_t variable_in(Text environment, const char *assignment)
{
    int64_t value = -1;
    for (Text rest = text_after(environment, assignment); rest.bytes;
         rest = text_after(rest, assignment)) {
        const char *name = rest.bytes - strlen(assignment);
        bool is_whole_name = name == environment.bytes || !(name[-1] == '_' || is_digit(name[-1]) ||
                                                            (name[-1] >= 'A' && name[-1] <= 'Z'));
        if (is_whole_name && text_integer(rest, &value))
            break;
    }
    return value >= 0 && value < INT32_MAX ? value : -1;
}

static void read_environment(Source *source, const Database *database)
{
    static const char *const queries[] = {
        "SELECT value FROM META_DATA_CAPTURE WHERE name LIKE '%%ENVIRONMENT%%'",
        "SELECT value FROM TARGET_INFO_SYSTEM_ENV WHERE name = 'DeviceEnvironment'"};
    static const char *const variables[][2] = {{"RANK=", "WORLD_SIZE="},
                                               {"SLURM_PROCID=", "SLURM_NTASKS="},
                                               {"OMPI_COMM_WORLD_RANK=", "OMPI_COMM_WORLD_SIZE="}};
    Buffer environment = {0};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (sqlite3_stmt *row = database_prepare(database, queries[i]); database_next(row);) {
            buffer_add_bytes(&environment, column_text(row, 0).bytes, column_text(row, 0).length);
            buffer_add(&environment, "\n");
        }
    for (size_t i = 0; i < COUNT_OF(variables) && source->rank < 0; i++) {
        source->rank = (int)variable_in(text_of_buffer(&environment), variables[i][0]);
        source->world_size =
            source->rank < 0 ? 0 : (int)variable_in(text_of_buffer(&environment), variables[i][1]);
    }
    source->has_environment = text_find(text_of_buffer(&environment), "=");
    buffer_free(&environment);
}

void session_read(Session *session, Load *load, const Database *database)
{
    Builder *builder = load_add_builder(load);
    Source *source = load->source;
    *session = (Session){0};
    read_gpus(session, builder, database);
    if (load->scope.demand.kinds & ~WORK_KINDS)
        read_host_names(builder, database);
    if (load->scope.demand.kinds & (SCOPE_KINDS | KINDS(KIND_OTHER)))
        read_domains(session, database);
    read_environment(source, database);
    source->zero = 0;
    source->epoch =
        database_number(database, 0, "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME");
    source->has_epoch = is_plausible_date(source->epoch);
    source->ids_per_process = true;
}

void session_free(Session *session)
{
    number_map_free(&session->physical_gpus);
    number_map_free(&session->ordinal_gpus);
    number_map_free(&session->domain_numbers);
    interner_free(&session->domains);
}

int64_t session_gpu(const Session *session, int64_t pid, int64_t ordinal)
{
    return number_map_get(&session->physical_gpus, pair_key(pid, ordinal),
                          number_map_get(&session->ordinal_gpus, ordinal, ordinal));
}

Text session_domain(const Session *session, int64_t pid, int64_t domain)
{
    int64_t number =
        domain ? number_map_get(&session->domain_numbers, pair_key(pid, domain), -1) : -1;
    return number < 0 ? (Text){0} : interner_text(&session->domains, (uint32_t)number);
}
