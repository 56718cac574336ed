/* Keeping OpenBLAS within a context's number of threads. */
#include "config.h"

#include "host/blas.h"

#ifdef HAVE_OPENBLAS
#include <cblas.h>

#include "base/fork.h"

/* OpenBLAS has one thread count for the whole process. It is lowered only while calls that want
 * fewer threads are running, and the last of them puts back what the program had chosen. */
static struct {
    int holders, chosen;
} thread_limit;

static void limit_threads(int threads)
{
    gpuarr_lock_process();
    const int current = openblas_get_num_threads();
    if (thread_limit.holders++ == 0)
        thread_limit.chosen = current;
    if (threads < current)
        openblas_set_num_threads(threads);
    gpuarr_unlock_process();
}

static void restore_threads(void)
{
    gpuarr_lock_process();
    if (--thread_limit.holders == 0 && openblas_get_num_threads() != thread_limit.chosen)
        openblas_set_num_threads(thread_limit.chosen);
    gpuarr_unlock_process();
}
#else
static void limit_threads(int threads)
{
    (void)threads;
}

static void restore_threads(void)
{
}
#endif

/* Whole tasks a thread need no coordination, but must be enough to share out evenly. */
int gpuarr_blas_workers(int threads, int64_t count)
{
    return count % threads == 0 || count >= 4 * threads ? threads : 1;
}

void gpuarr_host_share_blas(gpuarr_backend *backend, int threads, gpuarr_task task, void *job,
                            int64_t count)
{
    const int workers = gpuarr_blas_workers(threads, count);
    limit_threads(threads / workers);
    gpuarr_host_share(backend, workers, task, job, count);
    restore_threads();
}
