/* The rules of decompositions and linear systems, for real matrices. A' is the transpose of A. */
#include "autodiff/rule.h"
#include "ops/decomposing.h"

static const gpuarr *turned(const gpuarr *a)
{
    return gpuarr_swapaxes(a, -1, -2);
}

/* Each of a batch of vectors as one row, or as one column; and of numbers as a matrix. */
static const gpuarr *as_row(const gpuarr *a)
{
    return gpuarr_expand_dims(a, -2);
}

static const gpuarr *as_column(const gpuarr *a)
{
    return gpuarr_expand_dims(a, -1);
}

static const gpuarr *as_matrix(const gpuarr *a)
{
    return as_column(as_column(a));
}

static const gpuarr *seed_or_zeros(const gpuarr_backward *step, int output)
{
    const gpuarr *like = step->outputs[output];
    return step->seeds[output] ? step->seeds[output]
                               : gpuarr_zeros(step->ctx, gpuarr_dtype_of(like), gpuarr_ndim(like),
                                              gpuarr_shape(like));
}

static const gpuarr *skew(const gpuarr *a)
{
    return gpuarr_sub(a, turned(a));
}

/* For a method that reads a lower triangle: each element below the diagonal stood for two. */
static const gpuarr *folded(const gpuarr *g)
{
    return gpuarr_add(gpuarr_tril(g, 0), gpuarr_tril(turned(g), -1));
}

/* The symmetric matrix with the lower triangle of `a`. */
static const gpuarr *mirrored(const gpuarr *a)
{
    return gpuarr_add(gpuarr_tril(a, 0), turned(gpuarr_tril(a, -1)));
}

static void solve(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *of_sides = gpuarr_solve(turned(step->inputs[0]), step->seeds[0]);
    if (step->wanted[0])
        gradients[0] = gpuarr_neg(gpuarr_matmul(of_sides, turned(step->outputs[0])));
    if (step->wanted[1])
        gradients[1] = of_sides;
}

static void inv(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *x = turned(step->outputs[0]);
    gradients[0] = gpuarr_neg(gpuarr_matmul(gpuarr_matmul(x, step->seeds[0]), x));
}

/* For a symmetric change it is inv(L') M inv(L) / 2, where M mirrors L' G. */
static void cholesky(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *upper = turned(step->outputs[0]);
    const gpuarr *half = gpuarr_solve(upper, mirrored(gpuarr_matmul(upper, step->seeds[0])));
    gradients[0] = folded(gpuarr_mul(gpuarr_solve(upper, turned(half)), gpuarr_scalar(0.5)));
}

static void det(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *factor = as_matrix(gpuarr_mul(step->seeds[0], step->outputs[0]));
    gradients[0] = gpuarr_mul(factor, turned(gpuarr_inv(step->inputs[0])));
}

static void slogdet(const gpuarr_backward *step, const gpuarr **gradients)
{
    gradients[0] = step->seeds[1]
                       ? gpuarr_mul(as_matrix(step->seeds[1]), turned(gpuarr_inv(step->inputs[0])))
                       : gpuarr_zeros_for(step->ctx, step->wanted[0]);
}

/* U diag(g) Vh */
static const gpuarr *of_values(const gpuarr *u, const gpuarr *g, const gpuarr *vh)
{
    return gpuarr_matmul(gpuarr_mul(u, as_row(g)), vh);
}

/* What the seed `g` of the vectors U gives, where A = U S Vh. They turn towards one another as the
 * gaps between their values allow, and if U is tall, out of their span too.
 *
 * Vectors that share a value have no derivative. A function of their span does, as does one that
 * leaves them out, and for those what is divided by a gap of 0 is 0 too. So it is in eigh. */
static const gpuarr *of_vectors(const gpuarr *u, const gpuarr *s, const gpuarr *vh, const gpuarr *g)
{
    const gpuarr *row = as_row(s), *column = as_column(s), *within = gpuarr_matmul(turned(u), g);
    const gpuarr *turns = gpuarr_mul(gpuarr_quotient_or_zero(skew(within), gpuarr_sub(row, column)),
                                     gpuarr_quotient_or_zero(row, gpuarr_add(row, column)));
    const gpuarr *left = gpuarr_matmul(u, turns);
    if (gpuarr_size(within) < gpuarr_size(u))
        left =
            gpuarr_add(left, gpuarr_quotient_or_zero(gpuarr_sub(g, gpuarr_matmul(u, within)), row));
    return gpuarr_matmul(left, vh);
}

static void svd(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *u = step->outputs[0], *s = step->outputs[1], *vh = step->outputs[2];
    const gpuarr *sum = step->seeds[1] ? of_values(u, step->seeds[1], vh) : gpuarr_scalar(0);
    if (step->seeds[0])
        sum = gpuarr_add(sum, of_vectors(u, s, vh, step->seeds[0]));
    if (step->seeds[2])
        sum = gpuarr_add(sum, turned(of_vectors(turned(vh), s, turned(u), turned(step->seeds[2]))));
    gradients[0] = sum;
}

static const gpuarr *of_singular_values(const gpuarr *a, const gpuarr *g)
{
    gpuarr *u = NULL, *s = NULL, *vh = NULL;
    gpuarr_svd(a, &u, &s, &vh);
    return of_values(u, g, vh);
}

