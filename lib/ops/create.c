/* Scalars, constant arrays and ranges, none of which takes memory until it is evaluated. */
#include <gpuarr/create.h>

#include <math.h>

#include "host/host.h"
#include "ops/map.h"

static gpuarr *scalar(const char *operation, gpuarr_value value, gpuarr_dtype dtype)
{
    gpuarr_node *node = gpuarr_node_constant(NULL, value, dtype, 0, NULL);
    if (node)
        node->weak = true;
    return gpuarr_result(operation, node);
}

gpuarr *gpuarr_scalar(double value)
{
    return scalar("scalar", (gpuarr_value){.f64 = value}, GPUARR_F64);
}

gpuarr *gpuarr_scalar_int(int64_t value)
{
    return scalar("scalar_int", (gpuarr_value){.i64 = value}, GPUARR_I64);
}

gpuarr *gpuarr_scalar_uint(uint64_t value)
{
    return scalar("scalar_uint", (gpuarr_value){.u64 = value},
                  value > INT64_MAX ? GPUARR_U64 : GPUARR_I64);
}

gpuarr *gpuarr_scalar_complex(double real, double imag)
{
    return scalar("scalar_complex", (gpuarr_value){.c128 = {real, imag}}, GPUARR_C128);
}

gpuarr *gpuarr_scalar_bool(bool value)
{
    return scalar("scalar_bool", (gpuarr_value){.b8 = value}, GPUARR_BOOL);
}

static gpuarr *full(const char *operation, gpuarr_context *ctx, gpuarr_value value,
                    gpuarr_dtype given, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    if (!ctx)
        return GPUARR_PASS_NULL(operation);
    if (gpuarr_check_shape(operation, dtype, rank, shape) != GPUARR_OK ||
        gpuarr_check_fits(operation, value, given, dtype) != GPUARR_OK)
        return NULL;
    return gpuarr_result(
        operation,
        gpuarr_node_constant(ctx, gpuarr_value_cast(value, given, dtype), dtype, rank, shape));
}

gpuarr *gpuarr_full(gpuarr_context *ctx, double value, gpuarr_dtype dtype, int ndim,
                    const int64_t *shape)
{
    return full("full", ctx, (gpuarr_value){.f64 = value}, GPUARR_F64, dtype, ndim, shape);
}

gpuarr *gpuarr_full_int(gpuarr_context *ctx, int64_t value, gpuarr_dtype dtype, int ndim,
                        const int64_t *shape)
{
    return full("full_int", ctx, (gpuarr_value){.i64 = value}, GPUARR_I64, dtype, ndim, shape);
}

gpuarr *gpuarr_full_uint(gpuarr_context *ctx, uint64_t value, gpuarr_dtype dtype, int ndim,
                         const int64_t *shape)
{
    return full("full_uint", ctx, (gpuarr_value){.u64 = value}, GPUARR_U64, dtype, ndim, shape);
}

gpuarr *gpuarr_full_complex(gpuarr_context *ctx, double real, double imag, gpuarr_dtype dtype,
                            int ndim, const int64_t *shape)
{
    return full("full_complex", ctx, (gpuarr_value){.c128 = {real, imag}}, GPUARR_C128, dtype, ndim,
                shape);
}

gpuarr *gpuarr_zeros(gpuarr_context *ctx, gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    return full("zeros", ctx, (gpuarr_value){.i64 = 0}, GPUARR_I64, dtype, ndim, shape);
}

gpuarr *gpuarr_ones(gpuarr_context *ctx, gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    return full("ones", ctx, (gpuarr_value){.i64 = 1}, GPUARR_I64, dtype, ndim, shape);
}

/* The first, second and last elements of a range, in the type that they were given in. */
typedef struct range {
    gpuarr_dtype given;
    gpuarr_value first, second, last;
    int64_t count;
} range;

