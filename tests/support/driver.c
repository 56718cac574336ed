/* A program's own definitions come before those of its libraries, so gpuarr calls these. */
#include "driver.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

test_driver_state test_driver;

/* The loader's function of that name. */
#define REAL(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

static cl_int fault_in(const char *call, cl_int standing)
{
    return standing || !test_driver.fault ? standing : test_driver.fault(call);
}

static void *refuse(cl_int code, cl_int *error)
{
    if (error)
        *error = code;
    return NULL;
}

/* Return from the calling function if it is to fail. `standing` is its own code, or 0. */
#define MAY_FAIL(standing)                            \
    const cl_int code = fault_in(__func__, standing); \
    if (code != CL_SUCCESS)                           \
    return code
#define MAY_REFUSE(standing)                          \
    const cl_int code = fault_in(__func__, standing); \
    if (code != CL_SUCCESS)                           \
    return refuse(code, error)

static void *held(void *object)
{
    test_driver.holdings += object != NULL;
    return object;
}

static cl_int enqueued(cl_int code, const cl_event *event)
{
    test_driver.holdings += code == CL_SUCCESS && event;
    return code;
}

/* A wait that fails has still waited: the work is over, one way or another. */
static cl_int waited(const char *call, cl_int code, cl_int standing)
{
    const cl_int fault = fault_in(call, standing);
    return fault ? fault : code;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's vary by release */

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    test_driver.discoveries++;
    MAY_FAIL(0);
    return REAL(clGetPlatformIDs)(room, platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    MAY_FAIL(0);
    return REAL(clGetDeviceIDs)(platform, type, room, devices, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                         size_t *needed)
{
    MAY_FAIL(0);
    return REAL(clGetPlatformInfo)(platform, name, room, value, needed);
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
    MAY_FAIL(0);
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

#define COUNT_REFERENCES(kind, type)          \
    cl_int clRetain##kind(type object)        \
    {                                         \
        test_driver.holdings++;               \
        return REAL(clRetain##kind)(object);  \
    }                                         \
    cl_int clRelease##kind(type object)       \
    {                                         \
        test_driver.holdings--;               \
        return REAL(clRelease##kind)(object); \
    }

COUNT_REFERENCES(CommandQueue, cl_command_queue)
COUNT_REFERENCES(Program, cl_program)
COUNT_REFERENCES(Kernel, cl_kernel)
COUNT_REFERENCES(Event, cl_event)

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *error)
{
    MAY_REFUSE(0);
    return REAL(clCreateContext)(properties, count, devices, notify, user, error);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *error)
{
    MAY_REFUSE(0);
    return held(REAL(clCreateCommandQueue)(context, device, properties, error));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *data,
                      cl_int *error)
{
    MAY_REFUSE(test_driver.buffer_error);
    if (test_driver.largest_buffer && bytes > (size_t)test_driver.largest_buffer)
        return refuse(CL_INVALID_BUFFER_SIZE, error);
    test_driver.buffers_made++;
    return held(REAL(clCreateBuffer)(context, flags, bytes, data, error));
}

cl_int clRetainMemObject(cl_mem memory)
{
    test_driver.holdings++;
    return REAL(clRetainMemObject)(memory);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    test_driver.buffers_released++;
    test_driver.holdings--;
    return REAL(clReleaseMemObject)(memory);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error)
{
    MAY_REFUSE(0);
    test_driver.sources++;
    for (cl_uint i = 0; i < count; i++) {
        const size_t length = lengths && lengths[i] ? lengths[i] : strlen(texts[i]);
        test_driver.sources_with_doubles += memmem(texts[i], length, "double", 6) != NULL;
    }
    return held(REAL(clCreateProgramWithSource)(context, count, texts, lengths, error));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *error)
{
    test_driver.binaries++;
    MAY_REFUSE(test_driver.binary_error);
    return held(REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries,
                                                statuses, error));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    if (test_driver.before_build)
        test_driver.before_build();
    MAY_FAIL(test_driver.build_error);
    return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value,
                        size_t *needed)
{
    MAY_FAIL(0);
    return REAL(clGetProgramInfo)(program, name, room, value, needed);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    MAY_REFUSE(0);
    return held(REAL(clCreateKernel)(program, name, error));
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    MAY_FAIL(0);
    return REAL(clSetKernelArg)(kernel, index, bytes, value);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
                                   const cl_event *waits, cl_event *event)
{
    MAY_FAIL(0);
    return enqueued(REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event), event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const cl_int code = fault_in(__func__, test_driver.launch_error);
    if (code == DRIVER_DROPS_LAUNCH)
        return enqueued(REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event), event);
    if (code != CL_SUCCESS)
        return code;
    if (test_driver.largest_group && local && local[0] > (size_t)test_driver.largest_group)
        return CL_INVALID_WORK_GROUP_SIZE;
    test_driver.launches++;
    return enqueued(REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local,
                                                 wait_count, waits, event),
                    event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                            size_t bytes, const void *data, cl_uint wait_count,
                            const cl_event *waits, cl_event *event)
{
    MAY_FAIL(0);
    return enqueued(REAL(clEnqueueWriteBuffer)(queue, memory, blocking, offset, bytes, data,
                                               wait_count, waits, event),
                    event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset,
                           size_t bytes, void *data, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    MAY_FAIL(test_driver.read_error);
    return enqueued(REAL(clEnqueueReadBuffer)(queue, memory, blocking, offset, bytes, data,
                                              wait_count, waits, event),
                    event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t bytes, cl_uint wait_count,
                         const cl_event *waits, cl_event *event, cl_int *error)
{
    MAY_REFUSE(test_driver.read_error);
    void *data = REAL(clEnqueueMapBuffer)(queue, memory, blocking, flags, offset, bytes, wait_count,
                                          waits, event, error);
    test_driver.holdings += data && event;
    return held(data);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *data,
                               cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    test_driver.holdings--;
    return enqueued(REAL(clEnqueueUnmapMemObject)(queue, memory, data, wait_count, waits, event),
                    event);
}

cl_int clFlush(cl_command_queue queue)
{
    MAY_FAIL(0);
    return REAL(clFlush)(queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    return waited(__func__, REAL(clWaitForEvents)(count, events), 0);
}

cl_int clFinish(cl_command_queue queue)
{
    return waited(__func__, REAL(clFinish)(queue), test_driver.finish_error);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
