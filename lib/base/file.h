/* Files that are replaced whole or not at all, and the folders that hold them. */
#ifndef GPUARR_BASE_FILE_H
#define GPUARR_BASE_FILE_H

#include <gpuarr/types.h>
#include <sys/types.h>

/* Permissions: for the owner alone, or for all to read as well. */
enum {
    GPUARR_PRIVATE_FILE = 0600,
    GPUARR_SHARED_FILE = 0644,
    GPUARR_SHARED_FOLDER = 0755
};

typedef struct gpuarr_span {
    const void *data;
    size_t bytes;
} gpuarr_span;

/* Writes `spans` to a temporary file beside `path` and renames it, so that readers see the old
 * contents or all of the new. An existing file keeps its permissions, and a new one gets `mode`
 * less the umask. A symbolic link is followed; a pipe, a device or a descriptor's name is written
 * directly. With `durable` the data reaches the disk before the rename. Errors begin with
 * `operation`. */
gpuarr_status gpuarr_file_replace(const char *operation, const char *path, const gpuarr_span *spans,
                                  int count, mode_t mode, bool durable);

/* Opens a file that exists. A descriptor's name, such as /dev/stdin or /dev/fd/3, gives a
 * duplicate, which shares its position and may be a socket. -1 with errno set on failure. */
int gpuarr_file_open(const char *path, int flags);

/* Reads until `bytes` are in or the file ends. Returns how many, or -1 with errno set. */
int64_t gpuarr_file_read(int fd, void *data, size_t bytes);

/* Writes all of `spans`. False with errno set on failure. */
bool gpuarr_file_write(int fd, const gpuarr_span *spans, int count);

/* Makes a folder and any missing parents, for the user alone. False with errno set on failure. */
bool gpuarr_make_private_folders(const char *path);

/* The same, but all can read those that it makes, whatever the umask. */
bool gpuarr_make_shared_folders(const char *path);

#endif
