/* Compaction on the host. The mask is read 64 elements at a time, as the bits of a word, so that
 * the time goes by the number of true elements and no branch depends on a single one. */
#include <string.h>

#include "host/host.h"
#include "host/macros.h"
#include "host/routines.h"
#include "ir/compaction.h"

enum {
    RUN = 64,           /* elements of the mask in a word of bits */
    STRIP_WIDTH = 16384 /* the most columns for one task, so that a few wide rows are shared out */
};

typedef struct compaction_job {
    const gpuarr_compaction *request;
    int64_t segment_length, strips;
    size_t size; /* of an element */
    const uint8_t *mask;
    const int64_t *starts; /* of each segment's part of the result */
    const char *rows;
    void *output;
} compaction_job;

static inline uint64_t eight_at(const uint8_t *mask)
{
    uint64_t bytes;
    memcpy(&bytes, mask, sizeof bytes);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(bytes) : bytes;
}

/* A bit for each of the first RUN elements of `left`. A product gathers eight in its top byte. */
static inline uint64_t bits_at(const uint8_t *mask, int64_t left)
{
    uint64_t bits = 0;
    if (left < RUN) {
        for (int i = 0; i < left; i++)
            bits |= (uint64_t)mask[i] << i;
        return bits;
    }
#pragma GCC unroll 8
    for (int i = 0; i < RUN; i += 8)
        bits |= eight_at(mask + i) * UINT64_C(0x0102040810204080) >> 56 << i;
    return bits;
}

static int64_t count_true(const uint8_t *mask, int64_t length)
{
    int64_t count = 0;
    int64_t at = 0;
    for (; at + RUN <= length; at += RUN) {
        uint64_t sums = 0;
#pragma GCC unroll 8
        for (int i = 0; i < RUN; i += 8)
            sums += eight_at(mask + at + i);
        count += (int64_t)(sums * UINT64_C(0x0101010101010101) >> 56);
    }
    for (; at < length; at++)
        count += mask[at];
    return count;
}

static int64_t end_of(const compaction_job *job, int64_t segment)
{
    return gpuarr_least((segment + 1) * job->segment_length, job->request->length);
}

static void count_segments(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const compaction_job *job = argument;
    int64_t *counts = job->output;
    for (int64_t segment = first; segment < end; segment++) {
        const int64_t start = segment * job->segment_length;
        counts[segment] = count_true(job->mask + start, end_of(job, segment) - start);
    }
}

static void list_positions(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const compaction_job *job = argument;
    int64_t *to = (int64_t *)job->output + job->starts[first];
    const int64_t stop = end_of(job, end - 1);
    for (int64_t at = first * job->segment_length; at < stop; at += RUN)
        for (uint64_t bits = bits_at(job->mask + at, stop - at); bits; bits &= bits - 1)
            *to++ = at + __builtin_ctzll(bits);
}

/* Inlined for each `size`, and for rows of one element, so that memcpy is a move. */
INLINE void copy_strip(const compaction_job *job, int64_t task, size_t size, bool is_flat)
{
    const gpuarr_compaction *request = job->request;
    const int64_t segment = task / job->strips;
    const int64_t column = task % job->strips * STRIP_WIDTH;
    const int64_t width = is_flat ? 1 : request->width;
    const int64_t columns = is_flat ? 1 : gpuarr_least(width - column, STRIP_WIDTH);
    const int64_t row_step = request->row_stride * (int64_t)size;
    const int64_t column_step = request->column_stride * (int64_t)size;
    const bool is_run = request->column_stride == 1 && columns > 8;
    const char *rows = job->rows + column * column_step;
    char *to = (char *)job->output + (size_t)(job->starts[segment] * width + column) * size;

    const int64_t stop = end_of(job, segment);
    for (int64_t at = segment * job->segment_length; at < stop; at += RUN) {
        for (uint64_t bits = bits_at(job->mask + at, stop - at); bits; bits &= bits - 1) {
            const char *row = rows + (at + __builtin_ctzll(bits)) * row_step;
            if (is_run)
                memcpy(to, row, (size_t)columns * size);
            for (int64_t i = 0; !is_run && i < columns; i++)
                memcpy(to + (size_t)i * size, row + i * column_step, size);
            to += (size_t)width * size;
        }
    }
}

INLINE void copy_sized(const compaction_job *job, int64_t task, size_t size)
{
    if (job->request->width == 1)
        copy_strip(job, task, size, true);
    else
        copy_strip(job, task, size, false);
}

static void copy_rows(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const compaction_job *job = argument;
    for (int64_t task = first; task < end; task++) {
        switch (job->size) {
        case 1:
            copy_sized(job, task, 1);
            break;
        case 2:
            copy_sized(job, task, 2);
            break;
        case 4:
            copy_sized(job, task, 4);
            break;
        case 8:
            copy_sized(job, task, 8);
            break;
        default:
            copy_sized(job, task, 16);
        }
    }
}

gpuarr_status gpuarr_host_compact(gpuarr_backend *backend, const gpuarr_compaction *request,
                                  void *const *inputs, void *const *outputs)
{
    const int64_t segments = gpuarr_segment_count(request->length);
    compaction_job job = {.request = request,
                          .segment_length = gpuarr_segment_length(request->length),
                          .strips = gpuarr_div_up(request->width, STRIP_WIDTH),
                          .size = (size_t)gpuarr_dtypes[request->dtype].size,
                          .mask = inputs[0],
                          .output = outputs[0]};
    double work = (double)request->length / 2;
    gpuarr_task task = count_segments;
    if (request->kind != GPUARR_COMPACT_COUNTS) {
        int64_t *starts = gpuarr_host_scratch(backend, (size_t)segments * sizeof *starts);
        if (!starts)
            return gpuarr_failure();
        const int64_t *counts = inputs[1];
        int64_t total = 0;
        for (int64_t segment = 0; segment < segments; total += counts[segment++])
            starts[segment] = total;
        job.starts = starts;
        work += 4 * (double)total * (double)request->width;
        task = list_positions;
    }
    if (request->kind == GPUARR_COMPACT_ROWS) {
        job.rows = (const char *)inputs[2] + (size_t)request->offset * job.size;
        task = copy_rows;
    }
    gpuarr_host_share(backend, gpuarr_host_threads_for(backend, work), task, &job,
                      segments * job.strips);
    return GPUARR_OK;
}
