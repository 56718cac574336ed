/* Filtering by FFT, in blocks that overlap. The circular convolution of a block with the weights is
 * right but for its first taps - 1 results along each axis, which the block before supplies.
 *
 * Every choice here depends on the shapes alone, so that results do not depend on the back end. */
#include <gpuarr.h>
#include <math.h>

#include "base/arith.h"
#include "ops/windows.h"

/* Costs, in the multiplications of a direct filter. They lie between the host's and a GPU's. */
#define STAGE_COST 12.0  /* of one point, in one of the log2(n) stages of one transform */
#define POINT_COST 100.0 /* of copying and multiplying it */
#define FIXED_COST 2e6

/* How one axis is cut. */
typedef struct blocks {
    int64_t length, step, count;
} blocks;

static blocks blocks_of(const gpuarr_slide *slide, int64_t length)
{
    const int64_t step = length - slide->taps + 1;
    return (blocks){length, step, gpuarr_div_up(slide->windows, step)};
}

/* The blocks go forward and back, and the weights forward. */
static double cost_of(blocks y, blocks x)
{
    const double points = (double)y.length * (double)x.length;
    const double count = (double)y.count * (double)x.count;
    return points * ((2 * count + 1) * STAGE_COST * log2(points) + count * POINT_COST);
}

/* A device builds kernels for each length, so there are few: 1, 2, 4, 6, 8, 12, 16, 24... */
static int64_t next_length(int64_t length)
{
    const int64_t power = gpuarr_pow2_down(length);
    return length == power && length > 2 ? power + power / 2 : 2 * power;
}

/* The best blocks along one axis, given those along the other. */
static blocks cut(const gpuarr_slide *slide, blocks other)
{
    int64_t length = 1;
    while (length < slide->taps)
        length = next_length(length);
    blocks best = blocks_of(slide, length);
    for (blocks next = best; next.count > 1;) {
        next = blocks_of(slide, next_length(next.length));
        if (cost_of(next, other) < cost_of(best, other))
            best = next;
    }
    return best;
}

static void plan(const gpuarr_convolution *filter, blocks *y, blocks *x)
{
    *x = cut(&filter->x, blocks_of(&filter->y, gpuarr_pow2_up(4 * filter->y.taps - 3)));
    *y = cut(&filter->y, *x);
}

/* The products of a weight and a pixel along an axis, roughly. */
static double products_along(const gpuarr_slide *slide)
{
    return (double)gpuarr_least(slide->taps, slide->pixels) *
           (double)gpuarr_least(slide->windows, gpuarr_most(slide->taps, slide->pixels));
}

bool gpuarr_fft_repays(const gpuarr_convolution *filter)
{
    const double direct = products_along(&filter->y) * products_along(&filter->x);
    if (direct < FIXED_COST)
        return false;
    blocks y, x;
    plan(filter, &y, &x);
    return FIXED_COST + cost_of(y, x) < direct;
}

/* A view of [block row][block column][row][column]. */
static const gpuarr *in_blocks(const gpuarr_convolution *filter, const gpuarr *pixels, blocks y,
                               blocks x)
{
    const int64_t height = (y.count - 1) * y.step + y.length;
    const int64_t width = (x.count - 1) * x.step + x.length;
    const gpuarr *framed =
        gpuarr_frame(pixels, (const int64_t[]){filter->y.padding, filter->x.padding},
                     (const int64_t[]){height, width});
    const gpuarr_layout layout = {
        4, 0, {y.count, x.count, y.length, x.length}, {y.step * width, x.step, width, 1}};
    if (!framed || gpuarr_check_shape("convolve", GPUARR_C128, 4, layout.shape) != GPUARR_OK)
        return NULL;
    return gpuarr_result("convolve", gpuarr_node_view(framed->node, &layout));
}

const gpuarr *gpuarr_filter_by_fft(const gpuarr_convolution *filter, const gpuarr *pixels,
                                   const gpuarr *weights)
{
    blocks y, x;
    plan(filter, &y, &x);

    /* An axis of one tap needs no transform. */
    const int first = y.length == 1, count = x.length == 1 ? 1 : 2 - first;
    const int *axes = (const int[]){-2, -1} + first;
    const int64_t *lengths = (const int64_t[]){y.length, x.length} + first;
    const gpuarr_fft_norm norm = GPUARR_FFT_BACKWARD;
    const gpuarr *spectra =
        gpuarr_mul(gpuarr_rfftn_axes(in_blocks(filter, pixels, y, x), count, axes, lengths, norm),
                   gpuarr_rfftn_axes(gpuarr_flip(weights), count, axes, lengths, norm));
    const gpuarr *circular = gpuarr_irfftn_axes(spectra, count, axes, lengths, norm);

    const gpuarr *right = gpuarr_slice(
        circular, 4, (const int64_t[]){0, 0, filter->y.taps - 1, filter->x.taps - 1},
        (const int64_t[]){y.count, x.count, y.length, x.length}, (const int64_t[]){1, 1, 1, 1});
    const gpuarr *joined = gpuarr_reshape(gpuarr_swapaxes(right, 1, 2), 2,
                                          (const int64_t[]){y.count * y.step, x.count * x.step});
    return gpuarr_slice(joined, 2, (const int64_t[]){0, 0},
                        (const int64_t[]){filter->y.windows, filter->x.windows},
                        (const int64_t[]){1, 1});
}
