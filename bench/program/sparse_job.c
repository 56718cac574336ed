/* A square sparse matrix times a vector or a dense matrix. The matrix is made once. */
#include "bench.h"

#include <stdlib.h>

enum {
    OFFSETS,
    COLUMNS,
    VALUES,
    DENSE,
    INPUTS
};

typedef struct sparse_job {
    bench_job base;
    gpuarr_context *ctx;
    gpuarr_sparse *matrix;
    const gpuarr *dense;
} sparse_job;

static gpuarr *multiply(const bench_job *base)
{
    const sparse_job *job = (const sparse_job *)base;
    return gpuarr_sparse_matmul(job->matrix, job->dense);
}

static void call(bench_job *base)
{
    gpuarr *product = multiply(base);
    bench_check(gpuarr_eval(product) == GPUARR_OK);
    gpuarr_free(product);
}

static void synchronise(bench_job *base)
{
    bench_check(gpuarr_sync(((sparse_job *)base)->ctx) == GPUARR_OK);
}

static void reply_result(bench_job *base)
{
    gpuarr *product = multiply(base);
    const void *data = gpuarr_map(product);
    bench_check(data);
    bench_reply_array(data, gpuarr_dtype_of(product), gpuarr_ndim(product), gpuarr_shape(product));
    gpuarr_free(product);
}

static void destroy(bench_job *base)
{
    gpuarr_sparse_free(((sparse_job *)base)->matrix);
    free(base);
}

bench_job *bench_sparse_job(const bench_task *task)
{
    if (task->count != INPUTS)
        bench_fail("sparse takes offsets, columns, values and a dense operand, not %d inputs",
                   task->count);
    const bench_input *const *inputs = task->inputs;
    const int64_t side = inputs[DENSE]->shape[0];
    sparse_job *job = bench_allocate(sizeof *job);
    *job = (sparse_job){
        .base = {.call = call,
                 .wait = synchronise,
                 .reply_result = reply_result,
                 .destroy = destroy},
        .ctx = task->ctx,
        .matrix = gpuarr_sparse_from_csr(side, side, inputs[OFFSETS]->array, inputs[COLUMNS]->array,
                                         inputs[VALUES]->array),
        .dense = inputs[DENSE]->array,
    };
    bench_check(job->matrix);
    return &job->base;
}
