/* An entry is one file, named for its key: a header, and then the driver's binary. A damaged binary
 * can crash a driver, so its length and checksum are verified before the driver sees a byte. */
#include "opencl/cache_entry.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

enum {
    LARGEST_ENTRY = 1 << 28
};

/* In the machine's byte order: a binary is of no use on a machine that has the other. */
typedef struct header {
    char magic[8];
    uint64_t version;
    gpuarr_hash key;
    uint64_t bytes;
    gpuarr_hash checksum;
} header;

_Static_assert(sizeof(header) == 56, "doc/cache.md gives the layout");

static const header blank = {.magic = "gpuarrK", .version = GPUARR_CACHE_FORMAT};

static const char *check_header(const header *head, gpuarr_hash key, off_t file_bytes)
{
    if (memcmp(head->magic, blank.magic, sizeof blank.magic) != 0)
        return "it is not a cache entry";
    if (head->version != blank.version)
        return "its format has another version";
    if (!gpuarr_hash_equal(head->key, key))
        return "it holds another kernel than its name says";
    if (head->bytes == 0 || file_bytes > LARGEST_ENTRY ||
        head->bytes != (uint64_t)file_bytes - sizeof *head)
        return "its length is wrong";
    return NULL;
}

static const char *read_exactly(int fd, void *data, size_t bytes)
{
    const int64_t got = gpuarr_file_read(fd, data, bytes);
    if (got < 0)
        return strerror(errno);
    return (size_t)got < bytes ? "it is cut short" : NULL;
}

/* Returns the fault, and may leave a binary even then. */
static const char *read_entry(int fd, gpuarr_hash key, gpuarr_cache_entry *entry)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return "it is not a regular file";
    header head = {0};
    const char *fault = gpuarr_cache_distrust(&file);
    fault = fault ? fault : read_exactly(fd, &head, sizeof head);
    fault = fault ? fault : check_header(&head, key, file.st_size);
    if (fault)
        return fault;

    entry->bytes = head.bytes;
    entry->binary = malloc(entry->bytes);
    fault = entry->binary ? read_exactly(fd, entry->binary, entry->bytes) : strerror(ENOMEM);
    if (!fault && !gpuarr_hash_equal(head.checksum, gpuarr_hash_bytes(entry->binary, entry->bytes)))
        return "its checksum is wrong";
    return fault;
}

gpuarr_cache_entry gpuarr_cache_read(const gpuarr_cache *cache, gpuarr_hash key)
{
    gpuarr_cache_entry entry = {0};
    if (cache->fd < 0)
        return entry;
    const int fd = openat(cache->fd, gpuarr_cache_entry_name(key).text,
                          O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return (gpuarr_cache_entry){.fault = errno == ENOENT ? NULL : strerror(errno)};
    const char *fault = read_entry(fd, key, &entry);
    close(fd);
    if (!fault)
        return entry;
    free(entry.binary);
    return (gpuarr_cache_entry){.fault = fault};
}

/* The time of last access would not do: most file systems keep it only roughly. */
void gpuarr_cache_touch(const gpuarr_cache *cache, gpuarr_hash key)
{
    utimensat(cache->fd, gpuarr_cache_entry_name(key).text, NULL, AT_SYMLINK_NOFOLLOW);
}

gpuarr_status gpuarr_cache_write(gpuarr_cache_claim *claim, const unsigned char *binary,
                                 size_t bytes, int64_t limit)
{
    const int64_t most = gpuarr_least(limit, LARGEST_ENTRY);
    if (sizeof(header) + bytes > (uint64_t)most) {
        gpuarr_cache_evict(claim->cache, limit, NULL);
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "an entry of %zu bytes is larger than the cache's limit of %" PRId64,
                           sizeof(header) + bytes, most);
    }
    header head = blank;
    head.key = claim->key;
    head.bytes = bytes;
    head.checksum = gpuarr_hash_bytes(binary, bytes);
    const gpuarr_span spans[] = {{&head, sizeof head}, {binary, bytes}};
    if (!gpuarr_file_write(claim->draft, spans, GPUARR_COUNT_OF(spans)) ||
        !gpuarr_cache_commit(claim))
        return gpuarr_cache_fail(claim->cache, "write to", NULL);
    return gpuarr_cache_evict(claim->cache, limit, &claim->key);
}
