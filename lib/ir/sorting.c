/* The codings that turn each type's elements into keys. */
#include "ir/sorting.h"

#include <float.h>

enum {
    HALF_MANT_DIG = 11
};

static int part_size(gpuarr_dtype dtype)
{
    return gpuarr_dtypes[gpuarr_part_dtype(dtype)].size;
}

static uint64_t all_bits(gpuarr_dtype dtype)
{
    return UINT64_MAX >> (64 - 8 * part_size(dtype));
}

/* One to one, so it can be undone. */
static gpuarr_coding exact_coding(gpuarr_dtype dtype)
{
    const gpuarr_kind kind = gpuarr_dtypes[dtype].kind;
    const uint64_t ones = all_bits(dtype);
    const uint64_t sign = ones ^ ones >> 1;
    if (kind < GPUARR_KIND_SIGNED)
        return (gpuarr_coding){.nan = ones};
    if (kind == GPUARR_KIND_SIGNED)
        return (gpuarr_coding){.positive = sign, .negative = sign, .nan = ones};

    /* There is a negative NaN for each fraction but 0. With that bias, -infinity has key 0. */
    const int size = part_size(dtype);
    const int digits = size == 2 ? HALF_MANT_DIG : size == 4 ? FLT_MANT_DIG : DBL_MANT_DIG;
    return (gpuarr_coding){
        .positive = sign, .negative = ones, .bias = (UINT64_C(1) << (digits - 1)) - 1, .nan = ones};
}

gpuarr_coding gpuarr_coding_to_compare(gpuarr_dtype dtype)
{
    gpuarr_coding coding = exact_coding(dtype);
    if (gpuarr_is_inexact(dtype)) {
        coding.zero = coding.positive - coding.bias;
        coding.minus_zero = coding.zero - 1;
        coding.nan = 2 * coding.zero; /* there are as many numbers from 0 up as from -0 down */
    }
    return coding;
}

gpuarr_coding gpuarr_coding_to_sort(const gpuarr_sorting *sorting)
{
    if (!sorting->gives_indices)
        return exact_coding(sorting->dtype);
    gpuarr_coding coding = gpuarr_coding_to_compare(sorting->dtype);
    coding.reverse = sorting->is_descending ? all_bits(sorting->dtype) : 0;
    return coding;
}
