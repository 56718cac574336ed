/* The softmax, norms and comparisons of the language. */
#include <gpuarr.h>

#include "expr/convert.h"
#include "expr/functions/arguments.h"
#include "expr/lex.h"
#include "ops/norm.h"

#define CLOSE \
    "a: operand, b: operand, rtol: number = 1e-05, atol: number = 1e-08, equal_nan: bool = False"

static gpuarr_term softmax(const gpuarr_call *call)
{
    const gpuarr *x = call->args[0].array;
    return gpuarr_array_term(gpuarr_softmax_axes(x, GPUARR_AXES_OF(x, call->args[1])));
}

static gpuarr_term log_softmax(const gpuarr_call *call)
{
    const gpuarr *x = call->args[0].array;
    return gpuarr_array_term(gpuarr_log_softmax_axes(x, GPUARR_AXES_OF(x, call->args[1])));
}

/* Norms */

static bool is_order(const gpuarr_call_argument *ord, const char *word)
{
    return ord->term.kind == GPUARR_TERM_STRING && gpuarr_token_spells(ord->term.string, word);
}

/* The norm of the vectors along one axis, or of the matrices that two span. */
static gpuarr *norm_over(const gpuarr *x, const gpuarr_call_argument *ord, int count,
                         const int *axes, bool keepdims)
{
    if (count != 1 && count != 2)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "expected one or two axes, not %d", count);
    if (ord->none || (count == 2 && (is_order(ord, "fro") || is_order(ord, "f"))))
        return gpuarr_norm_axes(x, count, axes, keepdims, 2);
    if (count == 2 && is_order(ord, "nuc"))
        return gpuarr_nuclear_norm(x, axes[0], axes[1], keepdims);
    if (ord->term.kind == GPUARR_TERM_STRING)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the order '%.*s' is not supported for %s",
                                GPUARR_SHOWN(ord->term.string),
                                count == 1 ? "vectors" : "matrices");
    const gpuarr_term order = gpuarr_to_number(&ord->term);
    if (order.kind == GPUARR_TERM_FAILED)
        return NULL;
    return count == 1 ? gpuarr_norm_axes(x, 1, axes, keepdims, gpuarr_term_real(&order))
                      : gpuarr_matrix_norm(x, axes[0], axes[1], keepdims, gpuarr_term_real(&order));
}

static gpuarr_term norm(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr *x = args[0].array;
    if (args[1].none && args[2].none)
        return gpuarr_array_term(gpuarr_norm_axes(x, GPUARR_AXES_OF(x, args[2]), args[3].truth, 2));
    return gpuarr_array_term(
        gpuarr_named("norm", norm_over(x, &args[1], GPUARR_AXES_OF(x, args[2]), args[3].truth)));
}

static gpuarr_term vector_norm(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const gpuarr *x = args[0].array;
    gpuarr *result = gpuarr_norm_axes(x, GPUARR_AXES_OF(x, args[1]), args[2].truth,
                                      gpuarr_term_real(&args[3].term));
    return gpuarr_array_term(gpuarr_named("vector_norm", result));
}

static gpuarr_term matrix_norm(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    gpuarr *result = norm_over(args[0].array, &args[2], 2, (const int[]){-2, -1}, args[1].truth);
    return gpuarr_array_term(gpuarr_named("matrix_norm", result));
}

/* Comparisons */

static gpuarr_term isclose(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_isclose(args[0].array, args[1].array,
                                            gpuarr_term_real(&args[2].term),
                                            gpuarr_term_real(&args[3].term), args[4].truth));
}

/* Two numbers have no context, so their verdict is not reduced in the default one. */
static gpuarr_term allclose(const gpuarr_call *call)
{
    const gpuarr_term close = isclose(call);
    const gpuarr *verdicts = close.kind == GPUARR_TERM_FAILED
                                 ? NULL
                                 : gpuarr_to_array(call->work->ctx, &close, GPUARR_DTYPE_INVALID);
    return gpuarr_array_term(gpuarr_named("allclose", gpuarr_all(verdicts)));
}

static gpuarr_term array_equal(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    return gpuarr_array_term(gpuarr_array_equal(args[0].array, args[1].array, args[2].truth));
}

const gpuarr_function gpuarr_summary_functions[] = {
    {"softmax", "x, axis: axes = None", softmax, {0}},
    {"log_softmax", "x, axis: axes = None", log_softmax, {0}},

    {"norm", "x, ord: any = None, axis: axes = None, keepdims: bool = False", norm, {0}},
    {"vector_norm",
     "x, *, axis: axes = None, keepdims: bool = False, ord: number = 2",
     vector_norm,
     {0}},
    {"matrix_norm", "x, *, keepdims: bool = False, ord: any = None", matrix_norm, {0}},

    {"isclose", CLOSE, isclose, {0}},
    {"allclose", CLOSE, allclose, {0}},
    {"array_equal", "a1, a2, equal_nan: bool = False", array_equal, {0}},
    {0},
};
