/* The host back end's state: its pool and its scratch memory. */
#include "config.h"

#include "host/host.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "base/error.h"
#include "base/system.h"
#include "host/fft_plan.h"
#include "host/loops.h"
#include "host/routines.h"
#include "ir/mosaic.h"

/* Additions that take about as long as handing work to another thread. */
#define WORK_PER_THREAD 131072.0

typedef struct host_backend {
    gpuarr_backend backend;
    void *scratch;
    size_t scratch_bytes;
    gpuarr_fft_plan *fft_plans;
} host_backend;

const gpuarr_loops *gpuarr_loops_for(gpuarr_isa isa)
{
    const gpuarr_isa widest = isa == GPUARR_ISA_AUTO ? GPUARR_ISA_AVX512 : isa;
#ifdef HAVE_AVX512
    if (widest >= GPUARR_ISA_AVX512 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return &gpuarr_loops_avx512;
#endif
#ifdef HAVE_AVX2
    if (widest >= GPUARR_ISA_AVX2 && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma"))
        return &gpuarr_loops_avx2;
#endif
    (void)widest;
    return &gpuarr_loops_baseline;
}

gpuarr_value gpuarr_host_apply(gpuarr_op op, gpuarr_dtype working, const gpuarr_value operands[3])
{
    gpuarr_value result = {0};
    gpuarr_loops_for(GPUARR_ISA_AUTO)
        ->of[working]
        ->ops[op](1, &result, &operands[0], &operands[1], &operands[2]);
    return result;
}

int gpuarr_host_threads_for(const gpuarr_backend *backend, double work)
{
    const int most = backend->services->tuning.threads;
    return work >= most * WORK_PER_THREAD ? most
                                          : (int)gpuarr_most((int)(work / WORK_PER_THREAD), 1);
}

void gpuarr_host_share(gpuarr_backend *backend, int threads, gpuarr_task task, void *job,
                       int64_t count)
{
    gpuarr_workers_run(&backend->services->workers, threads, task, job, count);
}

void *gpuarr_host_scratch(gpuarr_backend *backend, size_t bytes)
{
    host_backend *host = (host_backend *)backend;
    if (!host->scratch || bytes > host->scratch_bytes) {
        free(host->scratch);
        host->scratch_bytes = (size_t)gpuarr_pow2_up((int64_t)bytes);
        host->scratch = gpuarr_system_allocate(host->scratch_bytes);
    }
    return host->scratch;
}

gpuarr_fft_plan **gpuarr_host_fft_plans(gpuarr_backend *backend)
{
    return &((host_backend *)backend)->fft_plans;
}

static gpuarr_status write_memory(gpuarr_backend *backend, void *memory, const void *data,
                                  size_t bytes)
{
    gpuarr_workers_copy(&backend->services->workers, backend->services->tuning.threads, memory,
                        data, bytes);
    return GPUARR_OK;
}

static gpuarr_status read_memory(gpuarr_backend *backend, void *memory, size_t offset, void *data,
                                 size_t bytes)
{
    return write_memory(backend, data, (const char *)memory + offset, bytes);
}

static gpuarr_status wait_for_nothing(gpuarr_backend *backend)
{
    (void)backend;
    return GPUARR_OK;
}

static void trim(gpuarr_backend *backend)
{
    host_backend *host = (host_backend *)backend;
    gpuarr_pool_trim(&backend->pool);
    free(host->scratch);
    host->scratch = NULL;
    gpuarr_fft_plans_free(host->fft_plans);
    host->fft_plans = NULL;
}

static void close_host(gpuarr_backend *backend)
{
    trim(backend);
    free(backend);
}

static void *allocate(void *owner, size_t bytes)
{
    (void)owner;
    return gpuarr_system_allocate(bytes);
}

gpuarr_backend *gpuarr_host_open(gpuarr_services *services)
{
    static const gpuarr_backend_ops ops = {
        .run = gpuarr_host_run,
        .matmul = gpuarr_host_matmul,
        .scan = gpuarr_host_scan,
        .compact = gpuarr_host_compact,
        .sort = gpuarr_host_sort,
        .search = gpuarr_host_search,
        .gather = gpuarr_host_gather,
        .scatter = gpuarr_host_scatter,
        .mosaic = gpuarr_mosaic_by_pieces,
        .fft = gpuarr_host_fft,
        .convolve = gpuarr_host_convolve,
        .decompose = gpuarr_host_decompose,
        .sparse = gpuarr_host_sparse,
        .write = write_memory,
        .read = read_memory,
        .trim = trim,
        .wait = wait_for_nothing,
        .close = close_host,
    };
    host_backend *host = gpuarr_calloc(1, sizeof *host);
    if (!host)
        return NULL;
    host->backend.ops = &ops;
    host->backend.services = services;
    host->backend.pool = (gpuarr_pool){
        .name = "the host",
        .allocate = allocate,
        .release = free,
        .owner = host,
        .lock = &services->pool_lock,
        .largest = INT64_MAX / 2,
        .limit = INT64_MAX,
        .idle_limit = gpuarr_least(gpuarr_system_memory() / 8, INT64_C(2) << 30),
    };
    return &host->backend;
}

void gpuarr_host_describe(gpuarr_device_info *info)
{
    const gpuarr_loops *loops = gpuarr_loops_for(GPUARR_ISA_AUTO);
    *info = (gpuarr_device_info){
        .platform = "host",
        .type = GPUARR_DEVICE_HOST,
        .memory = gpuarr_system_memory(),
        .compute_units = gpuarr_system_cpus(),
        .doubles = true,
    };
    gpuarr_system_cpu_field("model name", "host", info->name, sizeof info->name);
    gpuarr_system_cpu_field("vendor_id", "unknown", info->vendor, sizeof info->vendor);
    snprintf(info->driver, sizeof info->driver, "gpuarr %s (%s)", PACKAGE_VERSION, loops->name);
}
