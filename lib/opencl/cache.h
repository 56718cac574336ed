/* The disk cache's folder: whether to trust it, which files in it are ours, and keeping those
 * within the limit. doc/cache.md describes the whole cache. */
#ifndef GPUARR_OPENCL_CACHE_H
#define GPUARR_OPENCL_CACHE_H

#include <limits.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/list.h"

/* Files are reached through the descriptor, so the folder that was checked is the one in use. */
typedef struct gpuarr_cache {
    int fd; /* -1 if there is no folder to use */
    bool is_shared;
    char path[PATH_MAX];
} gpuarr_cache;

/* Opens the cache in `folder`, which is private if it has to be made. Without `make`, a missing
 * folder is no error and leaves `fd` at -1, as a failure does. */
gpuarr_status gpuarr_cache_open(gpuarr_cache *cache, const char *folder, bool make);
void gpuarr_cache_close(gpuarr_cache *cache);

/* Why another ordinary user could have written a file or folder, or NULL if none could. */
const char *gpuarr_cache_distrust(const struct stat *file);

/* Sets an error with errno's cause. `name` is a file in the cache, or NULL for the folder. */
gpuarr_status gpuarr_cache_fail(const gpuarr_cache *cache, const char *verb, const char *name);

/* The names of a key's entry, and of its draft, in which the entry is written. */
typedef struct gpuarr_cache_name {
    char text[48];
} gpuarr_cache_name;

gpuarr_cache_name gpuarr_cache_entry_name(gpuarr_hash key);
gpuarr_cache_name gpuarr_cache_draft_name(gpuarr_hash key);

typedef struct gpuarr_cache_file {
    gpuarr_hash key;
    int64_t bytes;
    struct timespec used;
    bool is_draft;
} gpuarr_cache_file;

typedef GPUARR_LIST(gpuarr_cache_file, 16) gpuarr_cache_files;

/* The regular files that have such names, least recently used first. The caller frees the list,
 * after a failure too. */
gpuarr_status gpuarr_cache_list(const gpuarr_cache *cache, gpuarr_cache_files *files);

/* Removes abandoned drafts, and then entries until at most `limit` bytes are left. The entry of
 * `spared`, which may be NULL, stays. Call it with a context locked, as for a claim. */
gpuarr_status gpuarr_cache_evict(const gpuarr_cache *cache, int64_t limit,
                                 const gpuarr_hash *spared);

/* Makes the cache in `folder` readable by all and writable by its owner. */
gpuarr_status gpuarr_cache_publish(const char *folder);

#endif
