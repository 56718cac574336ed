/* Asking the drivers what they have. */
#include "opencl/discover.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/fork.h"
#include "base/log.h"
#include "opencl/queue.h"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 256 /* of one platform */
};

static pthread_once_t discovered = PTHREAD_ONCE_INIT;
static pthread_mutex_t context_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint loaded_in; /* the fork generation that loaded the drivers, or 0 */
static gpuarr_cl_device *devices;
static int device_count;

/* Any unsigned integer or bit field; 0 if the driver will not say. */
static uint64_t number_of(cl_device_id id, cl_device_info what)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {.wide = 0};
    size_t size = 0;
    if (clGetDeviceInfo(id, what, sizeof value, &value, &size) != CL_SUCCESS)
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

/* Some drivers pad their strings with spaces. */
static void keep_trimmed(char kept[GPUARR_NAME_SIZE], const char *text)
{
    text += strspn(text, " ");
    size_t length = strnlen(text, GPUARR_NAME_SIZE - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(kept, text, length);
    kept[length] = '\0';
}

/* Also adds the whole string to the device's identity. */
static void read_string(gpuarr_cl_device *device, bool of_platform, cl_uint what,
                        char kept[GPUARR_NAME_SIZE])
{
    char text[4096] = "";
    if (of_platform)
        clGetPlatformInfo(device->platform, what, sizeof text - 1, text, NULL);
    else
        clGetDeviceInfo(device->id, what, sizeof text - 1, text, NULL);
    device->identity = gpuarr_hash_string(device->identity, text);
    keep_trimmed(kept, text);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool says(cl_device_id id, cl_device_info what, const char *words)
{
    char text[16384] = "";
    clGetDeviceInfo(id, what, sizeof text - 1, text, NULL);
    return strstr(text, words) != NULL;
}

/* What our kernels need and a device lacks, or NULL. */
static const char *lack_of(cl_device_id id)
{
    if (says(id, CL_DEVICE_VERSION, "OpenCL 1.0 ") || says(id, CL_DEVICE_VERSION, "OpenCL 1.1 "))
        return "OpenCL 1.2";
    if (says(id, CL_DEVICE_PROFILE, "EMBEDDED") &&
        !says(id, CL_DEVICE_EXTENSIONS, "cles_khr_int64"))
        return "64-bit integers";
    return number_of(id, CL_DEVICE_ENDIAN_LITTLE) ? NULL : "little-endian memory";
}

static gpuarr_device_type type_of(cl_device_id id)
{
    const uint64_t type = number_of(id, CL_DEVICE_TYPE);
    if (type & CL_DEVICE_TYPE_GPU)
        return GPUARR_DEVICE_GPU;
    return type & CL_DEVICE_TYPE_CPU ? GPUARR_DEVICE_CPU : GPUARR_DEVICE_ACCELERATOR;
}

static int64_t largest_group(cl_device_id id)
{
    const int64_t items = (int64_t)number_of(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t widths[8] = {0};
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof widths, widths, NULL);
    return gpuarr_most(widths[0] ? gpuarr_least(items, (int64_t)widths[0]) : items, 1);
}

static const char *quirks_of(const gpuarr_cl_device *device)
{
    if (device->is_llvmpipe)
        return " -DGARBLES_STRUCTURES";
    if (device->is_pocl && strtol(device->info.driver, NULL, 10) >= 7)
        return " -DREPEATS_LOADS";
    return "";
}

static void describe(gpuarr_cl_device *device, cl_platform_id platform, cl_device_id id)
{
    memset(device, 0, sizeof *device);
    device->platform = platform;
    device->id = id;

    gpuarr_device_info *info = &device->info;
    char version[GPUARR_NAME_SIZE], maker[GPUARR_NAME_SIZE];
    read_string(device, false, CL_DEVICE_NAME, info->name);
    read_string(device, false, CL_DEVICE_VENDOR, info->vendor);
    read_string(device, false, CL_DRIVER_VERSION, info->driver);
    read_string(device, false, CL_DEVICE_VERSION, version);
    read_string(device, true, CL_PLATFORM_NAME, info->platform);
    read_string(device, true, CL_PLATFORM_VERSION, version);
    read_string(device, true, CL_PLATFORM_VENDOR, maker);
    info->type = type_of(id);
    info->memory = (int64_t)number_of(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->compute_units = (int)gpuarr_most((int64_t)number_of(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    info->doubles = number_of(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;

    device->largest_buffer = (int64_t)number_of(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->local_memory = (int64_t)number_of(id, CL_DEVICE_LOCAL_MEM_SIZE);
    device->largest_group = largest_group(id);
    device->vector_floats = (int)number_of(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    device->exact_divide =
        number_of(id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->has_host_memory = number_of(id, CL_DEVICE_HOST_UNIFIED_MEMORY);
    device->is_pocl = strcmp(info->platform, "Portable Computing Language") == 0;
    device->forgets_flushed = starts_with(maker, "Mesa"); /* as rusticl 22.3 does */
    device->is_llvmpipe = starts_with(maker, "Mesa") && info->type == GPUARR_DEVICE_CPU;
    device->quirks = quirks_of(device);
    device->is_nvidia = starts_with(info->platform, "NVIDIA");
    if (device->is_nvidia)
        device->capability = (int)(10 * number_of(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                   number_of(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

/* Higher is better: a GPU with its own memory, another GPU, an accelerator, a CPU; then by size. */
static double merit(const gpuarr_cl_device *device)
{
    int rank = device->info.type == GPUARR_DEVICE_ACCELERATOR;
    if (device->info.type == GPUARR_DEVICE_GPU)
        rank = device->has_host_memory ? 2 : 3;
    const double megahertz = (double)number_of(device->id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    return rank * 1e12 + device->info.compute_units * (megahertz + 1);
}

/* Keeps the list in order of merit. The loader's own order says nothing of it. */
static void add_device(cl_platform_id platform, cl_device_id id)
{
    if (!number_of(id, CL_DEVICE_AVAILABLE) || !number_of(id, CL_DEVICE_COMPILER_AVAILABLE))
        return;
    const char *lack = lack_of(id);
    if (lack) {
        gpuarr_write_log(GPUARR_LOG_INFO, "a device is left out, since it lacks %s", lack);
        return;
    }
    gpuarr_cl_device *grown = realloc(devices, (size_t)(device_count + 1) * sizeof *devices);
    if (!grown)
        return;
    devices = grown;
    gpuarr_cl_device device;
    describe(&device, platform, id);
    int place = 0;
    while (place < device_count && merit(&devices[place]) >= merit(&device))
        place++;
    memmove(&devices[place + 1], &devices[place], (size_t)(device_count++ - place) * sizeof device);
    memcpy(&devices[place], &device, sizeof device);
}

/* Having no platform, or a platform without devices, is an error to OpenCL but not to us. */
static void discover(void)
{
    if (gpuarr_cl_is_forked())
        return;
    loaded_in = gpuarr_fork_generation();
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    for (int p = 0; p < gpuarr_least(platform_count, MOST_PLATFORMS); p++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) !=
            CL_SUCCESS)
            continue;
        for (int d = 0; d < gpuarr_least(count, MOST_DEVICES); d++)
            add_device(platforms[p], ids[d]);
    }
    gpuarr_write_log(GPUARR_LOG_INFO, "OpenCL devices found: %d", device_count);
    for (int i = 0; i < device_count; i++)
        gpuarr_write_log(GPUARR_LOG_INFO, "device %d is %s (%s)", i, devices[i].info.name,
                         devices[i].info.platform);
}

int gpuarr_cl_discover(void)
{
    pthread_once(&discovered, discover);
    return device_count;
}

gpuarr_cl_device *gpuarr_cl_device_at(int index)
{
    return &devices[index];
}

gpuarr_cl_device *gpuarr_cl_adopt(cl_command_queue queue)
{
    cl_context context = NULL;
    cl_device_id id = NULL;
    cl_platform_id platform = NULL;
    cl_command_queue_properties properties = 0;
    if (!queue ||
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) !=
            CL_SUCCESS ||
        clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL) !=
            CL_SUCCESS ||
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) !=
            CL_SUCCESS ||
        clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) !=
            CL_SUCCESS)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the queue is not valid");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT,
                                "the queue must be in order, since buffers are recycled on it");
    const char *lack = lack_of(id);
    if (lack)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_DEVICE, "the queue's device lacks %s", lack);
    gpuarr_cl_device *device = gpuarr_malloc(sizeof *device);
    if (!device)
        return NULL;
    unsigned none = 0;
    atomic_compare_exchange_strong(&loaded_in, &none, gpuarr_fork_generation());
    describe(device, platform, id);
    clRetainContext(device->context = context);
    clRetainCommandQueue(device->users_queue = queue);
    return device;
}

void gpuarr_cl_disown(gpuarr_cl_device *device)
{
    if (device && !gpuarr_cl_is_forked()) {
        clReleaseCommandQueue(device->users_queue);
        clReleaseContext(device->context);
    }
    free(device);
}

const gpuarr_device_info *gpuarr_cl_info(const gpuarr_cl_device *device)
{
    return &device->info;
}

bool gpuarr_cl_is_forked(void)
{
    const unsigned generation = loaded_in;
    return generation != 0 && generation != gpuarr_fork_generation();
}

cl_context gpuarr_cl_context(gpuarr_cl_device *device)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    pthread_mutex_lock(&context_lock);
    if (!device->context)
        device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    cl_context context = device->context;
    pthread_mutex_unlock(&context_lock);
    return gpuarr_cl_check(device, "clCreateContext", code) == GPUARR_OK ? context : NULL;
}
