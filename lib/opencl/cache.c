/* The disk cache's folder. Only a store or a call of gpuarr/cache.h reads its listing. */
#include "opencl/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "opencl/cache_claim.h"

enum {
    KEY_DIGITS = 32,
    OTHERS_WRITE = S_IWGRP | S_IWOTH,
    FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC
};

const char *gpuarr_cache_distrust(const struct stat *file)
{
    if (file->st_uid != geteuid() && file->st_uid != 0)
        return "it belongs to another user";
    return file->st_mode & OTHERS_WRITE ? "other users can write to it" : NULL;
}

gpuarr_status gpuarr_cache_fail(const gpuarr_cache *cache, const char *verb, const char *name)
{
    return GPUARR_FAIL(GPUARR_ERROR_IO, "cannot %s %s%s%s: %s", verb, cache->path, name ? "/" : "",
                       name ? name : "", strerror(errno));
}

void gpuarr_cache_close(gpuarr_cache *cache)
{
    if (cache->fd >= 0)
        close(cache->fd);
    cache->fd = -1;
}

/* A folder that others can write to, such as /tmp or a container's volume, is not trusted. A
 * private one inside it can be, since they can at worst move it away. */
static void enter_own_folder(gpuarr_cache *cache, bool make)
{
    char name[32];
    snprintf(name, sizeof name, "gpuarr-user-%ju", (uintmax_t)geteuid());
    const size_t length = strlen(cache->path);
    snprintf(cache->path + length, sizeof cache->path - length, "/%s", name);

    const bool is_there = !make || mkdirat(cache->fd, name, S_IRWXU) == 0 || errno == EEXIST;
    const int own = is_there ? openat(cache->fd, name, FOLDER_FLAGS | O_NOFOLLOW) : -1;
    const int cause = errno;
    close(cache->fd);
    cache->fd = own;
    errno = cause;
}

gpuarr_status gpuarr_cache_open(gpuarr_cache *cache, const char *folder, bool make)
{
    snprintf(cache->path, sizeof cache->path, "%s", folder);
    cache->is_shared = false;
    cache->fd = open(folder, FOLDER_FLAGS);
    if (cache->fd < 0 && errno == ENOENT && make && gpuarr_make_private_folders(folder))
        cache->fd = open(folder, FOLDER_FLAGS);

    struct stat info;
    if (cache->fd >= 0 && fstat(cache->fd, &info) == 0 && (info.st_mode & OTHERS_WRITE))
        enter_own_folder(cache, make);
    if (cache->fd < 0)
        return errno == ENOENT && !make ? GPUARR_OK : gpuarr_cache_fail(cache, "use", NULL);

    const char *fault =
        fstat(cache->fd, &info) == 0 ? gpuarr_cache_distrust(&info) : strerror(errno);
    if (fault) {
        gpuarr_cache_close(cache);
        return GPUARR_FAIL(GPUARR_ERROR_IO, "cannot use %s: %s", cache->path, fault);
    }
    cache->is_shared = info.st_mode & S_IROTH;
    return GPUARR_OK;
}

static gpuarr_cache_name name_of(gpuarr_hash key, const char *suffix)
{
    gpuarr_cache_name name;
    snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64 ".%s", key.high, key.low,
             suffix);
    return name;
}

gpuarr_cache_name gpuarr_cache_entry_name(gpuarr_hash key)
{
    return name_of(key, "kernel");
}

gpuarr_cache_name gpuarr_cache_draft_name(gpuarr_hash key)
{
    return name_of(key, "kernel.tmp");
}

/* Whether `name` is one that we give to files, and what it then says. */
static bool read_name(const char *name, gpuarr_cache_file *file)
{
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS)
        return false;
    char high[KEY_DIGITS / 2 + 1] = "";
    memcpy(high, name, KEY_DIGITS / 2);
    file->key.high = strtoull(high, NULL, 16);
    file->key.low = strtoull(name + KEY_DIGITS / 2, NULL, 16);
    file->is_draft = strcmp(name, gpuarr_cache_draft_name(file->key).text) == 0;
    return file->is_draft || strcmp(name, gpuarr_cache_entry_name(file->key).text) == 0;
}

