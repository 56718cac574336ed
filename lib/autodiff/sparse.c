/* The rule of a sparse product, whose inputs are the values, the dense operand and the sparsity.
 * All else that is done with sparse matrices is composed of operations that have rules. */
#include "autodiff/rule.h"
#include "ops/sparsity.h"

/* Of g @ b.T, only the elements at the places of the entries. */
static const gpuarr *of_values(const gpuarr_sparsity *s, const gpuarr *b, const gpuarr *g)
{
    const gpuarr *rows = gpuarr_rows_of_entries(s->ctx, s->offsets, s->entries);
    const gpuarr *terms =
        gpuarr_mul(gpuarr_take_axis(g, rows, 0), gpuarr_take_axis(b, s->column_indices, 0));
    return gpuarr_ndim(terms) == 2 ? gpuarr_sum_axes(terms, 1, (const int[]){1}, false) : terms;
}

static const gpuarr *of_dense(gpuarr_sparsity *s, const gpuarr *values, const gpuarr *g)
{
    gpuarr_sparsity *transposed = gpuarr_sparsity_transposed(s);
    if (!transposed)
        return NULL;
    return gpuarr_sparsity_multiply(transposed, gpuarr_take(values, transposed->origins), g);
}

static void product(const gpuarr_backward *step, const gpuarr **gradients)
{
    gpuarr_sparsity *sparsity = gpuarr_sparsity_unwrap(step->inputs[2]);
    if (step->wanted[0])
        gradients[0] = of_values(sparsity, step->inputs[1], step->seeds[0]);
    if (step->wanted[1])
        gradients[1] = of_dense(sparsity, step->inputs[0], step->seeds[0]);
}

const gpuarr_derivative gpuarr_sparse_derivatives[] = {
    {"sparse_matmul",
     product,
     {GPUARR_NEEDS_SECOND | GPUARR_NEEDS_OTHERS, GPUARR_NEEDS_FIRST | GPUARR_NEEDS_OTHERS,
      GPUARR_IS_FLAT}},
    {0},
};
