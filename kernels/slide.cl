/* What the kernels for sliding windows share; ir/convolution.h has their terms. The library
 * defines:
 *
 *   ELEMENT   a float, or an unsigned integer, whose sums wrap around
 *   ORDERED   the type that it is compared as
 *   LOWEST    the least value of that
 *   INDEX     int or long, and UINDEX the same without a sign */

/* Unlike a call of fma, this costs nothing on a device that has no fused multiply-add. */
#pragma OPENCL FP_CONTRACT ON

typedef struct {
    INDEX pixels, windows, taps;
    INDEX stride, dilation, padding;
} slide;

#define SLIDE_PARAMETERS(a)                                                                    \
    INDEX a##_pixels, INDEX a##_windows, INDEX a##_taps, INDEX a##_stride, INDEX a##_dilation, \
        INDEX a##_padding
#define SLIDE(a) ((slide){a##_pixels, a##_windows, a##_taps, a##_stride, a##_dilation, a##_padding})

/* The last digit of a number in base `count`, which this takes off. */
INLINE INDEX next_digit(UINDEX *number, UINDEX count)
{
    const UINDEX rest = *number / count, digit = *number - rest * count;
    *number = rest;
    return digit;
}

/* Whether 0 <= index < count. */
INLINE bool is_below(INDEX index, INDEX count)
{
    return (UINDEX)index < (UINDEX)count;
}

/* These serve for integers too. */
INLINE bool is_nan(ELEMENT x)
{
    return x != x;
}

INLINE bool is_finite(ELEMENT x)
{
    return x - x == 0;
}
