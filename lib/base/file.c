/* Atomic replacement of files, whole reads, and private folders. */
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

enum {
    MOST_LINKS = 40
};

/* The descriptor that `path` names, or -1. */
static int descriptor_named(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char folder[] = "/dev/fd/";
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (strcmp(path, standard[fd]) == 0)
            return fd;
    if (strncmp(path, folder, strlen(folder)) != 0)
        return -1;
    const char *digits = path + strlen(folder);
    char *end = NULL;
    const long fd = strtol(digits, &end, 10);
    return end > digits && !*end && fd >= 0 && fd <= INT_MAX ? (int)fd : -1;
}

int gpuarr_file_open(const char *path, int flags)
{
    const int fd = descriptor_named(path);
    return fd < 0 ? open(path, flags | O_CLOEXEC) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

bool gpuarr_file_write(int fd, const gpuarr_span *spans, int count)
{
    for (int i = 0; i < count; i++) {
        for (size_t done = 0; done < spans[i].bytes;) {
            const ssize_t wrote =
                write(fd, (const char *)spans[i].data + done, spans[i].bytes - done);
            if (wrote < 0 && errno != EINTR)
                return false;
            done += wrote > 0 ? (size_t)wrote : 0;
        }
    }
    return true;
}

/* Closes a file, and keeps the errno of the first thing that went wrong. */
static bool close_after(int fd, bool good)
{
    const int cause = errno;
    const bool closed = close(fd) == 0;
    if (!good)
        errno = cause;
    return good && closed;
}

/* Puts `name` in the place of the last part of `path`. */
static bool rename_last_part(char path[PATH_MAX], const char *name)
{
    const char *slash = strrchr(path, '/');
    const size_t kept = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0;
    errno = ENAMETOOLONG;
    return snprintf(path + kept, PATH_MAX - kept, "%s", name) < (int)(PATH_MAX - kept);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    *target = '\0';
    if (!rename_last_part(target, path))
        return false;
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return true;
        link[length] = '\0';
        if (!rename_last_part(target, link))
            return false;
    }
    errno = ELOOP;
    return false;
}

static int create_beside(const char *target, char temporary[PATH_MAX], mode_t mode)
{
    static atomic_uint serial;
    int fd = -1;
    do {
        char name[64];
        snprintf(name, sizeof name, ".gpuarr-%ld-%u.tmp", (long)getpid(), serial++);
        snprintf(temporary, PATH_MAX, "%s", target);
        if (!rename_last_part(temporary, name))
            return -1;
        fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (fd < 0 && errno == EEXIST);
    return fd;
}

static bool replace(const char *path, const gpuarr_span *spans, int count, mode_t mode,
                    bool durable)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (descriptor_named(path) >= 0 || (exists && !S_ISREG(old.st_mode))) {
        const int fd = gpuarr_file_open(path, O_WRONLY);
        return fd >= 0 && close_after(fd, gpuarr_file_write(fd, spans, count));
    }
    /* A rename would get round the file's own write protection. */
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return false;

    char target[PATH_MAX];
    char temporary[PATH_MAX];
    const int fd = follow_links(path, target) ? create_beside(target, temporary, mode) : -1;
    if (fd < 0)
        return false;
    if (exists)
        fchmod(fd, old.st_mode & ACCESSPERMS); /* some file systems have no permissions */
    const bool written = gpuarr_file_write(fd, spans, count) && (!durable || fsync(fd) == 0);
    if (close_after(fd, written) && rename(temporary, target) == 0)
        return true;
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

gpuarr_status gpuarr_file_replace(const char *operation, const char *path, const gpuarr_span *spans,
                                  int count, mode_t mode, bool durable)
{
    if (replace(path, spans, count, mode, durable))
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_IO, "%s: cannot write %s: %s", operation, path,
                       strerror(errno));
}

int64_t gpuarr_file_read(int fd, void *data, size_t bytes)
{
    size_t done = 0;
    while (done < bytes) {
        const ssize_t got = read(fd, (char *)data + done, bytes - done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got > 0 ? (size_t)got : 0;
    }
    return (int64_t)done;
}

static bool make_folder(const char *path, bool shared)
{
    if (mkdir(path, S_IRWXU) != 0)
        return errno == EEXIST;
    return !shared || chmod(path, GPUARR_SHARED_FOLDER) == 0;
}

static bool make_folders(const char *path, bool shared)
{
    char part[PATH_MAX] = "";
    if (!rename_last_part(part, path))
        return false;
    /* If a parent cannot be made, that is the cause, but an existing one may refuse mkdir too. */
    int cause = 0;
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!make_folder(part, shared) && errno != ENOENT)
            cause = errno;
        *slash = '/';
    }
    const bool made = make_folder(part, shared);
    if (!made && errno == ENOENT && cause)
        errno = cause;
    return made;
}

bool gpuarr_make_private_folders(const char *path)
{
    return make_folders(path, false);
}

bool gpuarr_make_shared_folders(const char *path)
{
    return make_folders(path, true);
}
