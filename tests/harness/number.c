/* The table of types, conversions between them, and values to test with. */
#include "number.h"

#include <math.h>

#define ACCESSORS(load, store, type)                           \
    static number load(const void *data, int64_t index)        \
    {                                                          \
        return (number)((const type *)data)[index];            \
    }                                                          \
    static void store(void *data, int64_t index, number value) \
    {                                                          \
        ((type *)data)[index] = (type)value;                   \
    }

ACCESSORS(load_i8, store_i8, int8_t)
ACCESSORS(load_i16, store_i16, int16_t)
ACCESSORS(load_i32, store_i32, int32_t)
ACCESSORS(load_i64, store_i64, int64_t)
ACCESSORS(load_u8, store_u8, uint8_t)
ACCESSORS(load_u16, store_u16, uint16_t)
ACCESSORS(load_u32, store_u32, uint32_t)
ACCESSORS(load_u64, store_u64, uint64_t)
ACCESSORS(load_f32, store_f32, float)
ACCESSORS(load_f64, store_f64, double)

/* A float16 is a count of steps. They are 2^-24 for the first 2048, and then double every 1024. */
static number load_f16(const void *data, int64_t index)
{
    const int bits = ((const uint16_t *)data)[index];
    const int steps = bits % 32768;
    const int doublings = steps < 1024 ? 0 : steps / 1024 - 1;
    double size = (double)((int64_t)(steps - 1024 * doublings) << doublings) * 0x1p-24;
    if (doublings == 30)
        size = steps % 1024 ? NAN : INFINITY;
    return bits < 32768 ? size : -size;
}

static void store_f16(void *data, int64_t index, number value)
{
    int steps = isnan(value) ? 32767 : 31 * 1024;
    if (fabsl(value) < 65536) {
        number count = fabsl(value) * 0x1p24L;
        for (steps = 0; count >= 2048; steps += 1024)
            count /= 2;
        steps += (int)lrintl(count);
    }
    ((uint16_t *)data)[index] = (uint16_t)(steps + (signbit(value) ? 32768 : 0));
}

#define REAL_PART(load, store, load_part, store_part)          \
    static number load(const void *data, int64_t index)        \
    {                                                          \
        return load_part(data, 2 * index);                     \
    }                                                          \
    static void store(void *data, int64_t index, number value) \
    {                                                          \
        store_part(data, 2 * index, value);                    \
        store_part(data, 2 * index + 1, 0);                    \
    }

REAL_PART(load_c64, store_c64, load_f32, store_f32)
REAL_PART(load_c128, store_c128, load_f64, store_f64)

const number_type number_types[ALL_DTYPES] = {
    [GPUARR_BOOL] = {"bool", BOOLEANS, 1, 1, 1, 1, 0, load_u8, store_u8},
    [GPUARR_I8] = {"int8", INTEGERS, 7, 1, 1, INT8_MAX, INT8_MIN, load_i8, store_i8},
    [GPUARR_I16] = {"int16", INTEGERS, 15, 2, 1, INT16_MAX, INT16_MIN, load_i16, store_i16},
    [GPUARR_I32] = {"int32", INTEGERS, 31, 4, 1, INT32_MAX, INT32_MIN, load_i32, store_i32},
    [GPUARR_I64] = {"int64", INTEGERS, 63, 8, 1, INT64_MAX, INT64_MIN, load_i64, store_i64},
    [GPUARR_U8] = {"uint8", INTEGERS, 8, 1, 1, UINT8_MAX, 0, load_u8, store_u8},
    [GPUARR_U16] = {"uint16", INTEGERS, 16, 2, 1, UINT16_MAX, 0, load_u16, store_u16},
    [GPUARR_U32] = {"uint32", INTEGERS, 32, 4, 1, UINT32_MAX, 0, load_u32, store_u32},
    [GPUARR_U64] = {"uint64", INTEGERS, 64, 8, 1, UINT64_MAX, 0, load_u64, store_u64},
    [GPUARR_F16] = {"float16", REALS, 11, 2, 0x1p-24L, 65504, 0, load_f16, store_f16},
    [GPUARR_F32] = {"float32", REALS, 24, 4, FLT_TRUE_MIN, FLT_MAX, 0, load_f32, store_f32},
    [GPUARR_F64] = {"float64", REALS, 53, 8, DBL_TRUE_MIN, DBL_MAX, 0, load_f64, store_f64},
    [GPUARR_C64] = {"complex64", COMPLEXES, 24, 8, FLT_TRUE_MIN, FLT_MAX, 0, load_c64, store_c64},
    [GPUARR_C128] = {"complex128", COMPLEXES, 53, 16, DBL_TRUE_MIN, DBL_MAX, 0, load_c128,
                     store_c128},
};

static bool holds(gpuarr_dtype wide, gpuarr_dtype narrow)
{
    return number_types[wide].kind >= number_types[narrow].kind &&
           number_types[wide].digits >= number_types[narrow].digits &&
           (!is_unsigned(wide) || number_types[narrow].least == 0);
}

gpuarr_dtype number_promote(gpuarr_dtype a, gpuarr_dtype b, number_kind kind)
{
    gpuarr_dtype best =
        kind == COMPLEXES || is_complex(a) || is_complex(b) ? GPUARR_C128 : GPUARR_F64;
    for (gpuarr_dtype type = 0; (int)type < ALL_DTYPES; type++) {
        const bool fits = number_types[type].kind >= kind && holds(type, a) && holds(type, b);
        const bool earlier = number_types[type].kind < number_types[best].kind;
        if (fits && (earlier || holds(best, type)))
            best = type;
    }
    return best;
}