static void svdvals(const gpuarr_backward *step, const gpuarr **gradients)
{
    gradients[0] = of_singular_values(step->inputs[0], step->seeds[0]);
}

static void eigh(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *w = step->outputs[0], *v = step->outputs[1];
    const gpuarr *left = gpuarr_mul(v, as_row(seed_or_zeros(step, 0)));
    if (step->seeds[1]) {
        const gpuarr *gaps = gpuarr_mul(gpuarr_sub(as_row(w), as_column(w)), gpuarr_scalar(2));
        const gpuarr *turns =
            gpuarr_quotient_or_zero(skew(gpuarr_matmul(turned(v), step->seeds[1])), gaps);
        left = gpuarr_add(left, gpuarr_matmul(v, turns));
    }
    gradients[0] = folded(gpuarr_matmul(left, turned(v)));
}

static void eigvalsh(const gpuarr_backward *step, const gpuarr **gradients)
{
    gpuarr *w = NULL, *v = NULL;
    gpuarr_eigh(step->inputs[0], &w, &v);
    gradients[0] = folded(of_values(v, step->seeds[0], turned(v)));
}

/* Q and the square part of R come from the first k columns alone. The rest of R is Q' times the
 * rest of the matrix, which is Q times that rest of R. */
static void qr(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *q = step->outputs[0], *r = step->outputs[1];
    const gpuarr *of_q = seed_or_zeros(step, 0), *of_r = seed_or_zeros(step, 1);
    const int64_t k = q->node->shape[q->node->rank - 1];
    const gpuarr *square = gpuarr_slice_axis(r, -1, 0, k, 1);
    const gpuarr *rest = gpuarr_matmul(q, gpuarr_slice_axis(r, -1, k, GPUARR_NONE, 1));
    const gpuarr *of_rest = gpuarr_slice_axis(of_r, -1, k, GPUARR_NONE, 1);
    of_q = gpuarr_add(of_q, gpuarr_matmul(rest, turned(of_rest)));

    const gpuarr *mixed =
        gpuarr_sub(gpuarr_matmul(square, turned(gpuarr_slice_axis(of_r, -1, 0, k, 1))),
                   gpuarr_matmul(turned(of_q), q));
    const gpuarr *scaled = gpuarr_add(of_q, gpuarr_matmul(q, mirrored(mixed)));
    const gpuarr *const columns[] = {turned(gpuarr_solve(square, turned(scaled))),
                                     gpuarr_matmul(q, of_rest)};
    gradients[0] = gpuarr_concatenate(2, columns, -1);
}

/* The pseudo-inverse of `a` times `b`, with the forward pass's cutoff. */
static const gpuarr *fitted(const gpuarr_backward *step, const gpuarr *a, const gpuarr *b)
{
    gpuarr *parts[3];
    gpuarr_decompose(*(const gpuarr_decomposition *)step->details, a, b, parts);
    return parts[0];
}

/* The derivative of a pseudo-inverse whose rank stays the same has three terms: that of solve, one
 * for what A X misses of B, and one for the null space. */
static void lstsq(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr *a = step->inputs[0], *x = step->outputs[0], *g = seed_or_zeros(step, 0);
    const gpuarr *of_sides = fitted(step, turned(a), g);
    if (step->wanted[1])
        gradients[1] = of_sides;
    if (!step->wanted[0])
        return;
    const gpuarr *missed = gpuarr_sub(step->inputs[1], gpuarr_matmul(a, x));
    const gpuarr *unseen = gpuarr_sub(g, gpuarr_matmul(turned(a), of_sides));
    const gpuarr *sum = gpuarr_sub(gpuarr_matmul(missed, turned(fitted(step, a, of_sides))),
                                   gpuarr_matmul(of_sides, turned(x)));
    sum = gpuarr_add(sum, gpuarr_matmul(fitted(step, turned(a), x), turned(unseen)));
    gradients[0] = step->seeds[2] ? gpuarr_add(sum, of_singular_values(a, step->seeds[2])) : sum;
}

enum {
    FIRST_AND_OUTPUTS = GPUARR_NEEDS_FIRST | GPUARR_NEEDS_OUTPUTS
};

const gpuarr_derivative gpuarr_decompose_derivatives[] = {
    {"solve", solve, {FIRST_AND_OUTPUTS, GPUARR_NEEDS_FIRST}},
    {"inv", inv, {GPUARR_NEEDS_OUTPUTS}},
    {"cholesky", cholesky, {GPUARR_NEEDS_OUTPUTS}},
    {"det", det, {FIRST_AND_OUTPUTS}},
    {"slogdet", slogdet, {GPUARR_NEEDS_FIRST}},
    {"svd", svd, {GPUARR_NEEDS_OUTPUTS}},
    {"svdvals", svdvals, {GPUARR_NEEDS_FIRST}},
    {"eigh", eigh, {GPUARR_NEEDS_OUTPUTS}},
    {"eigvalsh", eigvalsh, {GPUARR_NEEDS_FIRST}},
    {"qr", qr, {GPUARR_NEEDS_OUTPUTS}},
    {"lstsq", lstsq, {GPUARR_NEEDS_INPUTS | GPUARR_NEEDS_OUTPUTS, FIRST_AND_OUTPUTS}},
    {0},
};
