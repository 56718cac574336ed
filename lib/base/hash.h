/* 128-bit hashes, which are wide enough to stand for what was hashed. */
#ifndef GPUARR_BASE_HASH_H
#define GPUARR_BASE_HASH_H

#include <gpuarr/types.h>

typedef struct gpuarr_hash {
    uint64_t low, high;
} gpuarr_hash;

gpuarr_hash gpuarr_hash_bytes(const void *data, size_t bytes);

/* The hash of whatever gave `so_far`, followed by more bytes or a string. */
gpuarr_hash gpuarr_hash_more(gpuarr_hash so_far, const void *data, size_t bytes);
gpuarr_hash gpuarr_hash_string(gpuarr_hash so_far, const char *string);

static inline bool gpuarr_hash_equal(gpuarr_hash a, gpuarr_hash b)
{
    return a.low == b.low && a.high == b.high;
}

#endif
