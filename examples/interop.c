/* gpuarr inside a program that has its own OpenCL queue and buffers. The data never leaves the
 * device, and the one in-order queue keeps the two sides in step.
 *
 *     cc interop.c -lgpuarr -lOpenCL -o interop && ./interop
 */
#include <gpuarr.h>
#include <gpuarr/opencl.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 4,
    MOST_PLATFORMS = 16
};

/* The program's own queue, on the first device that there is; or NULL. */
static cl_command_queue open_queue(cl_context *context)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        cl_device_id id = NULL;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &id, NULL) == CL_SUCCESS &&
            (*context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL)))
            return clCreateCommandQueue(*context, id, 0, NULL);
    }
    return NULL;
}

/* Has gpuarr square a buffer, and reads the result with a call of the program's own. */
static bool read_squares(cl_command_queue queue, cl_mem buffer, float squares[COUNT])
{
    gpuarr_context *ctx = gpuarr_context_from_cl_queue(queue);
    gpuarr_set_policy(ctx, GPUARR_POLICY_DEVICE);
    gpuarr_device *device = gpuarr_preferred_device(ctx);

    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *x = gpuarr_from_cl_mem(device, buffer, GPUARR_F32, 1, (const int64_t[]){COUNT});
    cl_mem result = gpuarr_map_cl_mem(gpuarr_mul(x, x), device);
    const bool is_read =
        result && clEnqueueReadBuffer(queue, result, CL_TRUE, 0, COUNT * sizeof *squares, squares,
                                      0, NULL, NULL) == CL_SUCCESS;
    if (!is_read)
        fprintf(stderr, "interop: %s\n", result ? "cannot read the result" : gpuarr_last_error());
    gpuarr_scope_end(scope, NULL); /* which ends the mapping too */
    gpuarr_context_free(ctx);
    return is_read;
}

int main(void)
{
    cl_context context = NULL;
    cl_command_queue queue = open_queue(&context);
    if (!queue) {
        fputs("interop: there is no OpenCL device\n", stderr);
        return EXIT_FAILURE;
    }
    float values[COUNT] = {1, 2, 3, 4};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    const bool is_read = read_squares(queue, buffer, values);
    if (is_read)
        printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

    if (buffer)
        clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return is_read ? EXIT_SUCCESS : EXIT_FAILURE;
}
