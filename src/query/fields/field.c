/* The table of fields. */
#include "gpuscope/query/field.h"

#include "getters.h"
#include "gpuscope/base/emergency.h"
#include "gpuscope/meaning/families.h"

#define PAYLOADS .demand = {0, NEED_PAYLOADS}
#define RESOURCES .demand = {0, NEED_RESOURCES}
#define LINKED .demand = LINKED_DEMAND(0, 0)
#define KEY_OF(set) .key = {.kinds = (set)}
#define USUAL_KEY_OF(set) .key = {.kinds = (set), .is_usual = true}
#define KERNELS KINDS(KIND_KERNEL)

/* Terms, keys and details are listed in this order. */
static const Field fields[] = {
    {"name", "Name", VALUE_NAME, .get = get_name},
    {"kind", "Kind", VALUE_TEXT, get_kind,
     .term = {"kind:kernel,memcpy", "also memset graph api op range python sync overhead other",
              .choice = kind_choice},
     KEY_OF(ALL_KINDS)},
    {"class", "Class", VALUE_TEXT, get_class,
     .term = {"class:comm", "GPU work by class: compute, comm or memory", .choice = class_choice,
              .kinds = WORK_KINDS},
     KEY_OF(WORK_KINDS)},
    {"grid", "Grid", VALUE_TEXT, get_grid, PAYLOADS,
     .key =
         {.kinds = KERNELS, .get = get_grid_and_block, .title = "Grid × block", .is_usual = true}},
    {"block", "Block", VALUE_TEXT, get_block, PAYLOADS, KEY_OF(KERNELS)},
    {"shapes", "Input shapes", VALUE_JSON, get_shapes, PAYLOADS, .work_demand = LINKED_DEMAND(0, 0),
     .key = {.kinds = KERNELS | KINDS(KIND_OP), .name = "shape", .is_usual = true}},
    {"gpu", "GPU", VALUE_ID, get_gpu,
     .term = {"gpu:0,2-3", "those GPUs, and the host", .spares_host = true},
     .key = {.kinds = WORK_KINDS, .get = get_gpu_label, .is_usual = true}},
    {"stream", "Stream", VALUE_ID, get_stream,
     .term = {"stream:7", "GPU work on those streams", .kinds = WORK_KINDS}, KEY_OF(WORK_KINDS)},
    {"rank", "Rank", VALUE_ID, get_rank,
     .term = {"rank:12", "everything of those ranks", .choice = NULL}, USUAL_KEY_OF(ALL_KINDS)},
    {"thread", "Thread", VALUE_ID, get_thread,
     .work_demand = {KINDS(KIND_API) | SCOPE_KINDS, NEED_LINKS}, KEY_OF(ALL_KINDS)},
    {"step", "Step", VALUE_ID, get_step, .demand = LINKED_DEMAND(0, NEED_SURROUNDINGS),
     KEY_OF(ALL_KINDS)},
    {"start_ns", "Start", VALUE_INSTANT, get_start, .demand = {0, NEED_CLOCK}, KEY_OF(ALL_KINDS)},
    {"end_ns", "End", VALUE_INSTANT, get_end, .demand = {0, NEED_CLOCK}, KEY_OF(ALL_KINDS)},
    {"dur_ns", "Duration", VALUE_DURATION, get_duration,
     .term = {"dur>=10us", "by duration, with < <= = >= >", .choice = NULL}, KEY_OF(ALL_KINDS)},
    {"bytes", "Bytes", VALUE_BYTES, get_bytes, PAYLOADS,
     .term = {"bytes>1MiB", "copies, fills and collectives by size", .choice = NULL},
     KEY_OF(WORK_KINDS)},
    {"range", "Range", VALUE_TEXT, get_range, LINKED, USUAL_KEY_OF(ALL_KINDS)},
    {"family", "Family", VALUE_TEXT, get_family,
     .term = {"family:gemm", "also attention convolution elementwise layout...",
              .choice = family_choice},
     KEY_OF(KERNELS), .detail = "family"},
    {"tensor_core", "Tensor cores", VALUE_TEXT, get_tensor_core, .term = {.choice = yes_no_choice},
     KEY_OF(KERNELS), .detail = "tensor cores"},
    {"phase", "Phase", VALUE_TEXT, get_phase, LINKED, USUAL_KEY_OF(ALL_KINDS), .detail = "phase"},
    {"operator", "Operator", VALUE_TEXT, get_operator, LINKED,
     .term = {.example = "operator:aten::mm", .help = "or by any other field of the manual"},
     USUAL_KEY_OF(ALL_KINDS)},
    {"module", "Module", VALUE_TEXT, get_module, LINKED, USUAL_KEY_OF(ALL_KINDS),
     .detail = "module"},
    {"source", "Source", VALUE_TEXT, get_source, LINKED, KEY_OF(ALL_KINDS)},
    {"origin", "Origin", VALUE_TEXT, get_origin, LINKED, KEY_OF(ALL_KINDS), .detail = "origin"},
    {"dtype", "Dtype", VALUE_TEXT, get_dtype, PAYLOADS, .work_demand = LINKED_DEMAND(0, 0),
     KEY_OF(KERNELS | KINDS(KIND_OP)), .detail = "dtype"},
    {"flops", "FLOPs", VALUE_FLOPS, get_flops, LINKED, KEY_OF(KINDS(KIND_OP)),
     .detail = "arithmetic"},
    {"collective", "Collective", VALUE_TEXT, get_collective, PAYLOADS,
     .work_demand = LINKED_DEMAND(0, 0), KEY_OF(KERNELS), .detail = "collective"},
    {"group_size", "Group size", VALUE_COUNT, get_group_size, PAYLOADS,
     .work_demand = LINKED_DEMAND(0, 0), KEY_OF(KERNELS), .detail = "group size"},
    {"process_group", "Process group", VALUE_TEXT, get_process_group, PAYLOADS, KEY_OF(KERNELS),
     .detail = "process group"},
    {"registers", "Registers", VALUE_COUNT, get_registers, RESOURCES, KEY_OF(KERNELS),
     .detail = "registers"},
    {"shared_bytes", "Shared memory", VALUE_BYTES, get_shared_bytes, RESOURCES, KEY_OF(KERNELS),
     .detail = "shared memory"},
    {"occupancy", "Occupancy", VALUE_PERCENT, get_occupancy, RESOURCES,
     .term = {.example = "occupancy<25", .help = "the theoretical one, in percent"},
     KEY_OF(KERNELS), .detail = "occupancy"},
    {"occupancy_limit", "Limited by", VALUE_TEXT, get_occupancy_limit, RESOURCES, KEY_OF(KERNELS),
     .detail = "limited by"},
    {"waves", "Waves", VALUE_REAL, get_waves, RESOURCES, KEY_OF(KERNELS), .detail = "waves"},
    {"launch_delay_ns", "Launch delay", VALUE_DURATION, get_launch_delay,
     .work_demand = {KINDS(KIND_API) | SCOPE_KINDS, NEED_LINKS},
     .term = {.example = "launch_delay>1ms",
              .help = "from the start of the launch to that of the work"},
     KEY_OF(WORK_KINDS)},
    {"gap_ns", "Gap", VALUE_DURATION, get_gap,
     .demand = {WORK_KINDS, NEED_TIMELINE | NEED_SURROUNDINGS}, KEY_OF(WORK_KINDS),
     .detail = "gap before"},
    {"layer", "Layer", VALUE_ID, get_layer, .demand = LINKED_DEMAND(0, NEED_SURROUNDINGS),
     .term = {.example = "layer:7", .help = "the model's repeated blocks, from 0"},
     USUAL_KEY_OF(ALL_KINDS)},
    {"stage", "Stage", VALUE_TEXT, get_stage, .demand = LINKED_DEMAND(0, NEED_SURROUNDINGS),
     .term = {.choice = stage_choice}, KEY_OF(ALL_KINDS), .detail = "stage"},
    {"fusable", "Fusable", VALUE_TEXT, get_fusable, .term = {.choice = yes_no_choice},
     KEY_OF(KERNELS)},
};

const Field *field_at(size_t index)
{
    return index < COUNT_OF(fields) ? &fields[index] : NULL;
}

const Field *field_find(Text name)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        Text bare = text_before(text_of(fields[i].name), "_ns");
        if (text_equals(name, bare) || text_is(name, fields[i].name) ||
            (fields[i].key.name && text_is(name, fields[i].key.name)))
            return &fields[i];
    }
    return NULL;
}

const Field *field_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (strcmp(fields[i].name, name) == 0)
            return &fields[i];
    emergency_bug("there is no such field", name);
}

Demand field_demand(const Field *field, KindSet kinds)
{
    return demand_union(field->demand, kinds & WORK_KINDS ? field->work_demand : (Demand){0});
}
