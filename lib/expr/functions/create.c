/* The functions of the language that make arrays and plain numbers. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"

#define MAKE(function) "shape: shape, dtype: dtype = None", make, .operation.make = (function)
#define MAKE_LIKE(function) "a, dtype: dtype = None", make_like, .operation.make = (function)

static gpuarr_term array(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_to_array(call->work->ctx, &args[0].term, args[1].dtype));
}

static gpuarr_term make(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(call->function->operation.make(
        call->work->ctx, gpuarr_dtype_or(&args[1], GPUARR_F64), args[0].count, args[0].shape));
}

static gpuarr_term make_like(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    const gpuarr_dtype dtype = gpuarr_dtype_or(&call->args[1], gpuarr_dtype_of(a));
    return gpuarr_array_term(
        call->function->operation.make(call->work->ctx, dtype, gpuarr_ndim(a), gpuarr_shape(a)));
}

static gpuarr_term fill(const gpuarr_call *call, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    const gpuarr *value = gpuarr_to_array(call->work->ctx, &call->args[1].term, dtype);
    return gpuarr_array_term(gpuarr_broadcast_to(value, rank, shape));
}

static gpuarr_term full(const gpuarr_call *call)
{
    return fill(call, call->args[2].dtype, call->args[0].count, call->args[0].shape);
}

static gpuarr_term full_like(const gpuarr_call *call)
{
    const gpuarr *a = call->args[0].array;
    return fill(call, gpuarr_dtype_or(&call->args[2], gpuarr_dtype_of(a)), gpuarr_ndim(a),
                gpuarr_shape(a));
}

static gpuarr_term arange(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    if (args[0].none && args[1].none)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "arange: 'stop' is missing");
    const gpuarr_term start = args[0].none || args[1].none ? gpuarr_int_term(0) : args[0].term;
    const gpuarr_term stop = args[1].none ? args[0].term : args[1].term;
    const gpuarr_term step = args[2].none ? gpuarr_int_term(1) : args[2].term;

    const gpuarr_term *const bounds[] = {&start, &stop, &step};
    bool integers = true;
    for (int i = 0; i < 3; i++)
        integers &= gpuarr_term_is_integer(bounds[i]) && gpuarr_fits_int64(bounds[i]->integer);
    gpuarr_context *ctx = call->work->ctx;
    if (integers)
        return gpuarr_array_term(gpuarr_arange_int(ctx, (int64_t)start.integer,
                                                   (int64_t)stop.integer, (int64_t)step.integer,
                                                   gpuarr_dtype_or(&args[3], GPUARR_I64)));
    return gpuarr_array_term(gpuarr_arange(ctx, gpuarr_term_real(&start), gpuarr_term_real(&stop),
                                           gpuarr_term_real(&step),
                                           gpuarr_dtype_or(&args[3], GPUARR_F64)));
}

static gpuarr_term plain_float(const gpuarr_call *call)
{
    return gpuarr_float_term(gpuarr_term_real(&call->args[0].term));
}

static gpuarr_term plain_int(const gpuarr_call *call)
{
    const gpuarr_term *x = &call->args[0].term;
    if (gpuarr_term_is_integer(x))
        return gpuarr_int_term(x->integer);
    const gpuarr *whole = gpuarr_to_array(call->work->ctx, x, GPUARR_I64);
    return whole ? gpuarr_int_term((int64_t)x->real) : GPUARR_FAILED_TERM;
}

/* Plain numbers count as weak scalars. An inexact type need only hold each integer type, and not
 * their common one: float16 holds int8 and uint8, but not int16. */
static gpuarr_term result_type(const gpuarr_call *call)
{
    gpuarr_dtype strong = GPUARR_BOOL;
    gpuarr_dtype weak = GPUARR_BOOL;
    gpuarr_dtype lifted = GPUARR_BOOL;
    bool has_inexact = false;
    for (int i = 0; i < 4 && (i == 0 || !call->args[i].none); i++) {
        const gpuarr_term *term = &call->args[i].term;
        gpuarr_dtype dtype = GPUARR_DTYPE_INVALID;
        if (term->kind == GPUARR_TERM_DTYPE || term->kind == GPUARR_TERM_STRING)
            gpuarr_to_dtype(term, &dtype);
        else
            dtype = gpuarr_dtype_of(gpuarr_to_operand(call->work->ctx, term));
        if (dtype == GPUARR_DTYPE_INVALID)
            return (gpuarr_blame("result_type"), GPUARR_FAILED_TERM);
        if (gpuarr_term_is_scalar(term)) {
            weak = gpuarr_promote_weak(weak, dtype);
        } else {
            lifted = gpuarr_promote(lifted, gpuarr_lift(dtype, GPUARR_KIND_FLOAT));
            has_inexact |= gpuarr_is_inexact(dtype);
            strong = gpuarr_promote(strong, dtype);
        }
    }
    return gpuarr_dtype_term(gpuarr_promote_weak(has_inexact ? lifted : strong, weak));
}

const gpuarr_function gpuarr_create_functions[] = {
    {"array", "object: any, dtype: dtype = None", array, {0}},
    {"asarray", "a: any, dtype: dtype = None", array, {0}},
    {"zeros", MAKE(gpuarr_zeros)},
    {"ones", MAKE(gpuarr_ones)},
    {"full", "shape: shape, fill_value: any, dtype: dtype = None", full, {0}},
    {"zeros_like", MAKE_LIKE(gpuarr_zeros)},
    {"ones_like", MAKE_LIKE(gpuarr_ones)},
    {"full_like", "a, fill_value: any, dtype: dtype = None", full_like, {0}},
    {"arange",
     "start: number = None, stop: number = None, step: number = None, dtype: dtype = None",
     arange,
     {0}},

    {"result_type", "a: any, b: any = None, c: any = None, d: any = None", result_type, {0}},
    {"float", "x: number", plain_float, {0}},
    {"int", "x: number", plain_int, {0}},
    {0},
};
