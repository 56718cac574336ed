/* Launching the passes of the radix sort, which kernels/sort_radix.cl describes. */
#include "base/arith.h"
#include "base/log.h"
#include "kernels/embedded.h"
#include "opencl/sort.h"

enum {
    RADIX = 256, /* and so many work-items in a group, in the GPU's shape */

    /* Bytes of local memory: that this shape needs, and that sort_move has beside its tile. */
    LEAST_LOCAL = 32 << 10,
    FIXED_LOCAL = 11 << 10,

    /* A work-item holds each of its keys, and any index, and two more words. With this many in all,
     * three work-groups fit in the registers of one of NVIDIA's units. */
    NVIDIA_WORDS = 60,
    OTHER_WORDS = 36,

    LEAST_CPU_TILE = 1 << 14,
    CPU_TILES_A_UNIT = 4,
    TILES_A_MEMBER = 4 /* of a line in sort_places, until the whole work-group shares it */
};

typedef enum stage {
    COUNT,
    PLACES,
    MOVE
} stage;

/* All that a source depends on. It is hashed, so it has no padding. */
typedef struct variant {
    int stage;
    gpuarr_cl_key_types types;
    int items; /* 0 if a work-group is one work-item */
    int gives_indices, uses_ptx, unrolls_rounds;
} variant;

typedef struct radix_sort {
    gpuarr_cl_queue *queue;
    const gpuarr_sorting *sorting;
    variant move; /* the other stages depend on less */
    int64_t group, tile_size, tiles;
    gpuarr_buffer *scratch; /* a chain */
    void *below, *places;
    void *keys[2], *indices[2]; /* pass p writes to those at p % 2 */
} radix_sort;

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    gpuarr_cl_render_keys(text, &v->types);
    gpuarr_text_printf(text, "#define ITEMS %d\n#define INDICES %d\n#define PTX %d\n", v->items,
                       v->gives_indices, v->uses_ptx);
    gpuarr_text_printf(text, "#define UNROLL_ROUNDS %s\n",
                       v->unrolls_rounds ? "UNROLL" : "_Pragma(\"nounroll\")");
    GPUARR_CL_DEFINE(text, RADIX);
    gpuarr_text_put(text, gpuarr_sort_radix_cl);
    gpuarr_text_put(text, v->stage == COUNT    ? gpuarr_sort_count_cl
                          : v->stage == PLACES ? gpuarr_sort_places_cl
                                               : gpuarr_sort_move_cl);
}

static gpuarr_cl_source source_of(const radix_sort *sort, const variant *v)
{
    static const char *const names[] = {"sort_count", "sort_places", "sort_move"};
    return (gpuarr_cl_source){.name = names[v->stage],
                              .group = sort->group,
                              .key = gpuarr_hash_bytes(v, sizeof *v),
                              .render = render,
                              .variant = v};
}

/* How many keys a work-item takes in the GPU's shape, or 0 if the device has no room for that. */
static int items_for(const gpuarr_cl_queue *queue, const variant *v)
{
    const gpuarr_cl_device *device = queue->device;
    if (!gpuarr_cl_wants_gpu_shape(queue) || queue->largest_group < RADIX ||
        device->local_memory < LEAST_LOCAL)
        return 0;
    const int entry_size = v->types.key + (v->gives_indices ? v->types.index : 0);
    const int words = device->is_nvidia ? NVIDIA_WORDS : OTHER_WORDS;
    return (int)gpuarr_least(words / (entry_size / 4 + 2),
                             (device->local_memory - FIXED_LOCAL) / RADIX / entry_size);
}

static radix_sort plan(gpuarr_cl_queue *queue, const gpuarr_sorting *sorting)
{
    const gpuarr_cl_device *device = queue->device;
    variant v = {MOVE, gpuarr_cl_key_types_for(gpuarr_dtypes[sorting->dtype].size, sorting->length),
                 .gives_indices = sorting->gives_indices};
    v.items = items_for(queue, &v);
    v.uses_ptx = v.items > 0 && device->is_nvidia && !device->refuses_ptx;
    /* A CPU's compiler makes a loop of the code between two barriers, and takes long over each. */
    v.unrolls_rounds = v.items > 0 && device->info.type != GPUARR_DEVICE_CPU;

    const int64_t wanted = (int64_t)CPU_TILES_A_UNIT * device->info.compute_units;
    const int64_t share = gpuarr_div_up(sorting->length, gpuarr_div_up(wanted, sorting->rows));
    const int64_t tile_size = v.items > 0 ? v.items * RADIX : gpuarr_most(share, LEAST_CPU_TILE);
    return (radix_sort){queue,
                        sorting,
                        .move = v,
                        .group = v.items > 0 ? RADIX : 1,
                        .tile_size = tile_size,
                        .tiles = gpuarr_div_up(sorting->length, tile_size)};
}

static gpuarr_status take(radix_sort *sort, int64_t bytes, void **memory)
{
    *memory = gpuarr_pool_take_onto(&sort->queue->backend.pool, bytes, &sort->scratch);
    return *memory ? GPUARR_OK : gpuarr_failure();
}

