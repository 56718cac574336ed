/* The on-disk cache of program binaries. Whatever goes wrong with it only costs speed. */
#ifndef GPUARR_OPENCL_CACHE_H
#define GPUARR_OPENCL_CACHE_H

#include "base/hash.h"

/* The binary stored under `key`, which the caller frees; NULL if there is no sound one. */
unsigned char *gpuarr_cache_load(const char *folder, gpuarr_hash key, size_t *bytes);

void gpuarr_cache_store(const char *folder, gpuarr_hash key, const unsigned char *binary,
                        size_t bytes);

#endif
