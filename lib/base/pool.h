/* A pool that recycles buffers by size class, for the host's memory and for a device's. */
#ifndef GPUARR_BASE_POOL_H
#define GPUARR_BASE_POOL_H

#include <gpuarr/types.h>
#include <pthread.h>

typedef struct gpuarr_pool gpuarr_pool;
typedef struct gpuarr_buffer gpuarr_buffer;

typedef struct gpuarr_link {
    gpuarr_buffer *newer, *older;
} gpuarr_link;

/* Where a buffer comes from. The library may write to the first two kinds. */
typedef enum gpuarr_origin {
    GPUARR_ORIGIN_POOL,
    GPUARR_ORIGIN_PINNED,
    GPUARR_ORIGIN_LENT, /* the user's */
    GPUARR_ORIGIN_ALIAS /* the same bytes as a buffer of another back end */
} gpuarr_origin;

struct gpuarr_buffer {
    void *memory; /* an address on the host, a cl_mem on a device */
    int64_t capacity;
    gpuarr_pool *pool; /* of the back end that can use it */
    gpuarr_origin origin;
    void (*release)(gpuarr_buffer *buffer); /* for one that is not the pool's */
    int64_t launch;                         /* that wrote it, or 0 */
    gpuarr_buffer *next;                    /* for whoever holds the buffer */
    gpuarr_link in_class, age;              /* the pool's lists, while it is idle */
};

typedef struct gpuarr_buffer_list {
    gpuarr_buffer *newest, *oldest;
} gpuarr_buffer_list;

enum {
    GPUARR_SIZE_CLASSES = 8 * 64
};

/* Starts zeroed, but for the fields down to `idle_limit`. */
struct gpuarr_pool {
    const char *name;                             /* of the device, for messages */
    void *(*allocate)(void *owner, size_t bytes); /* NULL and an error on failure */
    void (*release)(void *memory);
    void *owner;
    pthread_mutex_t *lock; /* borrowed; buffers come back from any thread */
    int64_t largest;       /* buffer */
    int64_t limit;         /* on used + idle */
    int64_t idle_limit;

    int64_t used, idle, peak;
    int64_t hits, misses;
    int64_t shortfall; /* the bytes by which the last refused request passed the limit */
    gpuarr_buffer_list by_age, by_class[GPUARR_SIZE_CLASSES];
};

/* Stands for memory that someone else keeps, and that the pool's back end can use. */
gpuarr_buffer gpuarr_borrowed_buffer(gpuarr_pool *pool, void *memory);

/* A buffer of at least `bytes`, which is positive, with any contents. NULL and an error if it would
 * pass the limit even with no idle buffers, or memory runs out. */
gpuarr_buffer *gpuarr_pool_take(gpuarr_pool *pool, int64_t bytes);

/* The same for scratch: adds the buffer to a chain, for gpuarr_pool_give_all, and returns its
 * memory. */
void *gpuarr_pool_take_onto(gpuarr_pool *pool, int64_t bytes, gpuarr_buffer **chain);

/* Gives a buffer back. Queued work may still be using a device's, since its queue is in order. */
void gpuarr_pool_give(gpuarr_buffer *buffer);

/* The same for each buffer of a chain, which may be empty. */
void gpuarr_pool_give_all(gpuarr_buffer *chain);

/* Releases all idle buffers. */
void gpuarr_pool_trim(gpuarr_pool *pool);

/* Changes the limit, and releases the idle buffers that pass it. */
void gpuarr_pool_set_limit(gpuarr_pool *pool, int64_t limit);

typedef struct gpuarr_pool_usage {
    int64_t used, idle, peak, hits, misses;
} gpuarr_pool_usage;

gpuarr_pool_usage gpuarr_pool_usage_of(const gpuarr_pool *pool);

#endif
