/* Takes on the host. Threads share out the result, and elements are moved as plain bytes. */
#include <string.h>

#include "base/arith.h"
#include "host/host.h"
#include "host/locate.h"
#include "host/macros.h"
#include "host/routines.h"

enum {
    COST = 4,        /* of a point, in additions */
    PIECE = 1 << 14, /* the most of a run that is one task */
    AHEAD = 8        /* how many runs early one is asked of memory */
};

typedef struct gathering {
    gpuarr_locator locator;
    char *result;
    int64_t pieces; /* of each run */
} gathering;

/* Inlined with each `size`, so that a copy of one element is one instruction. */
INLINE void copy_runs(const gpuarr_locator *locator, const gpuarr_spots *spots, int64_t skipped,
                      int64_t length, char *restrict to, int64_t size)
{
    const int64_t step = locator->array_step * size;
    const char *array = locator->inputs[GPUARR_INPUT_ARRAY];
    const int count = spots->count;
    if (locator->run == 1 && !atomic_load_explicit(&locator->has_strayed, memory_order_relaxed)) {
        for (int i = 0; i < count; i++)
            memcpy(to + i * size, array + spots->array[i] * size, (size_t)size);
        return;
    }
    for (int i = 0; i < count; i++, to += length * size) {
        if (spots->array[i] == GPUARR_NOWHERE) {
            memset(to, 0, (size_t)(length * size));
            continue;
        }
        if (i + AHEAD < count)
            __builtin_prefetch(array + gpuarr_most(spots->array[i + AHEAD], 0) * size);
        const char *from = array + spots->array[i] * size + skipped * step;
        if (step == size && length > 4)
            memcpy(to, from, (size_t)(length * size));
        else
            for (int64_t j = 0; j < length; j++)
                memcpy(to + j * size, from + j * step, (size_t)size);
    }
}

/* `length` elements of each run from spot `first` to `end`, after the first `skipped`. */
static void gather(gathering *job, int64_t first, int64_t end, int64_t skipped, int64_t length)
{
    gpuarr_locator *locator = &job->locator;
    const int size = locator->request->element_size;
    for (gpuarr_spots spots; first < end; first += spots.count) {
        gpuarr_locate(locator, first, end, &spots);
        char *to = job->result + (first * locator->run + skipped) * size;
        if (size == 1)
            copy_runs(locator, &spots, skipped, length, to, 1);
        else if (size == 2)
            copy_runs(locator, &spots, skipped, length, to, 2);
        else if (size == 4)
            copy_runs(locator, &spots, skipped, length, to, 4);
        else if (size == 8)
            copy_runs(locator, &spots, skipped, length, to, 8);
        else
            copy_runs(locator, &spots, skipped, length, to, 16);
    }
}

static void gather_tasks(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    gathering *job = argument;
    const int64_t run = job->locator.run;
    if (job->pieces == 1) {
        gather(job, first, end, 0, run);
        return;
    }
    for (int64_t task = first; task < end; task++) {
        const int64_t spot = task / job->pieces;
        const int64_t skipped = task % job->pieces * PIECE;
        gather(job, spot, spot + 1, skipped, gpuarr_least(PIECE, run - skipped));
    }
}

gpuarr_status gpuarr_host_gather(gpuarr_backend *backend, const gpuarr_indexing *request,
                                 void *const *inputs, void *const *outputs)
{
    gathering job = {.result = outputs[0]};
    gpuarr_locator_init(&job.locator, request, inputs);
    job.pieces = gpuarr_div_up(job.locator.run, PIECE);
    const int threads =
        gpuarr_host_threads_for(backend, COST * (double)gpuarr_indexing_size(request));
    gpuarr_host_share(backend, threads, gather_tasks, &job, job.locator.count * job.pieces);
    gpuarr_locator_report(&job.locator, backend);
    return GPUARR_OK;
}
