/* Sparse products on the host. The pieces depend only on the shapes, so the number of threads
 * changes no result. */
#include "host/host.h"
#include "host/macros.h"
#include "host/routines.h"
#include "ir/sparse_product.h"

enum {
    PIECE_SPANS = 32, /* at least, in a product with a vector */
    MOST_PIECES = 1024,
    STEP_WORK = 4,    /* additions that take as long as a step for one column */
    STRIP_BYTES = 64, /* of a row of results, which are summed in registers */
    LONG_ROW = 24,
    ENTRIES_AHEAD = 16
};

typedef struct product_job {
    const gpuarr_sparse_product *product;
    const void *inputs[GPUARR_SPARSE_INPUTS]; /* at their first elements */
    void *results;
    void *carries; /* a row for each piece */
    int64_t spans, piece_spans, pieces;
} product_job;

/* A place on the path. */
typedef struct place {
    int64_t row, entry;
} place;

INLINE int64_t index_at(const void *indices, int64_t position, bool is_wide)
{
    return is_wide ? ((const int64_t *)indices)[position] : ((const int32_t *)indices)[position];
}

static place start_of(const product_job *job, int64_t piece)
{
    const gpuarr_sparse_product *product = job->product;
    const int64_t span = piece * job->piece_spans;
    if (span >= job->spans)
        return (place){product->rows, product->entries};
    const int64_t row = index_at(job->inputs[GPUARR_SPARSE_SPLITS], span, product->is_wide);
    return (place){row, span * GPUARR_SPAN_STEPS - row};
}

#define TYPE float
#define TYPED(name) name##_f32
#include "host/typed_sparse.h"

#define TYPE double
#define TYPED(name) name##_f64
#include "host/typed_sparse.h"

/* Unsigned, so that it wraps around. */
#define TYPE uint64_t
#define TYPED(name) name##_i64
#include "host/typed_sparse.h"

static const struct {
    gpuarr_task multiply;
    void (*add_carries)(const product_job *job);
} loops[GPUARR_DTYPE_COUNT] = {
    [GPUARR_F32] = {multiply_f32, add_carries_f32},
    [GPUARR_F64] = {multiply_f64, add_carries_f64},
    [GPUARR_I64] = {multiply_i64, add_carries_i64},
};

gpuarr_status gpuarr_host_sparse(gpuarr_backend *backend, const gpuarr_sparse_product *request,
                                 void *const *inputs, void *const *outputs)
{
    const int size = gpuarr_dtypes[request->dtype].size;
    const int index_size = gpuarr_dtypes[request->is_wide ? GPUARR_I64 : GPUARR_I32].size;
    product_job job = {.product = request,
                       .results = outputs[0],
                       .spans = gpuarr_span_count(request->rows, request->entries)};
    for (int i = 0; i < GPUARR_SPARSE_INPUTS; i++)
        job.inputs[i] = (const char *)inputs[i] +
                        request->starts[i] * (i < GPUARR_SPARSE_OFFSETS ? size : index_size);
    job.piece_spans =
        gpuarr_most(PIECE_SPANS / request->width, gpuarr_div_up(job.spans, MOST_PIECES));
    job.pieces = gpuarr_div_up(job.spans, job.piece_spans);
    job.carries = gpuarr_host_scratch(backend, (size_t)(job.pieces * request->width * size));
    if (!job.carries)
        return gpuarr_failure();

    const double work = (double)(request->rows + request->entries) * (double)request->width;
    gpuarr_host_share(backend, gpuarr_host_threads_for(backend, work * STEP_WORK),
                      loops[request->dtype].multiply, &job, job.pieces);
    loops[request->dtype].add_carries(&job);
    return GPUARR_OK;
}
