/* The one file that includes VkFFT, whose calls to OpenCL and to the C library are redirected. */
#include "config.h"

#include "opencl/vkfft.h"

#include "base/arith.h"
#include "base/error.h"
#include "opencl/butterfly.h"

#ifdef HAVE_VKFFT

#include <CL/cl.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <memory.h>
#include <setjmp.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_COALESCED = 64 /* bytes that VkFFT reads side by side, if it is left to choose */
};

typedef struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
} block;

/* VkFFT's ways out of a failure leak, and free some things twice. So its memory is kept until it is
 * done, and a failure of ours jumps over it. */
typedef struct recorder {
    const gpuarr_fft_device *device;
    gpuarr_fft_script *script;
    gpuarr_fft_launch next; /* as far as it is known */
    block *blocks;
    int64_t butterfly;  /* where the one that is being written begins, in the kernel's text */
    int64_t lengths[2]; /* of the transform, and of its convolution */
    jmp_buf on_failure;
} recorder;

static _Thread_local recorder *current;

static void *checked(void *memory)
{
    if (!memory)
        longjmp(current->on_failure, 1);
    return memory;
}

static void require(bool holds, const char *what)
{
    checked(holds ? current : GPUARR_FAIL_NULL(GPUARR_ERROR_DEVICE, "VkFFT asks for %s", what));
}

static void *take(size_t bytes)
{
    block *taken = checked(gpuarr_calloc(1, sizeof(block) + bytes));
    taken->next = current->blocks;
    current->blocks = taken;
    return taken->bytes;
}

/* A buffer is the number of the array that it stands for, which changes when it is written. */
static void renew(cl_mem buffer, size_t bytes, const void *contents)
{
    gpuarr_fft_script *script = current->script;
    require(script->array_count < GPUARR_FFT_MOST_ARRAYS, "too many buffers");
    *(int *)buffer = script->array_count;
    script->arrays[script->array_count++] = (gpuarr_fft_array){
        (int64_t)bytes, contents ? memcpy(checked(gpuarr_malloc(bytes)), contents, bytes) : NULL};
}

static cl_mem new_buffer(size_t bytes, const void *contents)
{
    cl_mem buffer = take(sizeof(int));
    renew(buffer, bytes, contents);
    return buffer;
}

/* A program is its text, and so is its kernel. */
static cl_program new_program(const char *text)
{
    const size_t bytes = strlen(text) + 1;
    return memcpy(take(bytes), text, bytes);
}

static void set_argument(cl_uint index, size_t size, const void *value)
{
    require(index < GPUARR_FFT_MOST_ARGS && size == sizeof(cl_mem), "an unknown argument");
    current->next.arrays[index] = **(const int *const *)value;
    current->next.count = (int)index + 1;
}

static void add_launch(cl_kernel kernel, const size_t *global, const size_t *local)
{
    gpuarr_fft_script *script = current->script;
    require(script->launch_count < GPUARR_FFT_MOST_LAUNCHES, "too many launches");
    for (int i = 0; i < 3; i++) {
        current->next.items[i] = (int64_t)local[i];
        current->next.groups[i] = (int64_t)(global[i] / local[i]);
    }
    current->next.text = checked(gpuarr_strdup((const char *)kernel));
    script->launches[script->launch_count++] = current->next;
}

/* Work-groups are launched flat, so they may be as long in any dimension. */
static void describe(cl_device_info what, size_t size, void *value)
{
    const gpuarr_fft_device *device = current->device;
    if (what == CL_DEVICE_VENDOR_ID)
        *(cl_uint *)value = device->vendor;
    else if (what == CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS)
        *(cl_uint *)value = 3;
    else if (what == CL_DEVICE_LOCAL_MEM_SIZE)
        *(cl_ulong *)value = (cl_ulong)device->local_memory;
    else if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE || what == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        for (size_t i = 0; i < size / sizeof(size_t); i++)
            ((size_t *)value)[i] = (size_t)device->largest_group;
    else
        require(false, "an unknown property of the device");
}

/* VkFFT's angles are pi times a fraction of one of the lengths, but rounded, which would add to the
 * error of a transform in doubles. This is what the rounding took off. */
static double shortfall(double angle)
{
    for (int i = 0; i < GPUARR_COUNT_OF(current->lengths); i++) {
        const double length = (double)current->lengths[i], steps = rint(angle / M_PI * length);
        const double lost = (double)(M_PIl * steps / length - angle);
        if (fabs(lost) <= 4 * DBL_EPSILON * fabs(angle))
            return lost;
    }
    return 0;
}

