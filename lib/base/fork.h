/* Surviving fork. The child has only the thread that forked, so a lock that another thread held
 * would stay held for ever. Fork therefore waits for the locks named here. */
#ifndef GPUARR_BASE_FORK_H
#define GPUARR_BASE_FORK_H

#include <pthread.h>

/* Locks that nest, outermost first. No thread holds the locks of two guards at once. */
typedef struct gpuarr_fork_guard {
    pthread_mutex_t *locks[3];
    struct gpuarr_fork_guard *next;
} gpuarr_fork_guard;

/* To be called with no lock held. */
void gpuarr_fork_guard_add(gpuarr_fork_guard *guard);
void gpuarr_fork_guard_remove(gpuarr_fork_guard *guard);

/* A lock for brief work on process-wide state, inside which no other is taken. */
void gpuarr_lock_process(void);
void gpuarr_unlock_process(void);

/* A number that is higher in a child than in its parent, and is never 0. */
unsigned gpuarr_fork_generation(void);

#endif
