/* Storage: bytes that never change once made, so every copy of them stays valid. The context must
 * be locked, but for gpuarr_storage_release. */
#ifndef GPUARR_RUNTIME_STORAGE_H
#define GPUARR_RUNTIME_STORAGE_H

#include "runtime/context.h"

struct gpuarr_storage {
    int64_t bytes;

    /* A chain, with at most one for each back end. An alias comes before what it is an alias of. */
    gpuarr_buffer *copies;
    const char *absence;        /* if it was made and yet cannot be read: why, for the message */
    gpuarr_buffer *destination; /* where the host is to compute it, or NULL */
    gpuarr_doubt *doubt;        /* about the indices that it was computed from, or NULL */

    double lost; /* predicted seconds, by work that left it where it is */

    /* Either keeps its copies where they are. */
    bool is_in_use;
    atomic_int mappings;

    /* Its place among those that have a copy on a device. See residence.h. */
    atomic_bool is_resident;
    gpuarr_storage *newer, *older;
};

static inline void gpuarr_storage_init(gpuarr_storage *storage, int64_t bytes)
{
    storage->bytes = bytes;
    storage->copies = storage->destination = NULL;
    storage->absence = NULL;
    storage->doubt = NULL;
    storage->lost = 0;
    storage->is_in_use = false;
    atomic_init(&storage->mappings, 0);
    atomic_init(&storage->is_resident, false);
}

/* The copy that a back end has, or NULL. */
static inline gpuarr_buffer *gpuarr_storage_on(const gpuarr_storage *storage,
                                               const gpuarr_backend *backend)
{
    gpuarr_buffer *copy = storage->copies;
    while (copy && copy->pool != &backend->pool)
        copy = copy->next;
    return copy;
}

/* The same, after bringing the bytes there if need be. NULL and an error on failure. */
gpuarr_buffer *gpuarr_storage_fetch(gpuarr_context *ctx, gpuarr_storage *storage,
                                    gpuarr_backend *backend);

/* Copies some of the bytes out, from wherever they are. Fails if they come of a bad index. */
gpuarr_status gpuarr_storage_read(gpuarr_context *ctx, const gpuarr_storage *storage, size_t offset,
                                  void *data, size_t bytes);

/* Takes over a buffer that holds the bytes. Storage that no other thread knows needs no lock. */
void gpuarr_storage_add(gpuarr_context *ctx, gpuarr_storage *storage, gpuarr_buffer *copy);

/* The copy on a back end, if the library may write to it. */
static inline gpuarr_buffer *gpuarr_storage_reusable(const gpuarr_storage *storage,
                                                     const gpuarr_backend *backend)
{
    gpuarr_buffer *copy = gpuarr_storage_on(storage, backend);
    return copy && copy->origin <= GPUARR_ORIGIN_PINNED ? copy : NULL;
}

/* Hands that copy to the caller, and releases the others. Only work that is done again after its
 * device has failed can still want the storage, which therefore counts as lost. */
gpuarr_buffer *gpuarr_storage_surrender(gpuarr_context *ctx, gpuarr_storage *storage,
                                        const gpuarr_backend *backend);

/* Gives all that `from` has to `to`, which has no copy. */
void gpuarr_storage_move(gpuarr_context *ctx, gpuarr_storage *to, gpuarr_storage *from);

/* For its last owner, on any thread. */
void gpuarr_storage_release(gpuarr_context *ctx, gpuarr_storage *storage);

/* Transfers that are logged and counted. */
gpuarr_status gpuarr_upload(gpuarr_backend *device, void *memory, const void *data, size_t bytes);
gpuarr_status gpuarr_download(gpuarr_backend *device, void *memory, size_t offset, void *data,
                              size_t bytes);

#endif
