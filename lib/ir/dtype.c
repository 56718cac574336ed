/* Element types. Promotion is worked out from kinds and sizes, so it holds for every row. */
#include "ir/dtype.h"

#include <string.h>

#include "base/arith.h"
#include "base/error.h"

const gpuarr_dtype_info gpuarr_dtypes[GPUARR_DTYPE_COUNT] = {
    [GPUARR_BOOL] = {"bool", GPUARR_KIND_BOOL, 1, "char"},
    [GPUARR_I8] = {"int8", GPUARR_KIND_SIGNED, 1, "char"},
    [GPUARR_I16] = {"int16", GPUARR_KIND_SIGNED, 2, "short"},
    [GPUARR_I32] = {"int32", GPUARR_KIND_SIGNED, 4, "int"},
    [GPUARR_I64] = {"int64", GPUARR_KIND_SIGNED, 8, "long"},
    [GPUARR_U8] = {"uint8", GPUARR_KIND_UNSIGNED, 1, "uchar"},
    [GPUARR_U16] = {"uint16", GPUARR_KIND_UNSIGNED, 2, "ushort"},
    [GPUARR_U32] = {"uint32", GPUARR_KIND_UNSIGNED, 4, "uint"},
    [GPUARR_U64] = {"uint64", GPUARR_KIND_UNSIGNED, 8, "ulong"},
    [GPUARR_F16] = {"float16", GPUARR_KIND_FLOAT, 2, "ushort"},
    [GPUARR_F32] = {"float32", GPUARR_KIND_FLOAT, 4, "float"},
    [GPUARR_F64] = {"float64", GPUARR_KIND_FLOAT, 8, "double"},
    [GPUARR_C64] = {"complex64", GPUARR_KIND_COMPLEX, 8, "float2"},
    [GPUARR_C128] = {"complex128", GPUARR_KIND_COMPLEX, 16, "double2"},
};

const char *gpuarr_dtype_name(gpuarr_dtype dtype)
{
    return gpuarr_dtype_is_valid(dtype) ? gpuarr_dtypes[dtype].name : NULL;
}

size_t gpuarr_dtype_size(gpuarr_dtype dtype)
{
    return gpuarr_dtype_is_valid(dtype) ? (size_t)gpuarr_dtypes[dtype].size : 0;
}

gpuarr_dtype gpuarr_dtype_from_name(const char *name)
{
    for (int dtype = 0; name && dtype < GPUARR_DTYPE_COUNT; dtype++)
        if (strcmp(name, gpuarr_dtypes[dtype].name) == 0)
            return (gpuarr_dtype)dtype;
    gpuarr_set_error(GPUARR_ERROR_TYPE,
                     "dtype_from_name: expected bool, int8 to int64, uint8 to uint64, float16 to "
                     "float64, complex64 or complex128, not \"%s\"",
                     name ? name : "(null)");
    return GPUARR_DTYPE_INVALID;
}

uint64_t gpuarr_dtype_most(gpuarr_dtype dtype)
{
    const gpuarr_dtype_info *type = &gpuarr_dtypes[dtype];
    if (type->kind == GPUARR_KIND_BOOL)
        return 1;
    return UINT64_MAX >> (64 - 8 * type->size + (type->kind == GPUARR_KIND_SIGNED));
}

int64_t gpuarr_dtype_least(gpuarr_dtype dtype)
{
    const bool is_signed = gpuarr_dtypes[dtype].kind == GPUARR_KIND_SIGNED;
    return is_signed ? -(int64_t)gpuarr_dtype_most(dtype) - 1 : 0;
}

/* The size that a type of `kind` needs to hold the values of `type`, which is of no higher kind. */
static int size_to_hold(gpuarr_kind kind, const gpuarr_dtype_info *type)
{
    if (type->kind == kind)
        return type->size;
    if (type->kind == GPUARR_KIND_BOOL)
        return 1;
    const int real = type->kind == GPUARR_KIND_FLOAT ? type->size : 2 * type->size;
    if (kind == GPUARR_KIND_SIGNED)
        return real;
    return (int)gpuarr_least(real, 8) * (kind == GPUARR_KIND_COMPLEX ? 2 : 1);
}

/* NumPy falls back on float64 too, for int64 with uint64. */
static gpuarr_dtype smallest(gpuarr_kind kind, int size)
{
    int best = -1;
    for (int dtype = 0; dtype < GPUARR_DTYPE_COUNT; dtype++) {
        const gpuarr_dtype_info *type = &gpuarr_dtypes[dtype];
        if (type->kind == kind && type->size >= size &&
            (best < 0 || type->size < gpuarr_dtypes[best].size))
            best = dtype;
    }
    return best < 0 ? GPUARR_F64 : (gpuarr_dtype)best;
}

gpuarr_dtype gpuarr_lift(gpuarr_dtype dtype, gpuarr_kind kind)
{
    const gpuarr_dtype_info *type = &gpuarr_dtypes[dtype];
    return type->kind >= kind ? dtype : smallest(kind, size_to_hold(kind, type));
}

gpuarr_dtype gpuarr_promote(gpuarr_dtype a, gpuarr_dtype b)
{
    if (a == b)
        return a;
    const gpuarr_dtype_info *first = &gpuarr_dtypes[a];
    const gpuarr_dtype_info *second = &gpuarr_dtypes[b];
    const gpuarr_kind kind = first->kind > second->kind ? first->kind : second->kind;
    const int64_t size = gpuarr_most(size_to_hold(kind, first), size_to_hold(kind, second));
    return smallest(kind, (int)size);
}

static gpuarr_kind weak_rank(gpuarr_dtype dtype)
{
    const gpuarr_kind kind = gpuarr_dtypes[dtype].kind;
    return kind == GPUARR_KIND_UNSIGNED ? GPUARR_KIND_SIGNED : kind;
}

gpuarr_dtype gpuarr_promote_weak(gpuarr_dtype strong, gpuarr_dtype weak)
{
    if (weak_rank(weak) <= weak_rank(strong))
        return strong;
    return gpuarr_is_float(strong) ? gpuarr_lift(strong, GPUARR_KIND_COMPLEX) : weak;
}

void gpuarr_copy_booleans(uint8_t *to, const uint8_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] != 0;
}
