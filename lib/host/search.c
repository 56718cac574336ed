/* Binary search on the host. A batch of values is sought in step and without branches, so that the
 * cache misses of all of them overlap. */
#include "base/arith.h"
#include "host/host.h"
#include "host/macros.h"
#include "host/routines.h"
#include "ir/sorting.h"

enum {
    BATCH = 64,
    STEP_WORK = 8 /* additions that take as long as one step of a search */
};

typedef struct search_job {
    const gpuarr_search *search;
    gpuarr_coding coding;
    const void *sorted, *values;
    int64_t *places;
} search_job;

/* An element's place in the order. Complex numbers with a NaN in either part follow all others. */
typedef struct rank {
    bool has_nan;
    uint64_t real, imaginary;
} rank;

INLINE rank rank_at(const gpuarr_coding *coding, const void *elements, int64_t index, int size,
                    int parts)
{
    const uint64_t real =
        gpuarr_encode(coding, gpuarr_bits_at(elements, parts * index, size), size);
    if (parts == 1)
        return (rank){.real = real};
    const uint64_t imaginary =
        gpuarr_encode(coding, gpuarr_bits_at(elements, 2 * index + 1, size), size);
    return (rank){real == coding->nan || imaginary == coding->nan, real, imaginary};
}

INLINE bool is_before(rank a, rank b, int parts)
{
    if (parts == 1)
        return a.real < b.real;
    return a.has_nan != b.has_nan ? b.has_nan
           : a.real != b.real     ? a.real < b.real
                                  : a.imaginary < b.imaginary;
}

/* For elements of `parts` parts of `size` bytes, which are constants. */
INLINE void search_batch(const search_job *job, int64_t first, int size, int parts)
{
    const gpuarr_coding coding = job->coding;
    const gpuarr_search search = *job->search;
    const int64_t count = gpuarr_least(search.count - first, BATCH);
    rank sought[BATCH];
    int64_t low[BATCH];
    for (int64_t i = 0; i < count; i++) {
        sought[i] = rank_at(&coding, job->values, search.offsets[1] + first + i, size, parts);
        low[i] = 0;
    }

    /* Each place is one of the `span` from `low` on. */
    for (int64_t span = search.length + 1; span > 1; span -= span / 2) {
        const int64_t step = span / 2;
        for (int64_t i = 0; i < count; i++) {
            const rank met =
                rank_at(&coding, job->sorted, search.offsets[0] + low[i] + step - 1, size, parts);
            const bool is_past = is_before(met, sought[i], parts) |
                                 (search.is_right & !is_before(sought[i], met, parts));
            low[i] += step & -(int64_t)is_past;
        }
    }
    for (int64_t i = 0; i < count; i++)
        job->places[first + i] = low[i];
}

static void search_batches(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const search_job *job = argument;
    const gpuarr_dtype dtype = job->search->dtype;
    const int size = gpuarr_dtypes[dtype].size;
    for (int64_t batch = first; batch < end; batch++) {
        if (dtype == GPUARR_C64)
            search_batch(job, batch * BATCH, 4, 2);
        else if (dtype == GPUARR_C128)
            search_batch(job, batch * BATCH, 8, 2);
        else if (size == 1)
            search_batch(job, batch * BATCH, 1, 1);
        else if (size == 2)
            search_batch(job, batch * BATCH, 2, 1);
        else if (size == 4)
            search_batch(job, batch * BATCH, 4, 1);
        else
            search_batch(job, batch * BATCH, 8, 1);
    }
}

gpuarr_status gpuarr_host_search(gpuarr_backend *backend, const gpuarr_search *request,
                                 void *const *inputs, void *const *outputs)
{
    search_job job = {request, gpuarr_coding_to_compare(request->dtype), inputs[0], inputs[1],
                      outputs[0]};
    const double work = (double)request->count * (gpuarr_top_bit(request->length) + 1) * STEP_WORK;
    gpuarr_host_share(backend, gpuarr_host_threads_for(backend, work), search_batches, &job,
                      gpuarr_div_up(request->count, BATCH));
    return GPUARR_OK;
}
