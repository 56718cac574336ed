/* The dynamic linker finds these before the functions of the OpenCL loader and of CLBlast. */
#include "pretend.h"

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
uint64_t least_local_memory = UINT64_MAX;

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

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
                       size_t *needed)
{
    const pretended_device *d = &pretend_device;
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
    const cl_int code = NEXT(clGetDeviceInfo)(device, what, room, value, needed);
    if (what == CL_DEVICE_LOCAL_MEM_SIZE && value && *(cl_ulong *)value < least_local_memory)
        least_local_memory = *(cl_ulong *)value;
    return code;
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
