/* The distributions. doc/random.md defines each to the last rounding, and none may ever change.
 * Parameters are scalars and no step is left out for a special value, so a loop compiles once. */
#include <float.h>
#include <gpuarr/index.h>
#include <gpuarr/sort.h>
#include <inttypes.h>
#include <math.h>

#include "ops/compose.h"
#include "ops/generator.h"

/* Steps. Each works in the type of `a`, takes over its references, and passes on a NULL. */

static gpuarr_node *apply(gpuarr_op op, gpuarr_node *a, gpuarr_node *b)
{
    const gpuarr_map_call like = a ? gpuarr_map_over(a, a->dtype) : (gpuarr_map_call){0};
    return gpuarr_map_like(&like, op, a, b);
}

static gpuarr_node *with_bits(gpuarr_op op, gpuarr_node *a, uint64_t b)
{
    return apply(op, a, gpuarr_node_constant(NULL, (gpuarr_value){.u64 = b}, GPUARR_U64, 0, NULL));
}

static gpuarr_node *with_real(gpuarr_op op, gpuarr_node *a, double b)
{
    return apply(op, a, gpuarr_node_constant(NULL, (gpuarr_value){.f64 = b}, GPUARR_F64, 0, NULL));
}

static gpuarr_node *again(gpuarr_node *a)
{
    return a ? gpuarr_node_retain(a) : NULL;
}

/* Bits as a float, by way of a signed type that holds them, which processors convert faster. */
static gpuarr_node *as_real(gpuarr_node *bits, gpuarr_dtype by, gpuarr_dtype dtype)
{
    return gpuarr_map_cast(gpuarr_map_cast(bits, by), dtype);
}

static gpuarr *finish(const gpuarr_draw *draw, gpuarr_node *node)
{
    return gpuarr_result(draw->operation, gpuarr_map_cast(node, draw->dtype));
}

static gpuarr *refuse_type(const gpuarr_draw *draw, const char *wanted)
{
    return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "%s: the type must be %s, not %s", draw->operation,
                            wanted, gpuarr_dtypes[draw->dtype].name);
}

/* Floats */

/* What a standard draw is multiplied by, has added, and is kept at or under. */
typedef struct scaling {
    double factor, offset, most;
} scaling;

/* The value before `x` in a type that holds it. */
static double preceding(double x, gpuarr_dtype dtype)
{
    if (dtype != GPUARR_F16)
        return dtype == GPUARR_F32 ? nextafterf((float)x, -INFINITY) : nextafter(x, -INFINITY);
    gpuarr_value half =
        gpuarr_value_cast((gpuarr_value){.f64 = x == 0 ? -0.0 : x}, GPUARR_F64, dtype);
    half.f16 = (uint16_t)(x > 0 ? half.f16 - 1 : half.f16 + 1);
    return gpuarr_value_cast(half, dtype, GPUARR_F64).f64;
}

static gpuarr_node *scaled(gpuarr_node *x, const scaling *by)
{
    return with_real(GPUARR_OP_ADD, with_real(GPUARR_OP_MUL, x, by->factor), by->offset);
}

static gpuarr *build_uniform(const gpuarr_draw *draw, const void *details)
{
    const scaling *by = details;
    const bool is_wide = draw->dtype == GPUARR_F64;
    const int digits = is_wide ? DBL_MANT_DIG : FLT_MANT_DIG;
    gpuarr_node *x = gpuarr_draw_bits(draw);
    x = with_bits(GPUARR_OP_RIGHT_SHIFT, x, (uint64_t)(32 * draw->words - digits));
    x = is_wide ? as_real(x, GPUARR_I64, GPUARR_F64) : as_real(x, GPUARR_I32, GPUARR_F32);
    x = scaled(with_real(GPUARR_OP_MUL, x, ldexp(1, -digits)), by);
    /* Rounding could reach the upper bound. */
    return finish(draw, with_real(GPUARR_OP_MINIMUM, x, by->most));
}

gpuarr *gpuarr_random_uniform(gpuarr_generator *generator, double low, double high,
                              gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    gpuarr_draw draw;
    if (gpuarr_draw_init(&draw, "random_uniform", generator, dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    if (!gpuarr_is_float(dtype))
        return refuse_type(&draw, "a real float");
    const double from = gpuarr_rounded_to(low, dtype);
    const double to = gpuarr_rounded_to(high, dtype);
    const double width = gpuarr_rounded_to(to - from, gpuarr_computing_dtype(dtype));
    if (!isfinite(width))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "random_uniform: the range from %g to %g is not finite in %s", low,
                                high, gpuarr_dtypes[dtype].name);
    if (low != high && from >= to)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "random_uniform: the range from %.17g to %.17g is empty in %s", low,
                                high, gpuarr_dtypes[dtype].name);
    const scaling by = {width, from, fmax(from, preceding(to, dtype))};
    return gpuarr_draw_with(&draw, dtype == GPUARR_F64 ? 2 : 1, build_uniform, &by);
}

