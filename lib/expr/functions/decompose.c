/* The functions of the language that come from numpy.linalg's decompositions. */
#include <gpuarr.h>

#include "expr/functions/arguments.h"

static gpuarr_term pair_from(const gpuarr_call *call, const gpuarr *a,
                             gpuarr_status (*operation)(const gpuarr *, gpuarr **, gpuarr **))
{
    gpuarr *both[2] = {NULL};
    operation(a, &both[0], &both[1]);
    return gpuarr_arrays_term(call->work, 2, both);
}

static bool is_oblong(const gpuarr *a)
{
    const gpuarr_node *node = a->node;
    return node->rank >= 2 && node->shape[node->rank - 2] != node->shape[node->rank - 1];
}

static gpuarr_term svd(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    if (!args[2].truth)
        return gpuarr_array_term(gpuarr_named("svd", gpuarr_svdvals(args[0].array)));
    if (args[1].truth && is_oblong(args[0].array))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_ARGUMENT,
                                "svd: only the thin form is computed, so full_matrices=True needs "
                                "square matrices, not shape %s",
                                GPUARR_SHAPE_OF(args[0].array->node));
    gpuarr *parts[3] = {NULL};
    gpuarr_svd(args[0].array, &parts[0], &parts[1], &parts[2]);
    return gpuarr_arrays_term(call->work, 3, parts);
}

/* What is no square matrix is left as it is, for the error to show its shape. */
static gpuarr *turned(gpuarr *a)
{
    return a && a->node->rank >= 2 && !is_oblong(a) ? gpuarr_swapaxes(a, -1, -2) : a;
}

static gpuarr_term cholesky(const gpuarr_call *call)
{
    gpuarr *a = call->args[0].array;
    return gpuarr_array_term(call->args[1].truth ? turned(gpuarr_cholesky(turned(a)))
                                                 : gpuarr_cholesky(a));
}

static gpuarr_term slogdet(const gpuarr_call *call)
{
    return pair_from(call, call->args[0].array, gpuarr_slogdet);
}

static gpuarr_term qr(const gpuarr_call *call)
{
    const int mode = gpuarr_choose(call, 1, "mode", (const char *const[]){"reduced", "r", NULL});
    if (mode < 0)
        return GPUARR_FAILED_TERM;
    const gpuarr_term both = pair_from(call, call->args[0].array, gpuarr_qr);
    return mode == 1 && both.kind == GPUARR_TERM_TUPLE ? both.items[1] : both;
}

/* The first argument, with the triangle that the second names as its lower one. */
static const gpuarr *hermitian(const gpuarr_call *call)
{
    const int choice =
        gpuarr_choose(call, 1, "UPLO", (const char *const[]){"L", "U", "l", "u", NULL});
    gpuarr *a = call->args[0].array;
    if (choice < 0 || choice % 2 == 0)
        return choice < 0 ? NULL : a;
    return turned(gpuarr_is_complex(a->node->dtype) ? gpuarr_conj(a) : a);
}

static gpuarr_term eigh(const gpuarr_call *call)
{
    return pair_from(call, hermitian(call), gpuarr_eigh);
}

static gpuarr_term eigvalsh(const gpuarr_call *call)
{
    return gpuarr_array_term(gpuarr_eigvalsh(hermitian(call)));
}

/* As in NumPy, a negative `rcond` stands for epsilon, and there are residuals only for a tall
 * matrix of full rank. So for a tall one the rank is read at once. */
static gpuarr_term lstsq(const gpuarr_call *call)
{
    const gpuarr_call_argument *args = call->args;
    const double given = args[2].none ? 0 : gpuarr_term_real(&args[2].term);
    const double rcond = args[2].none ? -1 : given < 0 ? 0 : given;
    gpuarr *all[4] = {NULL};
    if (gpuarr_lstsq_all(args[0].array, args[1].array, rcond, &all[0], &all[1], &all[2], &all[3]) !=
        GPUARR_OK)
        return GPUARR_FAILED_TERM;
    const int64_t *shape = gpuarr_shape(args[0].array);
    int64_t rank = -1;
    if (shape[0] > shape[1] && gpuarr_item_int(all[2], &rank) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    if (rank != shape[1])
        all[1] = gpuarr_slice_axis(all[1], 0, 0, 0, 1);
    return gpuarr_arrays_term(call->work, 4, all);
}

const gpuarr_function gpuarr_decompose_functions[] = {
    {"svd", "a, full_matrices: bool = False, compute_uv: bool = True", svd, {0}},
    {"svdvals", "x", gpuarr_apply_unary, {.unary = gpuarr_svdvals}},
    {"solve", "a, b", gpuarr_apply_binary, {.binary = gpuarr_solve}},
    {"inv", "a", gpuarr_apply_unary, {.unary = gpuarr_inv}},
    {"cholesky", "a, *, upper: bool = False", cholesky, {0}},
    {"det", "a", gpuarr_apply_unary, {.unary = gpuarr_det}},
    {"slogdet", "a", slogdet, {0}},
    {"qr", "a, mode: any = 'reduced'", qr, {0}},
    {"eigh", "a, UPLO: any = 'L'", eigh, {0}},
    {"eigvalsh", "a, UPLO: any = 'L'", eigvalsh, {0}},
    {"lstsq", "a, b, rcond: number = None", lstsq, {0}},
    {0},
};
