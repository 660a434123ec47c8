/* Writes a catalog to the cache and reads it back. Each pointer that catalog_free() frees is here,
 * with what is found only on request. */

#include "gpuscope/meaning/families.h"
#include "gpuscope/meaning/layers.h"
#include "gpuscope/meaning/roles.h"

void catalog_find_layers_and_roles(const Catalog *catalog)
{
    if (!trace_is_window(catalog->trace))
        catalog_layers(catalog);
    catalog_roles(catalog);
}

static void archive_steps(Archive *archive, Steps *steps, const Trace *trace)
{
    ARCHIVE_FIXED_ARRAY(archive, steps->list);
    ARCHIVE_FIXED_ARRAY(archive, steps->spans);
    ARCHIVE_FIXED_ARRAY(archive, steps->last_work);
    ARCHIVE_ITEMS(archive, steps->first_span, trace->processes.count + 1);
    ARCHIVE_ITEMS(archive, steps->gpu_processes, trace->gpus.count);
}

static Layers *archive_layers(Archive *archive, Layers *layers, const Trace *trace)
{
    ARCHIVE_ITEMS(archive, layers, 1);
    if (layers) {
        ARCHIVE_FIXED_ITEMS(archive, layers->places, trace->events.count);
        archive_number_map(archive, &layers->module_layers);
    }
    return layers;
}

static Roles *archive_roles(Archive *archive, Roles *roles, const Trace *trace)
{
    ARCHIVE_ITEMS(archive, roles, 1);
    if (!roles)
        return NULL;
    ARCHIVE_FIXED_ITEMS(archive, roles->roles, trace->allocations.count);
    ARCHIVE_FIXED_ITEMS(archive, roles->phases, trace->allocations.count);
    ARCHIVE_ARRAY(archive, roles->pools);
    FOR_EACH (PoolRoles, pool, roles->pools) {
        ARCHIVE_FIXED_ARRAY(archive, pool->members);
        ARCHIVE_FIXED_ARRAY(archive, pool->checkpoints);
        archive_number_map(archive, &pool->parameter_counts);
    }
    return roles;
}

void catalog_archive_found(Archive *archive, const Catalog *catalog)
{
    Layers *layers = archive_layers(archive, *catalog->layers, catalog->trace);
    Roles *roles = archive_roles(archive, *catalog->roles, catalog->trace);
    if (!archive_is_reading(archive))
        return;
    bool is_sound = archive_is_sound(archive);
    if (!is_sound || !atomic_compare_exchange_strong(catalog->layers, &(Layers *){NULL}, layers))
        layers_free(layers);
    if (!is_sound || !atomic_compare_exchange_strong(catalog->roles, &(Roles *){NULL}, roles))
        roles_free(roles);
}

void catalog_archive(Archive *archive, Catalog *catalog, const Trace *trace)
{
    size_t names = names_count(&trace->names);
    ARCHIVE_VALUE(archive, *catalog);
    if (archive_is_reading(archive)) {
        catalog->trace = trace;
        catalog->sorter = kernel_sorter_new(names_count(&trace->names));
        catalog->layers = memory_zeroed(1, sizeof *catalog->layers);
        catalog->roles = memory_zeroed(1, sizeof *catalog->roles);
    }
    ARCHIVE_ITEMS(archive, catalog->comm_names, bitset_words(names));
    ARCHIVE_ITEMS(archive, catalog->autograd_names, bitset_words(names));
    ARCHIVE_ITEMS(archive, catalog->name_phases, names);
    ARCHIVE_FIXED_ITEMS(archive, catalog->redispatched, bitset_words(trace_id_count(trace)));
    ARCHIVE_ITEMS(archive, catalog->main_threads, trace->processes.count);
    ARCHIVE_ITEMS(archive, catalog->autograd_threads, bitset_words(trace->tracks.count));
    archive_number_map(archive, &catalog->label_places);
    archive_messages(archive, &catalog->labels);
    archive_steps(archive, &catalog->steps, trace);
    catalog_archive_found(archive, catalog);
}
