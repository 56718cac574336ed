/* Launching kernels/fft_pass.cl, once for each factor of a length. */
#include <inttypes.h>

#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/fft_plan.h"
#include "opencl/launch.h"

enum {
    LARGEST_FACTOR = 8192 /* the time grows with its square */
};

static void render(gpuarr_text *text, const void *dtype)
{
    gpuarr_cl_render_pairs(text, *(const gpuarr_dtype *)dtype);
    gpuarr_text_put(text, gpuarr_fft_pass_cl);
}

/* The next radix for what remains of a length: 4, or else its least factor. */
static int64_t radix_for(int64_t rest)
{
    int64_t radix = rest % 4 == 0 ? 4 : 2;
    while (radix < rest && rest % radix != 0)
        radix++;
    return gpuarr_least(radix, rest);
}

static gpuarr_status launch(gpuarr_cl_queue *queue, const gpuarr_transform *request, int64_t span,
                            int64_t radix, void *from, void *to)
{
    const gpuarr_dtype dtype = request->dtype;
    const gpuarr_cl_source source = {.name = "fft_pass",
                                     .group = queue->largest_group,
                                     .doubles = gpuarr_needs_doubles(dtype),
                                     .key = gpuarr_hash_bytes(&dtype, sizeof dtype),
                                     .render = render,
                                     .variant = &dtype};
    const int64_t count = request->outer * request->length * request->inner;
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, from);
    gpuarr_cl_push_index(&args, span == 1 ? request->offset : 0, true);
    gpuarr_cl_push_memory(&args, to);
    gpuarr_cl_push_index(&args, count, true);
    gpuarr_cl_push_index(&args, request->length, true);
    gpuarr_cl_push_index(&args, request->inner, true);
    gpuarr_cl_push_index(&args, span, true);
    gpuarr_cl_push_index(&args, radix, true);
    gpuarr_cl_push_number(&args, gpuarr_transform_is_inverse(request->kind) ? 1 : -1, dtype);
    gpuarr_cl_push_number(&args, span * radix == request->length ? request->scale : 1, dtype);
    return gpuarr_cl_launch(queue, &source, &args, gpuarr_div_up(count, source.group));
}

gpuarr_status gpuarr_cl_fft_passes(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                   void *input, void *output)
{
    const int64_t length = request->length;
    if (!gpuarr_is_smooth(length, LARGEST_FACTOR))
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "the work-groups of %s are too small for a length of %" PRId64
                           ", which has a prime factor over %d",
                           queue->device->info.name, length, LARGEST_FACTOR);
    int passes = 1;
    for (int64_t rest = length / radix_for(length); rest > 1; rest /= radix_for(rest))
        passes++;
    const int64_t count = request->outer * length * request->inner;
    gpuarr_buffer *spare =
        gpuarr_pool_take(&queue->backend.pool, count * 2 * gpuarr_dtypes[request->dtype].size);
    if (!spare)
        return gpuarr_failure();
    gpuarr_status status = GPUARR_OK;
    for (int64_t span = 1; status == GPUARR_OK && passes > 0; passes--) {
        const int64_t radix = radix_for(length / span);
        void *to = passes % 2 == 1 ? output : spare->memory;
        status = launch(queue, request, span, radix, input, to);
        input = to;
        span *= radix;
    }
    gpuarr_pool_give(spare);
    return status;
}
