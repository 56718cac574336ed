/* The peers that call OpenBLAS and LAPACK directly, on float32 matrices. All their memory is taken
 * before the clock starts. */
#include "config.h"

#include "bench.h"

#if defined HAVE_OPENBLAS && defined HAVE_LAPACKE
#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

typedef struct blas_job {
    bench_job base;
    int m, n, k;
    const float *a, *b;
    int ndim; /* of the result */
    int64_t shape[2];
    float *result;

    /* Of an SVD. */
    float *copy, *left, *right, *work;
    lapack_int *ints;
    int work_count;
} blas_job;

static void reply_result(bench_job *base)
{
    const blas_job *job = (blas_job *)base;
    base->call(base);
    bench_reply_array(job->result, GPUARR_F32, job->ndim, job->shape);
}

static void destroy(bench_job *base)
{
    blas_job *job = (blas_job *)base;
    free(job->result);
    free(job->copy);
    free(job->left);
    free(job->right);
    free(job->work);
    free(job->ints);
    free(job);
}

static float *new_floats(int64_t rows, int64_t columns)
{
    return bench_allocate((size_t)(rows * columns) * sizeof(float));
}

/* It gets as many threads as gpuarr has. */
static blas_job *new_job(const bench_task *task, int count, void (*call)(bench_job *job))
{
    if (task->count != count)
        bench_fail("expected %d inputs, not %d", count, task->count);
    for (int i = 0; i < count; i++)
        if (task->inputs[i]->dtype != GPUARR_F32 || task->inputs[i]->ndim != 2)
            bench_fail("%s is not a float32 matrix", task->inputs[i]->name);
    openblas_set_num_threads(gpuarr_get_threads(task->ctx));
    blas_job *job = bench_allocate(sizeof *job);
    job->base = (bench_job){.call = call, .reply_result = reply_result, .destroy = destroy};
    job->a = task->inputs[0]->data;
    job->m = (int)task->inputs[0]->shape[0];
    return job;
}

static void multiply(bench_job *base)
{
    const blas_job *job = (blas_job *)base;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, job->m, job->n, job->k, 1, job->a,
                job->k, job->b, job->n, 0, job->result, job->n);
}

bench_job *bench_sgemm_job(const bench_task *task)
{
    blas_job *job = new_job(task, 2, multiply);
    if (task->inputs[0]->shape[1] != task->inputs[1]->shape[0])
        bench_fail("the shapes do not fit");
    job->b = task->inputs[1]->data;
    job->k = (int)task->inputs[1]->shape[0];
    job->n = (int)task->inputs[1]->shape[1];
    job->ndim = 2;
    job->shape[0] = job->m;
    job->shape[1] = job->n;
    job->result = new_floats(job->m, job->n);
    return &job->base;
}

/* LAPACK sees the transpose, which has the same values. A `work_count` of -1 is a query. */
static void call_gesdd(const blas_job *job, float *work, int work_count)
{
    const lapack_int info =
        LAPACKE_sgesdd_work(LAPACK_COL_MAJOR, 'S', job->n, job->m, job->copy, job->n, job->result,
                            job->left, job->n, job->right, job->k, work, work_count, job->ints);
    if (info != 0)
        bench_fail("sgesdd failed with %d", (int)info);
}

/* LAPACK destroys its input, so each call has to copy it. */
static void decompose(bench_job *base)
{
    const blas_job *job = (blas_job *)base;
    memcpy(job->copy, job->a, (size_t)job->m * (size_t)job->n * sizeof(float));
    call_gesdd(job, job->work, job->work_count);
}

bench_job *bench_sgesdd_job(const bench_task *task)
{
    blas_job *job = new_job(task, 1, decompose);
    job->n = (int)task->inputs[0]->shape[1];
    job->k = job->m < job->n ? job->m : job->n;
    job->ndim = 1;
    job->shape[0] = job->k;
    job->result = new_floats(job->k, 1);
    job->copy = new_floats(job->m, job->n);
    job->left = new_floats(job->k, job->n);
    job->right = new_floats(job->m, job->k);
    job->ints = bench_allocate(8 * (size_t)job->k * sizeof *job->ints);
    float wanted = 0;
    call_gesdd(job, &wanted, -1);
    job->work_count = (int)(wanted * 1.001F) + 1; /* a float may have rounded it down */
    job->work = new_floats(job->work_count, 1);
    return &job->base;
}
#else
bench_job *bench_sgemm_job(const bench_task *task)
{
    (void)task;
    bench_fail("this peer needs OpenBLAS and LAPACKE");
}

bench_job *bench_sgesdd_job(const bench_task *task)
{
    return bench_sgemm_job(task);
}
#endif
