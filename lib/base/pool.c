/* Idle buffers are listed twice: by size class, to find one, and by age, to release the oldest. */
#include "base/pool.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"

enum {
    SMALLEST = 512, /* bytes */
    STEP_BITS = 3   /* eight classes to each doubling, so at most an eighth is wasted */
};

static int size_class(int64_t bytes)
{
    const int64_t last = gpuarr_most(bytes, SMALLEST) - 1;
    const int shift = gpuarr_top_bit(last) - STEP_BITS;
    return (shift << STEP_BITS) + (int)(last >> shift);
}

static int64_t class_capacity(int64_t bytes)
{
    const int64_t last = gpuarr_most(bytes, SMALLEST) - 1;
    const int shift = gpuarr_top_bit(last) - STEP_BITS;
    return ((last >> shift) + 1) << shift;
}

static gpuarr_link *link_of(gpuarr_buffer *buffer, const gpuarr_buffer_list *list)
{
    return list == &buffer->pool->by_age ? &buffer->age : &buffer->in_class;
}

static void list_push(gpuarr_buffer_list *list, gpuarr_buffer *buffer)
{
    *link_of(buffer, list) = (gpuarr_link){.older = list->newest};
    *(list->newest ? &link_of(list->newest, list)->newer : &list->oldest) = buffer;
    list->newest = buffer;
}

static void list_remove(gpuarr_buffer_list *list, gpuarr_buffer *buffer)
{
    const gpuarr_link link = *link_of(buffer, list);
    *(link.newer ? &link_of(link.newer, list)->older : &list->newest) = link.older;
    *(link.older ? &link_of(link.older, list)->newer : &list->oldest) = link.newer;
}

static void leave_idle(gpuarr_pool *pool, gpuarr_buffer *buffer)
{
    list_remove(&pool->by_age, buffer);
    list_remove(&pool->by_class[size_class(buffer->capacity)], buffer);
    pool->idle -= buffer->capacity;
}

/* Releases the oldest idle buffers until `most` bytes or fewer are idle. */
static void shrink(gpuarr_pool *pool, int64_t most)
{
    gpuarr_buffer *buffer = pool->by_age.oldest;
    while (buffer && pool->idle > most) {
        gpuarr_buffer *newer = buffer->age.newer;
        leave_idle(pool, buffer);
        pool->release(buffer->memory);
        free(buffer);
        buffer = newer;
    }
}

static gpuarr_buffer *take_idle(gpuarr_pool *pool, int64_t bytes)
{
    /* A buffer made next to a limit may be smaller than its class. */
    gpuarr_buffer *buffer = pool->by_class[size_class(bytes)].newest;
    while (buffer && buffer->capacity < bytes)
        buffer = buffer->in_class.older;
    if (buffer) {
        leave_idle(pool, buffer);
        pool->hits++;
    }
    return buffer;
}

static void *allocate(gpuarr_pool *pool, int64_t bytes)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    void *memory = pool->allocate(pool->owner, (size_t)bytes);
    if (memory || pool->idle == 0)
        return memory;
    gpuarr_restore_error(&before);
    shrink(pool, 0);
    return pool->allocate(pool->owner, (size_t)bytes);
}

static gpuarr_buffer *take_new(gpuarr_pool *pool, int64_t bytes)
{
    const int64_t room = pool->limit - pool->used;
    if (bytes > pool->largest)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_MEMORY,
                                "%s has no memory for %" PRId64
                                " bytes: its largest buffer is %" PRId64,
                                pool->name, bytes, pool->largest);
    pool->shortfall = gpuarr_most(bytes - room, 0);
    if (bytes > room)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_MEMORY,
                                "%s has no memory for %" PRId64 " bytes: %" PRId64
                                " are in use, and its limit is %" PRId64,
                                pool->name, bytes, pool->used, pool->limit);

    const int64_t capacity = gpuarr_least(class_capacity(bytes), gpuarr_least(room, pool->largest));
    shrink(pool, room - capacity);
    gpuarr_buffer *buffer = gpuarr_malloc(sizeof *buffer);
    void *memory = buffer ? allocate(pool, capacity) : NULL;
    if (!memory) {
        free(buffer);
        return NULL;
    }
    *buffer = (gpuarr_buffer){.memory = memory, .capacity = capacity, .pool = pool};
    pool->misses++;
    return buffer;
}

gpuarr_buffer *gpuarr_pool_take(gpuarr_pool *pool, int64_t bytes)
{
    pthread_mutex_lock(pool->lock);
    gpuarr_buffer *buffer = take_idle(pool, bytes);
    if (!buffer)
        buffer = take_new(pool, bytes);
    if (buffer) {
        buffer->next = NULL;
        buffer->launch = 0;
        pool->used += buffer->capacity;
        pool->peak = gpuarr_most(pool->peak, pool->used);
    }
    pthread_mutex_unlock(pool->lock);
    return buffer;
}

static void obey_limits(gpuarr_pool *pool)
{
    shrink(pool, gpuarr_least(pool->idle_limit, pool->limit - pool->used));
}

void *gpuarr_pool_take_onto(gpuarr_pool *pool, int64_t bytes, gpuarr_buffer **chain)
{
    gpuarr_buffer *buffer = gpuarr_pool_take(pool, bytes);
    if (!buffer)
        return NULL;
    buffer->next = *chain;
    *chain = buffer;
    return buffer->memory;
}

static void leave_alone(gpuarr_buffer *buffer)
{
    (void)buffer;
}

gpuarr_buffer gpuarr_borrowed_buffer(gpuarr_pool *pool, void *memory)
{
    return (gpuarr_buffer){
        .memory = memory, .pool = pool, .origin = GPUARR_ORIGIN_LENT, .release = leave_alone};
}

void gpuarr_pool_give(gpuarr_buffer *buffer)
{
    if (buffer->origin != GPUARR_ORIGIN_POOL) {
        buffer->release(buffer);
        return;
    }
    gpuarr_pool *pool = buffer->pool;
    pthread_mutex_lock(pool->lock);
    pool->used -= buffer->capacity;
    pool->idle += buffer->capacity;
    list_push(&pool->by_age, buffer);
    list_push(&pool->by_class[size_class(buffer->capacity)], buffer);
    obey_limits(pool);
    pthread_mutex_unlock(pool->lock);
}

void gpuarr_pool_give_all(gpuarr_buffer *chain)
{
    while (chain) {
        gpuarr_buffer *next = chain->next;
        gpuarr_pool_give(chain);
        chain = next;
    }
}

void gpuarr_pool_trim(gpuarr_pool *pool)
{
    pthread_mutex_lock(pool->lock);
    shrink(pool, 0);
    pthread_mutex_unlock(pool->lock);
}

void gpuarr_pool_set_limit(gpuarr_pool *pool, int64_t limit)
{
    pthread_mutex_lock(pool->lock);
    pool->limit = limit;
    obey_limits(pool);
    pthread_mutex_unlock(pool->lock);
}

gpuarr_pool_usage gpuarr_pool_usage_of(const gpuarr_pool *pool)
{
    pthread_mutex_lock(pool->lock);
    const gpuarr_pool_usage usage = {pool->used, pool->idle, pool->peak, pool->hits, pool->misses};
    pthread_mutex_unlock(pool->lock);
    return usage;
}
