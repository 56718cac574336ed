/* The rules of matrix products, which are products of transposed views. */
#include "autodiff/rule.h"

static const gpuarr *turned(const gpuarr *a)
{
    return gpuarr_swapaxes(a, -1, -2);
}

/* All the rows of a batch of matrices, as one matrix. */
static const gpuarr *stacked(const gpuarr *a)
{
    if (!a || a->node->rank == 2)
        return a;
    return gpuarr_reshape(a, 2, (const int64_t[]){-1, a->node->shape[a->node->rank - 1]});
}

/* `left` by `right`, laid out as the input is, so that an update reads both in one direction. */
static const gpuarr *product_for(const gpuarr_form *input, const gpuarr *left, const gpuarr *right)
{
    return input->is_transposed ? turned(gpuarr_matmul(turned(right), turned(left)))
                                : gpuarr_matmul(left, right);
}

/* Here both are matrices. One matrix that met a whole batch takes the batch into its product's
 * inner axis, which saves a gradient for each member, and their sum. */
static const gpuarr *of_left(const gpuarr_form *a, const gpuarr *b, const gpuarr *g)
{
    if (a->rank <= 2 && gpuarr_ndim(b) > 2)
        return product_for(a, turned(stacked(turned(g))), stacked(turned(b)));
    return product_for(a, g, turned(b));
}

static const gpuarr *of_right(const gpuarr *a, const gpuarr_form *b, const gpuarr *g)
{
    if (b->rank <= 2)
        return product_for(b, turned(stacked(a)), stacked(g));
    return product_for(b, turned(a), g);
}

static int rank_of(const gpuarr_backward *step, int input)
{
    return step->wanted[input] ? step->wanted[input]->rank : gpuarr_ndim(step->inputs[input]);
}

static void matmul(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *a = step->inputs[0], *b = step->inputs[1], *g = step->seeds[0];
    const gpuarr_form *left = step->wanted[0], *right = step->wanted[1];
    const bool is_row = rank_of(step, 0) == 1, is_column = rank_of(step, 1) == 1;
    const gpuarr *full = is_column ? gpuarr_expand_dims(g, -1) : g;
    full = is_row ? gpuarr_expand_dims(full, -2) : full;

    /* Beside a vector, the other's gradient is an outer product, which fuses. */
    if (left && is_column)
        gradients[0] = gpuarr_mul(is_row ? g : full, b);
    else if (left)
        gradients[0] = of_left(left, b, full);
    if (right && is_row)
        gradients[1] = is_column ? gpuarr_mul(a, g) : gpuarr_mul(gpuarr_expand_dims(a, 1), full);
    else if (right && is_column)
        gradients[1] = gpuarr_shaped_as(of_right(a, right, full), right);
    else if (right)
        gradients[1] = of_right(a, right, full);
}

/* With a batch on the right, dot multiplies the rows of `a` by its matrices side by side. */
static void dot(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_form *left = step->wanted[0], *right = step->wanted[1];
    const int64_t *shape = gpuarr_shape(step->seeds[0]);
    const int64_t rows = gpuarr_shape_size(rank_of(step, 0) - 1, shape);
    const gpuarr *g = gpuarr_reshape(step->seeds[0], 2, (const int64_t[]){rows, -1});
    if (left)
        gradients[0] = gpuarr_shaped_as(gpuarr_matmul(g, stacked(turned(step->inputs[1]))), left);
    if (right) {
        const int64_t k = right->shape[right->rank - 2], n = right->shape[right->rank - 1];
        const gpuarr *wide = gpuarr_matmul(turned(stacked(step->inputs[0])), g);
        const gpuarr *batch = gpuarr_reshape(wide, 3, (const int64_t[]){k, -1, n});
        gradients[1] = gpuarr_shaped_as(gpuarr_swapaxes(batch, 0, 1), right);
    }
}

const gpuarr_derivative gpuarr_product_derivatives[] = {
    {"matmul", matmul, {GPUARR_NEEDS_SECOND, GPUARR_NEEDS_FIRST}},
    {"dot", dot, {GPUARR_NEEDS_SECOND, GPUARR_NEEDS_FIRST}},
    {0},
};
