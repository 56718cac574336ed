/* Making an array around memory that holds its elements, or is about to. */
#ifndef GPUARR_GRAPH_ACCESS_H
#define GPUARR_GRAPH_ACCESS_H

#include "base/pool.h"

/* A new array on the host. The caller fills `*data`, which is NULL if there are no elements, before
 * the array is used. Fails as gpuarr_from_host does, naming `operation`. */
gpuarr *gpuarr_new_on_host(const char *operation, gpuarr_context *ctx, gpuarr_dtype dtype, int rank,
                           const int64_t *shape, void **data);

/* A new array of a shape that has been checked, which takes over `buffer`, on failure too. */
gpuarr *gpuarr_new_in(const char *operation, gpuarr_context *ctx, gpuarr_buffer *buffer,
                      gpuarr_dtype dtype, int rank, const int64_t *shape);

#endif
