/* What the runtime asks of the host and of an OpenCL device, and what it lends them. */
#ifndef GPUARR_IR_BACKEND_H
#define GPUARR_IR_BACKEND_H

#include <gpuarr/context.h>
#include <gpuarr/dispatch.h>
#include <gpuarr/observe.h>

#include "base/error.h"
#include "base/pool.h"
#include "base/trace.h"
#include "base/workers.h"
#include "ir/product.h"
#include "ir/program.h"

enum {
    GPUARR_NAME_SIZE = 256
};

typedef struct gpuarr_device_info {
    char name[GPUARR_NAME_SIZE], vendor[GPUARR_NAME_SIZE];
    char platform[GPUARR_NAME_SIZE], driver[GPUARR_NAME_SIZE];
    gpuarr_device_type type;
    int64_t memory;
    int compute_units;
    bool doubles;
} gpuarr_device_info;

typedef enum gpuarr_kernel_shape {
    GPUARR_SHAPE_AUTO, /* as suits the device's type */
    GPUARR_SHAPE_GPU,
    GPUARR_SHAPE_CPU
} gpuarr_kernel_shape;

typedef enum gpuarr_isa {
    GPUARR_ISA_AUTO, /* the widest that the processor has */
    GPUARR_ISA_BASELINE,
    GPUARR_ISA_AVX2,
    GPUARR_ISA_AVX512
} gpuarr_isa;

/* The settings that back ends read. They may change between calls. */
typedef struct gpuarr_tuning {
    int threads;          /* at least 1 */
    gpuarr_isa isa;       /* the widest to use */
    char *cache_dir;      /* NULL for no disk cache */
    int64_t cache_limit;  /* bytes; 0 for no disk cache */
    int64_t kernel_limit; /* how many a device keeps in memory; at least 1 */
    bool zero_copy;
    gpuarr_kernel_shape kernel_shape;
    gpuarr_matmul_kernel matmul;
    gpuarr_precision precision;
} gpuarr_tuning;

/* The runtime counts transfers, and a launch for a program or routine. Back ends do the rest. */
typedef struct gpuarr_counters {
    int64_t kernels_compiled, cache_hits;
    int64_t clblast_calls, clblast_first_calls;
    int64_t device_launches, host_launches;
    int64_t bytes_uploaded, bytes_downloaded, bytes_staged;
    int64_t pool_hits, pool_misses;
    int64_t host_pool_hits, host_pool_misses;
    int64_t updates_in_place, spills, streamed_chunks;
    int64_t fallbacks, devices_started;
} gpuarr_counters;

typedef struct gpuarr_explainer {
    gpuarr_explain_callback callback; /* or NULL */
    void *user;
    bool wants_source;
} gpuarr_explainer;

/* What a context lends its back ends. */
typedef struct gpuarr_services {
    gpuarr_tuning tuning;
    gpuarr_counters counters;
    pthread_mutex_t pool_lock;
    gpuarr_workers *workers;
    gpuarr_explainer explainer;
    bool is_timing;
    double *seconds;          /* the statistic that the kernels now being launched add to */
    gpuarr_error cache_error; /* why a kernel was last left out of the disk cache */
} gpuarr_services;

static inline bool gpuarr_is_timed(const gpuarr_services *services)
{
    return services->is_timing || gpuarr_is_tracing();
}

/* Sizes of work from `first` up to but not including `end`, which calibration has found. */
typedef struct gpuarr_range {
    bool is_known;
    int64_t first, end;
} gpuarr_range;

typedef struct gpuarr_backend gpuarr_backend;

/* What the routines are asked to do. Each has a header in this folder. */
struct gpuarr_scan;
struct gpuarr_compaction;
struct gpuarr_sorting;
struct gpuarr_search;
struct gpuarr_indexing;
struct gpuarr_mosaic;
struct gpuarr_transform;
struct gpuarr_convolution;
struct gpuarr_decomposition;
struct gpuarr_sparse_product;

