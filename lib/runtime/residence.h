/* The storage that has copies on devices, in order of use, and taking those copies away: to make
 * room, or because a device has failed. The context must be locked, but for gpuarr_residence_leave.
 */
#ifndef GPUARR_RUNTIME_RESIDENCE_H
#define GPUARR_RUNTIME_RESIDENCE_H

#include "runtime/storage.h"

/* The absence of storage whose only copy was on a device that failed. */
extern const char gpuarr_absence_lost[];

/* Makes storage the most recently used. */
void gpuarr_residence_touch(gpuarr_context *ctx, gpuarr_storage *storage);

/* Releases all but the host's own copy, which no other thread touches after this. */
void gpuarr_residence_leave(gpuarr_context *ctx, gpuarr_storage *storage);

/* Moves the least recently used arrays to the host until `bytes` are free. False if none could go.
 * The thread's error stays as it was. */
bool gpuarr_spill(gpuarr_device *device, int64_t bytes);

/* Drops the copy on a started device, if there is one, and leaves one on the host. */
gpuarr_status gpuarr_withdraw(gpuarr_device *device, gpuarr_storage *storage);

/* Spills as far as it takes to leave room for `bytes` under the device's limit. */
void gpuarr_make_room(gpuarr_device *device, int64_t bytes);

/* Waits for a device. If that fails, what was computed since the last wait cannot be trusted, and
 * is dropped. */
gpuarr_status gpuarr_confirm(gpuarr_context *ctx, gpuarr_backend *device);

/* The same for any place. Only a started device has work, and before a fork that is the parent's.
 */
gpuarr_status gpuarr_catch_up(const gpuarr_device *device);

/* As gpuarr_confirm after a call has failed, which may be a driver's way to report earlier work.
 * The thread's error stays as it was. */
void gpuarr_check_after_failure(gpuarr_context *ctx, gpuarr_backend *device);

#endif
