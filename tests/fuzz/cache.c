/* Entries of the kernel cache. One is sound just when it is laid out as doc/cache.md says. */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "fuzz.h"

typedef struct header {
    char magic[8];
    uint64_t version, key[2], bytes, checksum[2];
} header;

static char path[PATH_MAX];

static header header_for(const void *binary, size_t bytes)
{
    const XXH128_hash_t hash = XXH3_128bits(binary, bytes);
    return (header){"gpuarrK", 1, {0xab, 0xcd}, bytes, {hash.low64, hash.high64}};
}

void fuzz_prepare(void)
{
    struct {
        header head;
        char binary[16];
    } entry = {.binary = "a driver's work"};
    entry.head = header_for(entry.binary, sizeof entry.binary);
    fuzz_seed(&entry, sizeof entry);

    /* Sharing the cache makes its folder. */
    REQUIRE(gpuarr_cache_share(fuzz_context) == GPUARR_OK &&
            gpuarr_cache_folder(fuzz_context, path, sizeof path) == GPUARR_OK);
    snprintf(path + strlen(path), sizeof path - strlen(path), "/%016x%016x.kernel", 0xcd, 0xab);
}

static bool is_sound(const char *entry, size_t size)
{
    if (size <= sizeof(header))
        return false;
    const header right = header_for(entry + sizeof right, size - sizeof right);
    return memcmp(entry, &right, sizeof right) == 0;
}

void fuzz_one(const char *input, size_t size)
{
    int64_t sound = 0, faulty = 0;
    fuzz_write(path, input, size);
    REQUIRE(gpuarr_cache_verify(fuzz_context, NULL, NULL, &sound, &faulty) == GPUARR_OK);
    REQUIRE(sound == is_sound(input, size) && faulty == !sound);
}
