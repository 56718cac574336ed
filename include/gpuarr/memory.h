/* Getting at an array's memory without copying it. Elements are in row-major order. */
#ifndef GPUARR_MEMORY_H
#define GPUARR_MEMORY_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* Says that gpuarr is done with lent memory. It is called once, on any thread, and must neither
 * call gpuarr nor wait for a thread that does. */
typedef void (*gpuarr_release_callback)(void *user);

/* As gpuarr_from_host, but the array is `data` itself, which gpuarr never writes to. The caller
 * must keep it unchanged until `release` is called, when no handle and no pending work needs it any
 * more. On failure that is not called. Fails for data that is not aligned as C aligns its type, or
 * a boolean that is not 0 or 1. */
GPUARR_API gpuarr *gpuarr_lend(gpuarr_context *ctx, const void *data, gpuarr_dtype dtype, int ndim,
                               const int64_t *shape, gpuarr_release_callback release, void *user);

/* Zeros, in page-locked host memory that the preferred device copies to and from at full speed.
 * Fill it through gpuarr_map_writable. Under policy `host`, or without a device, the memory is
 * ordinary. */
GPUARR_API gpuarr *gpuarr_pinned(gpuarr_context *ctx, gpuarr_dtype dtype, int ndim,
                                 const int64_t *shape);

/* Computes an array, and gives the address of its elements on the host. That is valid until the
 * handle is unmapped or freed. A mapped handle cannot be assigned to or mapped again. */
GPUARR_API const void *gpuarr_map(gpuarr *a);

/* The same, for reading and writing. What is written becomes the handle's value at gpuarr_unmap,
 * and changes no other handle and no pending result: the elements are copied if anything else needs
 * them. Work that is built on the handle in the meantime fails when it is evaluated. */
GPUARR_API void *gpuarr_map_writable(gpuarr *a);

/* Ends a mapping. Fails if the handle has none. */
GPUARR_API gpuarr_status gpuarr_unmap(gpuarr *a);

/* As gpuarr_to_host, but pending element-wise work writes straight to `dst`, and its result need
 * not be kept. `dst` must not overlap memory that is lent. On failure it may hold anything. */
GPUARR_API gpuarr_status gpuarr_eval_into(const gpuarr *a, void *dst, size_t bytes);

GPUARR_END_DECLS

#endif
