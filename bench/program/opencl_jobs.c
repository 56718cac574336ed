/* The peers that are written in C: transfers, a copy and an add in plain OpenCL, and CLBlast's
 * SGEMM. Each has a context, a queue and buffers of its own, all made before the clock starts. */
#include "bench.h"

#include <clblast_c.h>
#include <gpuarr/opencl.h>
#include <stdlib.h>
#include <string.h>

typedef struct opencl_job {
    bench_job base;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem a, b, result, scratch;
    cl_kernel kernel;
    int ndim; /* of the result */
    int64_t shape[GPUARR_MAX_DIMS];
    size_t size;
    size_t inner; /* the extent that a product sums over */
    void *host;   /* the other end of a transfer to or from the result */
} opencl_job;

static void check(cl_int status, const char *function)
{
    if (status != CL_SUCCESS)
        bench_fail("%s failed with %d", function, status);
}

/* `data` may be NULL. */
static cl_mem new_buffer(const opencl_job *job, size_t bytes, void *data)
{
    cl_int status;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (data ? CL_MEM_COPY_HOST_PTR : 0);
    cl_mem buffer = clCreateBuffer(job->context, flags, bytes, data, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

static void finish(bench_job *base)
{
    check(clFinish(((opencl_job *)base)->queue), "clFinish");
}

static void reply_result(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    size_t bytes = job->size * sizeof(float);
    void *data = bench_allocate(bytes);
    base->call(base);
    check(clEnqueueReadBuffer(job->queue, job->result, CL_TRUE, 0, bytes, data, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    bench_reply_array(data, GPUARR_F32, job->ndim, job->shape);
    free(data);
}

static void destroy(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    if (job->kernel)
        clReleaseKernel(job->kernel);
    if (job->scratch)
        clReleaseMemObject(job->scratch);
    clReleaseMemObject(job->result);
    if (job->b)
        clReleaseMemObject(job->b);
    if (job->a)
        clReleaseMemObject(job->a);
    clReleaseCommandQueue(job->queue);
    clReleaseContext(job->context);
    free(job->host);
    free(job);
}

static bool has_two_float_inputs(const bench_task *task)
{
    return task->count == 2 && task->inputs[0]->dtype == GPUARR_F32 &&
           task->inputs[1]->dtype == GPUARR_F32;
}

static opencl_job *new_job(const bench_task *task, void (*call)(bench_job *job), int ndim,
                           const int64_t *shape)
{
    opencl_job *job = bench_allocate(sizeof *job);
    *job = (opencl_job){
        .base = {.call = call, .wait = finish, .reply_result = reply_result, .destroy = destroy},
        .device = gpuarr_device_cl_id(gpuarr_preferred_device(task->ctx)),
        .ndim = ndim,
        .size = 1,
    };
    bench_check(job->device);
    for (int axis = 0; axis < ndim; axis++) {
        job->shape[axis] = shape[axis];
        job->size *= (size_t)shape[axis];
    }

    cl_int status;
    job->context = clCreateContext(NULL, 1, &job->device, NULL, NULL, &status);
    check(status, "clCreateContext");
    job->queue = clCreateCommandQueue(job->context, job->device, 0, &status);
    check(status, "clCreateCommandQueue");
    if (task->count == 2) {
        job->a = new_buffer(job, task->inputs[0]->bytes, task->inputs[0]->data);
        job->b = new_buffer(job, task->inputs[1]->bytes, task->inputs[1]->data);
    }
    job->result = new_buffer(job, job->size * sizeof(float), NULL);
    return job;
}

static void write_buffer(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    check(clEnqueueWriteBuffer(job->queue, job->result, CL_TRUE, 0, job->size * sizeof(float),
                               job->host, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
}

static void read_buffer(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    check(clEnqueueReadBuffer(job->queue, job->result, CL_TRUE, 0, job->size * sizeof(float),
                              job->host, 0, NULL, NULL),
          "clEnqueueReadBuffer");
}

static bench_job *new_transfer(const bench_task *task, void (*call)(bench_job *job))
{
    const bench_input *a = task->inputs[0];
    if (task->count != 1 || a->dtype != GPUARR_F32)
        bench_fail("a plain transfer takes one float32 input");
    opencl_job *job = new_job(task, call, a->ndim, a->shape);
    job->host = memcpy(bench_allocate(a->bytes), a->data, a->bytes);
    write_buffer(&job->base);
    return &job->base;
}

bench_job *bench_opencl_upload_job(const bench_task *task)
{
    return new_transfer(task, write_buffer);
}

bench_job *bench_opencl_download_job(const bench_task *task)
{
    return new_transfer(task, read_buffer);
}

static void copy_buffer(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    check(clEnqueueCopyBuffer(job->queue, job->a, job->result, 0, 0, job->size * sizeof(float), 0,
                              NULL, NULL),
          "clEnqueueCopyBuffer");
}

bench_job *bench_opencl_copy_job(const bench_task *task)
{
    const bench_input *a = task->inputs[0];
    if (task->count != 1 || a->dtype != GPUARR_F32)
        bench_fail("the plain copy takes one float32 input");
    opencl_job *job = new_job(task, copy_buffer, a->ndim, a->shape);
    job->a = new_buffer(job, a->bytes, a->data);
    return &job->base;
}

/* The arguments are set at each launch, as by any caller whose buffers change. */
static void launch_add(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    const cl_mem arguments[] = {job->a, job->b, job->result};
    for (cl_uint i = 0; i < 3; i++)
        check(clSetKernelArg(job->kernel, i, sizeof(cl_mem), &arguments[i]), "clSetKernelArg");
    check(clEnqueueNDRangeKernel(job->queue, job->kernel, 1, NULL, &job->size, NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
}

bench_job *bench_opencl_add_job(const bench_task *task)
{
    const char *source =
        "kernel void add(global const float *a, global const float *b, global float *sum)\n"
        "{\n"
        "    size_t i = get_global_id(0);\n"
        "    sum[i] = a[i] + b[i];\n"
        "}\n";

    if (!has_two_float_inputs(task) || task->inputs[0]->bytes != task->inputs[1]->bytes)
        bench_fail("the plain add takes two float32 inputs of one size");
    opencl_job *job = new_job(task, launch_add, task->inputs[0]->ndim, task->inputs[0]->shape);

    cl_int status;
    cl_program program = clCreateProgramWithSource(job->context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(program, 1, &job->device, "", NULL, NULL), "clBuildProgram");
    job->kernel = clCreateKernel(program, "add", &status);
    check(status, "clCreateKernel");
    clReleaseProgram(program);
    return &job->base;
}

static void launch_gemm(bench_job *base)
{
    opencl_job *job = (opencl_job *)base;
    size_t m = (size_t)job->shape[0], n = (size_t)job->shape[1], k = job->inner;
    check(CLBlastSgemmWithTempBuffer(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo,
                                     m, n, k, 1, job->a, 0, k, job->b, 0, n, 0, job->result, 0, n,
                                     &job->queue, NULL, job->scratch),
          "CLBlastSgemmWithTempBuffer");
}

bench_job *bench_clblast_job(const bench_task *task)
{
    const bench_input *a = task->inputs[0], *b = task->inputs[1];
    if (!has_two_float_inputs(task) || a->ndim != 2 || b->ndim != 2 || a->shape[1] != b->shape[0])
        bench_fail("CLBlast's product takes two float32 matrices that fit");
    opencl_job *job = new_job(task, launch_gemm, 2, (int64_t[]){a->shape[0], b->shape[1]});
    job->inner = (size_t)a->shape[1];

    /* Without scratch of ours, CLBlast would allocate some at each call and look slower. */
    size_t m = (size_t)a->shape[0], n = (size_t)b->shape[1], k = job->inner, bytes;
    check(CLBlastSGemmTempBufferSize(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo,
                                     m, n, k, 0, k, 0, n, 0, n, &job->queue, &bytes),
          "CLBlastSGemmTempBufferSize");
    if (bytes)
        job->scratch = new_buffer(job, bytes, NULL);
    return &job->base;
}
