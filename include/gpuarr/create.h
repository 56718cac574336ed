/* Making arrays. A shape is `ndim` extents, and is not read when `ndim` is 0. These fail for a
 * negative extent, more than GPUARR_MAX_DIMS of them, or a size in bytes that overflows. */
#ifndef GPUARR_CREATE_H
#define GPUARR_CREATE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* A copy of the row-major elements at `data`, which is not read if there are none. */
GPUARR_API gpuarr *gpuarr_from_host(gpuarr_context *ctx, const void *data, gpuarr_dtype dtype,
                                    int ndim, const int64_t *shape);

/* Arrays of one value, which take no memory until they are evaluated. A value that an integer type
 * cannot hold is an error, as is a complex one for a real type; a fraction is cut off. */
GPUARR_API gpuarr *gpuarr_full(gpuarr_context *ctx, double value, gpuarr_dtype dtype, int ndim,
                               const int64_t *shape);
GPUARR_API gpuarr *gpuarr_full_int(gpuarr_context *ctx, int64_t value, gpuarr_dtype dtype, int ndim,
                                   const int64_t *shape);
GPUARR_API gpuarr *gpuarr_full_uint(gpuarr_context *ctx, uint64_t value, gpuarr_dtype dtype,
                                    int ndim, const int64_t *shape);
GPUARR_API gpuarr *gpuarr_full_complex(gpuarr_context *ctx, double real, double imag,
                                       gpuarr_dtype dtype, int ndim, const int64_t *shape);
GPUARR_API gpuarr *gpuarr_zeros(gpuarr_context *ctx, gpuarr_dtype dtype, int ndim,
                                const int64_t *shape);
GPUARR_API gpuarr *gpuarr_ones(gpuarr_context *ctx, gpuarr_dtype dtype, int ndim,
                               const int64_t *shape);

/* start, start + step, ... up to but not including stop, as NumPy's arange. Fails for a step of 0,
 * a bound that is not finite, values that an integer type cannot hold, or GPUARR_BOOL. */
GPUARR_API gpuarr *gpuarr_arange(gpuarr_context *ctx, double start, double stop, double step,
                                 gpuarr_dtype dtype);
GPUARR_API gpuarr *gpuarr_arange_int(gpuarr_context *ctx, int64_t start, int64_t stop, int64_t step,
                                     gpuarr_dtype dtype);

/* Weakly typed numbers, as Python's are in NumPy 2: a float32 array times gpuarr_scalar(0.5) is
 * float32. They belong to no context. What Python writes as an operator gives a weak scalar when
 * all its operands are weak; any other function gives an ordinary array of no axes. */
GPUARR_API gpuarr *gpuarr_scalar(double value);
GPUARR_API gpuarr *gpuarr_scalar_int(int64_t value);
GPUARR_API gpuarr *gpuarr_scalar_uint(uint64_t value);
GPUARR_API gpuarr *gpuarr_scalar_complex(double real, double imag);
GPUARR_API gpuarr *gpuarr_scalar_bool(bool value);

GPUARR_END_DECLS

#endif