/* These are called with the context locked. Memory is that of buffers from the back end's pool. */
typedef struct gpuarr_backend_ops {
    /* An input that only GPUARR_OP_INDEX names is NULL. An output of a program that does not reduce
     * may be an input that is read only where it is written. Neither need wait for the work. */
    gpuarr_status (*run)(gpuarr_backend *backend, const gpuarr_program *program,
                         void *const *inputs, void *const *outputs);
    gpuarr_status (*matmul)(gpuarr_backend *backend, const gpuarr_product *product,
                            void *const *inputs, void *const *outputs);
    gpuarr_status (*scan)(gpuarr_backend *backend, const struct gpuarr_scan *request,
                          void *const *inputs, void *const *outputs);
    gpuarr_status (*compact)(gpuarr_backend *backend, const struct gpuarr_compaction *request,
                             void *const *inputs, void *const *outputs);
    gpuarr_status (*sort)(gpuarr_backend *backend, const struct gpuarr_sorting *request,
                          void *const *inputs, void *const *outputs);
    gpuarr_status (*search)(gpuarr_backend *backend, const struct gpuarr_search *request,
                            void *const *inputs, void *const *outputs);
    gpuarr_status (*gather)(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                            void *const *inputs, void *const *outputs);
    gpuarr_status (*scatter)(gpuarr_backend *backend, const struct gpuarr_indexing *request,
                             void *const *inputs, void *const *outputs);
    gpuarr_status (*mosaic)(gpuarr_backend *backend, const struct gpuarr_mosaic *request,
                            void *const *inputs, void *const *outputs);
    gpuarr_status (*fft)(gpuarr_backend *backend, const struct gpuarr_transform *request,
                         void *const *inputs, void *const *outputs);
    gpuarr_status (*convolve)(gpuarr_backend *backend, const struct gpuarr_convolution *request,
                              void *const *inputs, void *const *outputs);
    gpuarr_status (*decompose)(gpuarr_backend *backend, const struct gpuarr_decomposition *request,
                               void *const *inputs, void *const *outputs);
    gpuarr_status (*sparse)(gpuarr_backend *backend, const struct gpuarr_sparse_product *request,
                            void *const *inputs, void *const *outputs);

    /* Both are done with `data` when they return. */
    gpuarr_status (*write)(gpuarr_backend *backend, void *memory, const void *data, size_t bytes);
    gpuarr_status (*read)(gpuarr_backend *backend, void *memory, size_t offset, void *data,
                          size_t bytes);

    /* For devices only. Where one shares the host's memory, these give an alias of the host's
     * memory on the device, and of the device's on the host; otherwise NULL, and no error. */
    gpuarr_buffer *(*share)(gpuarr_backend *backend, void *data, size_t bytes);
    gpuarr_buffer *(*expose)(gpuarr_backend *backend, void *memory, size_t bytes);

    /* For devices only: page-locked memory on the host. NULL and an error on failure. */
    gpuarr_buffer *(*pin)(gpuarr_backend *backend, size_t bytes);

    /* Returns idle memory to the system. */
    void (*trim)(gpuarr_backend *backend);

    gpuarr_status (*wait)(gpuarr_backend *backend);

    /* Once every buffer has been given back. */
    void (*close)(gpuarr_backend *backend);
} gpuarr_backend_ops;

/* Where a back end notes the indices that it finds out of range: its own memory, which holds a
 * gpuarr_finding for each request. That of the request which is being started is the last used. */
typedef struct gpuarr_ledger {
    void *memory;
    int used;
    bool is_blank; /* past those */
} gpuarr_ledger;

/* The first member of each back end's own state. */
struct gpuarr_backend {
    const gpuarr_backend_ops *ops;
    gpuarr_services *services;
    gpuarr_pool pool;
    gpuarr_ledger ledger;
    int64_t launches, confirmed; /* how many were started, and are known to have succeeded */
    gpuarr_range clblast;        /* the products that CLBlast computes faster than our kernels */
};

/* The back end that can use a buffer, since each is its pool's owner. */
static inline gpuarr_backend *gpuarr_backend_of(const gpuarr_buffer *buffer)
{
    return buffer->pool->owner;
}

#endif