static gpuarr_status take_scratch(radix_sort *sort, void *output)
{
    const gpuarr_cl_key_types *types = &sort->move.types;
    const int64_t size = sort->sorting->rows * sort->sorting->length;
    const int64_t table = sort->sorting->rows * RADIX * sort->tiles * types->index;
    GPUARR_TRY(take(sort, table, &sort->below));
    sort->places = sort->below; /* as it is for a row of one tile */
    if (sort->tiles > 1)
        GPUARR_TRY(take(sort, table, &sort->places));

    const int last = types->word - 1;
    if (!sort->move.gives_indices)
        sort->keys[last % 2] = output;
    for (int pass = 0; pass < last && pass < 2; pass++) {
        if (!sort->keys[pass])
            GPUARR_TRY(take(sort, size * types->word, &sort->keys[pass]));
        if (sort->move.gives_indices)
            GPUARR_TRY(take(sort, size * types->index, &sort->indices[pass]));
    }
    return GPUARR_OK;
}

/* The PASS_PARAMETERS. */
static void begin_args(gpuarr_cl_args *args, const radix_sort *sort, int pass, void *input)
{
    args->count = 0;
    gpuarr_cl_push_memory(args, pass == 0 ? input : sort->keys[(pass + 1) % 2]);
    gpuarr_cl_push_index(args, pass == 0 ? sort->sorting->offset : 0, true);
    gpuarr_cl_push_index(args, sort->sorting->length, true);
    gpuarr_cl_push_index(args, sort->tile_size, true);
    gpuarr_cl_push_index(args, sort->tiles, true);
    gpuarr_cl_push_index(args, 8 * pass, false);
    gpuarr_cl_push_memory(args, sort->below);
}

static gpuarr_status count_digits(const radix_sort *sort, int pass, void *input)
{
    const variant v = {COUNT, sort->move.types, .items = sort->move.items};
    const gpuarr_cl_source source = source_of(sort, &v);
    gpuarr_cl_args args;
    begin_args(&args, sort, pass, input);
    gpuarr_cl_push_coding(&args, &v.types, gpuarr_coding_to_sort(sort->sorting));
    return gpuarr_cl_launch(sort->queue, &source, &args, sort->sorting->rows * sort->tiles);
}

static gpuarr_status find_places(const radix_sort *sort)
{
    const variant v = {PLACES, .types = gpuarr_cl_key_types_for(4, sort->sorting->length)};
    const gpuarr_cl_source source = source_of(sort, &v);
    const int64_t lines = sort->sorting->rows * RADIX;
    const int64_t members =
        gpuarr_least(gpuarr_pow2_up(gpuarr_div_up(sort->tiles, TILES_A_MEMBER)), sort->group);
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, sort->below);
    gpuarr_cl_push_memory(&args, sort->places);
    gpuarr_cl_push_index(&args, sort->tiles, true);
    gpuarr_cl_push_index(&args, sort->tile_size, true);
    gpuarr_cl_push_index(&args, members, false);
    return gpuarr_cl_launch(sort->queue, &source, &args, lines * members / sort->group);
}

/* Builds the kernel that has PTX in it, or turns to its portable twin. */
static void try_ptx(radix_sort *sort, const gpuarr_cl_args *args)
{
    const gpuarr_cl_source source = source_of(sort, &sort->move);
    gpuarr_error before;
    gpuarr_save_error(&before);
    if (gpuarr_cl_find_kernel(sort->queue, &source, args))
        return;
    gpuarr_write_log(GPUARR_LOG_WARNING, "sorting without inline PTX: %s", gpuarr_last_error());
    gpuarr_restore_error(&before);
    sort->queue->device->refuses_ptx = true;
    sort->move.uses_ptx = false;
}

static gpuarr_status move_keys(radix_sort *sort, int pass, void *input, void *output)
{
    gpuarr_cl_args args;
    begin_args(&args, sort, pass, input);
    gpuarr_cl_push_memory(&args, sort->places);
    gpuarr_cl_push_memory(&args, sort->keys[pass % 2]);
    gpuarr_cl_push_memory(&args, sort->indices[(pass + 1) % 2]);
    gpuarr_cl_push_memory(&args, sort->indices[pass % 2]);
    gpuarr_cl_push_memory(&args, sort->move.gives_indices ? output : NULL);
    gpuarr_cl_push_index(&args, sort->sorting->keep, true);
    gpuarr_cl_push_coding(&args, &sort->move.types, gpuarr_coding_to_sort(sort->sorting));
    if (pass == 0 && sort->move.uses_ptx)
        try_ptx(sort, &args);
    const gpuarr_cl_source source = source_of(sort, &sort->move);
    return gpuarr_cl_launch(sort->queue, &source, &args, sort->sorting->rows * sort->tiles);
}

static gpuarr_status run_passes(radix_sort *sort, void *input, void *output)
{
    GPUARR_TRY(take_scratch(sort, output));
    for (int pass = 0; pass < sort->move.types.word; pass++) {
        GPUARR_TRY(count_digits(sort, pass, input));
        if (sort->tiles > 1)
            GPUARR_TRY(find_places(sort));
        GPUARR_TRY(move_keys(sort, pass, input, output));
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_cl_radix_sort(gpuarr_cl_queue *queue, const gpuarr_sorting *sorting,
                                   void *input, void *output)
{
    radix_sort sort = plan(queue, sorting);
    const gpuarr_status status = run_passes(&sort, input, output);
    gpuarr_pool_give_all(sort.scratch);
    return status;
}
