/* The header of an .npy file, which is a Python dictionary:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
 */
#ifndef GPUARR_IO_NPY_HEADER_H
#define GPUARR_IO_NPY_HEADER_H

#include "base/text.h"

typedef struct gpuarr_npy_header {
    gpuarr_dtype dtype;
    bool swapped; /* the byte order is not the host's */
    bool fortran_order;
    int rank;
    int64_t shape[GPUARR_MAX_DIMS];
} gpuarr_npy_header;

/* Fails unless `text` describes an array that gpuarr can hold. Errors begin with `subject`. */
gpuarr_status gpuarr_npy_header_parse(const char *subject, const char *text,
                                      gpuarr_npy_header *header);

/* Appends the dictionary of a row-major array in the host's byte order. */
void gpuarr_npy_header_put(gpuarr_text *text, gpuarr_dtype dtype, int rank, const int64_t *shape);

#endif