/* As NumPy does, this casts the first two elements, and goes on in steps of their difference. */
static gpuarr *arange(const char *operation, gpuarr_context *ctx, range ends, gpuarr_dtype dtype)
{
    if (gpuarr_check_shape(operation, dtype, 1, &ends.count) != GPUARR_OK)
        return NULL;
    if (dtype == GPUARR_BOOL)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "%s: a range cannot be of type bool", operation);
    if (ends.count > 0 &&
        (gpuarr_check_fits(operation, ends.first, ends.given, dtype) != GPUARR_OK ||
         gpuarr_check_fits(operation, ends.last, ends.given, dtype) != GPUARR_OK))
        return NULL;
    const gpuarr_value first = gpuarr_value_cast(ends.first, ends.given, dtype);
    if (ends.count <= 1)
        return gpuarr_result(operation, gpuarr_node_constant(ctx, first, dtype, 1, &ends.count));
    if (gpuarr_check_shape(operation, GPUARR_I64, 1, &ends.count) != GPUARR_OK)
        return NULL;
    const gpuarr_dtype working = gpuarr_computing_dtype(dtype);
    const gpuarr_value second = gpuarr_value_cast(ends.second, ends.given, dtype);
    const gpuarr_value step =
        gpuarr_host_apply(GPUARR_OP_SUB, working,
                          (const gpuarr_value[3]){gpuarr_value_cast(second, dtype, working),
                                                  gpuarr_value_cast(first, dtype, working)});

    const gpuarr_map_call like = {.ctx = ctx, .working = working, .rank = 1, .shape = {ends.count}};
    gpuarr_node *scaled = gpuarr_map_like(
        &like, GPUARR_OP_MUL, gpuarr_node_new(ctx, GPUARR_NODE_INDEX, GPUARR_I64, 1, like.shape),
        gpuarr_node_constant(NULL, step, working, 0, NULL));
    gpuarr_node *moved = gpuarr_map_like(&like, GPUARR_OP_ADD, scaled,
                                         gpuarr_node_constant(NULL, first, dtype, 0, NULL));
    return gpuarr_result(operation, gpuarr_map_cast(moved, dtype));
}

gpuarr *gpuarr_arange(gpuarr_context *ctx, double start, double stop, double step,
                      gpuarr_dtype dtype)
{
    if (!ctx)
        return GPUARR_PASS_NULL("arange");
    if (step == 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "arange: the step is 0");
    if (!isfinite(start) || !isfinite(stop) || !isfinite(step))
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_ARGUMENT,
            "arange: the start, stop and step must be finite, not %g, %g and %g", start, stop,
            step);
    /* The quotient may underflow where there is one element. */
    const double count =
        (step > 0 ? stop > start : stop < start) ? fmax(ceil((stop - start) / step), 1) : 0;
    if (count >= 0x1p63)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_LIMIT,
                                "arange: %g elements are too many: the size overflows 63 bits",
                                count);
    return arange("arange", ctx,
                  (range){GPUARR_F64,
                          {.f64 = start},
                          {.f64 = start + step},
                          {.f64 = start + (count - 1) * step},
                          (int64_t)count},
                  dtype);
}

gpuarr *gpuarr_arange_int(gpuarr_context *ctx, int64_t start, int64_t stop, int64_t step,
                          gpuarr_dtype dtype)
{
    if (!ctx)
        return GPUARR_PASS_NULL("arange_int");
    if (step == 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "arange_int: the step is 0");
    const uint64_t from = (uint64_t)start;
    const uint64_t by = (uint64_t)step;
    uint64_t count = 0;
    if (step > 0 ? stop > start : stop < start)
        count =
            1 + (step > 0 ? ((uint64_t)stop - from - 1) / by : (from - (uint64_t)stop - 1) / -by);
    if (count > INT64_MAX)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_LIMIT,
                                "arange_int: %g elements are too many: the size overflows 63 bits",
                                (double)count);
    return arange("arange_int", ctx,
                  (range){GPUARR_I64,
                          {.i64 = start},
                          {.i64 = (int64_t)(from + by)},
                          {.i64 = (int64_t)(from + (count - 1) * by)},
                          (int64_t)count},
                  dtype);
}
