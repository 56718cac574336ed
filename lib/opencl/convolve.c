/* Launching kernels/filter.cl and kernels/windows.cl. */
#include <stdlib.h>

#include "base/arith.h"
#include "ir/convolution.h"
#include "kernels/embedded.h"
#include "opencl/launch.h"
#include "opencl/routines.h"

enum {
    GPU_GROUP = 256,
    CPU_GROUP = 64,
    CPU_TILE = 512,
    PLANES = 4,
    FLAT_BELOW = 8,   /* rows of windows, which would leave most of a square tile empty */
    SQUARE_FROM = 40, /* columns of windows, from which a tile of either kind is full enough */
    FLAT_FROM = 1000,
    GPU_SCRATCH = 1 << 30,
    CPU_SCRATCH = 16 << 20,
    SCRATCH_SHARE = 8 /* of the memory limit */
};

/* All that the sources depend on. These are hashed, so they have no padding. */
typedef struct types {
    int dtype, is_wide;
} types;

typedef struct windows_variant {
    types types;
    int kind, is_transposed, planes;
} windows_variant;

typedef struct filter_variant {
    types types;
    int down, across; /* work-items */
    int item_y, item_x;
    int block_y, block_x; /* 0 for a CPU */
    int has_draft, is_batch;
} filter_variant;

static double extent_of(const gpuarr_slide *slide)
{
    return (double)slide->pixels + (double)slide->windows * (double)slide->stride +
           (double)slide->taps * (double)slide->dilation + (double)llabs(slide->padding);
}

/* Indices of 32 bits must serve for every array and axis, with room to step past an end. */
static types types_for(const gpuarr_convolution *r)
{
    const double taps = (double)gpuarr_taps_of(r), windows = (double)gpuarr_windows_of(r);
    const double plane =
        (double)r->plane_pitch + (r->kind == GPUARR_WINDOW_COLUMNS ? taps : 1) * windows;
    const double elements = (double)r->channels * ((double)r->images * plane + taps);
    return (types){r->dtype, elements + extent_of(&r->y) + extent_of(&r->x) >= 0x1p30};
}

static void render_types(gpuarr_text *text, const types *t)
{
    const gpuarr_dtype dtype = (gpuarr_dtype)t->dtype;
    const char *name = gpuarr_dtypes[dtype].opencl, *index = t->is_wide ? "long" : "int";
    const char *lowest = gpuarr_is_float(dtype) ? "(-INFINITY)"
                         : dtype == GPUARR_I32  ? "INT_MIN"
                                                : "LONG_MIN";
    gpuarr_text_printf(text, "#define ELEMENT %s%s\n#define ORDERED %s\n#define LOWEST %s\n",
                       gpuarr_is_float(dtype) ? "" : "u", name, name, lowest);
    gpuarr_text_printf(text, "#define INDEX %s\n#define UINDEX u%s\n", index, index);
    gpuarr_text_put(text, gpuarr_slide_cl);
}

/* Input 0 stands in for those that the request lacks. */
static void push_inputs(gpuarr_cl_args *args, const gpuarr_convolution *r, void *const *inputs,
                        int count)
{
    args->count = 0;
    for (int i = 0; i < count; i++) {
        const int input = i < gpuarr_convolution_inputs(r) ? i : 0;
        gpuarr_cl_push_memory(args, inputs[input]);
        gpuarr_cl_push_index(args, r->offsets[input], true);
    }
}

static void push_slide(gpuarr_cl_args *args, const gpuarr_slide *s, bool is_wide)
{
    const int64_t values[] = {s->pixels, s->windows, s->taps, s->stride, s->dilation, s->padding};
    for (int i = 0; i < GPUARR_COUNT_OF(values); i++)
        gpuarr_cl_push_index(args, values[i], is_wide);
}

static void render_windows(gpuarr_text *text, const void *what)
{
    static const char *const kinds[] = {
        [GPUARR_WINDOW_SUM] = "SUM",       [GPUARR_WINDOW_WEIGHTED] = "WEIGHTED",
        [GPUARR_WINDOW_CHOSEN] = "CHOSEN", [GPUARR_WINDOW_COLUMNS] = "COLUMNS",
        [GPUARR_WINDOW_MAX] = "MAX",       [GPUARR_WINDOW_CHOICE] = "CHOICE",
    };
    const windows_variant *v = what;
    render_types(text, &v->types);
    for (int kind = 0; kind < GPUARR_COUNT_OF(kinds); kind++)
        gpuarr_text_printf(text, "#define IS_%s %d\n", kinds[kind], kind == v->kind);
    gpuarr_text_printf(text, "#define TRANSPOSED %d\n#define PLANES %d\n", v->is_transposed,
                       v->planes);
    gpuarr_text_put(text, gpuarr_windows_cl);
}

