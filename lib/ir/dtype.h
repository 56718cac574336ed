/* The table of element types, NumPy 2's promotion, and single values. */
#ifndef GPUARR_IR_DTYPE_H
#define GPUARR_IR_DTYPE_H

#include <gpuarr/types.h>

/* In the order in which a weak scalar outranks an array, but for the two kinds of integer. */
typedef enum gpuarr_kind {
    GPUARR_KIND_BOOL,
    GPUARR_KIND_UNSIGNED,
    GPUARR_KIND_SIGNED,
    GPUARR_KIND_FLOAT,
    GPUARR_KIND_COMPLEX
} gpuarr_kind;

enum {
    GPUARR_DTYPE_COUNT = GPUARR_C128 + 1
};

typedef struct gpuarr_dtype_info {
    const char *name; /* NumPy's */
    gpuarr_kind kind;
    int size;
    const char *opencl; /* what holds it in OpenCL C, which has no variables of half */
} gpuarr_dtype_info;

extern const gpuarr_dtype_info gpuarr_dtypes[GPUARR_DTYPE_COUNT];

static inline bool gpuarr_dtype_is_valid(gpuarr_dtype dtype)
{
    return dtype >= 0 && (int)dtype < GPUARR_DTYPE_COUNT;
}

static inline bool gpuarr_is_integer(gpuarr_dtype dtype)
{
    return gpuarr_dtypes[dtype].kind == GPUARR_KIND_UNSIGNED ||
           gpuarr_dtypes[dtype].kind == GPUARR_KIND_SIGNED;
}

static inline bool gpuarr_is_float(gpuarr_dtype dtype)
{
    return gpuarr_dtypes[dtype].kind == GPUARR_KIND_FLOAT;
}

static inline bool gpuarr_is_complex(gpuarr_dtype dtype)
{
    return gpuarr_dtypes[dtype].kind == GPUARR_KIND_COMPLEX;
}

static inline bool gpuarr_is_inexact(gpuarr_dtype dtype)
{
    return gpuarr_dtypes[dtype].kind >= GPUARR_KIND_FLOAT;
}

/* The type of the real and of the imaginary part. */
static inline gpuarr_dtype gpuarr_part_dtype(gpuarr_dtype dtype)
{
    return dtype == GPUARR_C64 ? GPUARR_F32 : dtype == GPUARR_C128 ? GPUARR_F64 : dtype;
}

/* Back ends only load, cast and store float16. Its arithmetic is float32's, with a cast after. */
static inline gpuarr_dtype gpuarr_computing_dtype(gpuarr_dtype dtype)
{
    return dtype == GPUARR_F16 ? GPUARR_F32 : dtype;
}

static inline bool gpuarr_needs_doubles(gpuarr_dtype dtype)
{
    return gpuarr_part_dtype(dtype) == GPUARR_F64;
}

/* The range of a boolean or integer type. */
uint64_t gpuarr_dtype_most(gpuarr_dtype dtype);
int64_t gpuarr_dtype_least(gpuarr_dtype dtype);

/* The smallest type that holds the values of both. */
gpuarr_dtype gpuarr_promote(gpuarr_dtype a, gpuarr_dtype b);

/* The same where `weak` is the type of a weak scalar, of which only the kind counts. */
gpuarr_dtype gpuarr_promote_weak(gpuarr_dtype strong, gpuarr_dtype weak);

/* The smallest type of at least `kind` that holds the values of `dtype`. */
gpuarr_dtype gpuarr_lift(gpuarr_dtype dtype, gpuarr_kind kind);

/* The casts of a float to integers, which C leaves undefined for NaN and large values. They give
 * the signed type's minimum, as NumPy does on x86-64. Narrower types wrap around from int32, and
 * uint32 from int64. */
#define GPUARR_WITHIN(x, bound) ((x) >= -(bound) && (x) < (bound) ? (x) : -(bound))
#define GPUARR_TO_INT32(x) ((int32_t)GPUARR_WITHIN(x, 0x1p31F))
#define GPUARR_TO_INT64(x) ((int64_t)GPUARR_WITHIN(x, 0x1p63F))
#define GPUARR_TO_UINT64(x)                                                                     \
    ((uint64_t)GPUARR_TO_INT64((x) >= 0x1p63F ? (x)-0x1p63F : (x)) ^ (uint64_t)((x) >= 0x1p63F) \
                                                                         << 63)

/* Copies bytes as booleans, which the back ends rely on to be 0 or 1. `to` may be `from`. */
void gpuarr_copy_booleans(uint8_t *to, const uint8_t *from, size_t count);

/* One element, whose type is known from elsewhere. {0} is the zero of every type. */
typedef union gpuarr_value {
    double _Complex all; /* first, since that is the member that {0} sets */
    double c128[2];
    float c64[2];
    double f64;
    float f32;
    uint16_t f16;
    int64_t i64;
    int32_t i32;
    int16_t i16;
    int8_t i8;
    uint64_t u64;
    uint32_t u32;
    uint16_t u16;
    uint8_t u8, b8;
} gpuarr_value;

/* Casts as gpuarr_astype does. */
gpuarr_value gpuarr_value_cast(gpuarr_value value, gpuarr_dtype from, gpuarr_dtype to);

/* Whether the cast keeps the value, but for rounding or a fraction. No complex number fits a type
 * that is not complex, other than bool. */
bool gpuarr_value_fits(gpuarr_value value, gpuarr_dtype from, gpuarr_dtype to);

/* The value of a real floating-point type that is nearest to `x`. */
double gpuarr_rounded_to(double x, gpuarr_dtype dtype);

#endif
