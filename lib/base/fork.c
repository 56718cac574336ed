/* The handlers that run around fork. */
#include "base/fork.h"

#include "base/arith.h"

static pthread_once_t handlers_installed = PTHREAD_ONCE_INIT;
static pthread_mutex_t guards_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t process_lock = PTHREAD_MUTEX_INITIALIZER;
static gpuarr_fork_guard *guards;
static unsigned generation = 1;

static void before_fork(void)
{
    pthread_mutex_lock(&guards_lock);
    for (gpuarr_fork_guard *guard = guards; guard; guard = guard->next)
        for (int i = 0; i < GPUARR_COUNT_OF(guard->locks); i++)
            pthread_mutex_lock(guard->locks[i]);
    pthread_mutex_lock(&process_lock);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&process_lock);
    for (gpuarr_fork_guard *guard = guards; guard; guard = guard->next)
        for (int i = 0; i < GPUARR_COUNT_OF(guard->locks); i++)
            pthread_mutex_unlock(guard->locks[i]);
    pthread_mutex_unlock(&guards_lock);
}

static void after_fork_in_child(void)
{
    generation++;
    after_fork();
}

static void install_handlers(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

void gpuarr_fork_guard_add(gpuarr_fork_guard *guard)
{
    pthread_once(&handlers_installed, install_handlers);
    pthread_mutex_lock(&guards_lock);
    guard->next = guards;
    guards = guard;
    pthread_mutex_unlock(&guards_lock);
}

void gpuarr_fork_guard_remove(gpuarr_fork_guard *guard)
{
    pthread_mutex_lock(&guards_lock);
    gpuarr_fork_guard **link = &guards;
    while (*link != guard)
        link = &(*link)->next;
    *link = guard->next;
    pthread_mutex_unlock(&guards_lock);
}

/* The trace and the log may be set up before there is any context. */
void gpuarr_lock_process(void)
{
    pthread_once(&handlers_installed, install_handlers);
    pthread_mutex_lock(&process_lock);
}

void gpuarr_unlock_process(void)
{
    pthread_mutex_unlock(&process_lock);
}

unsigned gpuarr_fork_generation(void)
{
    return generation;
}
