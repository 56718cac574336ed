/* The devices of a context, and the sizes from which they get work. */
#ifndef GPUARR_DEVICE_H
#define GPUARR_DEVICE_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* A place to compute. It belongs to its context, and is valid for as long as that is. */
typedef struct gpuarr_device gpuarr_device;

typedef enum gpuarr_device_type {
    GPUARR_DEVICE_INVALID = -1,
    GPUARR_DEVICE_HOST = 0,
    GPUARR_DEVICE_CPU = 1,
    GPUARR_DEVICE_GPU = 2,
    GPUARR_DEVICE_ACCELERATOR = 3
} gpuarr_device_type;

/* How many OpenCL devices there are, whether in use or not. This loads the drivers, unless the
 * device list is "none", which gives 0. So does a machine without a driver. -1 on failure. */
GPUARR_API int gpuarr_device_count(gpuarr_context *ctx);

/* The OpenCL device with an index from 0 to the count. The best GPU is first, and CPUs are last. */
GPUARR_API gpuarr_device *gpuarr_device_at(gpuarr_context *ctx, int index);

/* The device that policy `device` uses. If there is none, the error says what to install or set. */
GPUARR_API gpuarr_device *gpuarr_preferred_device(gpuarr_context *ctx);

/* The host's own cores. This loads no driver. */
GPUARR_API gpuarr_device *gpuarr_host_device(gpuarr_context *ctx);

/* What a device is. The strings are the device's. For NULL these return NULL, -1 or false. */
GPUARR_API const char *gpuarr_device_name(const gpuarr_device *device);
GPUARR_API const char *gpuarr_device_vendor(const gpuarr_device *device);
GPUARR_API const char *gpuarr_device_platform(const gpuarr_device *device);
GPUARR_API const char *gpuarr_device_driver(const gpuarr_device *device);
GPUARR_API gpuarr_device_type gpuarr_device_type_of(const gpuarr_device *device);
GPUARR_API int64_t gpuarr_device_memory(const gpuarr_device *device);
GPUARR_API int gpuarr_device_compute_units(const gpuarr_device *device);
GPUARR_API bool gpuarr_device_has_doubles(const gpuarr_device *device);

/* The bytes that the context's arrays hold on a device, and those idle in its pool. -1 for NULL. */
GPUARR_API int64_t gpuarr_device_memory_used(const gpuarr_device *device);
GPUARR_API int64_t gpuarr_device_memory_pooled(const gpuarr_device *device);

/* The most that those arrays have held at once, and the limit on them and the pool together. */
GPUARR_API int64_t gpuarr_device_memory_peak(const gpuarr_device *device);
GPUARR_API int64_t gpuarr_device_memory_limit(const gpuarr_device *device);

/* gpuarr_set_memory_limit for one device. Fails for the host. */
GPUARR_API gpuarr_status gpuarr_device_set_memory_limit(gpuarr_device *device, int64_t bytes);

/* gpuarr_trim for one device. */
GPUARR_API gpuarr_status gpuarr_device_trim(gpuarr_device *device);

/* A threshold that no size reaches. */
#define GPUARR_NEVER INT64_MAX

/* Sets the sizes from which policy `auto` sends a class of work to an OpenCL device: `lower` when
 * the inputs are already there, `upper` when they all have to be copied, and in proportion in
 * between. They hold as they stand, under `cost` and `adaptive` too. `op_class` is a name such as
 * "elementwise", "reduce" or "matmul", or "all". Fails unless 0 <= lower <= upper. */
GPUARR_API gpuarr_status gpuarr_device_set_threshold(gpuarr_device *device, const char *op_class,
                                                     int64_t lower, int64_t upper);

/* Reads the thresholds in force for one class. */
GPUARR_API gpuarr_status gpuarr_device_get_threshold(const gpuarr_device *device,
                                                     const char *op_class, int64_t *lower,
                                                     int64_t *upper);

GPUARR_END_DECLS

#endif