static double meant_cos(double angle)
{
    return cos(angle) - shortfall(angle) * sin(angle);
}

static double meant_sin(double angle)
{
    return sin(angle) + shortfall(angle) * cos(angle);
}

#define GIVES(result, code) (*(code) = CL_SUCCESS, result)
#define clCreateBuffer(context, flags, bytes, data, code) GIVES(new_buffer(bytes, data), code)
#define clCreateProgramWithSource(context, n, texts, sizes, code) GIVES(new_program(*(texts)), code)
#define clCreateKernel(program, name, code) GIVES((cl_kernel)(program), code)
#define clCreateCommandQueue(context, device, properties, code) GIVES(take(1), code)
#define clGetDeviceInfo(device, what, size, value, n) (describe(what, size, value), CL_SUCCESS)
#define clSetKernelArg(kernel, index, size, value) (set_argument(index, size, value), CL_SUCCESS)
#define clEnqueueWriteBuffer(queue, buffer, waits, offset, bytes, data, ...) \
    (renew(buffer, bytes, data), CL_SUCCESS)
#define clEnqueueNDRangeKernel(queue, kernel, rank, offsets, global, local, ...) \
    (add_launch(kernel, global, local), CL_SUCCESS)
#define clBuildProgram(...) CL_SUCCESS
#define clFinish(queue) CL_SUCCESS
#define clReleaseCommandQueue(queue) CL_SUCCESS
#define clReleaseKernel(kernel) CL_SUCCESS
#define clReleaseMemObject(buffer) CL_SUCCESS
#define clReleaseProgram(program) CL_SUCCESS
#define malloc(bytes) take(bytes)
#define calloc(count, size) take((count) * (size))
#define free(memory) ((void)(memory))
#define setlocale(category, name) NULL
#define cos(angle) meant_cos(angle)
#define sin(angle) meant_sin(angle)

/* VkFFT's butterflies for 11 and 13 round three times as much as its others. Each lies between two
 * calls of VkPermute, where ours is written over it. The first word of the arguments tells those
 * calls from the function's definition. */
#define VkPermute(first, ...) PERMUTE_##first, __VA_ARGS__)
#define PERMUTE_VkFFTSpecializationConstantsLayout their_permute(VkFFTSpecializationConstantsLayout
#define PERMUTE_sc (VkFFTResult) permute_or_rewrite(stageAngle, LFending, sc

static int permute_or_rewrite(double angle, const char *suffix, void *writer, const uint64_t *order,
                              uint64_t radix, uint64_t is_last, char **results, const char *spare);

/* Optimising its 30,000 lines takes minutes, and all that they do is to print a kernel. */
#ifndef __clang__
#pragma GCC optimize("O0")
#endif

#define VKFFT_BACKEND 3
#include <vkFFT.h>

#undef free

static int permute_or_rewrite(double angle, const char *suffix, void *writer, const uint64_t *order,
                              uint64_t radix, uint64_t is_last, char **results, const char *spare)
{
    VkFFTSpecializationConstantsLayout *sc = writer;
    if (radix != 11 && radix != 13)
        return (int)their_permute(sc, order, radix, is_last, results, spare);
    if (!is_last) {
        current->butterfly = sc->currentLen;
        return VKFFT_SUCCESS;
    }
    gpuarr_butterfly butterfly = {
        (int)radix, angle > 0, *suffix == 'f' ? "float" : "double", {0}, {0}};
    for (uint64_t i = 0; i < radix; i++) {
        butterfly.inputs[i] = sc->locID[i];
        butterfly.results[i] = results[i];
    }
    char *text = checked(gpuarr_butterfly_text(&butterfly));
    sc->currentLen = current->butterfly;
    const VkFFTResult result = VkAppendLineFromInput(sc, text);
    free(text);
    return (int)result;
}

