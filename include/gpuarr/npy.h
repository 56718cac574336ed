/* NumPy's .npy files. */
#ifndef GPUARR_NPY_H
#define GPUARR_NPY_H

#include <gpuarr/types.h>

/* The most bytes in a header that is read. NumPy writes under 1000 for any numeric array. */
#define GPUARR_NPY_MAX_HEADER 65535

GPUARR_BEGIN_DECLS

/* The first array in a file or pipe: format versions 1 to 3, either byte order, C or Fortran order.
 * Fails with GPUARR_ERROR_IO if it cannot be read, _FORMAT if it is cut short or of another format,
 * _TYPE for a type that gpuarr lacks, and _LIMIT for too long a header or too large a shape. */
GPUARR_API gpuarr *gpuarr_load_npy(gpuarr_context *ctx, const char *path);

/* Computes an array and writes it to `path`, to which no suffix is added. A file is replaced whole,
 * or on failure not at all; a pipe or device is written directly. */
GPUARR_API gpuarr_status gpuarr_save_npy(const gpuarr *a, const char *path);

GPUARR_END_DECLS

#endif
