/* The jobs in which gpuarr reads or writes the caller's ordinary memory. */
#include "bench.h"

#include <gpuarr/opencl.h>
#include <stdlib.h>
#include <string.h>

typedef struct transfer_job {
    bench_job base;
    const bench_input *input;
    char *text;
    gpuarr *on_device; /* what was uploaded last, or is to be downloaded */
    void *out;         /* as large as the input */
} transfer_job;

static void keep_data(void *user)
{
    (void)user;
}

/* A new array, which has no copy on a device. */
static gpuarr *lend(const transfer_job *job)
{
    const bench_input *a = job->input;
    gpuarr *lent =
        gpuarr_lend(job->base.ctx, a->data, a->dtype, a->ndim, a->shape, keep_data, NULL);
    bench_check(lent);
    return lent;
}

static void upload(bench_job *base)
{
    transfer_job *job = (transfer_job *)base;
    gpuarr_free(job->on_device);
    job->on_device = lend(job);
    bench_check(gpuarr_map_cl_mem(job->on_device, gpuarr_preferred_device(job->base.ctx)));
    bench_check(gpuarr_unmap(job->on_device) == GPUARR_OK);
}

/* Leaves the uploaded elements on the device alone, as mapping them for writing does. */
static void drop_host_copy(transfer_job *job)
{
    bench_check(gpuarr_map_cl_mem_writable(job->on_device, gpuarr_preferred_device(job->base.ctx)));
    bench_check(gpuarr_unmap(job->on_device) == GPUARR_OK);
}

static void download(bench_job *base)
{
    transfer_job *job = (transfer_job *)base;
    bench_check(gpuarr_to_host(job->on_device, job->out, job->input->bytes) == GPUARR_OK);
}

static void evaluate_into(bench_job *base)
{
    transfer_job *job = (transfer_job *)base;
    gpuarr *a = lend(job);
    gpuarr *result = gpuarr_expr(job->base.ctx, job->text, 1, (const char *[]){job->input->name},
                                 (const gpuarr *[]){a});
    bench_check(gpuarr_eval_into(result, job->out, job->input->bytes) == GPUARR_OK);
    gpuarr_free(result);
    gpuarr_free(a);
}

static void reply_result(bench_job *base)
{
    transfer_job *job = (transfer_job *)base;
    memset(job->out, 0xff, job->input->bytes);
    base->call(base);
    if (base->call == upload) {
        drop_host_copy(job);
        download(base);
    }
    bench_reply_array(job->out, job->input->dtype, job->input->ndim, job->input->shape);
}

static void destroy(bench_job *base)
{
    transfer_job *job = (transfer_job *)base;
    gpuarr_free(job->on_device);
    free(job->out);
    free(job->text);
    free(job);
}

static transfer_job *new_job(const bench_task *task, void (*call)(bench_job *job))
{
    if (task->count != 1)
        bench_fail("a transfer takes one input, not %d", task->count);
    transfer_job *job = bench_allocate(sizeof *job);
    *job = (transfer_job){
        .base = {call, bench_sync, reply_result, destroy, task->ctx},
        .input = task->inputs[0],
        .text = strdup(task->text),
        .out = bench_allocate(task->inputs[0]->bytes),
    };
    if (!job->text)
        bench_fail("no memory for the expression");
    return job;
}

bench_job *bench_upload_job(const bench_task *task)
{
    return &new_job(task, upload)->base;
}

bench_job *bench_download_job(const bench_task *task)
{
    transfer_job *job = new_job(task, download);
    upload(&job->base);
    drop_host_copy(job);
    return &job->base;
}

bench_job *bench_into_job(const bench_task *task)
{
    return &new_job(task, evaluate_into)->base;
}
