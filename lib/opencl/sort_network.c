/* Launching kernels/sort_network.cl: once for short rows, and in heats for a top-k of long ones. */
#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/sort.h"

enum {
    GPU_GROUP = 256,
    GPU_TILE = 4096,
    CPU_TILE = 512,
    CPU_LONGEST = 128, /* a single work-item sorts longer rows faster by radix */
    LEAST_HEAT = 64,   /* entries that compete for the places that a heat keeps, */
    HEAT_RATIO = 8,    /* of which there are at least this many for each place */
    SLOTS_A_PLACE = 16 /* with more than one place in so many slots, the radix sort is faster */
};

/* All that the source depends on. It is hashed, so it has no padding. */
typedef struct variant {
    gpuarr_cl_key_types types;
    int gives_indices, entry_size, tile_bits;
} variant;

/* One launch. Either `candidates` or the elements are read, and either `winners` or the results
 * are written. */
typedef struct heat {
    int64_t length, run;
    gpuarr_buffer *candidates, *winners;
} heat;

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    gpuarr_cl_render_keys(text, &v->types);
    gpuarr_text_printf(text, "#define INDICES %d\n#define ENTRY_SIZE %d\n#define TILE_BITS %d\n",
                       v->gives_indices, v->entry_size, v->tile_bits);
    gpuarr_text_put(text, gpuarr_sort_network_cl);
}

static variant variant_for(const gpuarr_cl_queue *queue, const gpuarr_sorting *sorting)
{
    variant v = {gpuarr_cl_key_types_for(gpuarr_dtypes[sorting->dtype].size, sorting->length),
                 .gives_indices = sorting->gives_indices};
    v.entry_size = v.gives_indices ? 2 * (int)gpuarr_most(v.types.key, v.types.index) : v.types.key;
    const int64_t room = queue->device->local_memory * 3 / 4 / v.entry_size;
    v.tile_bits = gpuarr_top_bit(
        gpuarr_clamp(room, 8, gpuarr_cl_wants_gpu_shape(queue) ? GPU_TILE : CPU_TILE));
    return v;
}

static int64_t longest_run(const gpuarr_cl_queue *queue, const variant *v)
{
    const int64_t tile = INT64_C(1) << v->tile_bits;
    return gpuarr_cl_wants_gpu_shape(queue) ? tile : gpuarr_least(tile, CPU_LONGEST);
}

bool gpuarr_cl_network_suits(const gpuarr_cl_queue *queue, const gpuarr_sorting *sorting)
{
    const variant v = variant_for(queue, sorting);
    const int64_t longest = longest_run(queue, &v);
    return sorting->length <= longest || sorting->keep <= longest / SLOTS_A_PLACE;
}

static gpuarr_status launch(gpuarr_cl_queue *queue, const gpuarr_sorting *sorting, const variant *v,
                            const heat *h, void *input, void *output)
{
    const int64_t tile = INT64_C(1) << v->tile_bits;
    const gpuarr_cl_source source = {
        .name = "sort_network",
        .group = gpuarr_cl_wants_gpu_shape(queue) ? gpuarr_cl_group_within(queue, GPU_GROUP, 0) : 1,
        .key = gpuarr_hash_bytes(v, sizeof *v),
        .render = render,
        .variant = v};
    const int64_t padded = gpuarr_least(gpuarr_pow2_up(h->length), tile);
    const int64_t stretches = gpuarr_div_up(h->length, tile);

    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, input);
    gpuarr_cl_push_index(&args, sorting->offset, true);
    gpuarr_cl_push_memory(&args, h->candidates ? h->candidates->memory : NULL);
    gpuarr_cl_push_memory(&args, output);
    gpuarr_cl_push_memory(&args, h->winners ? h->winners->memory : NULL);
    gpuarr_cl_push_index(&args, sorting->rows, true);
    gpuarr_cl_push_index(&args, h->length, true);
    gpuarr_cl_push_index(&args, stretches, true);
    gpuarr_cl_push_index(&args, gpuarr_top_bit(padded), false);
    gpuarr_cl_push_index(&args, gpuarr_top_bit(h->run), false);
    gpuarr_cl_push_index(&args, sorting->keep, false);
    gpuarr_cl_push_coding(&args, &v->types, gpuarr_coding_to_sort(sorting));
    return gpuarr_cl_launch(queue, &source, &args,
                            gpuarr_div_up(sorting->rows, tile / padded) * stretches);
}

gpuarr_status gpuarr_cl_network_sort(gpuarr_cl_queue *queue, const gpuarr_sorting *sorting,
                                     void *input, void *output)
{
    const variant v = variant_for(queue, sorting);
    const int64_t longest = longest_run(queue, &v);
    const int64_t wanted = gpuarr_pow2_up(gpuarr_most(sorting->keep * HEAT_RATIO, LEAST_HEAT));
    heat h = {.length = sorting->length, .run = gpuarr_least(wanted, longest)};
    gpuarr_status status = GPUARR_OK;
    while (status == GPUARR_OK && h.length > gpuarr_least(2 * h.run, longest)) {
        const int64_t left = gpuarr_div_up(h.length, h.run) * sorting->keep;
        h.winners = gpuarr_pool_take(&queue->backend.pool, sorting->rows * left * v.entry_size);
        status = h.winners ? launch(queue, sorting, &v, &h, input, output) : gpuarr_failure();
        gpuarr_pool_give_all(h.candidates);
        h = (heat){left, h.run, .candidates = h.winners};
    }
    h.run = gpuarr_pow2_up(h.length);
    if (status == GPUARR_OK)
        status = launch(queue, sorting, &v, &h, input, output);
    gpuarr_pool_give_all(h.candidates);
    return status;
}
