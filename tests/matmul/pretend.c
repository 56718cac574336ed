/* The dynamic linker finds these before the functions of the OpenCL loader and of CLBlast. */
#include "pretend.h"

#include <CL/cl_ext.h>
#include <clblast_c.h>
#include <dlfcn.h>
#include <string.h>

#define NEXT(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

enum {
    NVIDIA_VENDOR_ID = 0x10de
};

pretended_device pretend_device;
pretended_dgemm pretend_dgemm;
int dgemm_calls;
real_devices real_device = {UINT64_MAX, 0, true};

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' vary */

static cl_int answer(void *value, size_t room, size_t *needed, const void *with, size_t bytes)
{
    if (value && room >= bytes)
        memcpy(value, with, bytes);
    if (needed)
        *needed = bytes;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *value,
                         size_t *needed)
{
    if (what == CL_PLATFORM_NAME && pretend_device.nvidia_name)
        return answer(value, room, needed, "NVIDIA", sizeof "NVIDIA");
    return NEXT(clGetPlatformInfo)(platform, what, room, value, needed);
}

/* Notes what a device really is, and returns the capability that it claims. */
static cl_uint capability_of(cl_device_id device)
{
    __typeof__(clGetDeviceInfo) *ask = NEXT(clGetDeviceInfo);
    cl_uint major = 0, minor = 0;
    cl_ulong local_memory = 0, floats = 0;
    ask(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    ask(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL);
    ask(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory, NULL);
    ask(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
    const cl_uint real = 10 * major + minor, most = pretend_device.most_capability;
    if (real > real_device.capability)
        real_device.capability = real;
    if (local_memory < real_device.least_local_memory)
        real_device.least_local_memory = local_memory;
    real_device.has_subnormals &= (floats & CL_FP_DENORM) != 0;

    if (pretend_device.capability || pretend_device.nvidia_name)
        return pretend_device.capability;
    return most && real > most ? most : real;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
                       size_t *needed)
{
    const pretended_device *d = &pretend_device;
    const cl_uint capability = capability_of(device);
    if (what == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)
        return answer(value, room, needed, &(cl_uint){capability / 10}, sizeof(cl_uint));
    if (what == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)
        return answer(value, room, needed, &(cl_uint){capability % 10}, sizeof(cl_uint));
    if (what == CL_DEVICE_TYPE && d->gpu)
        return answer(value, room, needed, &(cl_device_type){CL_DEVICE_TYPE_GPU}, sizeof(cl_ulong));
    if (what == CL_DEVICE_VENDOR_ID && d->nvidia_name)
        return answer(value, room, needed, &(cl_uint){NVIDIA_VENDOR_ID}, sizeof(cl_uint));
    if (what == CL_DEVICE_NAME && d->nvidia_name)
        return answer(value, room, needed, d->nvidia_name, strlen(d->nvidia_name) + 1);
    if (what == CL_DEVICE_MAX_COMPUTE_UNITS && d->units)
        return answer(value, room, needed, &d->units, sizeof d->units);
    if (what == CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT && d->vector_floats)
        return answer(value, room, needed, &d->vector_floats, sizeof d->vector_floats);
    if (what == CL_DEVICE_LOCAL_MEM_SIZE && d->local_memory)
        return answer(value, room, needed, &d->local_memory, sizeof d->local_memory);
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE && d->largest_group)
        return answer(value, room, needed, &(size_t){d->largest_group}, sizeof(size_t));
    return NEXT(clGetDeviceInfo)(device, what, room, value, needed);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user)
{
    static char source[1 << 18];
    if (pretend_device.refused_word &&
        NEXT(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL) ==
            CL_SUCCESS &&
        strstr(source, pretend_device.refused_word))
        return CL_BUILD_PROGRAM_FAILURE;
    return NEXT(clBuildProgram)(program, count, devices, options, notify, user);
}

CLBlastStatusCode CLBlastDgemmWithTempBuffer(
    CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m,
    size_t n, size_t k, double alpha, cl_mem a, size_t a_offset, size_t a_leading, cl_mem b,
    size_t b_offset, size_t b_leading, double beta, cl_mem c, size_t c_offset, size_t c_leading,
    cl_command_queue *queue, cl_event *event, cl_mem scratch)
{
    dgemm_calls++;
    if (pretend_dgemm != DGEMM_REAL)
        return pretend_dgemm == DGEMM_IDLE ? CLBlastSuccess : CLBlastInvalidLocalThreadsTotal;
    return NEXT(CLBlastDgemmWithTempBuffer)(layout, a_transpose, b_transpose, m, n, k, alpha, a,
                                            a_offset, a_leading, b, b_offset, b_leading, beta, c,
                                            c_offset, c_leading, queue, event, scratch);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
