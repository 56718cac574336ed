/* Casting single values, to the bits that the back ends' loops give. */
#include <math.h>

#include "ir/dtype.h"
#include "ir/half.h"

/* Of a boolean or an integer, modulo 2^64. */
static uint64_t integer_of(gpuarr_value value, gpuarr_dtype dtype)
{
    const bool is_signed = gpuarr_dtypes[dtype].kind == GPUARR_KIND_SIGNED;
    switch (gpuarr_dtypes[dtype].size) {
    case 1:
        return is_signed ? (uint64_t)value.i8 : value.u8;
    case 2:
        return is_signed ? (uint64_t)value.i16 : value.u16;
    case 4:
        return is_signed ? (uint64_t)value.i32 : value.u32;
    default:
        return value.u64;
    }
}

static bool is_negative(uint64_t integer, gpuarr_dtype dtype)
{
    return dtype != GPUARR_U64 && (int64_t)integer < 0;
}

static double real_of(gpuarr_value value, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_F16)
        return gpuarr_half_to_float(value.f16);
    if (gpuarr_is_inexact(dtype))
        return gpuarr_needs_doubles(dtype) ? value.f64 : value.f32;
    return dtype == GPUARR_U64 ? (double)value.u64 : (double)(int64_t)integer_of(value, dtype);
}

static double imaginary_of(gpuarr_value value, gpuarr_dtype dtype)
{
    return dtype == GPUARR_C128 ? value.c128[1] : dtype == GPUARR_C64 ? value.c64[1] : 0;
}

/* A large integer would be rounded twice on its way through a double. */
static float float_of(gpuarr_value value, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_U64)
        return (float)value.u64;
    return dtype == GPUARR_I64 ? (float)value.i64 : (float)real_of(value, dtype);
}

static uint64_t truncated(double real, gpuarr_dtype to)
{
    if (to == GPUARR_U64)
        return GPUARR_TO_UINT64(real);
    const bool is_wide = to == GPUARR_I64 || to == GPUARR_U32;
    return (uint64_t)(is_wide ? GPUARR_TO_INT64(real) : GPUARR_TO_INT32(real));
}

static gpuarr_value wrapped(uint64_t integer, gpuarr_dtype to)
{
    gpuarr_value value = {0};
    const int size = gpuarr_dtypes[to].size;
    if (size == 1)
        value.u8 = (uint8_t)integer;
    else if (size == 2)
        value.u16 = (uint16_t)integer;
    else if (size == 4)
        value.u32 = (uint32_t)integer;
    else
        value.u64 = integer;
    return value;
}

gpuarr_value gpuarr_value_cast(gpuarr_value value, gpuarr_dtype from, gpuarr_dtype to)
{
    if (gpuarr_is_integer(to))
        return wrapped(gpuarr_is_inexact(from) ? truncated(real_of(value, from), to)
                                               : integer_of(value, from),
                       to);
    gpuarr_value cast = {0};
    if (to == GPUARR_BOOL)
        cast.b8 = real_of(value, from) != 0 || imaginary_of(value, from) != 0;
    else if (to == GPUARR_F16)
        cast.f16 = gpuarr_half_from_float(gpuarr_float_on_the_way_to_half(real_of(value, from)));
    else if (gpuarr_needs_doubles(to))
        cast.f64 = real_of(value, from);
    else
        cast.f32 = float_of(value, from);

    if (to == GPUARR_C64)
        cast.c64[1] = (float)imaginary_of(value, from);
    else if (to == GPUARR_C128)
        cast.c128[1] = imaginary_of(value, from);
    return cast;
}

bool gpuarr_value_fits(gpuarr_value value, gpuarr_dtype from, gpuarr_dtype to)
{
    if (gpuarr_is_complex(from))
        return gpuarr_is_complex(to) || to == GPUARR_BOOL;
    if (!gpuarr_is_integer(to))
        return true;
    const int64_t least = gpuarr_dtype_least(to);
    const uint64_t most = gpuarr_dtype_most(to);
    if (gpuarr_is_float(from)) {
        const uint64_t half_of_end = most / 2 + 1; /* which a double holds, unlike `most` */
        const double real = real_of(value, from);
        return trunc(real) >= (double)least && real < 2 * (double)half_of_end;
    }
    const uint64_t integer = integer_of(value, from);
    return is_negative(integer, from) ? (int64_t)integer >= least : integer <= most;
}

double gpuarr_rounded_to(double x, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_F16)
        return gpuarr_half_to_float(gpuarr_half_from_float(gpuarr_float_on_the_way_to_half(x)));
    return dtype == GPUARR_F32 ? (float)x : x;
}
