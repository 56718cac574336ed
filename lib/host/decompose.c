/* Decompositions on the host: sharing a batch out among threads, each with scratch for LAPACK. */
#include <inttypes.h>
#include <string.h>

#include "base/arith.h"
#include "host/blas.h"
#include "host/lapack.h"
#include "host/routines.h"
#include "ir/layout.h"

enum {
    ALIGNMENT = 64,         /* bytes */
    EFFORT_PER_ADDITION = 8 /* what LAPACK does while a program adds two elements in memory */
};

/* A worker's scratch begins with its flaws, and goes on with the four kinds that LAPACK needs. */
typedef struct batch {
    const gpuarr_lapack *lapack;
    gpuarr_lapack_call call; /* with all that the matrices have in common */
    gpuarr_parts parts;
    void *const *inputs;
    char *output, *scratch;
    int64_t starts[4], scratch_bytes;
} batch;

static gpuarr_flaws *flaws_of(const batch *job, int worker)
{
    return (void *)(job->scratch + worker * job->scratch_bytes);
}

static void mark(gpuarr_flaws *flaws, gpuarr_flaw flaw, uint32_t value)
{
    flaws->is_found |= value != 0;
    flaws->marks[flaw] = value > flaws->marks[flaw] ? value : flaws->marks[flaw];
}

/* LAPACK may never return from what is not finite, or may print. */
static bool decompose_one(const batch *job, const gpuarr_lapack_call *call, int64_t index,
                          gpuarr_flaws *flaws)
{
    const int64_t area = (int64_t)call->m * call->n;
    const int64_t element = job->lapack->find_flaw(call->a, area);
    if (element != GPUARR_NO_PLACE) {
        mark(flaws, GPUARR_FLAW_MATRIX, gpuarr_mark_of(index * area + element));
        return false;
    }
    if (call->b &&
        job->lapack->find_flaw(call->b, (int64_t)call->m * call->sides) != GPUARR_NO_PLACE) {
        mark(flaws, GPUARR_FLAW_SIDES, gpuarr_mark_of(index));
        return false;
    }
    const int step = job->lapack->decompose(call);
    if (step != GPUARR_NO_PLACE)
        mark(flaws, GPUARR_FLAW_BREAKDOWN, gpuarr_mark_of(index * call->m + step));
    return step == GPUARR_NO_PLACE;
}

static void decompose_some(void *argument, int worker, int64_t first, int64_t end)
{
    const batch *job = argument;
    gpuarr_lapack_call call = job->call;
    const gpuarr_decomposition *request = call.request;
    const int64_t size = gpuarr_dtypes[request->dtype].size;
    char *scratch = job->scratch + worker * job->scratch_bytes;
    call.copies = scratch + job->starts[0];
    call.work = scratch + job->starts[1];
    call.reals = scratch + job->starts[2];
    call.ints = scratch + job->starts[3];

    for (int64_t index = first; index < end; index++) {
        call.a = (char *)job->inputs[0] + (request->offsets[0] + index * call.m * call.n) * size;
        if (gpuarr_method_takes_sides(request->method))
            call.b =
                (char *)job->inputs[1] + (request->offsets[1] + index * call.m * call.sides) * size;
        int64_t bytes[GPUARR_COUNT_OF(call.parts)];
        for (int i = 0; i < job->parts.count; i++) {
            const gpuarr_part *part = &job->parts.of[i];
            bytes[i] = gpuarr_shape_size(part->rank, part->shape) * size;
            call.parts[i] = job->output + part->offset * size + index * bytes[i];
        }
        /* No one sees the results of a flawed matrix, but later work may still read them. */
        if (!decompose_one(job, &call, index, flaws_of(job, worker)))
            for (int i = 0; i < job->parts.count; i++)
                memset(call.parts[i], 0, (size_t)bytes[i]);
    }
}

static gpuarr_status lay_out_scratch(batch *job)
{
    const gpuarr_decomposition *request = job->call.request;
    const gpuarr_lapack_needs needs = job->lapack->needs(&job->call);
    if (needs.work > INT32_MAX || needs.reals > INT32_MAX)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "%s: a %" PRId64 " by %" PRId64
                           " matrix needs more workspace than LAPACK can index",
                           request->operation, request->rows, request->columns);
    job->call.work_count = (int)needs.work;
    const double size = gpuarr_dtypes[request->dtype].size;
    const double bytes[] = {needs.copies * size, needs.work * size, needs.reals * sizeof(double),
                            needs.ints * sizeof(int64_t)};
    job->scratch_bytes = ALIGNMENT;
    for (int i = 0; i < GPUARR_COUNT_OF(bytes); i++) {
        job->starts[i] = job->scratch_bytes;
        job->scratch_bytes += gpuarr_round_up((int64_t)bytes[i], ALIGNMENT);
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_host_decompose(gpuarr_backend *backend,
                                    const struct gpuarr_decomposition *request, void *const *inputs,
                                    void *const *outputs)
{
    batch job = {.lapack = gpuarr_lapack_for(request->dtype),
                 .call = {request, (int)request->rows, (int)request->columns,
                          (int)gpuarr_least(request->rows, request->columns),
                          .sides = (int)request->sides},
                 .parts = gpuarr_parts_of(request),
                 .inputs = inputs,
                 .output = outputs[0]};
    if (!job.lapack)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "%s cannot run on the host, since gpuarr was built without LAPACKE",
                           request->operation);
    GPUARR_TRY(lay_out_scratch(&job));
    const int threads = gpuarr_host_threads_for(backend, gpuarr_decomposition_effort(request) /
                                                             EFFORT_PER_ADDITION);
    const int workers = gpuarr_blas_workers(threads, request->count);
    gpuarr_buffer *taken = NULL;
    job.scratch = gpuarr_pool_take_onto(&backend->pool, workers * job.scratch_bytes, &taken);
    if (!job.scratch)
        return gpuarr_failure();
    for (int worker = 0; worker < workers; worker++)
        *flaws_of(&job, worker) = (gpuarr_flaws){0};

    gpuarr_host_share_blas(backend, threads, decompose_some, &job, request->count);

    for (int worker = 0; request->is_checked && worker < workers; worker++)
        for (gpuarr_flaw flaw = 0; flaw < GPUARR_FLAWS; flaw++)
            mark((gpuarr_flaws *)backend->ledger.memory + backend->ledger.used - 1, flaw,
                 flaws_of(&job, worker)->marks[flaw]);
    gpuarr_pool_give_all(taken);
    return GPUARR_OK;
}
