/* Storage: bytes that never change once made, so every copy of them stays valid. The context must
 * be locked, but for gpuarr_storage_release. */
#ifndef GPUARR_RUNTIME_STORAGE_H
#define GPUARR_RUNTIME_STORAGE_H

#include "runtime/context.h"

typedef struct gpuarr_storage {
    int64_t bytes;
    gpuarr_buffer *copies; /* a chain, with at most one from each back end's pool */
} gpuarr_storage;

/* The copy that a back end has, or NULL. */
static inline gpuarr_buffer *gpuarr_storage_on(const gpuarr_storage *storage,
                                               const gpuarr_backend *backend)
{
    gpuarr_buffer *copy = storage->copies;
    while (copy && copy->pool != &backend->pool)
        copy = copy->next;
    return copy;
}

/* The same, after copying the bytes there if need be. NULL and an error on failure. */
gpuarr_buffer *gpuarr_storage_fetch(gpuarr_context *ctx, gpuarr_storage *storage,
                                    gpuarr_backend *backend);

/* Copies some of the bytes out, from wherever they are. */
gpuarr_status gpuarr_storage_read(gpuarr_context *ctx, const gpuarr_storage *storage, size_t offset,
                                  void *data, size_t bytes);

static inline void gpuarr_storage_release(gpuarr_storage *storage)
{
    gpuarr_pool_give_all(storage->copies);
    storage->copies = NULL;
}

#endif
