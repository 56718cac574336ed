/* Copies to and from a device. A driver moves ordinary memory at the speed of one thread's memcpy,
 * a fifth of what the bus can do. So a large copy goes through a ring of page-locked slots, and the
 * host's threads fill or empty one while others are in flight:
 *
 *     threads: | fill 0 | fill 1 | fill 2 | fill 3 | fill 0 | ...
 *     bus:              | send 0 | send 1 | send 2 | send 3 | ...
 */
#include "opencl/transfer.h"

#include "base/arith.h"
#include "base/error.h"
#include "opencl/watch.h"

enum {
    SLOTS = 4,
    SLOT_BYTES = 8 << 20,
    /* Pinning the ring takes about as long as moving this much without it. */
    WORTH_A_RING = 128 << 20,
    WORTH_STAGING = 2 * SLOT_BYTES
};

typedef struct transfer {
    gpuarr_cl_queue *queue;
    cl_mem memory;
    size_t offset, bytes;
    cl_event flights[SLOTS];
} transfer;

static bool should_stage(gpuarr_cl_queue *queue, const void *data, size_t bytes)
{
    if (bytes < WORTH_STAGING || gpuarr_cl_shares_memory(queue) ||
        gpuarr_cl_is_pinned(queue, data, bytes))
        return false;
    queue->unstaged += (int64_t)bytes;
    if (!queue->ring && queue->unstaged >= WORTH_A_RING) {
        gpuarr_error before;
        gpuarr_save_error(&before);
        queue->ring = gpuarr_cl_pin(&queue->backend, (size_t)SLOTS * SLOT_BYTES);
        queue->unstaged = 0;
        gpuarr_restore_error(&before);
    }
    queue->backend.services->counters.bytes_staged += queue->ring ? (int64_t)bytes : 0;
    return queue->ring != NULL;
}

static char *slot_of(const transfer *job, size_t piece)
{
    return (char *)job->queue->ring->memory + piece % SLOTS * SLOT_BYTES;
}

static size_t length_of(const transfer *job, size_t piece)
{
    return (size_t)gpuarr_least((int64_t)(job->bytes - piece * SLOT_BYTES), SLOT_BYTES);
}

static void copy(const transfer *job, void *to, const void *from, size_t bytes)
{
    gpuarr_services *services = job->queue->backend.services;
    gpuarr_workers_copy(&services->workers, services->tuning.threads, to, from, bytes);
}

static gpuarr_status take_off(transfer *job, size_t piece, bool upwards)
{
    cl_command_queue commands = job->queue->commands;
    const size_t at = job->offset + piece * SLOT_BYTES;
    const size_t bytes = length_of(job, piece);
    cl_event *flight = &job->flights[piece % SLOTS];
    cl_event *watched =
        gpuarr_cl_watch_transfer(job->queue, upwards ? "upload" : "download", bytes);
    const cl_int code = upwards ? clEnqueueWriteBuffer(commands, job->memory, CL_FALSE, at, bytes,
                                                       slot_of(job, piece), 0, NULL, flight)
                                : clEnqueueReadBuffer(commands, job->memory, CL_FALSE, at, bytes,
                                                      slot_of(job, piece), 0, NULL, flight);
    GPUARR_TRY(gpuarr_cl_check(job->queue->device,
                               upwards ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", code));
    if (watched)
        clRetainEvent(*watched = *flight);
    return gpuarr_cl_check(job->queue->device, "clFlush", clFlush(commands));
}

static gpuarr_status land(transfer *job, size_t piece)
{
    cl_event flight = job->flights[piece % SLOTS];
    if (!flight)
        return GPUARR_OK;
    const cl_int code = clWaitForEvents(1, &flight);
    clReleaseEvent(flight);
    job->flights[piece % SLOTS] = NULL;
    return gpuarr_cl_check(job->queue->device, "clWaitForEvents", code);
}

/* The ring must be at rest afterwards, after a failure too. */
static gpuarr_status land_all(transfer *job, gpuarr_status status)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        const gpuarr_status landed = land(job, slot);
        status = landed == GPUARR_OK ? status : landed;
    }
    return status;
}

static gpuarr_status stage_up(transfer *job, const char *data)
{
    for (size_t piece = 0; piece * SLOT_BYTES < job->bytes; piece++) {
        GPUARR_TRY(land(job, piece));
        copy(job, slot_of(job, piece), data + piece * SLOT_BYTES, length_of(job, piece));
        GPUARR_TRY(take_off(job, piece, true));
    }
    return GPUARR_OK;
}

static gpuarr_status stage_down(transfer *job, char *data)
{
    size_t asked = 0;
    for (size_t piece = 0; piece * SLOT_BYTES < job->bytes; piece++) {
        for (; asked < piece + SLOTS && asked * SLOT_BYTES < job->bytes; asked++)
            GPUARR_TRY(take_off(job, asked, false));
        GPUARR_TRY(land(job, piece));
        copy(job, data + piece * SLOT_BYTES, slot_of(job, piece), length_of(job, piece));
    }
    return GPUARR_OK;
}

/* The queue is empty after a transfer, so whatever was being timed is done. */
static gpuarr_status conclude(gpuarr_cl_queue *queue, gpuarr_status status)
{
    gpuarr_cl_collect(queue);
    return status;
}

gpuarr_status gpuarr_cl_write(gpuarr_backend *backend, void *memory, const void *data, size_t bytes)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    if (should_stage(queue, data, bytes)) {
        transfer job = {.queue = queue, .memory = memory, .bytes = bytes};
        return conclude(queue, land_all(&job, stage_up(&job, data)));
    }
    const cl_int code =
        clEnqueueWriteBuffer(queue->commands, memory, CL_TRUE, 0, bytes, data, 0, NULL,
                             gpuarr_cl_watch_transfer(queue, "upload", bytes));
    return conclude(queue, gpuarr_cl_check(queue->device, "clEnqueueWriteBuffer", code));
}

gpuarr_status gpuarr_cl_read(gpuarr_backend *backend, void *memory, size_t offset, void *data,
                             size_t bytes)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    GPUARR_TRY(gpuarr_cl_check(queue->device, "clFinish", queue->unreported));
    if (should_stage(queue, data, bytes)) {
        transfer job = {.queue = queue, .memory = memory, .offset = offset, .bytes = bytes};
        return conclude(queue, land_all(&job, stage_down(&job, data)));
    }
    const cl_int code =
        clEnqueueReadBuffer(queue->commands, memory, CL_TRUE, offset, bytes, data, 0, NULL,
                            gpuarr_cl_watch_transfer(queue, "download", bytes));
    return conclude(queue, gpuarr_cl_check(queue->device, "clEnqueueReadBuffer", code));
}

gpuarr_status gpuarr_cl_copy(gpuarr_cl_queue *queue, void *to, void *from, size_t bytes)
{
    const cl_int code = clEnqueueCopyBuffer(queue->commands, from, to, 0, 0, bytes, 0, NULL, NULL);
    return gpuarr_cl_check(queue->device, "clEnqueueCopyBuffer", code);
}

gpuarr_status gpuarr_cl_clear(gpuarr_cl_queue *queue, void *memory, size_t bytes)
{
    const cl_uint zero = 0;
    const cl_int code =
        clEnqueueFillBuffer(queue->commands, memory, &zero, sizeof zero, 0, bytes, 0, NULL, NULL);
    return gpuarr_cl_check(queue->device, "clEnqueueFillBuffer", code);
}