static int compare_use(const void *first, const void *second)
{
    const struct timespec *a = &((const gpuarr_cache_file *)first)->used;
    const struct timespec *b = &((const gpuarr_cache_file *)second)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

static gpuarr_status read_listing(const gpuarr_cache *cache, DIR *listing,
                                  gpuarr_cache_files *files)
{
    for (;;) {
        errno = 0;
        const struct dirent *found = readdir(listing);
        if (!found)
            return errno ? gpuarr_cache_fail(cache, "list", NULL) : GPUARR_OK;
        gpuarr_cache_file file;
        struct stat info;
        if (!read_name(found->d_name, &file) ||
            fstatat(cache->fd, found->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(info.st_mode))
            continue;
        if (!GPUARR_LIST_RESERVE(*files, 1))
            return gpuarr_failure();
        file.bytes = info.st_size;
        file.used = info.st_mtim;
        files->items[files->count++] = file;
    }
}

gpuarr_status gpuarr_cache_list(const gpuarr_cache *cache, gpuarr_cache_files *files)
{
    GPUARR_LIST_INIT(*files);
    if (cache->fd < 0)
        return GPUARR_OK;
    const int fd = openat(cache->fd, ".", FOLDER_FLAGS);
    DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    if (!listing) {
        const gpuarr_status status = gpuarr_cache_fail(cache, "list", NULL);
        if (fd >= 0)
            close(fd);
        return status;
    }
    const gpuarr_status status = read_listing(cache, listing, files);
    closedir(listing);
    qsort(files->items, (size_t)files->count, sizeof *files->items, compare_use);
    return status;
}

gpuarr_status gpuarr_cache_evict(const gpuarr_cache *cache, int64_t limit,
                                 const gpuarr_hash *spared)
{
    gpuarr_cache_files files;
    gpuarr_status status = gpuarr_cache_list(cache, &files);
    int64_t bytes = 0;
    for (int i = 0; i < files.count; i++) {
        gpuarr_cache_claim claim;
        if (!files.items[i].is_draft)
            bytes += files.items[i].bytes;
        else if (gpuarr_cache_try_claim(&claim, cache, files.items[i].key))
            gpuarr_cache_end_claim(&claim);
    }
    for (int i = 0; i < files.count && (bytes > limit || limit == 0); i++) {
        const gpuarr_cache_file *file = &files.items[i];
        if (file->is_draft || (spared && gpuarr_hash_equal(file->key, *spared)))
            continue;
        /* Another process may be evicting the same entries. */
        const gpuarr_cache_name name = gpuarr_cache_entry_name(file->key);
        if (unlinkat(cache->fd, name.text, 0) == 0 || errno == ENOENT)
            bytes -= file->bytes;
        else
            status = gpuarr_cache_fail(cache, "remove", name.text);
    }
    GPUARR_LIST_FREE(files);
    return status;
}

/* An entry that others could have written must go on showing it. */
static gpuarr_status publish_entries(const gpuarr_cache *cache)
{
    gpuarr_cache_files files;
    gpuarr_status status = gpuarr_cache_list(cache, &files);
    for (int i = 0; status == GPUARR_OK && i < files.count; i++) {
        const gpuarr_cache_name name = gpuarr_cache_entry_name(files.items[i].key);
        struct stat info;
        if (fstatat(cache->fd, name.text, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
            !gpuarr_cache_distrust(&info) && (info.st_mode & ALLPERMS) != GPUARR_SHARED_FILE &&
            fchmodat(cache->fd, name.text, GPUARR_SHARED_FILE, 0) != 0 && errno != ENOENT)
            status = gpuarr_cache_fail(cache, "share", name.text);
    }
    GPUARR_LIST_FREE(files);
    return status;
}

gpuarr_status gpuarr_cache_publish(const char *folder)
{
    struct stat info;
    const char *fault = NULL;
    if (!gpuarr_make_shared_folders(folder) || stat(folder, &info) != 0)
        fault = strerror(errno);
    else if (!S_ISDIR(info.st_mode))
        fault = strerror(ENOTDIR);
    else if (info.st_uid != geteuid())
        fault = "it belongs to another user";
    else if (info.st_mode & S_ISVTX)
        fault = "it is meant for all users to write to; name a folder inside it";
    if (!fault && chmod(folder, GPUARR_SHARED_FOLDER) != 0)
        fault = strerror(errno);
    if (fault)
        return GPUARR_FAIL(GPUARR_ERROR_IO, "cannot share %s: %s", folder, fault);

    gpuarr_cache cache;
    GPUARR_TRY(gpuarr_cache_open(&cache, folder, false));
    const gpuarr_status status = publish_entries(&cache);
    gpuarr_cache_close(&cache);
    return status;
}
