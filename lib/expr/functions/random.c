/* The random functions of the language: the methods of NumPy's Generator. The language has no
 * state, so each call names its generator, and the same call gives the same numbers. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"

#define GENERATOR "seed: any, stream: any = 0, position: int = 0"

static gpuarr_status to_uint64(const char *name, const gpuarr_term *term, uint64_t *value)
{
    const gpuarr_term whole = gpuarr_to_integer(term);
    if (whole.kind == GPUARR_TERM_FAILED)
        return gpuarr_blame(name);
    if (!gpuarr_fits_uint64(whole.integer))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %g is not from 0 to 2**64 - 1", name,
                           gpuarr_term_real(&whole));
    *value = (uint64_t)whole.integer;
    return GPUARR_OK;
}

/* Calls `draw` with the generator of the three arguments from `first` on. */
static gpuarr_term drawn(const gpuarr_call *call, int first,
                         gpuarr *(*draw)(gpuarr_generator *generator, const gpuarr_call *call))
{
    const gpuarr_call_argument *args = call->args + first;
    uint64_t seed = 0;
    uint64_t stream = 0;
    if (to_uint64("seed", &args[0].term, &seed) != GPUARR_OK ||
        to_uint64("stream", &args[1].term, &stream) != GPUARR_OK) {
        gpuarr_blame(call->function->name);
        return GPUARR_FAILED_TERM;
    }
    gpuarr_generator *generator = gpuarr_generator_new(call->work->ctx, seed, stream);
    gpuarr *result = gpuarr_generator_set_position(generator, args[2].integer) == GPUARR_OK
                         ? draw(generator, call)
                         : NULL;
    gpuarr_generator_free(generator);
    return gpuarr_array_term(gpuarr_named(call->function->name, result));
}

#define SIZE(size) (size).none ? 0 : (size).count, (size).shape

static gpuarr *draw_random(gpuarr_generator *generator, const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_random_uniform(generator, 0, 1, gpuarr_dtype_or(&args[1], GPUARR_F64),
                                 SIZE(args[0]));
}

static gpuarr *draw_standard_normal(gpuarr_generator *generator, const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_random_normal(generator, 0, 1, gpuarr_dtype_or(&args[1], GPUARR_F64),
                                SIZE(args[0]));
}

static gpuarr *draw_bits(gpuarr_generator *generator, const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_random_bits(generator, gpuarr_dtype_or(&args[1], GPUARR_U64), SIZE(args[0]));
}

typedef gpuarr *(*distribution)(gpuarr_generator *, double, double, gpuarr_dtype, int,
                                const int64_t *);

/* The first two arguments as arrays, and the standard distribution in the shape that they need. */
static gpuarr *draw_for_arrays(gpuarr_generator *generator, const gpuarr_call *call,
                               distribution standard, const gpuarr *parameters[2])
{
    const gpuarr_dtype dtype = gpuarr_dtype_or(&call->args[3], GPUARR_F64);
    gpuarr_call_argument size = call->args[2];
    size.count = size.none ? 0 : size.count;
    for (int i = 0; i < 2; i++) {
        const gpuarr *given = gpuarr_to_array(call->work->ctx, &call->args[i].term, dtype);
        parameters[i] = size.none ? given : gpuarr_broadcast_to(given, size.count, size.shape);
        if (!parameters[i])
            return NULL;
    }
    const gpuarr *both = gpuarr_add(parameters[0], parameters[1]);
    return both ? standard(generator, 0, 1, dtype, gpuarr_ndim(both), gpuarr_shape(both)) : NULL;
}

static bool has_numbers(const gpuarr_call *call)
{
    return gpuarr_term_is_number(&call->args[0].term) && gpuarr_term_is_number(&call->args[1].term);
}

static gpuarr *draw_for_numbers(gpuarr_generator *generator, const gpuarr_call *call,
                                distribution draw)
{
    const gpuarr_call_argument *args = call->args;
    return draw(generator, gpuarr_term_real(&args[0].term), gpuarr_term_real(&args[1].term),
                gpuarr_dtype_or(&args[3], GPUARR_F64), SIZE(args[2]));
}

static gpuarr *draw_uniform(gpuarr_generator *generator, const gpuarr_call *call)
{
    if (has_numbers(call))
        return draw_for_numbers(generator, call, gpuarr_random_uniform);
    const gpuarr *bounds[2] = {NULL, NULL};
    const gpuarr *u = draw_for_arrays(generator, call, gpuarr_random_uniform, bounds);
    const gpuarr *x = gpuarr_add(gpuarr_mul(u, gpuarr_sub(bounds[1], bounds[0])), bounds[0]);
    return gpuarr_where(gpuarr_equal(x, bounds[1]), bounds[0], x);
}

