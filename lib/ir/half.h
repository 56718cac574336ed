/* Conversions of float16, as its bits. They round to the nearest, with ties to even, and are
 * written without branches so that a loop of them is vectorised. */
#ifndef GPUARR_IR_HALF_H
#define GPUARR_IR_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum {
    GPUARR_HALF_DROPPED = 13,       /* bits of a float's fraction */
    GPUARR_HALF_REBIAS = 112 << 23, /* between the exponents, in a float's bits */
    GPUARR_HALF_INFINITY = 0x7c00,
    GPUARR_HALF_NAN = 0x7e00,
    GPUARR_HALF_LEAST_NORMAL = 0x0400
};

static inline uint32_t gpuarr_bits_of_float(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float gpuarr_float_of_bits(uint32_t bits)
{
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline float gpuarr_half_to_float(uint16_t half)
{
    const int32_t size = half & 0x7fff;
    const uint32_t normal = ((uint32_t)size << GPUARR_HALF_DROPPED) + GPUARR_HALF_REBIAS;
    const uint32_t tiny = gpuarr_bits_of_float((float)size * 0x1p-24F);
    const uint32_t bits = size >= GPUARR_HALF_INFINITY      ? normal + GPUARR_HALF_REBIAS
                          : size < GPUARR_HALF_LEAST_NORMAL ? tiny
                                                            : normal;
    return gpuarr_float_of_bits(bits | (half & 0x8000U) << 16);
}

static inline uint16_t gpuarr_half_from_float(float x)
{
    const float size = fabsf(x);
    const uint32_t bits = gpuarr_bits_of_float(size);
    const uint32_t nudge =
        (1U << (GPUARR_HALF_DROPPED - 1)) - 1 + (bits >> GPUARR_HALF_DROPPED & 1);
    const uint32_t normal = (bits - GPUARR_HALF_REBIAS + nudge) >> GPUARR_HALF_DROPPED;
    /* The floats from 0.5 on are as far apart as the least halves, so the addition rounds. */
    const uint32_t tiny = gpuarr_bits_of_float(size + 0.5F) - gpuarr_bits_of_float(0.5F);
    const uint32_t special = isnan(x) ? GPUARR_HALF_NAN : GPUARR_HALF_INFINITY;
    const uint32_t half = size < 0x1p-14F ? tiny : size < 0x1p16F ? normal : special;
    return (uint16_t)(half | (gpuarr_bits_of_float(x) >> 16 & 0x8000U));
}

/* Of the two floats around x, the one whose last bit is set. It rounds to the half that x does,
 * whereas the nearest float could be a tie that x is not. */
static inline float gpuarr_float_on_the_way_to_half(double x)
{
    const float nearest = (float)x;
    const uint32_t towards_zero = gpuarr_bits_of_float(nearest) - (fabsf(nearest) > fabs(x));
    return gpuarr_float_of_bits(towards_zero | (nearest != x));
}

#endif
