/* Reading and writing the disk cache's entries. */
#ifndef GPUARR_OPENCL_CACHE_ENTRY_H
#define GPUARR_OPENCL_CACHE_ENTRY_H

#include "opencl/cache_claim.h"

/* It is part of every key too, so releases with different formats can share a folder. */
enum {
    GPUARR_CACHE_FORMAT = 1
};

typedef struct gpuarr_cache_entry {
    unsigned char *binary; /* which the caller frees; NULL if there is no sound one */
    size_t bytes;
    const char *fault; /* what is wrong with the file; NULL if nothing is, or there is none */
} gpuarr_cache_entry;

gpuarr_cache_entry gpuarr_cache_read(const gpuarr_cache *cache, gpuarr_hash key);

/* Makes an entry the last to be evicted, if the cache can be written. */
void gpuarr_cache_touch(const gpuarr_cache *cache, gpuarr_hash key);

/* Writes the entry of a claim that has a draft, and keeps the cache within `limit` bytes. */
gpuarr_status gpuarr_cache_write(gpuarr_cache_claim *claim, const unsigned char *binary,
                                 size_t bytes, int64_t limit);

#endif