static gpuarr_status launch_windows(gpuarr_cl_queue *queue, const gpuarr_convolution *r,
                                    void *const *inputs, void *output)
{
    const bool is_gpu = gpuarr_cl_wants_gpu_shape(queue);

    /* Unfolding stores at every tap, so it wants many work-items more than shared indices. */
    const bool unfolds =
        r->kind == GPUARR_WINDOW_COLUMNS && !r->is_transposed && gpuarr_taps_of(r) > 1;
    const windows_variant v = {types_for(r), (int)r->kind, r->is_transposed,
                               is_gpu && unfolds ? 1 : PLANES};
    const gpuarr_cl_source source = {
        .name = "windows",
        .group = gpuarr_cl_group_within(queue, is_gpu ? GPU_GROUP : CPU_GROUP, 0),
        .doubles = gpuarr_needs_doubles(r->dtype),
        .key = gpuarr_hash_bytes(&v, sizeof v),
        .render = render_windows,
        .variant = &v};

    gpuarr_cl_args args;
    push_inputs(&args, r, inputs, 2);
    gpuarr_cl_push_memory(&args, output);
    gpuarr_cl_push_index(&args, r->output_offset, true);
    gpuarr_cl_push_index(&args, r->images, v.types.is_wide);
    gpuarr_cl_push_index(&args, r->channels, v.types.is_wide);
    gpuarr_cl_push_index(&args, r->row_pitch, v.types.is_wide);
    gpuarr_cl_push_index(&args, r->plane_pitch, v.types.is_wide);
    push_slide(&args, &r->y, v.types.is_wide);
    push_slide(&args, &r->x, v.types.is_wide);
    const int64_t area = r->is_transposed ? r->y.pixels * r->x.pixels : gpuarr_windows_of(r);
    const int64_t items = gpuarr_div_up(r->channels, v.planes) * r->images * area;
    return gpuarr_cl_launch(queue, &source, &args, gpuarr_div_up(items, source.group));
}

/* The elements of local memory: a block's pixels, its weights, and a vector with a flag. */
static int stage_of(const filter_variant *v)
{
    if (v->block_x == 0)
        return 4;
    return (v->down * v->item_y + v->block_y - 1) * (v->across * v->item_x + v->block_x) +
           v->block_y * v->block_x + 4;
}

static void render_filter(gpuarr_text *text, const void *what)
{
    const filter_variant *v = what;
    render_types(text, &v->types);
    gpuarr_text_printf(text, "#define TILE_Y %d\n#define TILE_X %d\n#define STAGE %d\n",
                       v->down * v->item_y, v->across * v->item_x, stage_of(v));
    gpuarr_text_printf(text, "#define HAS_DRAFT %d\n#define IS_BATCH %d\n", v->has_draft,
                       v->is_batch);
    gpuarr_text_put(text, gpuarr_filter_cl);
    if (v->block_x == 0) {
        gpuarr_text_put(text, gpuarr_filter_cpu_cl);
        return;
    }
    gpuarr_text_printf(text, "#define ITEM_Y %d\n#define ITEM_X %d\n", v->item_y, v->item_x);
    gpuarr_text_printf(text, "#define BLOCK_Y %d\n#define BLOCK_X %d\n", v->block_y, v->block_x);
    gpuarr_text_put(text, gpuarr_filter_gpu_cl);
}

/* A small block leaves registers for more work-items. In a flat tile, they are three vectors apart,
 * which spreads them over the banks of local memory. */
