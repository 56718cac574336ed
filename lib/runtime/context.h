/* A context and its devices. */
#ifndef GPUARR_RUNTIME_CONTEXT_H
#define GPUARR_RUNTIME_CONTEXT_H

#include <stdatomic.h>

#include "base/fork.h"
#include "opencl/opencl.h"
#include "runtime/estimate.h"
#include "runtime/records.h"

typedef struct gpuarr_storage gpuarr_storage;
typedef struct gpuarr_doubt gpuarr_doubt;

/* What a scope forces on the work that is built in it. */
typedef struct gpuarr_force {
    gpuarr_policy policy; /* GPUARR_POLICY_INVALID for the context's */
    bool has_precision;
    int8_t precision;      /* a gpuarr_precision */
    gpuarr_device *device; /* for policy `device`: in the place of the preferred one, or NULL */
} gpuarr_force;

/* The calling thread's. */
extern _Thread_local gpuarr_force gpuarr_forced;

enum {
    GPUARR_KERNEL_BITS = 4096
};

typedef struct gpuarr_statistics {
    int64_t calls, bytes_moved, fallbacks;
    double seconds;
} gpuarr_statistics;

struct gpuarr_device {
    gpuarr_context *ctx;
    gpuarr_statistics statistics[GPUARR_CLASS_COUNT];
    const gpuarr_device_info *info;
    gpuarr_cl_device *hardware; /* NULL for the host */
    gpuarr_backend *backend;    /* NULL until it is started */
    bool would_not_start;
    int64_t memory_limit; /* or 0 */

    /* For the dispatcher. */
    gpuarr_model model;
    gpuarr_estimates *estimates; /* NULL until policy `adaptive` needs them */
    double start_seconds;        /* that it took */
    uint8_t built[GPUARR_KERNEL_BITS / 8];

    /* What the user has put in the model's place. The numbers are 0 where there is nothing. */
    bool has_threshold[GPUARR_CLASS_COUNT];
    gpuarr_threshold thresholds[GPUARR_CLASS_COUNT];
    double bandwidth, speedups[GPUARR_CLASS_COUNT];
};

/* See doubt.h. */
typedef struct gpuarr_doubts {
    gpuarr_doubt *first, *last; /* of those that are open */
    int64_t open, made;
    gpuarr_doubt *unreported[16]; /* the earliest errors that no caller has been told of */
    int unreported_count;
} gpuarr_doubts;

struct gpuarr_context {
    atomic_long references; /* the user's, and one for each node */
    gpuarr_fork_guard fork_guard;

    /* Guards all that follows, and the storage and operands of the context's nodes. */
    pthread_mutex_t lock;
    gpuarr_services services;
    gpuarr_policy policy;
    gpuarr_force force;                     /* of the work that is being dispatched */
    char *device_list;                      /* as the user gave it; NULL for all */
    int64_t thresholds[GPUARR_CLASS_COUNT]; /* the user's, for the preferred device; or -1 */
    int64_t memory_limit;                   /* or 0 */

    double threshold_scale;
    bool wants_calibration;
    char *calibration_path;                 /* or NULL */
    gpuarr_policy_callback policy_callback; /* or NULL */
    void *policy_user;

    /* The dispatcher's. Work under its class's gate stays on the host, if its inputs are only
     * there. The gates are 0 until they are worked out. */
    int64_t gates[GPUARR_CLASS_COUNT];
    bool has_gates, has_models;
    double (*clock)(void);
    double savings;           /* see gpuarr_question */
    double discovery_seconds; /* that it took */
    gpuarr_records stored;
    gpuarr_model typical_gpu;

    gpuarr_device host;
    gpuarr_device_info host_info;

    /* Every OpenCL device once they are discovered, and those in use, preferred one first. */
    gpuarr_device *devices;
    gpuarr_device **chosen;
    int device_count, chosen_count;
    bool has_chosen;
    gpuarr_cl_device *adopted; /* the user's, in the place of all others; or NULL */

    gpuarr_doubts doubts;

    int64_t marks;                   /* that walks of the graph have used up */
    const gpuarr_storage *unsettled; /* of the node that keeps its operands until it is read */
    bool is_recovering;              /* that node was lost, and the host is computing it */

    /* Under a lock of its own, inside the first. See residence.h. */
    pthread_mutex_t residence_lock;
    gpuarr_storage *newest, *oldest;
};

/* The calling thread's force, as it applies to a context. */
static inline gpuarr_force gpuarr_force_for(const gpuarr_context *ctx)
{
    gpuarr_force force = gpuarr_forced;
    if (force.device && force.device->ctx != ctx) {
        force.policy = GPUARR_POLICY_INVALID;
        force.device = NULL;
    }
    return force;
}

static inline gpuarr_policy gpuarr_policy_under(const gpuarr_context *ctx, gpuarr_force force)
{
    return force.policy != GPUARR_POLICY_INVALID ? force.policy : ctx->policy;
}

/* Work that is forced to different places cannot share a launch. */
static inline bool gpuarr_is_placed_alike(gpuarr_force a, gpuarr_force b)
{
    return a.policy == b.policy && a.device == b.device;
}

static inline void gpuarr_lock(gpuarr_context *ctx)
{
    pthread_mutex_lock(&ctx->lock);
}

static inline void gpuarr_unlock(gpuarr_context *ctx)
{
    pthread_mutex_unlock(&ctx->lock);
}

static inline void gpuarr_context_retain(gpuarr_context *ctx)
{
    atomic_fetch_add_explicit(&ctx->references, 1, memory_order_relaxed);
}

void gpuarr_context_release(gpuarr_context *ctx);

#endif
