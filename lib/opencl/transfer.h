/* Moving and sharing a device's memory: the entries of gpuarr_backend_ops for that, and more. */
#ifndef GPUARR_OPENCL_TRANSFER_H
#define GPUARR_OPENCL_TRANSFER_H

#include "opencl/queue.h"

gpuarr_status gpuarr_cl_write(gpuarr_backend *backend, void *memory, const void *data,
                              size_t bytes);
gpuarr_status gpuarr_cl_read(gpuarr_backend *backend, void *memory, size_t offset, void *data,
                             size_t bytes);

/* These are queued on the device, and begin at the start of each buffer. What is cleared is whole
 * words of 32 bits. */
gpuarr_status gpuarr_cl_copy(gpuarr_cl_queue *queue, void *to, void *from, size_t bytes);
gpuarr_status gpuarr_cl_clear(gpuarr_cl_queue *queue, void *memory, size_t bytes);

gpuarr_buffer *gpuarr_cl_share(gpuarr_backend *backend, void *data, size_t bytes);
gpuarr_buffer *gpuarr_cl_expose(gpuarr_backend *backend, void *memory, size_t bytes);
gpuarr_buffer *gpuarr_cl_pin(gpuarr_backend *backend, size_t bytes);

/* Whether a range of the host's memory comes from gpuarr_cl_pin. */
bool gpuarr_cl_is_pinned(const gpuarr_cl_queue *queue, const void *data, size_t bytes);

/* Retains a user's buffer of at least `bytes`. NULL and an error if it does not suit the queue. */
gpuarr_buffer *gpuarr_cl_borrow(gpuarr_cl_queue *queue, cl_mem memory, size_t bytes);

/* Waits for the queued work, on any thread. A failure is left for a later call to report. */
void gpuarr_cl_drain(gpuarr_cl_queue *queue);

#endif