static gpuarr *draw_normal(gpuarr_generator *generator, const gpuarr_call *call)
{
    if (has_numbers(call))
        return draw_for_numbers(generator, call, gpuarr_random_normal);
    const gpuarr *moments[2] = {NULL, NULL};
    const gpuarr *z = draw_for_arrays(generator, call, gpuarr_random_normal, moments);
    return gpuarr_add(gpuarr_mul(z, moments[1]), moments[0]);
}

/* With one bound, that is the upper. */
static gpuarr *draw_integers(gpuarr_generator *generator, const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr_term low = args[1].none ? gpuarr_int_term(0) : gpuarr_to_integer(&args[0].term);
    const gpuarr_term high = gpuarr_to_integer(&args[args[1].none ? 0 : 1].term);
    if (low.kind == GPUARR_TERM_FAILED || high.kind == GPUARR_TERM_FAILED)
        return NULL;
    const gpuarr_dtype dtype = gpuarr_dtype_or(&args[3], GPUARR_I64);
    const bool endpoint = args[4].truth;
    if (gpuarr_fits_int64(low.integer) && gpuarr_fits_int64(high.integer))
        return gpuarr_random_integers(generator, (int64_t)low.integer, (int64_t)high.integer,
                                      endpoint, dtype, SIZE(args[2]));
    /* The bound after a type's last value may itself need more than 64 bits. */
    const gpuarr_integer last = high.integer - (!endpoint && high.integer > 0);
    if (gpuarr_fits_int64(low.integer) && gpuarr_fits_int64(last))
        return gpuarr_random_integers(generator, (int64_t)low.integer, (int64_t)last, true, dtype,
                                      SIZE(args[2]));
    if (gpuarr_fits_uint64(low.integer) && gpuarr_fits_uint64(last) && low.integer <= last)
        return gpuarr_random_integers_uint(generator, (uint64_t)low.integer, (uint64_t)last, true,
                                           dtype, SIZE(args[2]));
    return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the range from %g to %g is %s",
                            gpuarr_term_real(&low), gpuarr_term_real(&high),
                            low.integer > last ? "empty" : "more than one type holds");
}

static gpuarr *draw_permutation(gpuarr_generator *generator, const gpuarr_call *call)
{
    const gpuarr_term *x = &call->args[0].term;
    if (x->kind != GPUARR_TERM_INT)
        return gpuarr_random_permutation_of(
            generator, gpuarr_to_array(call->work->ctx, x, GPUARR_DTYPE_INVALID),
            gpuarr_one_axis(&call->args[1]));
    int64_t count = 0;
    return gpuarr_to_int64(x, INT64_MAX, &count) == GPUARR_OK
               ? gpuarr_random_permutation(generator, count)
               : NULL;
}

static gpuarr_term fractions(const gpuarr_call *call)
{
    return drawn(call, 2, draw_random);
}

static gpuarr_term standard_normal(const gpuarr_call *call)
{
    return drawn(call, 2, draw_standard_normal);
}

static gpuarr_term bits(const gpuarr_call *call)
{
    return drawn(call, 2, draw_bits);
}

static gpuarr_term uniform(const gpuarr_call *call)
{
    return drawn(call, 4, draw_uniform);
}

static gpuarr_term normal(const gpuarr_call *call)
{
    return drawn(call, 4, draw_normal);
}

static gpuarr_term integers(const gpuarr_call *call)
{
    return drawn(call, 5, draw_integers);
}

static gpuarr_term permutation(const gpuarr_call *call)
{
    return drawn(call, 2, draw_permutation);
}

#define SIZE_AND_TYPE "size: shape = None, dtype: dtype = None, "
#define SIZE_THEN_TYPE "size: shape = None, *, dtype: dtype = None, "

const gpuarr_function gpuarr_random_functions[] = {
    {"random", SIZE_AND_TYPE "*, " GENERATOR, fractions, {0}},
    {"standard_normal", SIZE_AND_TYPE "*, " GENERATOR, standard_normal, {0}},
    {"random_bits", SIZE_AND_TYPE "*, " GENERATOR, bits, {0}},
    {"uniform", "low: any = 0.0, high: any = 1.0, " SIZE_THEN_TYPE GENERATOR, uniform, {0}},
    {"normal", "loc: any = 0.0, scale: any = 1.0, " SIZE_THEN_TYPE GENERATOR, normal, {0}},
    {"integers",
     "low: any, high: any = None, " SIZE_AND_TYPE "endpoint: bool = False, *, " GENERATOR,
     integers,
     {0}},
    {"permutation", "x: any, axis: int = 0, *, " GENERATOR, permutation, {0}},
    {0},
};
