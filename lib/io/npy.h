/* Files that hold several .npy arrays, one after another, as repeated calls of numpy.save on an
 * open file leave them. */
#ifndef GPUARR_IO_NPY_H
#define GPUARR_IO_NPY_H

#include "base/error.h"

typedef struct gpuarr_npy_input {
    int fd;
    bool has_begun;                        /* an array has been read */
    char subject[GPUARR_MESSAGE_SIZE / 2]; /* what errors begin with */
} gpuarr_npy_input;

/* On success the caller has to close `in->fd`. */
gpuarr_status gpuarr_npy_open(gpuarr_npy_input *in, const char *operation, const char *path);

/* The next array. Fails as gpuarr_load_npy does. */
gpuarr *gpuarr_npy_read(gpuarr_context *ctx, gpuarr_npy_input *in);

/* As gpuarr_save_npy, for one or more arrays, of which none is NULL. */
gpuarr_status gpuarr_npy_save(const char *operation, const char *path, int count,
                              const gpuarr *const *arrays);

#endif