/* Box and Muller's method: one coordinate of a point at a random distance and angle. Half a turn
 * about 0 gives the sines of a whole one, and keeps the small ones accurate. */
static gpuarr *build_normal(const gpuarr_draw *draw, const void *details)
{
    const gpuarr_dtype working = gpuarr_computing_dtype(draw->dtype);
    const bool is_wide = working == GPUARR_F64;
    const int digits = is_wide ? DBL_MANT_DIG : FLT_MANT_DIG;
    const uint64_t angle_mask = (UINT64_C(1) << digits) - 1;
    gpuarr_node *bits = gpuarr_draw_bits(draw);

    gpuarr_node *angle = is_wide ? gpuarr_draw_far_bits(draw) : again(bits);
    angle = with_bits(GPUARR_OP_AND, angle, angle_mask);
    angle = as_real(angle, is_wide ? GPUARR_I64 : GPUARR_I32, working);
    angle = with_real(GPUARR_OP_SUB, angle, (double)angle_mask / 2);
    angle = with_real(GPUARR_OP_MUL, angle, ldexp(M_PI, -digits));

    /* The bits that are set hide those of the angle, and keep the logarithm finite. */
    gpuarr_node *radius = with_bits(GPUARR_OP_RIGHT_SHIFT, bits, 1);
    radius = with_bits(GPUARR_OP_OR, radius, is_wide ? 1 : angle_mask >> 1);
    radius = with_real(GPUARR_OP_MUL, as_real(radius, GPUARR_I64, working), 0x1p-63);
    radius = with_real(GPUARR_OP_MUL, apply(GPUARR_OP_LOG, radius, NULL), -2);
    radius = apply(GPUARR_OP_SQRT, radius, NULL);

    gpuarr_node *z = apply(GPUARR_OP_MUL, radius, apply(GPUARR_OP_SIN, angle, NULL));
    return finish(draw, scaled(z, details));
}

gpuarr *gpuarr_random_normal(gpuarr_generator *generator, double mean, double deviation,
                             gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    gpuarr_draw draw;
    if (gpuarr_draw_init(&draw, "random_normal", generator, dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    if (!gpuarr_is_float(dtype))
        return refuse_type(&draw, "a real float");
    if (deviation < 0)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "random_normal: the deviation %g is negative", deviation);
    if (!isfinite(
            gpuarr_rounded_to(fabs(mean) + (dtype == GPUARR_F64 ? 9.4 : 7.5) * deviation, dtype)))
        return GPUARR_FAIL_NULL(
            GPUARR_ERROR_ARGUMENT,
            "random_normal: a mean of %g and a deviation of %g give values not finite in %s", mean,
            deviation, gpuarr_dtypes[dtype].name);
    return gpuarr_draw_with(&draw, 2, build_normal, &(scaling){deviation, mean, INFINITY});
}

/* Integers */

/* Modulo 2^64, in which signed and unsigned integers are alike. */
typedef struct interval {
    uint64_t first, last;
} interval;

/* The whole part of `count` times a random fraction of 128 bits. */
static gpuarr_node *far_below(const gpuarr_draw *draw, uint64_t count)
{
    gpuarr_node *bits = gpuarr_draw_bits(draw);
    gpuarr_node *rest = with_bits(GPUARR_OP_MUL, again(bits), count);
    gpuarr_node *more = with_bits(GPUARR_OP_MUL_HIGH, gpuarr_draw_far_bits(draw), count);
    gpuarr_node *carry = apply(GPUARR_OP_GREATER, more, apply(GPUARR_OP_INVERT, rest, NULL));
    return apply(GPUARR_OP_ADD, with_bits(GPUARR_OP_MUL_HIGH, bits, count), carry);
}

static gpuarr *build_integers(const gpuarr_draw *draw, const void *details)
{
    const interval *range = details;
    const uint64_t count = range->last - range->first + 1;
    gpuarr_node *x = count > UINT64_C(1) << 32 ? far_below(draw, count)
                     : count > 0 ? with_bits(GPUARR_OP_MUL_HIGH, gpuarr_draw_bits(draw), count)
                                 : gpuarr_draw_bits(draw);
    return finish(draw, with_bits(GPUARR_OP_ADD, x, range->first));
}

/* The bounds are of type `given`, and in order. */
static gpuarr *integers(gpuarr_draw *draw, gpuarr_dtype given, interval range)
{
    if (gpuarr_is_inexact(draw->dtype))
        return refuse_type(draw, "an integer or bool");
    if (draw->dtype == GPUARR_BOOL && (range.first > 1 || range.last > 1))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: bool holds only 0 and 1",
                                draw->operation);
    const gpuarr_value ends[] = {{.u64 = range.first}, {.u64 = range.last}};
    for (int i = 0; i < 2; i++)
        if (gpuarr_check_fits(draw->operation, ends[i], given, draw->dtype) != GPUARR_OK)
            return NULL;
    return gpuarr_draw_with(draw, 2, build_integers, &range);
}

