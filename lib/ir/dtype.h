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
    GPUARR_DTYPE_COUNT = GPUARR_F64 + 1, /* the types that arrays can have */
    GPUARR_NUMPY_TYPE_COUNT = 14         /* those, then the rest of NumPy's numeric types */
};

typedef struct gpuarr_dtype_info {
    const char *name; /* NumPy's */
    gpuarr_kind kind;
    int size;
    const char *opencl; /* its name in OpenCL C */
} gpuarr_dtype_info;

extern const gpuarr_dtype_info gpuarr_dtypes[GPUARR_NUMPY_TYPE_COUNT];

static inline bool gpuarr_dtype_is_valid(gpuarr_dtype dtype)
{
    return dtype >= 0 && (int)dtype < GPUARR_DTYPE_COUNT;
}

static inline bool gpuarr_is_float(gpuarr_dtype dtype)
{
    return gpuarr_dtypes[dtype].kind == GPUARR_KIND_FLOAT;
}

/* The smallest type that holds the values of both. */
gpuarr_dtype gpuarr_promote(gpuarr_dtype a, gpuarr_dtype b);

/* The same where `weak` is the type of a weak scalar, of which only the kind counts. */
gpuarr_dtype gpuarr_promote_weak(gpuarr_dtype strong, gpuarr_dtype weak);

/* The smallest type of at least `kind` that holds the values of `dtype`. */
gpuarr_dtype gpuarr_lift(gpuarr_dtype dtype, gpuarr_kind kind);

/* The cast of a float to an integer type, which C leaves undefined for NaN and large values. They
 * give `least`, the type's minimum, as NumPy does on x86-64. */
#define GPUARR_TRUNCATE(type, least, x) \
    ((type)((x) >= (float)(least) && (x) < -(float)(least) ? (x) : (float)(least)))

/* Copies bytes as booleans, which the back ends rely on to be 0 or 1. They may be the same bytes.
 */
void gpuarr_copy_booleans(uint8_t *to, const uint8_t *from, size_t count);

/* One element, whose type is known from elsewhere. */
typedef union gpuarr_value {
    uint8_t b8;
    int32_t i32;
    int64_t i64;
    float f32;
    double f64;
} gpuarr_value;

/* Casts as gpuarr_astype does. */
gpuarr_value gpuarr_value_cast(gpuarr_value value, gpuarr_dtype from, gpuarr_dtype to);

/* Whether the cast keeps the value, but for rounding or a fraction. */
bool gpuarr_value_fits(gpuarr_value value, gpuarr_dtype from, gpuarr_dtype to);

#endif