number number_wrap(whole value, gpuarr_dtype dtype)
{
    if (dtype == GPUARR_BOOL)
        return value != 0;
    const whole half = (whole)1 << number_types[dtype].digits;
    if (is_unsigned(dtype))
        return (uint64_t)(value & (half - 1));
    return (int64_t)(((value + half) & (2 * half - 1)) - half);
}

/* x86-64 converts to int32 or int64, and gives the least of those for what is out of range. */
static whole converted(number value, int bits)
{
    const number end = bits == 32 ? 0x1p31L : 0x1p63L;
    return (int64_t)(value > -end - 1 && value < end ? value : -end);
}

number number_cast(number value, gpuarr_dtype from, gpuarr_dtype to)
{
    const number_type *type = &number_types[part_type(to)];
    if (type->kind == BOOLEANS)
        return value != 0;
    if (type->kind == REALS) {
        union {
            uint16_t f16;
            float f32;
            double f64;
        } element;
        type->store(&element, 0, value);
        return type->load(&element, 0);
    }
    if (number_types[from].kind < REALS)
        return number_wrap(whole_of(value), to);
    if (to == GPUARR_U64 && value >= 0x1p63L)
        return value < 0x1p64L ? value : 0;
    return number_wrap(converted(value, type->digits < 32 ? 32 : 64), to);
}

number number_ulp(number value, gpuarr_dtype dtype)
{
    const number_type *type = &number_types[dtype];
    if (!isnormal(value))
        return type->tiniest;
    return fmaxl(ldexpl(1, ilogbl(value) + 1 - type->digits), type->tiniest);
}

bool number_matches(number got, number wanted, number slack, gpuarr_dtype dtype)
{
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted);
    if (slack == 0)
        return got == wanted && !signbit(got) == !signbit(wanted);
    if (isinf(got))
        return got == number_cast(wanted + copysignl(slack, got), dtype, dtype);
    return fabsl(got - wanted) <= slack;
}

int number_specials(gpuarr_dtype dtype, number values[MOST_SPECIALS])
{
    dtype = part_type(dtype);
    const number_type *type = &number_types[dtype];
    const number top = type->largest;
    const number gap = ldexpl(1, 1 - type->digits);
    /* 2^24 + 1 is not a float32. Rounded first to float64, 2^60 + 2^36 + 1 goes the wrong way. */
    const number integers[] = {
        1, 2, 3, 7, 31, 64, 0x1p24L + 1, 0x1p31L, 0x1p32L, 0x1p60L + 0x1p36L + 1, top - 1, top,
    };
    const number reals[] = {
        0,
        0.1L,
        0.5L,
        1 - gap / 2,
        1,
        1 + gap,
        2,
        2.5L,
        3,
        M_PI_2l,
        M_PIl,
        20,
        1e5L,
        1e22L,
        /* The ends of the integer types, of exp, and of the type itself. */
        0x1p31L - 0.5L,
        0x1p31L + 0.5L,
        0x1p63L,
        logl(top) - 0.01L,
        logl(top) + 0.01L,
        -logl(type->tiniest) - 1,
        type->tiniest,
        type->tiniest / gap,
        sqrtl(top),
        top,
        INFINITY,
        NAN,
    };

    int count = 0;
    if (type->kind == REALS) {
        for (int i = 0; i < COUNT_OF(reals); i++) {
            values[count++] = number_cast(reals[i], dtype, dtype);
            values[count++] = number_cast(-reals[i], dtype, dtype);
        }
        return count;
    }
    values[count++] = 0;
    values[count++] = type->least < 0 ? type->least : floorl(top / 2) + 1;
    for (int i = 0; type->kind == INTEGERS && i < COUNT_OF(integers); i++) {
        if (integers[i] <= top) {
            values[count++] = integers[i];
            values[count++] = number_wrap(-whole_of(integers[i]), dtype);
        }
    }
    return count;
}

static number random_integer(test_random *random, gpuarr_dtype dtype, number_mix mix)
{
    if (mix == MIX_SMALL || mix == MIX_HOLES)
        return test_random_int(random, is_unsigned(dtype) ? 0 : -9, 9);
    const whole bits = (int64_t)test_random_bits(random);
    const whole value = bits / ((whole)1 << test_random_int(random, 0, 62));
    return number_wrap(mix == MIX_UNIT ? value | 1 : value, dtype);
}

static number random_real(test_random *random, gpuarr_dtype dtype, number_mix mix)
{
    const number sign = test_random_int(random, 0, 1) ? 1 : -1;
    if (mix == MIX_UNIT)
        return sign * exp(test_random_real(random, -0.01, 0.01));
    if (mix == MIX_HOLES && test_random_int(random, 0, 15) == 0)
        return sign * (test_random_int(random, 0, 1) ? INFINITY : NAN);
    if (mix != MIX_WIDE)
        return (number)test_random_int(random, -12, 12) / 4;
    const int reach = test_random_int(random, 0, 3) ? 6 : ilogbl(number_types[dtype].largest);
    const int exponent = (int)test_random_int(random, -reach, reach);
    return sign * ldexpl(test_random_real(random, 1, 2), exponent);
}

number number_random(test_random *random, gpuarr_dtype dtype, number_mix mix)
{
    dtype = part_type(dtype);
    if (dtype == GPUARR_BOOL)
        return test_random_int(random, 0, 1);
    if (mix == MIX_WIDE && test_random_int(random, 0, 15) == 0) {
        number specials[MOST_SPECIALS];
        const int count = number_specials(dtype, specials);
        return specials[test_random_int(random, 0, count - 1)];
    }
    if (is_real(dtype))
        return number_cast(random_real(random, dtype, mix), dtype, dtype);
    return random_integer(random, dtype, mix);
}
