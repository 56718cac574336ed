/* The jobs that gpuarr does. A call builds a result, starts its evaluation and frees it. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

typedef struct array_job array_job;
struct array_job {
    bench_job base;
    gpuarr *(*build)(const array_job *job);
    bench_task task;
    char *text;
    const char *names[BENCH_MAX_INPUTS];
    gpuarr *arrays[BENCH_MAX_INPUTS];
};

static gpuarr *build_expr(const array_job *job)
{
    return gpuarr_expr(job->task.ctx, job->text, job->task.count, job->names,
                       (const gpuarr *const *)job->arrays);
}

static gpuarr *build_add(const array_job *job)
{
    return gpuarr_add(job->arrays[0], job->arrays[1]);
}

static void call(bench_job *base)
{
    array_job *job = (array_job *)base;
    gpuarr *result = job->build(job);
    bench_check(gpuarr_eval(result) == GPUARR_OK);
    gpuarr_free(result);
}

static void synchronise(bench_job *base)
{
    bench_check(gpuarr_sync(((array_job *)base)->task.ctx) == GPUARR_OK);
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
    for (int i = 0; i < job->task.count; i++)
        gpuarr_free(job->arrays[i]);
    free(job->text);
    free(job);
}

static bench_job *new_job(const bench_task *task, gpuarr *(*build)(const array_job *job))
{
    array_job *job = bench_allocate(sizeof *job);
    *job = (array_job){
        .base = {.call = call,
                 .wait = synchronise,
                 .reply_result = reply_result,
                 .destroy = destroy},
        .build = build,
        .task = *task,
        .text = strdup(task->text),
    };
    if (!job->text)
        bench_fail("no memory for the expression");
    for (int i = 0; i < task->count; i++) {
        job->names[i] = task->inputs[i]->name;
        job->arrays[i] = gpuarr_keep(task->inputs[i]->array);
        bench_check(job->arrays[i]);
    }
    return &job->base;
}

bench_job *bench_expr_job(const bench_task *task)
{
    return new_job(task, build_expr);
}

bench_job *bench_add_job(const bench_task *task)
{
    if (task->count != 2)
        bench_fail("add takes two inputs, not %d", task->count);
    return new_job(task, build_add);
}
