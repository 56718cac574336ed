/* Launching kernels/mosaic.cl, which serves every type of one size. */
#include "ir/mosaic.h"

#include <string.h>

#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/launch.h"
#include "opencl/routines.h"

enum {
    GROUP = 256
};

static void render(gpuarr_text *text, const void *size)
{
    gpuarr_text_printf(text, "#define ELEMENT %s\n", gpuarr_cl_word_type(*(const int *)size));
    gpuarr_text_fill(text, gpuarr_mosaic_cl, (const gpuarr_binding[]){{NULL, NULL}},
                     GPUARR_MOST_PIECES);
}

/* Four integers are as large as a complex128. */
static void push_four(gpuarr_cl_args *args, const int32_t four[4])
{
    gpuarr_value value;
    memcpy(&value, four, 4 * sizeof *four);
    gpuarr_cl_push_value(args, value, GPUARR_C128);
}

gpuarr_status gpuarr_cl_mosaic(gpuarr_backend *backend, const gpuarr_mosaic *request,
                               void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    if (!gpuarr_cl_wants_gpu_shape(queue))
        return gpuarr_mosaic_by_pieces(backend, request, inputs, outputs);
    const int size = gpuarr_dtypes[request->dtype].size;
    const gpuarr_cl_source source = {.name = "mosaic",
                                     .group = gpuarr_cl_group_within(queue, GROUP, 0),
                                     .key = gpuarr_hash_bytes(&size, sizeof size),
                                     .render = render,
                                     .variant = &size};
    gpuarr_cl_args args;
    args.count = 0;
    int64_t elements = 0;
    for (int i = 0; i < GPUARR_MOST_PIECES; i++) {
        const gpuarr_piece piece = i < request->count ? request->pieces[i] : (gpuarr_piece){0};
        gpuarr_cl_push_memory(&args, i < request->count ? inputs[i] : NULL);
        push_four(&args, piece.shape);
        push_four(&args, piece.from);
        push_four(&args, piece.to);
        elements += piece.shape[GPUARR_PIECE_RANK];
    }
    gpuarr_cl_push_memory(&args, outputs[0]);
    return gpuarr_cl_launch(queue, &source, &args, gpuarr_div_up(elements, source.group));
}
