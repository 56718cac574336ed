/* An entry is one file, named for its key: a header, and then the driver's binary. A damaged binary
 * can crash a driver, so its length and checksum are verified before the driver sees a byte. */
#include "opencl/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

enum {
    FORMAT_VERSION = 1,
    LARGEST_BINARY = 1 << 28
};

/* In the machine's byte order: a binary is of no use on a machine that has the other. */
typedef struct header {
    char magic[8];
    uint64_t version;
    gpuarr_hash key;
    uint64_t bytes;
    gpuarr_hash checksum;
} header;

static header header_for(gpuarr_hash key, const unsigned char *binary, size_t bytes)
{
    return (header){"gpuarrK", FORMAT_VERSION, key, bytes, gpuarr_hash_bytes(binary, bytes)};
}

static bool name_entry(char path[PATH_MAX], const char *folder, gpuarr_hash key)
{
    return folder && snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".kernel", folder,
                              key.high, key.low) < PATH_MAX;
}

/* A binary holds code that will run in this process. */
static bool is_trusted(const struct stat *file)
{
    return S_ISREG(file->st_mode) && (file->st_uid == geteuid() || file->st_uid == 0) &&
           !(file->st_mode & (S_IWGRP | S_IWOTH));
}

static unsigned char *read_entry(int fd, gpuarr_hash key, size_t *bytes)
{
    struct stat file;
    header stored;
    if (fstat(fd, &file) != 0 || !is_trusted(&file) ||
        gpuarr_file_read(fd, &stored, sizeof stored) != sizeof stored || stored.bytes == 0 ||
        stored.bytes > LARGEST_BINARY || stored.bytes + sizeof stored != (uint64_t)file.st_size)
        return NULL;

    *bytes = stored.bytes;
    unsigned char *binary = malloc(*bytes);
    if (binary && gpuarr_file_read(fd, binary, *bytes) == (int64_t)*bytes) {
        const header expected = header_for(key, binary, *bytes);
        if (memcmp(&stored, &expected, sizeof stored) == 0)
            return binary;
    }
    free(binary);
    return NULL;
}

unsigned char *gpuarr_cache_load(const char *folder, gpuarr_hash key, size_t *bytes)
{
    char path[PATH_MAX];
    const int fd =
        name_entry(path, folder, key) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return NULL;
    unsigned char *binary = read_entry(fd, key, bytes);
    close(fd);
    if (!binary)
        gpuarr_write_log(GPUARR_LOG_WARNING, "cache: %s is damaged, or open to other users", path);
    return binary;
}

void gpuarr_cache_store(const char *folder, gpuarr_hash key, const unsigned char *binary,
                        size_t bytes)
{
    char path[PATH_MAX];
    if (!name_entry(path, folder, key))
        return;
    if (!gpuarr_make_private_folders(folder)) {
        gpuarr_write_log(GPUARR_LOG_WARNING, "cache: cannot make %s: %s", folder, strerror(errno));
        return;
    }
    /* What is there could not be used, and must not pass its permissions on or be written through.
     */
    unlink(path);

    const header head = header_for(key, binary, bytes);
    const gpuarr_span spans[] = {{&head, sizeof head}, {binary, bytes}};
    gpuarr_error before;
    gpuarr_save_error(&before);
    if (gpuarr_file_replace("cache", path, spans, 2, S_IRUSR | S_IWUSR, false) != GPUARR_OK)
        gpuarr_write_log(GPUARR_LOG_WARNING, "%s", gpuarr_last_error());
    gpuarr_restore_error(&before);
}
