/* Launching kernels/search.cl. */
#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/routines.h"
#include "opencl/sort.h"

enum {
    GPU_GROUP = 256,
    GPU_BATCH = 2,
    CPU_BATCH = 32
};

/* All that the source depends on. It is hashed, so it has no padding. */
typedef struct variant {
    gpuarr_cl_key_types types;
    int parts, batch;
} variant;

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    gpuarr_cl_render_keys(text, &v->types);
    gpuarr_text_printf(text, "#define PARTS %d\n#define BATCH %d\n", v->parts, v->batch);
    gpuarr_text_put(text, gpuarr_search_cl);
}

gpuarr_status gpuarr_cl_search(gpuarr_backend *backend, const gpuarr_search *request,
                               void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const bool is_gpu = gpuarr_cl_wants_gpu_shape(queue);
    const int parts = gpuarr_is_complex(request->dtype) ? 2 : 1;
    const int size = gpuarr_dtypes[request->dtype].size / parts;
    const variant v = {gpuarr_cl_key_types_for(size, request->length), parts,
                       is_gpu ? GPU_BATCH : CPU_BATCH};
    const gpuarr_cl_source source = {.name = "search",
                                     .group =
                                         is_gpu ? gpuarr_cl_group_within(queue, GPU_GROUP, 0) : 1,
                                     .key = gpuarr_hash_bytes(&v, sizeof v),
                                     .render = render,
                                     .variant = &v};

    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, inputs[0]);
    gpuarr_cl_push_index(&args, request->offsets[0], true);
    gpuarr_cl_push_index(&args, request->length, true);
    gpuarr_cl_push_memory(&args, inputs[1]);
    gpuarr_cl_push_index(&args, request->offsets[1], true);
    gpuarr_cl_push_index(&args, request->count, true);
    gpuarr_cl_push_index(&args, request->is_right, false);
    gpuarr_cl_push_memory(&args, outputs[0]);
    gpuarr_cl_push_coding(&args, &v.types, gpuarr_coding_to_compare(request->dtype));
    return gpuarr_cl_launch(queue, &source, &args,
                            gpuarr_div_up(request->count, source.group * v.batch));
}
