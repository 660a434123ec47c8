/* Each resource allows some number of resident blocks, and the least of those holds. */
#include "gpuscope/meaning/costs.h"

enum { REGISTER_GRAIN = 256, MOST_BLOCK_THREADS = 1024, LARGEST_LIMIT = 1 << 30 };

static int64_t round_up(int64_t amount, int64_t grain)
{
    return (amount + grain - 1) / grain * grain;
}

static bool has_capability(const GpuLimits *gpu, int major, int minor)
{
    return gpu->major == major && gpu->minor == minor;
}

/* 0 for a GPU that is newer than this table. */
static int64_t hardware_blocks(const GpuLimits *gpu)
{
    enum { ANY = -1 };
    static const struct {
        int major, minor, blocks;
    } rows[] = {{3, ANY, 16},  {5, ANY, 32},  {6, ANY, 32}, {7, 5, 16},   {7, ANY, 32},
                {8, 0, 32},    {8, 9, 24},    {8, ANY, 16}, {9, ANY, 32}, {10, 1, 24},
                {10, ANY, 32}, {11, ANY, 24}, {12, ANY, 24}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].major == gpu->major && (rows[i].minor == ANY || rows[i].minor == gpu->minor))
            return rows[i].blocks;
    return 0;
}

/* An SM's registers are split between its partitions, and a warp's must all be in one. */
static int64_t blocks_by_registers(const GpuLimits *gpu, int64_t registers, int64_t warps)
{
    int64_t partitions = has_capability(gpu, 6, 0) ? 2 : 4;
    if (!registers)
        return INT64_MAX;
    return partitions *
           (gpu->registers / partitions / round_up(WARP_SIZE * registers, REGISTER_GRAIN)) / warps;
}

/* From Ampere on, the driver reserves 1 KiB in every block. */
static int64_t blocks_by_shared_memory(const GpuLimits *gpu, int64_t bytes)
{
    enum { AMPERE = 8, RESERVED = 1024, GRAIN = 128, OLD_GRAIN = 256 };
    int64_t taken =
        gpu->major >= AMPERE ? round_up(bytes + RESERVED, GRAIN) : round_up(bytes, OLD_GRAIN);
    return taken ? gpu->shared_bytes / taken : INT64_MAX;
}

static bool is_sound(int64_t limit)
{
    return limit > 0 && limit < LARGEST_LIMIT;
}

bool occupancy_compute(const GpuLimits *gpu, const Payload *kernel, SmOccupancy *occupancy)
{
    double threads = (double)kernel->block[0] * kernel->block[1] * kernel->block[2];
    bool knows_kernel = kernel->has_registers && kernel->has_shared_bytes && threads > 0 &&
                        threads <= MOST_BLOCK_THREADS;
    if (!knows_kernel || !is_sound(gpu->sm_count) || !is_sound(gpu->threads) ||
        !is_sound(gpu->registers) || !is_sound(gpu->shared_bytes))
        return false;
    int64_t warps = round_up((int64_t)threads, WARP_SIZE) / WARP_SIZE;
    const struct {
        const char *name;
        int64_t blocks;
    } limits[] = {{"warps", gpu->threads / WARP_SIZE / warps},
                  {"registers", blocks_by_registers(gpu, kernel->registers, warps)},
                  {"shared memory", blocks_by_shared_memory(gpu, kernel->shared_bytes)},
                  {"blocks", hardware_blocks(gpu)}};
    size_t binding = 0;
    for (size_t i = 1; i < COUNT_OF(limits); i++)
        if (limits[i].blocks < limits[binding].blocks)
            binding = i;
    int64_t blocks = limits[binding].blocks;
    if (!blocks)
        return false;
    double grid = (double)kernel->grid[0] * kernel->grid[1] * kernel->grid[2];
    *occupancy = (SmOccupancy){100 * ratio(WARP_SIZE * blocks * warps, gpu->threads),
                               grid / (double)(blocks * gpu->sm_count), limits[binding].name};
    return true;
}

void occupancy_complete_limits(GpuLimits *gpu)
{
    enum { REGISTERS = 64 << 10, KIB = 1024 };
    /* From the technical specifications in NVIDIA's CUDA programming guide. */
    static const struct {
        int major, minor, threads, shared_kib;
    } rows[] = {{6, 0, 2048, 64},  {6, 1, 2048, 96},   {7, 0, 2048, 96},  {7, 5, 1024, 64},
                {8, 0, 2048, 164}, {8, 6, 1536, 100},  {8, 7, 1536, 164}, {8, 9, 1536, 100},
                {9, 0, 2048, 228}, {10, 0, 2048, 228}, {12, 0, 1536, 100}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!has_capability(gpu, rows[i].major, rows[i].minor))
            continue;
        gpu->threads = rows[i].threads;
        gpu->registers = REGISTERS;
        gpu->shared_bytes = (int64_t)rows[i].shared_kib * KIB;
    }
}
