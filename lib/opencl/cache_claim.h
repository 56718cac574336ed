/* The right to build one entry, which one thread of one process has at a time. */
#ifndef GPUARR_OPENCL_CACHE_CLAIM_H
#define GPUARR_OPENCL_CACHE_CLAIM_H

#include "opencl/cache.h"

/* A claim begins and ends with a context locked. Fork waits for that lock, so a child has none. */
typedef struct gpuarr_cache_claim {
    struct gpuarr_cache_claim *next;
    const gpuarr_cache *cache;
    gpuarr_hash key;
    int draft; /* an empty file to write the entry to; or -1, and the claim binds only threads */
    int cause; /* the errno that says why there is none */
} gpuarr_cache_claim;

/* False if another has the claim. The cache need not have a folder. */
bool gpuarr_cache_try_claim(gpuarr_cache_claim *claim, const gpuarr_cache *cache, gpuarr_hash key);

/* Waits for the claim. Its holder may have been stopped, so after a minute this gives up, and
 * leaves a claim that binds nobody. */
void gpuarr_cache_await_claim(gpuarr_cache_claim *claim, const gpuarr_cache *cache,
                              gpuarr_hash key);

/* Makes the draft the entry. False with errno set on failure. */
bool gpuarr_cache_commit(gpuarr_cache_claim *claim);

/* Also removes a draft that was not committed. */
void gpuarr_cache_end_claim(gpuarr_cache_claim *claim);

#endif
