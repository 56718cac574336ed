/* Rendering and launching kernels/compact.cl. */
#include "ir/compaction.h"
#include "kernels/embedded.h"
#include "opencl/launch.h"
#include "opencl/routines.h"

enum {
    GPU_GROUP = 256,
    GPU_RUN = 16,
    CPU_RUN = 64,
    LOCAL_BYTES = 64, /* for each work-item, at most */

    /* Rows are cut into strips of columns until each compute unit has this many groups. */
    GROUPS_PER_UNIT = 8,
    NARROWEST_STRIP = 32,
    WIDEST_STRIP = 1 << 16 /* a tile's rows then have fewer than 2^32 elements */
};

/* All that the source depends on. It is hashed, so it has no padding. */
typedef struct variant {
    int kind, is_flat, size, run;
} variant;

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    const char *job = v->kind == GPUARR_COMPACT_COUNTS      ? "COUNTS"
                      : v->kind == GPUARR_COMPACT_POSITIONS ? "POSITIONS"
                      : v->is_flat                          ? "ELEMENTS"
                                                            : "ROWS";
    gpuarr_text_printf(text, "#define %s\n#define RUN %d\n#define WORD %s\n", job, v->run,
                       gpuarr_cl_word_type(v->size));
    gpuarr_text_put(text, gpuarr_compact_cl);
}

static int64_t strip_width(const gpuarr_cl_device *device, int64_t width, int64_t segments)
{
    const int64_t wanted =
        gpuarr_div_up((int64_t)GROUPS_PER_UNIT * device->info.compute_units, segments);
    const int64_t even = gpuarr_div_up(width, wanted * NARROWEST_STRIP) * NARROWEST_STRIP;
    return gpuarr_least(even, WIDEST_STRIP);
}

gpuarr_status gpuarr_cl_compact(gpuarr_backend *backend, const gpuarr_compaction *request,
                                void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const int64_t group = gpuarr_cl_wants_gpu_shape(queue)
                              ? gpuarr_cl_group_within(queue, GPU_GROUP, LOCAL_BYTES)
                              : 1;
    const variant v = {.kind = (int)request->kind,
                       .is_flat = request->width == 1,
                       .size = gpuarr_dtypes[request->dtype].size,
                       .run = group > 1 ? GPU_RUN : CPU_RUN};
    const gpuarr_cl_source source = {.name = "compact",
                                     .group = group,
                                     .key = gpuarr_hash_bytes(&v, sizeof v),
                                     .render = render,
                                     .variant = &v};

    const int64_t segments = gpuarr_segment_count(request->length);
    const int64_t columns = strip_width(queue->device, request->width, segments);
    const int64_t strips = gpuarr_div_up(request->width, columns);
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, inputs[0]);
    gpuarr_cl_push_index(&args, request->length, true);
    gpuarr_cl_push_index(&args, gpuarr_segment_length(request->length), true);
    gpuarr_cl_push_memory(&args, outputs[0]);
    if (request->kind != GPUARR_COMPACT_COUNTS) {
        gpuarr_cl_push_memory(&args, inputs[1]);
        gpuarr_cl_push_memory(&args, request->kind == GPUARR_COMPACT_ROWS ? inputs[2] : NULL);
        gpuarr_cl_push_index(&args, request->offset, true);
        gpuarr_cl_push_index(&args, request->row_stride, true);
        gpuarr_cl_push_index(&args, request->column_stride, true);
        gpuarr_cl_push_index(&args, request->width, true);
        gpuarr_cl_push_index(&args, strips, true);
        gpuarr_cl_push_index(&args, columns, false);
    }
    return gpuarr_cl_launch(queue, &source, &args, segments * strips);
}
