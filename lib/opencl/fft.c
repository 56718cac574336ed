/* Fourier transforms on a device. VkFFT does complex lines. With real ones it wastes half of its
 * work, refuses long odd ones, and overwrites the input of others. So a real line is:
 *
 *     short, or odd and smooth   VkFFT's, if it fits in a work-group
 *     even                       half as many complex numbers, untangled by the same work-group if
 *                                they fit in one, and else by a pass of kernels/fft_reform.cl
 *     odd                        as many complex numbers, between two such passes */
#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/fft_plan.h"
#include "opencl/launch.h"
#include "opencl/routines.h"

enum {
    SHORT_ROW = 1024, /* of which several share a work-group, */
    CHUNK_ROWS = 256, /* and so many a chunk */
    CHUNK_COLUMNS = 128,
    NARROW_CHUNK = 16,
    RESERVED_BYTES = 64, /* of local memory, which VkFFT leaves to some drivers */
    REFORM_GROUP = 256
};

/* Those of kernels/fft_reform.cl. */
typedef enum pass {
    SCALE,
    WIDEN_REAL,
    WIDEN_HALF,
    NARROW_REAL,
    NARROW_HALF,
    UNTANGLE,
    TANGLE
} pass;

/* The last chunk of a matrix repeats some of the work of the one before, so few lines get narrow
 * chunks. */
static int64_t lines_in_chunk(const gpuarr_transform *request)
{
    if (request->inner == 1)
        return request->length <= SHORT_ROW && request->outer >= CHUNK_ROWS ? CHUNK_ROWS : 1;
    return gpuarr_least(
        gpuarr_pow2_down(request->inner),
        gpuarr_clamp(gpuarr_pow2_up(request->inner) / 8, NARROW_CHUNK, CHUNK_COLUMNS));
}

/* For an array whose lines have `extent` elements of `size` bytes. */
static gpuarr_cl_fft_place place_of(const gpuarr_transform *request, int64_t chunk_lines,
                                    void *memory, int64_t offset, int64_t extent, int64_t size)
{
    const bool has_columns = request->inner > 1;
    const int64_t line = has_columns ? size : extent * size;
    const int64_t lines = has_columns ? request->inner : request->outer;
    return (gpuarr_cl_fft_place){memory, offset * size, extent * request->inner * size,
                                 chunk_lines * line, (lines - chunk_lines) * line};
}

static gpuarr_fft_chunk chunk_for(const gpuarr_transform *request)
{
    return (gpuarr_fft_chunk){request->length, lines_in_chunk(request), request->inner,
                              request->dtype, .kind = request->kind};
}

/* This leaves the results unscaled, unless the chunk divides or is paired. */
static gpuarr_status run_chunks(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                gpuarr_fft_chunk chunk, void *input, void *output)
{
    const int64_t real = gpuarr_dtypes[request->dtype].size, length = request->length;
    const bool is_from_real = request->kind == GPUARR_TRANSFORM_FROM_REAL;
    const bool is_to_real = request->kind == GPUARR_TRANSFORM_TO_REAL;
    const bool has_columns = request->inner > 1;
    const gpuarr_cl_fft_batch batch = {
        has_columns ? request->outer : 1,
        gpuarr_div_up(has_columns ? request->inner : request->outer, chunk.lines),
        request->scale,
        {place_of(request, chunk.lines, input, request->offset,
                  is_to_real ? length / 2 + 1 : length, is_from_real ? real : 2 * real),
         place_of(request, chunk.lines, output, 0, is_from_real ? length / 2 + 1 : length,
                  is_to_real ? real : 2 * real)}};
    return gpuarr_cl_fft_chunks(queue, &chunk, &batch);
}

static void render_reform(gpuarr_text *text, const void *dtype)
{
    gpuarr_cl_render_pairs(text, *(const gpuarr_dtype *)dtype);
    GPUARR_CL_DEFINE(text, SCALE);
    GPUARR_CL_DEFINE(text, WIDEN_REAL);
    GPUARR_CL_DEFINE(text, WIDEN_HALF);
    GPUARR_CL_DEFINE(text, NARROW_REAL);
    GPUARR_CL_DEFINE(text, NARROW_HALF);
    GPUARR_CL_DEFINE(text, TANGLE);
    gpuarr_text_put(text, gpuarr_fft_reform_cl);
}

/* The work-items for each line. */
static int64_t extent_of(pass which, const gpuarr_transform *request)
{
    const int64_t length = request->length, half = length / 2 + 1;
    if (which == SCALE)
        return request->kind == GPUARR_TRANSFORM_FROM_REAL ? 2 * half
               : request->kind == GPUARR_TRANSFORM_TO_REAL ? length
                                                           : 2 * length;
    return which == UNTANGLE || which == TANGLE ? length / 4 + 1
           : which == NARROW_HALF               ? half
                                                : length;
}

