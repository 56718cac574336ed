/* A program's own definitions come before those of its libraries, so gpuarr calls these. */
#include "driver.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <string.h>

enum {
    NVIDIA_VENDOR_ID = 0x10de
};

test_driver_state test_driver;
pretended_device pretend_device;
device_facts real_device;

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
    if (test_driver.before_discovery)
        test_driver.before_discovery();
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

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                         size_t *needed)
{
    MAY_FAIL(0);
    if (name == CL_PLATFORM_NAME && pretend_device.nvidia_name)
        return answer("NVIDIA", sizeof "NVIDIA", room, value, needed);
    if (name == CL_PLATFORM_NAME && pretend_device.is_stranger)
        return answer("Stranger", sizeof "Stranger", room, value, needed);
    return REAL(clGetPlatformInfo)(platform, name, room, value, needed);
}

static cl_uint real_capability(cl_device_id device)
{
    cl_uint major = 0, minor = 0;
    REAL(clGetDeviceInfo)
    (device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    REAL(clGetDeviceInfo)
    (device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL);
    return 10 * major + minor;
}

static cl_ulong real_number(cl_device_id device, cl_device_info name)
{
    cl_ulong number = 0;
    REAL(clGetDeviceInfo)(device, name, sizeof number, &number, NULL);
    return number;
}

device_facts test_facts_of(void *device)
{
    const cl_ulong floats = real_number(device, CL_DEVICE_SINGLE_FP_CONFIG);
    char name[256] = "";
    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    return (device_facts){
        .exists = true,
        .is_llvmpipe = strstr(name, "llvmpipe") != NULL,
        .has_doubles = real_number(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .has_subnormals = (floats & CL_FP_DENORM) != 0,
        .divides_exactly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
        .local_memory = (int64_t)real_number(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .largest_group = (int64_t)real_number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .capability = real_capability(device),
    };
}

static cl_uint claimed_capability(cl_device_id device)
{
    if (pretend_device.capability || pretend_device.nvidia_name)
        return pretend_device.capability;
    const cl_uint real = real_capability(device), most = pretend_device.most_capability;
    return most && real > most ? most : real;
}

static size_t bytes_of(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *needed)
{
    MAY_FAIL(0);
    const pretended_device *d = &pretend_device;
    const bool has_capability = d->capability || d->most_capability || d->nvidia_name;
    const cl_uint capability = has_capability ? claimed_capability(device) : 0;
    const struct {
        cl_device_info name;
        bool feigned;
        const void *fact;
        size_t bytes;
    } facts[] = {
        {CL_DEVICE_TYPE, d->gpu, &(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_ulong)},
        {CL_DEVICE_DOUBLE_FP_CONFIG, d->lack_doubles, &(cl_device_fp_config){0}, sizeof(cl_ulong)},
        {CL_DEVICE_EXTENSIONS, d->lack_doubles, "", 1},
        {CL_DEVICE_SINGLE_FP_CONFIG, d->divide_roughly,
         &(cl_device_fp_config){CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN}, sizeof(cl_ulong)},
        {CL_DEVICE_VENDOR_ID, d->nvidia_name, &(cl_uint){NVIDIA_VENDOR_ID}, sizeof(cl_uint)},
        {CL_DEVICE_VENDOR_ID, d->is_stranger, &(cl_uint){0}, sizeof(cl_uint)},
        {CL_DEVICE_NAME, d->nvidia_name, d->nvidia_name, bytes_of(d->nvidia_name)},
        {CL_DRIVER_VERSION, d->version, d->version, bytes_of(d->version)},
        {CL_DEVICE_PROFILE, d->is_embedded, "EMBEDDED_PROFILE", sizeof "EMBEDDED_PROFILE"},
        {CL_DEVICE_ENDIAN_LITTLE, d->is_big_endian, &(cl_bool){CL_FALSE}, sizeof(cl_bool)},
        {CL_DEVICE_VERSION, d->opencl_version, d->opencl_version, bytes_of(d->opencl_version)},
        {CL_DEVICE_MAX_COMPUTE_UNITS, d->units, &d->units, sizeof(cl_uint)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, d->vector_floats, &d->vector_floats, sizeof(cl_uint)},
        {CL_DEVICE_LOCAL_MEM_SIZE, d->local_memory, &d->local_memory, sizeof(cl_ulong)},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, d->largest_group, &(size_t){(size_t)d->largest_group},
         sizeof(size_t)},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, d->largest_buffer, &d->largest_buffer, sizeof(cl_ulong)},
        {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, has_capability, &(cl_uint){capability / 10},
         sizeof(cl_uint)},
        {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, has_capability, &(cl_uint){capability % 10},
         sizeof(cl_uint)},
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
    if (pretend_device.largest_buffer && bytes > (size_t)pretend_device.largest_buffer)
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

static bool has_doubles(const char *text, const char *end)
{
    for (;;) {
        const char *comment = memmem(text, (size_t)(end - text), "/*", 2);
        if (memmem(text, (size_t)((comment ? comment : end) - text), "double", 6))
            return true;
        text = comment ? memmem(comment, (size_t)(end - comment), "*/", 2) : NULL;
        if (!text)
            return false;
    }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error)
{
    MAY_REFUSE(0);
    test_driver.sources++;
    for (cl_uint i = 0; i < count; i++) {
        const size_t length = lengths && lengths[i] ? lengths[i] : strlen(texts[i]);
        test_driver.sources_with_doubles += has_doubles(texts[i], texts[i] + length);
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

static bool is_refused(cl_program program)
{
    static char source[1 << 18];
    return pretend_device.refused_word &&
           REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL) ==
               CL_SUCCESS &&
           strstr(source, pretend_device.refused_word);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    if (test_driver.before_build)
        test_driver.before_build();
    MAY_FAIL(test_driver.build_error);
    if (is_refused(program)) {
        test_driver.sources_refused++;
        return CL_BUILD_PROGRAM_FAILURE;
    }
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

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *value,
                                size_t *needed)
{
    const size_t most = (size_t)pretend_device.largest_kernel_group;
    if (name == CL_KERNEL_WORK_GROUP_SIZE && most)
        return answer(&most, sizeof most, room, value, needed);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, needed);
}

static cl_int check_limits(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                           const size_t *local)
{
    size_t items = 1;
    for (cl_uint axis = 0; local && axis < rank; axis++)
        items *= local[axis];
    if (pretend_device.largest_group && items > (size_t)pretend_device.largest_group)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (pretend_device.largest_kernel_group && items > (size_t)pretend_device.largest_kernel_group)
        return CL_INVALID_WORK_GROUP_SIZE;

    /* NVIDIA's driver counts some local memory of its own, and Mesa's counts a kernel's twice. */
    if (!pretend_device.local_memory || real_device.capability || real_device.is_llvmpipe)
        return CL_SUCCESS;
    cl_device_id device = NULL;
    cl_ulong bytes = 0;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    REAL(clGetKernelWorkGroupInfo)
    (kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return bytes > (cl_ulong)pretend_device.local_memory ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const cl_int excess = check_limits(queue, kernel, rank, local);
    const cl_int code = fault_in(__func__, excess ? excess : test_driver.launch_error);
    if (code == DRIVER_DROPS_LAUNCH)
        return enqueued(REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event), event);
    if (code != CL_SUCCESS)
        return code;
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
