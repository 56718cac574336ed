/* Stands between gpuarr and the OpenCL loader. It counts calls, as a check on gpuarr's own
 * counters, and makes the real driver lack a feature or fail. */
#ifndef TESTS_SUPPORT_DRIVER_H
#define TESTS_SUPPORT_DRIVER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* OpenCL's codes. */
enum {
    DRIVER_ALLOCATION_FAILURE = -4,
    DRIVER_OUT_OF_RESOURCES = -5,
    DRIVER_OUT_OF_HOST_MEMORY = -6,
    DRIVER_BUILD_FAILURE = -11,
    DRIVER_INVALID_BINARY = -42,
    DRIVER_DROPS_LAUNCH = 1 /* not OpenCL's: the launch seems to succeed, and computes nothing */
};

typedef struct test_driver_state {
    /* What has been asked of the driver. */
    atomic_int discoveries, sources, binaries, launches;
    atomic_int buffers_made, buffers_released;
    atomic_int sources_with_doubles; /* outside their comments */
    atomic_int sources_refused;
    atomic_int holdings; /* references to queues, buffers, programs, kernels and events; mappings */

    /* Codes for calls to fail with, for as long as they are not 0. */
    int buffer_error, binary_error, build_error, launch_error, read_error, finish_error;

    /* If set, gives each call that can fail its code, or 0. Giving up a holding cannot. */
    int (*fault)(const char *call);

    /* Called when the drivers are about to be loaded, and a program to be built. */
    void (*before_discovery)(void);
    void (*before_build)(void);
} test_driver_state;

/* What devices say of themselves. Set these before the first device call; those left at 0 keep the
 * driver's answer. A buffer or a launch that passes such a limit is refused. */
typedef struct pretended_device {
    bool gpu, lack_doubles, divide_roughly;
    bool is_stranger; /* of no make that gpuarr knows */
    const char *nvidia_name, *version;
    const char *opencl_version;
    bool is_embedded, is_big_endian;
    uint32_t units, vector_floats;
    int64_t local_memory, largest_group, largest_buffer;
    int64_t largest_kernel_group; /* that each kernel allows, which may be fewer than the device */
    uint32_t capability, most_capability; /* NVIDIA's, such as 90: in its place, or a cap on it */
    const char *refused_word;             /* a source that holds it does not build */
} pretended_device;

/* What is true of a device, whatever is pretended. */
typedef struct device_facts {
    bool exists, has_doubles, is_llvmpipe;
    bool has_subnormals, divides_exactly; /* in floats */
    int64_t local_memory, largest_group;
    uint32_t capability; /* NVIDIA's, or 0 */
} device_facts;

/* Takes a cl_device_id. */
device_facts test_facts_of(void *device);

extern test_driver_state test_driver;
extern pretended_device pretend_device;
extern device_facts real_device; /* the preferred one, known before any test begins */

#endif
