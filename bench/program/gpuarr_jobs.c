/* The jobs in which gpuarr computes one array. A call builds it, starts its evaluation and frees
 * it. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

typedef struct array_job array_job;
struct array_job {
    bench_job base;
    gpuarr *(*build)(const array_job *job);
    char *text;
    int count;
    const char *names[BENCH_MAX_INPUTS];
    const gpuarr *arrays[BENCH_MAX_INPUTS];
    gpuarr_sparse *matrix;
};

static gpuarr *build_expr(const array_job *job)
{
    return gpuarr_expr(job->base.ctx, job->text, job->count, job->names, job->arrays);
}

static gpuarr *build_add(const array_job *job)
{
    return gpuarr_add(job->arrays[0], job->arrays[1]);
}

static gpuarr *build_product(const array_job *job)
{
    return gpuarr_sparse_matmul(job->matrix, job->arrays[job->count - 1]);
}

static void call(bench_job *base)
{
    array_job *job = (array_job *)base;
    gpuarr *result = job->build(job);
    bench_check(gpuarr_eval(result) == GPUARR_OK);
    gpuarr_free(result);
}

void bench_sync(bench_job *job)
{
    bench_check(gpuarr_sync(job->ctx) == GPUARR_OK);
}

static void reply_result(bench_job *base)
{
    array_job *job = (array_job *)base;
    gpuarr *result = job->build(job);
    bench_check(result);
    size_t bytes = (size_t)gpuarr_nbytes(result);
    void *data = bench_allocate(bytes);
    bench_check(gpuarr_to_host(result, data, bytes) == GPUARR_OK);
    bench_reply_array(data, gpuarr_dtype_of(result), gpuarr_ndim(result), gpuarr_shape(result));
    free(data);
    gpuarr_free(result);
}

static void destroy(bench_job *base)
{
    array_job *job = (array_job *)base;
    gpuarr_sparse_free(job->matrix);
    free(job->text);
    free(job);
}

static array_job *new_job(const bench_task *task, gpuarr *(*build)(const array_job *job))
{
    array_job *job = bench_allocate(sizeof *job);
    *job = (array_job){
        .base = {.call = call,
                 .wait = bench_sync,
                 .reply_result = reply_result,
                 .destroy = destroy,
                 .ctx = task->ctx},
        .build = build,
        .text = strdup(task->text),
        .count = task->count,
    };
    if (!job->text)
        bench_fail("no memory for the expression");
    for (int i = 0; i < task->count; i++) {
        job->names[i] = task->inputs[i]->name;
        job->arrays[i] = task->inputs[i]->array;
    }
    return job;
}

bench_job *bench_expr_job(const bench_task *task)
{
    return &new_job(task, build_expr)->base;
}

bench_job *bench_add_job(const bench_task *task)
{
    if (task->count != 2)
        bench_fail("add takes two inputs, not %d", task->count);
    return &new_job(task, build_add)->base;
}

bench_job *bench_sparse_job(const bench_task *task)
{
    if (task->count != 4)
        bench_fail("sparse takes offsets, columns, values and a dense operand, not %d inputs",
                   task->count);
    array_job *job = new_job(task, build_product);
    const int64_t side = task->inputs[3]->shape[0];
    job->matrix =
        gpuarr_sparse_from_csr(side, side, job->arrays[0], job->arrays[1], job->arrays[2]);
    bench_check(job->matrix);
    return &job->base;
}
