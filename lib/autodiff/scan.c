/* The rules of running totals. Their details are the axis, and a flat one's result has just one. */
#include "autodiff/tape.h"

/* For each element, the sum of it and those after it. */
static const gpuarr *sums_from(const gpuarr *a, int axis)
{
    return gpuarr_flip_axes(gpuarr_cumsum_axis(gpuarr_flip_axes(a, 1, &axis), axis), 1, &axis);
}

static void cumsum(const gpuarr_backward *step, const gpuarr **gradients)
{
    const int axis = *(const int *)step->details;
    gradients[0] = gpuarr_shaped_as(sums_from(step->seeds[0], axis), step->wanted[0]);
}

/* A factor that is not 0 can be divided out of the products. For the first 0 of a line they are
 * found again without it. Later ones have a gradient of 0, but each tape that is recording may ask
 * for one more derivative, to which one more of them matters. */
static void cumprod(const gpuarr_backward *step, const gpuarr **gradients)
{
    const int axis = *(const int *)step->details;
    const gpuarr *g = step->seeds[0], *one = gpuarr_scalar(1);
    const gpuarr *x =
        gpuarr_reshape(gpuarr_widened(step->inputs[0]), gpuarr_ndim(g), gpuarr_shape(g));
    const gpuarr *is_zero = gpuarr_equal(x, gpuarr_scalar(0));
    const gpuarr *zeros = gpuarr_cumsum_axis(is_zero, axis);
    const gpuarr *result =
        gpuarr_div(sums_from(gpuarr_mul(g, step->outputs[0]), axis), gpuarr_where(is_zero, one, x));
    for (int nth = 1; nth <= 1 + gpuarr_recording_tapes(); nth++) {
        const gpuarr *is_nth =
            gpuarr_logical_and(is_zero, gpuarr_equal(zeros, gpuarr_scalar_int(nth)));
        const gpuarr *products = gpuarr_cumprod_axis(gpuarr_where(is_nth, one, x), axis);
        result = gpuarr_where(is_nth, sums_from(gpuarr_mul(g, products), axis), result);
    }
    gradients[0] = gpuarr_shaped_as(result, step->wanted[0]);
}

const gpuarr_derivative gpuarr_scan_derivatives[] = {
    {"cumsum", cumsum, {0}},
    {"cumprod", cumprod, {GPUARR_NEEDS_FIRST | GPUARR_NEEDS_OUTPUTS}},
    {0},
};