/* `offset` counts real numbers. The passes that widen do not scale. */
static gpuarr_status reform(gpuarr_cl_queue *queue, pass which, const gpuarr_transform *request,
                            void *input, int64_t offset, void *output)
{
    const gpuarr_cl_source source = {.name = "fft_reform",
                                     .group = gpuarr_cl_group_within(queue, REFORM_GROUP, 0),
                                     .doubles = gpuarr_needs_doubles(request->dtype),
                                     .key =
                                         gpuarr_hash_bytes(&request->dtype, sizeof request->dtype),
                                     .render = render_reform,
                                     .variant = &request->dtype};
    const int64_t extent = extent_of(which, request);
    const int64_t count = request->outer * request->inner * extent;
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, input);
    gpuarr_cl_push_index(&args, offset, true);
    gpuarr_cl_push_memory(&args, output);
    gpuarr_cl_push_index(&args, which, false);
    gpuarr_cl_push_index(&args, count, true);
    gpuarr_cl_push_index(&args, extent, true);
    gpuarr_cl_push_index(&args, request->length, true);
    gpuarr_cl_push_number(&args, request->scale, request->dtype);
    return gpuarr_cl_launch(queue, &source, &args, gpuarr_div_up(count, source.group));
}

static bool suits_vkfft(const gpuarr_cl_queue *queue)
{
    return queue->largest_group >= GPUARR_FFT_ITEMS_A_LINE;
}

static gpuarr_status transform_directly(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                        void *input, void *output)
{
    if (!suits_vkfft(queue))
        return gpuarr_cl_fft_passes(queue, request, input, output);
    gpuarr_fft_chunk chunk = chunk_for(request);
    chunk.divides =
        gpuarr_transform_is_inverse(request->kind) && request->scale == 1 / (double)request->length;
    GPUARR_TRY(run_chunks(queue, request, chunk, input, output));
    return chunk.divides || request->scale == 1 ? GPUARR_OK
                                                : reform(queue, SCALE, request, output, 0, output);
}

/* The unscaled complex transform that stands in for a real one. */
static gpuarr_status stand_in(gpuarr_cl_queue *queue, const gpuarr_transform *real, int64_t length,
                              void *input, int64_t offset, void *output)
{
    const gpuarr_transform request = {
        real->dtype, gpuarr_complex_kind(real->kind), offset, real->outer, length, .inner = 1,
        .scale = 1};
    return transform_directly(queue, &request, input, output);
}

static gpuarr_status transform_in_pairs(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                        void *input, void *output, gpuarr_buffer **scratch)
{
    const int64_t pairs = request->length / 2;
    const int64_t bytes = request->outer * request->length * gpuarr_dtypes[request->dtype].size;
    void *spare = gpuarr_pool_take_onto(&queue->backend.pool, bytes, scratch);
    if (!spare)
        return gpuarr_failure();
    if (request->kind == GPUARR_TRANSFORM_TO_REAL) {
        GPUARR_TRY(reform(queue, TANGLE, request, input, 2 * request->offset, spare));
        return stand_in(queue, request, pairs, spare, 0, output);
    }
    GPUARR_TRY(stand_in(queue, request, pairs, input, request->offset / 2, spare));
    return reform(queue, UNTANGLE, request, spare, 0, output);
}

static gpuarr_status transform_widened(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                       void *input, void *output, gpuarr_buffer **scratch)
{
    const bool is_inverse = request->kind == GPUARR_TRANSFORM_TO_REAL;
    const int64_t bytes = request->outer * request->length * 2 * gpuarr_dtypes[request->dtype].size;
    void *before = gpuarr_pool_take_onto(&queue->backend.pool, bytes, scratch);
    void *after = before ? gpuarr_pool_take_onto(&queue->backend.pool, bytes, scratch) : NULL;
    if (!after)
        return gpuarr_failure();
    GPUARR_TRY(reform(queue, is_inverse ? WIDEN_HALF : WIDEN_REAL, request, input,
                      is_inverse ? 2 * request->offset : request->offset, before));
    GPUARR_TRY(stand_in(queue, request, request->length, before, 0, after));
    return reform(queue, is_inverse ? NARROW_REAL : NARROW_HALF, request, after, 0, output);
}

/* Whether one work-group transforms so many complex numbers, and not by a convolution. */
static bool fits(const gpuarr_cl_queue *queue, gpuarr_dtype dtype, int64_t length)
{
    return suits_vkfft(queue) && gpuarr_is_smooth(length, GPUARR_LARGEST_DEVICE_RADIX) &&
           2 * length * gpuarr_dtypes[dtype].size + RESERVED_BYTES <=
               gpuarr_cl_fft_local_memory(queue);
}

gpuarr_status gpuarr_cl_fft(gpuarr_backend *backend, const gpuarr_transform *request,
                            void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    if (!gpuarr_transform_is_real(request->kind))
        return transform_directly(queue, request, inputs[0], outputs[0]);

    /* A pair must be aligned as a complex number is. */
    const bool pairs_up = request->length % 2 == 0 &&
                          (request->kind == GPUARR_TRANSFORM_TO_REAL || request->offset % 2 == 0);
    if (pairs_up && request->length > SHORT_ROW &&
        fits(queue, request->dtype, request->length / 2)) {
        gpuarr_fft_chunk chunk = chunk_for(request);
        chunk.is_paired = true;
        return run_chunks(queue, request, chunk, inputs[0], outputs[0]);
    }
    if (fits(queue, request->dtype, request->length))
        return transform_directly(queue, request, inputs[0], outputs[0]);
    gpuarr_buffer *scratch = NULL;
    const gpuarr_status status = (pairs_up ? transform_in_pairs : transform_widened)(
        queue, request, inputs[0], outputs[0], &scratch);
    gpuarr_pool_give_all(scratch);
    return status;
}