static VkFFTConfiguration configuration_for(const gpuarr_fft_chunk *chunk)
{
    const uint64_t length = (uint64_t)chunk->length, lines = (uint64_t)chunk->lines;
    const bool has_columns = chunk->stride > 1, is_real = gpuarr_transform_is_real(chunk->kind);
    const bool is_inverse = gpuarr_transform_is_inverse(chunk->kind);
    const uint64_t in_time = has_columns ? (uint64_t)chunk->stride : length;
    const uint64_t in_frequency = is_real ? length / 2 + 1 : in_time;
    const int64_t abreast = current->device->largest_group / GPUARR_FFT_ITEMS_A_LINE * 2 *
                            gpuarr_dtypes[chunk->dtype].size;
    return (VkFFTConfiguration){
        .coalescedMemory = abreast < MOST_COALESCED ? (uint64_t)abreast : 0,
        .FFTdim = has_columns ? 2 : 1,
        .size = {has_columns ? lines : length, has_columns ? length : lines, 1},
        .omitDimension = {has_columns},
        .isInputFormatted = true,
        .isOutputFormatted = true,
        .inputBufferStride = {is_inverse ? in_frequency : in_time},
        .outputBufferStride = {is_inverse ? in_time : in_frequency},
        .doublePrecision = chunk->dtype == GPUARR_F64,
        .performR2C = is_real,
        .makeForwardPlanOnly = !is_inverse,
        .makeInversePlanOnly = is_inverse,
        .normalize = (uint64_t)chunk->divides,
        .useUint64 = chunk->length * chunk->stride > INT32_MAX / 4,
        .useLUT = true,                   /* or else it takes native_sin, of any accuracy */
        .disableMergeSequencesR2C = true, /* or else a NaN spoils the next line too */
    };
}

/* The length of Bluestein's convolution: a power of two, or three times one. VkFFT would choose
 * such as 3^7 or 5^4, whose stages round more. */
static uint64_t convolution_length(int64_t length)
{
    const int64_t least = 2 * length - 1, power = gpuarr_pow2_up(least);
    return (uint64_t)(power / 4 * 3 >= least ? power / 4 * 3 : power);
}

static gpuarr_status record(const gpuarr_fft_chunk *chunk, gpuarr_fft_script *script)
{
    if (setjmp(current->on_failure))
        return gpuarr_failure();
    const int64_t bytes = chunk->length * chunk->lines * 2 * gpuarr_dtypes[chunk->dtype].size;
    cl_mem source = new_buffer(0, NULL), target = new_buffer(0, NULL);
    cl_mem working = new_buffer((size_t)bytes, NULL);
    cl_device_id device = NULL;
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    VkFFTConfiguration configuration = configuration_for(chunk);
    uint64_t from_length = 1, padded_length = convolution_length(chunk->length);
    current->lengths[0] = chunk->length;
    current->lengths[1] = (int64_t)padded_length;
    /* If only VkFFT's shorter one can fit in a work-group, it is nearly twice as fast. */
    const int64_t room = current->device->local_memory / (2 * gpuarr_dtypes[chunk->dtype].size);
    configuration.useCustomBluesteinPaddingPattern =
        (int64_t)padded_length < room || 2 * chunk->length > room;
    configuration.primeSizes = &from_length;
    configuration.paddedSizes = &padded_length;
    configuration.device = &device;
    configuration.context = &context;
    configuration.inputBuffer = &source;
    configuration.outputBuffer = &target;
    configuration.buffer = &working;

    VkFFTApplication *application = take(sizeof *application);
    VkFFTResult result = initializeVkFFT(application, configuration);
    script->is_wide = application->configuration.useUint64;
    script->setup_count = script->launch_count;
    if (result == VKFFT_SUCCESS)
        result = VkFFTAppend(application, gpuarr_transform_is_inverse(chunk->kind) ? 1 : -1,
                             &(VkFFTLaunchParams){.commandQueue = &queue});
    if (result != VKFFT_SUCCESS)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "VkFFT fails with error %d for a length of %" PRId64, (int)result,
                           chunk->length);
    return GPUARR_OK;
}

/* Its constants are printed, so this thread alone has the C locale meanwhile. */
gpuarr_status gpuarr_vkfft_write(gpuarr_fft_script *script, const gpuarr_fft_chunk *chunk,
                                 const gpuarr_fft_device *device)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return GPUARR_FAIL(GPUARR_ERROR_MEMORY, "the host has no memory for a locale");
    const locale_t users = uselocale(plain);
    recorder own = {.device = device, .script = script};
    current = &own;
    const gpuarr_status status = record(chunk, script);
    current = NULL;
    for (block *taken = own.blocks, *next; taken; taken = next) {
        next = taken->next;
        free(taken);
    }
    uselocale(users);
    freelocale(plain);
    return status;
}

#else

gpuarr_status gpuarr_vkfft_write(gpuarr_fft_script *script, const gpuarr_fft_chunk *chunk,
                                 const gpuarr_fft_device *device)
{
    (void)script, (void)chunk, (void)device;
    return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "gpuarr was built without VkFFT");
}

#endif
