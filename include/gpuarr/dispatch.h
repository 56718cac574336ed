/* Steering the dispatcher, asking what it would do, and calibrating it. A class is a name such as
 * "elementwise", "reduce" or "matmul", and a size is counted as for thresholds. */
#ifndef GPUARR_DISPATCH_H
#define GPUARR_DISPATCH_H

#include <gpuarr/device.h>

GPUARR_BEGIN_DECLS

/* Multiplies every threshold that the user has not set (GPUARR_THRESHOLD_SCALE): work is placed as
 * if it were that many times smaller. From 1e-6 to 1e6. The getter returns -1 for NULL. */
GPUARR_API gpuarr_status gpuarr_set_threshold_scale(gpuarr_context *ctx, double scale);
GPUARR_API double gpuarr_get_threshold_scale(gpuarr_context *ctx);

/* Override the predictions for an OpenCL device: the bytes a second that go to and from it, and how
 * many times faster than the host it computes a class, or "all". 0 ends the override. */
GPUARR_API gpuarr_status gpuarr_device_set_bandwidth(gpuarr_device *device, double bandwidth);
GPUARR_API gpuarr_status gpuarr_device_set_speedup(gpuarr_device *device, const char *op_class,
                                                   double speedup);

/* Where typical float32 work would run now, under this thread's policy, if its inputs were only on
 * `inputs_on`. Runs nothing and starts no device. NULL and an error if it could run nowhere. */
GPUARR_API gpuarr_device *gpuarr_would_run_on(gpuarr_device *inputs_on, const char *op_class,
                                              int64_t size);

/* The predicted seconds of such work on a device that has its inputs, and of copying bytes from one
 * device to another. Any of these may be the host. -1 and an error on failure. */
GPUARR_API double gpuarr_predict_work(gpuarr_device *device, const char *op_class, int64_t size);
GPUARR_API double gpuarr_predict_copy(gpuarr_device *from, gpuarr_device *to, int64_t bytes);

/* Where an array is: the OpenCL device that it reached last, or else the host. NULL, without an
 * error, for one that holds no memory, being pending or constant. */
GPUARR_API gpuarr_device *gpuarr_device_of(const gpuarr *a);

/* Whether a device, or the host, has a copy of an array. False for NULL. */
GPUARR_API bool gpuarr_is_on(const gpuarr *a, const gpuarr_device *device);

/* Computes an array, brings it to a device or the host, and drops its copies on all other OpenCL
 * devices. A view takes all that it views along. Fails if a mapping keeps it where it is. */
GPUARR_API gpuarr_status gpuarr_move(const gpuarr *a, gpuarr_device *device);

/* Work that is about to be placed. It is valid until the callback returns. */
typedef struct gpuarr_request gpuarr_request;

/* Returns a device of the context, its host, or NULL to leave the choice to policy `auto`. What a
 * device cannot do falls back to the host. The context is locked, so the callback may call only the
 * functions below and those that say what a device is. */
typedef gpuarr_device *(*gpuarr_policy_callback)(const gpuarr_request *request, void *user);

/* Sets the callback, and the policy to GPUARR_POLICY_CALLBACK. */
GPUARR_API gpuarr_status gpuarr_set_policy_callback(gpuarr_context *ctx,
                                                    gpuarr_policy_callback callback, void *user);

/* What the work is, the bytes of its inputs that a device lacks, and its predicted seconds there,
 * copies included. For NULL these return NULL or -1. */
GPUARR_API const char *gpuarr_request_class(const gpuarr_request *request);
GPUARR_API int64_t gpuarr_request_size(const gpuarr_request *request);
GPUARR_API int64_t gpuarr_request_bytes_to_copy(const gpuarr_request *request,
                                                const gpuarr_device *device);
GPUARR_API double gpuarr_request_seconds(const gpuarr_request *request,
                                         const gpuarr_device *device);

/* Told what is about to be measured, and the share that is done, from 0 to 1. The context is
 * locked, as for gpuarr_policy_callback. */
typedef void (*gpuarr_progress_callback)(const gpuarr_device *device, const char *step, double done,
                                         void *user);

/* Measures the host and the devices in use, which takes seconds, then stores the result and uses
 * it. If a device fails, or the result cannot be stored, that is the error, and what was measured
 * is used all the same. */
GPUARR_API gpuarr_status gpuarr_calibrate(gpuarr_context *ctx);
GPUARR_API gpuarr_status gpuarr_calibrate_with_progress(gpuarr_context *ctx,
                                                        gpuarr_progress_callback progress,
                                                        void *user);

/* Copies the path of the calibration's file, which need not exist. Fails if there is no cache
 * folder, or if it needs more than `room` bytes. */
GPUARR_API gpuarr_status gpuarr_calibration_path(gpuarr_context *ctx, char *path, size_t room);

/* Whether the predictions for a device, or the host, were measured on it. False for NULL. */
GPUARR_API bool gpuarr_device_is_calibrated(gpuarr_device *device);

GPUARR_END_DECLS

#endif
