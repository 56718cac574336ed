/* Among processes, a claim is a POSIX record lock on the entry's draft. Such a lock ends with its
 * process and, unlike flock's, does not pass to a child. But it does not exclude the process's
 * other threads, and is lost if any of them closes the file, so they go by a list of claims first.
 */
#include "opencl/cache_claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/fork.h"

enum {
    NAP_NANOSECONDS = 5000000,
    NAPS_IN_A_MINUTE = 12000
};

static gpuarr_cache_claim *claims;

static bool enlist(gpuarr_cache_claim *claim)
{
    gpuarr_lock_process();
    const gpuarr_cache_claim *rival = claims;
    while (rival && !gpuarr_hash_equal(rival->key, claim->key))
        rival = rival->next;
    if (!rival) {
        claim->next = claims;
        claims = claim;
    }
    gpuarr_unlock_process();
    return !rival;
}

static void delist(const gpuarr_cache_claim *claim)
{
    gpuarr_lock_process();
    gpuarr_cache_claim **link = &claims;
    while (*link && *link != claim)
        link = &(*link)->next;
    if (*link)
        *link = claim->next;
    gpuarr_unlock_process();
}

/* On a file system without locks every process goes ahead. If two then write one draft, its
 * checksum gives that away. */
static bool lock(int fd)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

/* The last holder may have renamed or removed the file between our opening and locking it. */
static bool is_still_named(int fd, int folder, const char *name, struct stat *file)
{
    struct stat named;
    return fstat(fd, file) == 0 && fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           named.st_ino == file->st_ino && named.st_dev == file->st_dev;
}

/* False if another process has the draft. One that a dead process left is used again. */
static bool take_draft(gpuarr_cache_claim *claim)
{
    const int folder = claim->cache->fd;
    const gpuarr_cache_name name = gpuarr_cache_draft_name(claim->key);
    const int fd =
        openat(folder, name.text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, GPUARR_PRIVATE_FILE);
    if (fd < 0) {
        claim->cause = errno;
        if (errno == ELOOP || errno == EACCES)
            unlinkat(folder, name.text, 0);
        return true;
    }
    struct stat file;
    if (!lock(fd) || !is_still_named(fd, folder, name.text, &file)) {
        close(fd);
        return false;
    }
    if (S_ISREG(file.st_mode) && file.st_nlink == 1 && !gpuarr_cache_distrust(&file) &&
        ftruncate(fd, 0) == 0) {
        claim->draft = fd;
    } else {
        claim->cause = EEXIST;
        unlinkat(folder, name.text, 0);
        close(fd);
    }
    return true;
}

bool gpuarr_cache_try_claim(gpuarr_cache_claim *claim, const gpuarr_cache *cache, gpuarr_hash key)
{
    *claim = (gpuarr_cache_claim){.cache = cache, .key = key, .draft = -1, .cause = EBUSY};
    if (!enlist(claim))
        return false;
    if (cache->fd < 0 || take_draft(claim))
        return true;
    delist(claim);
    return false;
}

void gpuarr_cache_await_claim(gpuarr_cache_claim *claim, const gpuarr_cache *cache, gpuarr_hash key)
{
    for (int naps = 0; !gpuarr_cache_try_claim(claim, cache, key) && naps < NAPS_IN_A_MINUTE;
         naps++)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

/* Nothing is synced: what a power cut leaves fails its checksum, and is only a miss. */
bool gpuarr_cache_commit(gpuarr_cache_claim *claim)
{
    const gpuarr_cache *cache = claim->cache;
    fchmod(claim->draft, cache->is_shared ? GPUARR_SHARED_FILE : GPUARR_PRIVATE_FILE);
    if (renameat(cache->fd, gpuarr_cache_draft_name(claim->key).text, cache->fd,
                 gpuarr_cache_entry_name(claim->key).text) != 0)
        return false;
    const int draft = claim->draft;
    claim->draft = -1;
    return close(draft) == 0;
}

void gpuarr_cache_end_claim(gpuarr_cache_claim *claim)
{
    if (claim->draft >= 0) {
        unlinkat(claim->cache->fd, gpuarr_cache_draft_name(claim->key).text, 0);
        close(claim->draft);
    }
    delist(claim);
}
