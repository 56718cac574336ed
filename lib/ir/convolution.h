/* Windows that slide over planes of pixels, as the convolve routine of a back end is given them.
 * Filters, the layers of a network, pooling and all their gradients are kinds of that. */
#ifndef GPUARR_IR_CONVOLUTION_H
#define GPUARR_IR_CONVOLUTION_H

#include "ir/backend.h"

/* One axis. Tap t of window w is on pixel w * stride + t * dilation - padding, if there is one. The
 * padding may be negative; the rest are at least 1. */
typedef struct gpuarr_slide {
    int64_t pixels, windows, taps;
    int64_t stride, dilation, padding;
} gpuarr_slide;

/* What a window gives. Input 0 has the pixels, and input 1 is named here. */
typedef enum gpuarr_window_kind {
    /* These are linear in the pixels, and can be transposed. */
    GPUARR_WINDOW_SUM,
    GPUARR_WINDOW_WEIGHTED, /* their sum, with weights [channel][tap] */
    GPUARR_WINDOW_CHOSEN,   /* the pixel under one tap, given as an int32 for each window */
    GPUARR_WINDOW_COLUMNS,  /* all of them, or 0 for no pixel, in [channel][tap][image][window] */

    GPUARR_WINDOW_MAX,
    GPUARR_WINDOW_CHOICE, /* given those maxima, the tap of the last NaN or first maximum; or -1 */

    /* The weighted sum for one plane, without stride or dilation. If there is a draft of the
     * results, which is input 2, only those that it has as NaN or infinite are computed. */
    GPUARR_WINDOW_FILTER,

    /* For each filter, the sum over its group's channels with weights [filter][channel][tap]. It
     * can be transposed too. */
    GPUARR_WINDOW_LAYER,
    /* The gradient of those weights, given that of the layer's results. */
    GPUARR_WINDOW_WEIGHTS
} gpuarr_window_kind;

/* Pixels are in [image][channel][row][column], and so are the windows' results. A transposed
 * request reads results as input 0, and gives each pixel the sum of what its windows hand back. */
typedef struct gpuarr_convolution {
    gpuarr_window_kind kind;
    gpuarr_dtype dtype; /* a float or a signed integer, of 32 or 64 bits */
    bool is_transposed;
    bool has_draft, is_reversed; /* of a filter: its weights go backwards from their offset */
    int64_t images, channels;
    int64_t filters, groups;    /* of a layer */
    gpuarr_precision precision; /* of its products */
    gpuarr_slide y, x;

    int64_t offsets[3], output_offset;
    int64_t row_pitch, plane_pitch; /* of the pixels, which only COLUMNS may have with gaps */
} gpuarr_convolution;

/* Indices from `first` up to but not including `end`. */
typedef struct gpuarr_stretch {
    int64_t first, end;
} gpuarr_stretch;

/* The windows that have a tap from `first_tap` to `last_tap` on these pixels, if the taps had no
 * gaps between them. The stretch may be empty, but its end is never before its first. */
gpuarr_stretch gpuarr_windows_over(const gpuarr_slide *slide, gpuarr_stretch pixels,
                                   int64_t first_tap, int64_t last_tap);

static inline int64_t gpuarr_taps_of(const gpuarr_convolution *request)
{
    return request->y.taps * request->x.taps;
}

static inline int64_t gpuarr_windows_of(const gpuarr_convolution *request)
{
    return request->y.windows * request->x.windows;
}

int gpuarr_convolution_inputs(const gpuarr_convolution *request);

/* The time that it takes, counted in the multiplications of a filter. */
double gpuarr_convolution_cost(const gpuarr_convolution *request);

/* Whether a filter has so few windows that its parallel work is all along the taps. */
bool gpuarr_filter_is_long(const gpuarr_convolution *request);

/* Whether any tap is on no pixel. */
bool gpuarr_slide_overhangs(const gpuarr_slide *slide);

/* A filter that does not overhang, as a program that reduces. */
void gpuarr_filter_as_program(const gpuarr_convolution *request, gpuarr_program *program);

/* Does LAYER or WEIGHTS with a back end's COLUMNS and matrix products. Its scratch is about
 * `scratch_bytes`, unless that would make the products too narrow. */
gpuarr_status gpuarr_run_layer(gpuarr_backend *backend, const gpuarr_convolution *request,
                               void *const *inputs, void *output, int64_t scratch_bytes);

#endif
