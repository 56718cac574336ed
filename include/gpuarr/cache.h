/* The disk cache of compiled kernels: looking at it, checking it, emptying it and filling it.
 *
 * These calls act on the folder that gpuarr_set_cache_dir names, and all but those that fill it
 * load no driver. They fail with GPUARR_ERROR_IO if the folder cannot be opened or belongs to
 * another ordinary user. */
#ifndef GPUARR_CACHE_H
#define GPUARR_CACHE_H

#include <gpuarr/kernel.h>
#include <gpuarr/sparse.h>

GPUARR_BEGIN_DECLS

typedef enum gpuarr_cache_state {
    GPUARR_CACHE_OFF = 0,      /* the limit is 0, or there is no home and no folder is set */
    GPUARR_CACHE_MISSING = 1,  /* the first kernel will make the folder */
    GPUARR_CACHE_PRIVATE = 2,  /* for this user alone */
    GPUARR_CACHE_SHARED = 3,   /* all can read it */
    GPUARR_CACHE_READ_ONLY = 4 /* this user can load from it, and not add to it */
} gpuarr_cache_state;

/* The cache's state, how many entries it has and their bytes, and the limit on those. */
GPUARR_API gpuarr_status gpuarr_cache_info(gpuarr_context *ctx, gpuarr_cache_state *state,
                                           int64_t *entries, int64_t *bytes, int64_t *limit);

/* Copies the path of the folder that holds the entries, or "" if there is none. Fails if it needs
 * more than `room` bytes, which it never does of PATH_MAX. */
GPUARR_API gpuarr_status gpuarr_cache_folder(gpuarr_context *ctx, char *path, size_t room);

/* Is told of an entry that would not be loaded, and why. The strings are valid during the call. */
typedef void (*gpuarr_cache_callback)(const char *path, const char *fault, void *user);

/* Checks each entry's owner, permissions, header and checksum, and changes nothing. Counts those
 * that are sound and those that are not, and calls `report`, unless that is NULL, for each of the
 * latter. Finding some is no failure. */
GPUARR_API gpuarr_status gpuarr_cache_verify(gpuarr_context *ctx, gpuarr_cache_callback report,
                                             void *user, int64_t *sound, int64_t *faulty);

/* Removes every entry, and no other file. Kernels in memory stay. If an entry cannot be removed,
 * this fails once it has removed the rest. */
GPUARR_API gpuarr_status gpuarr_cache_clear(gpuarr_context *ctx);

/* Makes the folder and its entries, later ones too, readable by all and writable by their owner.
 * Other users load them only if that owner is root. Fails unless the folder is the caller's. */
GPUARR_API gpuarr_status gpuarr_cache_share(gpuarr_context *ctx);

/* Computes an expression, given as for gpuarr_expr, on the preferred device whatever the policy,
 * and leaves all its kernels in the cache. The arrays' types, shapes and layouts choose the
 * kernels, and their values do not. Unlike other work, this fails if a kernel cannot be stored. */
GPUARR_API gpuarr_status gpuarr_cache_warm(gpuarr_context *ctx, const char *text, int count,
                                           const char *const *names, const gpuarr *const *arrays);

/* The same for an expression that is given as for gpuarr_expr_sparse. */
GPUARR_API gpuarr_status gpuarr_cache_warm_sparse(gpuarr_context *ctx, const char *text, int count,
                                                  const char *const *names,
                                                  const gpuarr *const *arrays, int matrix_count,
                                                  const char *const *matrix_names,
                                                  const gpuarr_sparse *const *matrices);

/* The same for every kernel of a source of your own, which is built and not launched. */
GPUARR_API gpuarr_status gpuarr_cache_warm_source(gpuarr_context *ctx, gpuarr_source *source);

/* The most kernels that each device keeps in memory (GPUARR_KERNEL_LIMIT), from 1 up. */
GPUARR_API gpuarr_status gpuarr_set_kernel_limit(gpuarr_context *ctx, int64_t kernels);

GPUARR_END_DECLS

#endif
