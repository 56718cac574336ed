/* Hashing with XXH3. */
#include "base/hash.h"

#include <string.h>
#include <xxhash.h>

gpuarr_hash gpuarr_hash_bytes(const void *data, size_t bytes)
{
    const XXH128_hash_t hash = XXH3_128bits(data, bytes);
    return (gpuarr_hash){hash.low64, hash.high64};
}

gpuarr_hash gpuarr_hash_more(gpuarr_hash so_far, const void *data, size_t bytes)
{
    const gpuarr_hash both[] = {so_far, gpuarr_hash_bytes(data, bytes)};
    return gpuarr_hash_bytes(both, sizeof both);
}

gpuarr_hash gpuarr_hash_string(gpuarr_hash so_far, const char *string)
{
    return gpuarr_hash_more(so_far, string, strlen(string));
}
