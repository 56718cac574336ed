/* The caller works too, and never waits for a helper that has not joined in: a sleeping or
 * descheduled thread costs its share of the speed and nothing more. */
#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/fork.h"
#include "base/system.h"

/* Waking a thread takes tens of microseconds, so one stays awake this long for the next job. */
#define SPIN_SECONDS 100e-6

/* Copies are shared out in pieces of this many bytes. */
#define COPY_PIECE ((size_t)1 << 17)

struct gpuarr_workers {
    unsigned generation; /* of the process that has the threads */
    pthread_mutex_t lock;
    pthread_cond_t posted, left;
    atomic_uint jobs; /* posted so far */
    atomic_uint busy; /* helpers in the job */
    bool stopping;

    gpuarr_task task;
    void *job;
    int64_t count;
    int threads;
    int seats; /* for helpers; each takes its seat's number as `worker` */
    _Atomic int64_t next;

    int helper_count;
    pthread_t helpers[GPUARR_MAX_THREADS];
};

/* Takes runs of tasks, which shrink as the job nears its end so that all finish together. */
static void work(gpuarr_workers *workers, int worker)
{
    int64_t first = workers->next;
    while (first < workers->count) {
        const int64_t run = gpuarr_div_up(workers->count - first, INT64_C(4) * workers->threads);
        if (atomic_compare_exchange_weak(&workers->next, &first, first + run)) {
            workers->task(workers->job, worker, first, first + run);
            first = workers->next;
        }
    }
}

static void spin_while(const atomic_uint *value, unsigned compared, bool equal)
{
    const double deadline = gpuarr_system_seconds() + SPIN_SECONDS;
    while ((*value == compared) == equal && gpuarr_system_seconds() < deadline)
        sched_yield();
}

static void *help(void *argument)
{
    gpuarr_workers *workers = argument;
    for (unsigned seen = 0;;) {
        spin_while(&workers->jobs, seen, true);
        pthread_mutex_lock(&workers->lock);
        while (workers->jobs == seen)
            pthread_cond_wait(&workers->posted, &workers->lock);
        seen = workers->jobs;
        const bool stopping = workers->stopping;
        const int seat = workers->seats;
        workers->seats -= seat > 0;
        workers->busy += seat > 0;
        pthread_mutex_unlock(&workers->lock);
        if (stopping)
            return NULL;
        if (seat == 0)
            continue;

        work(workers, seat);
        pthread_mutex_lock(&workers->lock);
        if (--workers->busy == 0)
            pthread_cond_signal(&workers->left);
        pthread_mutex_unlock(&workers->lock);
    }
}

static gpuarr_workers *make_workers(void)
{
    gpuarr_workers *workers = calloc(1, sizeof *workers);
    if (workers) {
        workers->generation = gpuarr_fork_generation();
        pthread_mutex_init(&workers->lock, NULL);
        pthread_cond_init(&workers->posted, NULL);
        pthread_cond_init(&workers->left, NULL);
    }
    return workers;
}

/* The program's signals belong on its own threads. */
static void start_helpers(gpuarr_workers *workers, int count)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (workers->helper_count < count &&
           pthread_create(&workers->helpers[workers->helper_count], NULL, help, workers) == 0)
        workers->helper_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void share(gpuarr_workers *workers, int threads, gpuarr_task task, void *job, int64_t count)
{
    if (workers->helper_count < threads - 1)
        start_helpers(workers, threads - 1);

    pthread_mutex_lock(&workers->lock);
    workers->task = task;
    workers->job = job;
    workers->count = count;
    workers->threads = threads;
    workers->seats = threads - 1;
    workers->next = 0;
    workers->jobs++;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_broadcast(&workers->posted);

    work(workers, 0);

    spin_while(&workers->busy, 0, false);
    pthread_mutex_lock(&workers->lock);
    workers->seats = 0;
    while (workers->busy != 0)
        pthread_cond_wait(&workers->left, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void gpuarr_workers_run(gpuarr_workers **workers, int threads, gpuarr_task task, void *job,
                        int64_t count)
{
    threads = (int)gpuarr_least(threads, count);
    if (threads > 1 && (!*workers || (*workers)->generation != gpuarr_fork_generation())) {
        gpuarr_workers_free(*workers);
        *workers = make_workers();
    }
    if (threads > 1 && *workers)
        share(*workers, threads, task, job, count);
    else
        task(job, 0, 0, count);
}

typedef struct copy_job {
    char *to;
    const char *from;
    size_t bytes;
} copy_job;

static void copy_pieces(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const copy_job *copy = job;
    const size_t start = (size_t)first * COPY_PIECE;
    const size_t stop = (size_t)end * COPY_PIECE;
    memcpy(copy->to + start, copy->from + start, (stop < copy->bytes ? stop : copy->bytes) - start);
}

void gpuarr_workers_copy(gpuarr_workers **workers, int threads, void *to, const void *from,
                         size_t bytes)
{
    copy_job job = {to, from, bytes};
    const int64_t pieces = gpuarr_div_up((int64_t)bytes, COPY_PIECE);
    gpuarr_workers_run(workers, (int)gpuarr_clamp(pieces / 4, 1, threads), copy_pieces, &job,
                       pieces);
}

void gpuarr_workers_free(gpuarr_workers *workers)
{
    /* After a fork, the threads are the parent's. */
    if (workers && workers->generation == gpuarr_fork_generation()) {
        pthread_mutex_lock(&workers->lock);
        workers->stopping = true;
        workers->jobs++;
        pthread_mutex_unlock(&workers->lock);
        pthread_cond_broadcast(&workers->posted);
        for (int i = 0; i < workers->helper_count; i++)
            pthread_join(workers->helpers[i], NULL);
        pthread_cond_destroy(&workers->left);
        pthread_cond_destroy(&workers->posted);
        pthread_mutex_destroy(&workers->lock);
    }
    free(workers);
}