static filter_variant filter_variant_for(const gpuarr_cl_queue *queue, const gpuarr_convolution *r)
{
    const types t = types_for(r);
    const bool has_draft = r->has_draft, is_batch = r->images * r->channels > 1;
    const int run = r->x.taps <= 8 ? 8 : 32, side = r->y.taps <= 4 && r->x.taps <= 4 ? 4 : 8;
    const filter_variant for_cpu = {t, 1, 1, 1, CPU_TILE, 0, 0, has_draft, is_batch};
    const filter_variant flat = {t, 1, 128, 1, 12, 1, run, has_draft, is_batch};
    const filter_variant square = {t, 4, 16, 4, 4, side, side, has_draft, is_batch};
    if (!gpuarr_cl_wants_gpu_shape(queue))
        return for_cpu;
    filter_variant v = r->y.windows < FLAT_BELOW ? flat : square;
    const int64_t room = queue->device->local_memory / gpuarr_dtypes[r->dtype].size;
    while ((int64_t)v.down * v.across > queue->largest_group || stage_of(&v) > room) {
        if (v.across == 1)
            return for_cpu;
        *(v.down > 1 ? &v.down : &v.across) /= 2;
    }
    return v;
}

static gpuarr_status launch_filter(gpuarr_cl_queue *queue, const gpuarr_convolution *r,
                                   void *const *inputs, void *output)
{
    const filter_variant v = filter_variant_for(queue, r);
    const gpuarr_cl_source source = {.name = "filter",
                                     .group = (int64_t)v.down * v.across,
                                     .doubles = gpuarr_needs_doubles(r->dtype),
                                     .key = gpuarr_hash_bytes(&v, sizeof v),
                                     .render = render_filter,
                                     .variant = &v};
    gpuarr_cl_args args;
    push_inputs(&args, r, inputs, 3);
    gpuarr_cl_push_memory(&args, output);
    gpuarr_cl_push_index(&args, r->is_reversed ? -1 : 1, false);
    gpuarr_cl_push_index(&args, r->channels, v.types.is_wide);
    push_slide(&args, &r->y, v.types.is_wide);
    push_slide(&args, &r->x, v.types.is_wide);
    const int64_t tiles = gpuarr_div_up(r->y.windows, (int64_t)v.down * v.item_y) *
                          gpuarr_div_up(r->x.windows, (int64_t)v.across * v.item_x);
    return gpuarr_cl_launch(queue, &source, &args, r->images * r->channels * tiles);
}

/* The filter's kernel takes a set of weights for each channel, and is much the faster where its
 * tiles are mostly full. */
static bool suits_filter(const gpuarr_convolution *r)
{
    return r->kind == GPUARR_WINDOW_WEIGHTED && r->y.stride == 1 && r->x.stride == 1 &&
           r->y.dilation == 1 && r->x.dilation == 1 &&
           r->x.windows >= (r->y.windows < FLAT_BELOW ? FLAT_FROM : SQUARE_FROM);
}

static gpuarr_slide backwards(const gpuarr_slide *s)
{
    return (gpuarr_slide){s->windows, s->pixels, s->taps, 1, 1, s->taps - 1 - s->padding};
}

/* The transpose of a filter is a filter too, with its weights reversed. */
static gpuarr_convolution as_filter(gpuarr_convolution r)
{
    r.kind = GPUARR_WINDOW_FILTER;
    if (r.is_transposed) {
        r.is_reversed = true;
        r.offsets[1] += gpuarr_taps_of(&r) - 1;
        r.y = backwards(&r.y);
        r.x = backwards(&r.x);
    }
    return r;
}

/* It does not depend on what is in use, since the chunks set the order of a sum. */
static int64_t layer_scratch(const gpuarr_cl_queue *queue)
{
    const gpuarr_pool *pool = &queue->backend.pool;
    return gpuarr_least(gpuarr_least(pool->limit / SCRATCH_SHARE, pool->largest),
                        gpuarr_cl_wants_gpu_shape(queue) ? GPU_SCRATCH : CPU_SCRATCH);
}

gpuarr_status gpuarr_cl_convolve(gpuarr_backend *backend, const gpuarr_convolution *request,
                                 void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    if (request->kind >= GPUARR_WINDOW_LAYER)
        return gpuarr_run_layer(backend, request, inputs, outputs[0], layer_scratch(queue));
    if (request->kind != GPUARR_WINDOW_FILTER && !suits_filter(request))
        return launch_windows(queue, request, inputs, outputs[0]);
    const gpuarr_convolution filter = as_filter(*request);
    return launch_filter(queue, &filter, inputs, outputs[0]);
}
