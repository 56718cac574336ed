/* Small integer helpers. */
#ifndef GPUARR_BASE_ARITH_H
#define GPUARR_BASE_ARITH_H

#include <gpuarr/types.h>

#define GPUARR_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t gpuarr_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t gpuarr_most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t gpuarr_clamp(int64_t value, int64_t low, int64_t high)
{
    return gpuarr_least(gpuarr_most(value, low), high);
}

/* a / b rounded up, for a >= 0 and b > 0. */
static inline int64_t gpuarr_div_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

/* The least multiple of `multiple` that is at least `value`, on the same terms. */
static inline int64_t gpuarr_round_up(int64_t value, int64_t multiple)
{
    return gpuarr_div_up(value, multiple) * multiple;
}

/* The exponent of the largest power of two that is at most `value`, which is positive. */
static inline int gpuarr_top_bit(int64_t value)
{
    return 63 - __builtin_clzll((uint64_t)value);
}

/* The nearest powers of two below and above a positive `value`, or itself. */
static inline int64_t gpuarr_pow2_down(int64_t value)
{
    return INT64_C(1) << gpuarr_top_bit(value);
}

static inline int64_t gpuarr_pow2_up(int64_t value)
{
    return value <= 1 ? 1 : 2 * gpuarr_pow2_down(value - 1);
}

#endif
