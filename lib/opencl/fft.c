/* Fourier transforms on a device. VkFFT does complex lines, and the real ones that fit in a
 * work-group. It refuses longer odd ones and overwrites the input of others, so those become
 * complex transforms between passes of kernels/fft_reform.cl. */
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

/* As in kernels/fft_reform.cl. */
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

/* This scales only if `divides` is set, and then an inverse by its length. */
static gpuarr_status run_vkfft(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                               bool divides, void *input, void *output)
{
    const gpuarr_fft_chunk chunk = {
        .length = request->length,
        .lines = lines_in_chunk(request),
        .stride = request->inner,
        .dtype = request->dtype,
        .kind = request->kind,
        .divides = divides,
    };
    const int64_t real = gpuarr_dtypes[request->dtype].size, length = request->length;
    const bool is_from_real = request->kind == GPUARR_TRANSFORM_FROM_REAL;
    const bool is_to_real = request->kind == GPUARR_TRANSFORM_TO_REAL;
    const gpuarr_cl_fft_place places[] = {
        place_of(request, chunk.lines, input, request->offset, is_to_real ? length / 2 + 1 : length,
                 is_from_real ? real : 2 * real),
        place_of(request, chunk.lines, output, 0, is_from_real ? length / 2 + 1 : length,
                 is_to_real ? real : 2 * real)};
    const bool has_columns = request->inner > 1;
    return gpuarr_cl_fft_chunks(
        queue, &chunk, has_columns ? request->outer : 1,
        gpuarr_div_up(has_columns ? request->inner : request->outer, chunk.lines), places);
}

static void render_reform(gpuarr_text *text, const void *dtype)
{
    const char *real = gpuarr_dtypes[*(const gpuarr_dtype *)dtype].opencl;
    gpuarr_text_printf(text, "#define REAL %s\n#define COMPLEX %s2\n", real, real);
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
    const gpuarr_cl_source source = {
        .name = "fft_reform",
        .group = gpuarr_clamp(queue->device->largest_group, 1, REFORM_GROUP),
        .doubles = gpuarr_needs_doubles(request->dtype),
        .key = gpuarr_hash_bytes(&request->dtype, sizeof request->dtype),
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
    const gpuarr_value scale = {.f64 = request->scale};
    gpuarr_cl_push_value(&args, gpuarr_value_cast(scale, GPUARR_F64, request->dtype),
                         request->dtype);
    return gpuarr_cl_launch(queue, &source, &args, gpuarr_div_up(count, source.group));
}

static gpuarr_status transform_directly(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                        void *input, void *output)
{
    const bool divides =
        gpuarr_transform_is_inverse(request->kind) && request->scale == 1 / (double)request->length;
    GPUARR_TRY(run_vkfft(queue, request, divides, input, output));
    return divides || request->scale == 1 ? GPUARR_OK
                                          : reform(queue, SCALE, request, output, 0, output);
}

/* The complex transform that stands in for a real one. */
static gpuarr_transform stand_in(const gpuarr_transform *request, int64_t length)
{
    return (gpuarr_transform){request->dtype,
                              request->kind == GPUARR_TRANSFORM_TO_REAL ? GPUARR_TRANSFORM_INVERSE
                                                                        : GPUARR_TRANSFORM_FORWARD,
                              .outer = request->outer, .length = length, .inner = 1};
}

static gpuarr_status transform_in_pairs(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                        void *input, void *spare, void *output)
{
    gpuarr_transform pairs = stand_in(request, request->length / 2);
    if (request->kind == GPUARR_TRANSFORM_TO_REAL) {
        GPUARR_TRY(reform(queue, TANGLE, request, input, 2 * request->offset, spare));
        return run_vkfft(queue, &pairs, false, spare, output);
    }
    pairs.offset = request->offset / 2;
    GPUARR_TRY(run_vkfft(queue, &pairs, false, input, spare));
    return reform(queue, UNTANGLE, request, spare, 0, output);
}

static gpuarr_status transform_widened(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                       void *input, void *const spares[2], void *output)
{
    const bool is_inverse = request->kind == GPUARR_TRANSFORM_TO_REAL;
    const gpuarr_transform whole = stand_in(request, request->length);
    GPUARR_TRY(reform(queue, is_inverse ? WIDEN_HALF : WIDEN_REAL, request, input,
                      is_inverse ? 2 * request->offset : request->offset, spares[0]));
    GPUARR_TRY(run_vkfft(queue, &whole, false, spares[0], spares[1]));
    return reform(queue, is_inverse ? NARROW_REAL : NARROW_HALF, request, spares[1], 0, output);
}

gpuarr_status gpuarr_cl_fft(gpuarr_backend *backend, const gpuarr_transform *request,
                            void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const int64_t real_bytes = request->length * gpuarr_dtypes[request->dtype].size;
    const bool fits = gpuarr_is_smooth(request->length, GPUARR_LARGEST_DEVICE_RADIX) &&
                      2 * real_bytes + RESERVED_BYTES <= gpuarr_cl_fft_local_memory(queue->device);
    if (fits || !gpuarr_transform_is_real(request->kind))
        return transform_directly(queue, request, inputs[0], outputs[0]);

    /* A pair must be aligned as a complex number is. */
    const bool pairs_up = request->length % 2 == 0 &&
                          (request->kind == GPUARR_TRANSFORM_TO_REAL || request->offset % 2 == 0);
    const int64_t bytes = request->outer * real_bytes * (pairs_up ? 1 : 2);
    gpuarr_buffer *scratch = NULL;
    void *spares[2] = {gpuarr_pool_take_onto(&backend->pool, bytes, &scratch)};
    if (spares[0] && !pairs_up)
        spares[1] = gpuarr_pool_take_onto(&backend->pool, bytes, &scratch);
    gpuarr_status status = GPUARR_OK;
    if (!spares[!pairs_up])
        status = gpuarr_failure();
    else if (pairs_up)
        status = transform_in_pairs(queue, request, inputs[0], spares[0], outputs[0]);
    else
        status = transform_widened(queue, request, inputs[0], spares, outputs[0]);
    gpuarr_pool_give_all(scratch);
    return status;
}