gpuarr *gpuarr_random_integers(gpuarr_generator *generator, int64_t low, int64_t high,
                               bool endpoint, gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    gpuarr_draw draw;
    if (gpuarr_draw_init(&draw, "random_integers", generator, dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    if (endpoint ? low > high : low >= high)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "%s: the range from %" PRId64 " to %" PRId64 " is empty",
                                draw.operation, low, high);
    return integers(&draw, GPUARR_I64, (interval){(uint64_t)low, (uint64_t)high - !endpoint});
}

gpuarr *gpuarr_random_integers_uint(gpuarr_generator *generator, uint64_t low, uint64_t high,
                                    bool endpoint, gpuarr_dtype dtype, int ndim,
                                    const int64_t *shape)
{
    gpuarr_draw draw;
    if (gpuarr_draw_init(&draw, "random_integers_uint", generator, dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    if (endpoint ? low > high : low >= high)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "%s: the range from %" PRIu64 " to %" PRIu64 " is empty",
                                draw.operation, low, high);
    return integers(&draw, GPUARR_U64, (interval){low, high - !endpoint});
}

static gpuarr *build_bits(const gpuarr_draw *draw, const void *details)
{
    (void)details;
    return finish(draw, gpuarr_draw_bits(draw));
}

gpuarr *gpuarr_random_bits(gpuarr_generator *generator, gpuarr_dtype dtype, int ndim,
                           const int64_t *shape)
{
    gpuarr_draw draw;
    if (gpuarr_draw_init(&draw, "random_bits", generator, dtype, ndim, shape) != GPUARR_OK)
        return NULL;
    if (dtype != GPUARR_U32 && dtype != GPUARR_U64)
        return refuse_type(&draw, "uint32 or uint64");
    return gpuarr_draw_with(&draw, dtype == GPUARR_U64 ? 2 : 1, build_bits, NULL);
}

/* Permutations */

typedef struct shuffling {
    const gpuarr *a; /* or NULL for the order itself */
    int axis;
} shuffling;

static gpuarr *build_permutation(const gpuarr_draw *draw, const void *details)
{
    const shuffling *of = details;
    gpuarr_scope *scope = gpuarr_compose_begin(draw->operation, 0, NULL);
    if (!scope)
        return NULL;
    const gpuarr *order = gpuarr_argsort_axis(build_bits(draw, NULL), 0);
    return gpuarr_compose_end(draw->operation, scope,
                              of->a ? gpuarr_take_axis(of->a, order, of->axis) : order);
}

static gpuarr *permutation(const char *operation, gpuarr_generator *generator, int64_t count,
                           shuffling of)
{
    gpuarr_draw draw;
    if (gpuarr_draw_init(&draw, operation, generator, GPUARR_U64, 1, &count) != GPUARR_OK)
        return NULL;
    return gpuarr_draw_with(&draw, 2, build_permutation, &of);
}

gpuarr *gpuarr_random_permutation(gpuarr_generator *generator, int64_t count)
{
    return permutation("random_permutation", generator, count, (shuffling){0});
}

gpuarr *gpuarr_random_permutation_of(gpuarr_generator *generator, const gpuarr *a, int axis)
{
    const char *operation = "random_permutation_of";
    if (!generator || !a)
        return GPUARR_PASS_NULL(operation);
    if (gpuarr_check_axis(operation, a->node, &axis) != GPUARR_OK)
        return NULL;
    return permutation(operation, generator, a->node->shape[axis], (shuffling){a, axis});
}
