/* A program's own definitions come before those of its libraries, so gpuarr calls these. */
#include "driver.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

test_driver_state test_driver;

/* The loader's function of that name. */
#define REAL(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's vary by release */

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    test_driver.discoveries++;
    return REAL(clGetPlatformIDs)(room, platforms, count);
}

static cl_int answer(const void *fact, size_t bytes, size_t room, void *value, size_t *needed)
{
    if (needed)
        *needed = bytes;
    if (value && room < bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, fact, bytes);
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *needed)
{
    const test_driver_state *d = &test_driver;
    const struct {
        cl_device_info name;
        bool feigned;
        const void *fact;
        size_t bytes;
    } facts[] = {
        {CL_DEVICE_TYPE, d->are_gpus, &(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_ulong)},
        {CL_DEVICE_DOUBLE_FP_CONFIG, d->lack_doubles, &(cl_device_fp_config){0}, sizeof(cl_ulong)},
        {CL_DEVICE_EXTENSIONS, d->lack_doubles, "", 1},
        {CL_DEVICE_SINGLE_FP_CONFIG, d->divide_roughly,
         &(cl_device_fp_config){CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN}, sizeof(cl_ulong)},
        {CL_DRIVER_VERSION, d->version, d->version, d->version ? strlen(d->version) + 1 : 0},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, d->largest_buffer, &d->largest_buffer, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, d->largest_group, &(size_t){(size_t)d->largest_group},
         sizeof(size_t)},
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        if (facts[i].name == name && facts[i].feigned)
            return answer(facts[i].fact, facts[i].bytes, room, value, needed);
    return REAL(clGetDeviceInfo)(device, name, room, value, needed);
}

static void *refuse(cl_int code, cl_int *error)
{
    if (error)
        *error = code;
    return NULL;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *data,
                      cl_int *error)
{
    if (test_driver.buffer_error)
        return refuse(test_driver.buffer_error, error);
    if (test_driver.largest_buffer && bytes > (size_t)test_driver.largest_buffer)
        return refuse(CL_INVALID_BUFFER_SIZE, error);
    test_driver.buffers_made++;
    return REAL(clCreateBuffer)(context, flags, bytes, data, error);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    test_driver.buffers_released++;
    return REAL(clReleaseMemObject)(memory);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error)
{
    test_driver.sources++;
    for (cl_uint i = 0; i < count; i++) {
        const size_t length = lengths && lengths[i] ? lengths[i] : strlen(texts[i]);
        test_driver.sources_with_doubles += memmem(texts[i], length, "double", 6) != NULL;
    }
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, error);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error)
{
    test_driver.binaries++;
    if (test_driver.binary_error)
        return refuse(test_driver.binary_error, error);
    return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses,
                                           error);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    if (test_driver.before_build)
        test_driver.before_build();
    if (test_driver.build_error)
        return test_driver.build_error;
    return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (test_driver.launch_error)
        return test_driver.launch_error;
    if (test_driver.largest_group && local && local[0] > (size_t)test_driver.largest_group)
        return CL_INVALID_WORK_GROUP_SIZE;
    test_driver.launches++;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, wait_count,
                                        waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t bytes, void *data, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    if (test_driver.read_error)
        return test_driver.read_error;
    return REAL(clEnqueueReadBuffer)(queue, memory, blocking, offset, bytes, data, wait_count,
                                     waits, event);
}

cl_int clFinish(cl_command_queue queue)
{
    const cl_int code = REAL(clFinish)(queue);
    return test_driver.finish_error ? test_driver.finish_error : code;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
