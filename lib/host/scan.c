/* Scans on the host. A piece of the input is cast if need be, scanned into scratch memory that
 * stays in the cache, and then delivered to the output.
 *
 * Long rows are summed in runs, runs in segments, and segments one after another, so that threads
 * can share a row and their number changes nothing. Short rows, columns and products of floats go
 * in NumPy's own order. */
#include "ir/scan.h"

#include <stdatomic.h>
#include <string.h>

#include "base/arith.h"
#include "host/host.h"
#include "host/loops.h"
#include "host/macros.h"
#include "host/routines.h"

enum {
    PIECE = GPUARR_BLOCK,
    RUN = PIECE / 4,
    SEGMENT = 128 * RUN,
    SEGMENTS_PER_THREAD = 8, /* in a round, whose scratch stays in the caches */
    LANES = 16,              /* a count that compilers vectorise without being pressed */
    NARROW = 16,             /* fewer columns than this are walked one at a time */
    NARROWEST_STRIP = 128,
    STREAMING_BYTES = 1 << 24 /* of a result that would not stay in the caches */
};

/* The results may be the values. */
typedef struct scan_loops {
    /* Scans each of `count` rows. */
    void (*rows)(void *results, const void *values, int count, int length);

    /* Combines one total with each of `count` results. */
    void (*carry)(void *results, const void *before, int count);

    /* Scans down `count` rows, from a row of totals `above` them unless that is NULL. */
    void (*columns)(void *results, const void *values, const void *above, int count, int width);
} scan_loops;

typedef struct complex64 {
    float re, im;
} complex64;

typedef struct complex128 {
    double re, im;
} complex128;

#define PASTE(name, loop) name##_##loop
#define NAMED(name, loop) PASTE(name, loop)
#define SCAN_LOOP(loop) NAMED(NAME, loop)

#define SUM(a, b) ((a) + (b))
#define PRODUCT(a, b) ((a) * (b))
#define COMPLEX_SUM(a, b) ((ELEMENT){(a).re + (b).re, (a).im + (b).im})
#define COMPLEX_PRODUCT(a, b) \
    ((ELEMENT){(a).re * (b).re - (a).im * (b).im, (a).re * (b).im + (a).im * (b).re})

#define NAME sums_u64
#define ELEMENT uint64_t
#define COMBINE SUM
#include "host/typed_scans.h"

#define NAME products_u64
#define ELEMENT uint64_t
#define COMBINE PRODUCT
#include "host/typed_scans.h"

#define NAME sums_f32
#define ELEMENT float
#define COMBINE SUM
#include "host/typed_scans.h"

#define NAME products_f32
#define ELEMENT float
#define COMBINE PRODUCT
#include "host/typed_scans.h"

#define NAME sums_f64
#define ELEMENT double
#define COMBINE SUM
#include "host/typed_scans.h"

#define NAME products_f64
#define ELEMENT double
#define COMBINE PRODUCT
#include "host/typed_scans.h"

#define NAME sums_c64
#define ELEMENT complex64
#define COMBINE COMPLEX_SUM
#include "host/typed_scans.h"

#define NAME products_c64
#define ELEMENT complex64
#define COMBINE COMPLEX_PRODUCT
#include "host/typed_scans.h"

#define NAME sums_c128
#define ELEMENT complex128
#define COMBINE COMPLEX_SUM
#include "host/typed_scans.h"

#define NAME products_c128
#define ELEMENT complex128
#define COMBINE COMPLEX_PRODUCT
#include "host/typed_scans.h"

static const scan_loops *const loops_of[GPUARR_DTYPE_COUNT][2] = {
    [GPUARR_I64] = {&sums_u64, &products_u64}, [GPUARR_U64] = {&sums_u64, &products_u64},
    [GPUARR_F32] = {&sums_f32, &products_f32}, [GPUARR_F64] = {&sums_f64, &products_f64},
    [GPUARR_C64] = {&sums_c64, &products_c64}, [GPUARR_C128] = {&sums_c128, &products_c128},
};

typedef struct scan_job {
    const gpuarr_scan *scan;
    const scan_loops *loops;
    gpuarr_loop combine;       /* two rows, element by element */
    gpuarr_loop widen, narrow; /* to the working type and from it; or NULL */
    void (*stream)(char *to, const char *from, size_t bytes); /* or NULL */
    int64_t input_size, size, output_size;                    /* of an element */
    const char *input;
    char *output;
    char *scratch;

    int64_t strip_width, strips; /* of columns */

    /* Long rows go in rounds of `slots` segments. This one begins with segment `round`. */
    int64_t segments_per_row, segments, slots, round;
    char *totals_before; /* each slot's segment */
} scan_job;

/* At most PIECE elements of the input in the working type, for which `room` may be used. */
static const void *fetch(const scan_job *job, char *room, int64_t start, int count)
{
    const char *from = job->input + start * job->input_size;
    if (!job->widen)
        return from;
    job->widen(count, room, from, NULL, NULL);
    return room;
}

static void deliver(const scan_job *job, const char *results, int64_t start, int count)
{
    char *to = job->output + start * job->output_size;
    if (job->narrow)
        job->narrow(count, to, results, NULL, NULL);
    else if (job->stream)
        job->stream(to, results, (size_t)(count * job->size));
    else
        memcpy(to, results, (size_t)(count * job->size));
}

static void end_task(const scan_job *job)
{
    if (job->stream)
        atomic_thread_fence(memory_order_seq_cst);
}

static int count_from(int64_t start, int64_t end, int64_t most)
{
    return (int)gpuarr_least(end - start, most);
}

/* Rows */

/* Four runs that are read side by side defeat the processor's own prefetching. GCC drops a
 * call to a function that only prefetches. */
INLINE void look_ahead(const scan_job *job, int64_t start)
{
    const int64_t end = gpuarr_least(start + PIECE, gpuarr_scan_size(job->scan)) * job->input_size;
    for (int64_t at = start * job->input_size; at < end; at += GPUARR_CACHE_LINE)
        __builtin_prefetch(job->input + at);
}

static void scan_short_rows(void *argument, int worker, int64_t first, int64_t end)
{
    const scan_job *job = argument;
    char *results = job->scratch + (int64_t)worker * SEGMENT * job->size;
    const int length = (int)job->scan->length;
    for (int64_t row = first; row < end; row += PIECE / length) {
        const int rows = count_from(row, end, PIECE / length);
        look_ahead(job, (row + rows) * length);
        job->loops->rows(results, fetch(job, results, row * length, rows * length), rows, length);
        deliver(job, results, row * length, rows * length);
    }
    end_task(job);
}

/* Scans the piece that is `done` elements into a segment. */
static void scan_piece(const scan_job *job, char *segment, int64_t start, int done, int count)
{
    char *results = segment + done * job->size;
    const char *values = fetch(job, results, start + done, count);
    const int whole = count - count % RUN;
    look_ahead(job, start + done + PIECE);
    job->loops->rows(results, values, count / RUN, RUN);
    if (whole < count)
        job->loops->rows(results + whole * job->size, values + whole * job->size, 1, count - whole);
    for (int at = done > 0 ? 0 : RUN; at < count; at += RUN)
        job->loops->carry(results + at * job->size, results + (at - 1) * job->size,
                          count_from(at, count, RUN));
}

static void scan_middling_rows(void *argument, int worker, int64_t first, int64_t end)
{
    const scan_job *job = argument;
    char *results = job->scratch + (int64_t)worker * SEGMENT * job->size;
    const int length = (int)job->scan->length;
    for (int64_t row = first; row < end; row++) {
        for (int done = 0; done < length; done += PIECE) {
            const int count = count_from(done, length, PIECE);
            scan_piece(job, results, row * length, done, count);
            deliver(job, results + done * job->size, row * length + done, count);
        }
    }
    end_task(job);
}

typedef struct segment {
    int64_t start;
    int count; /* 0 if there is no such segment */
    bool starts_row;
} segment;

static segment segment_at(const scan_job *job, int64_t index)
{
    if (index < 0 || index >= job->segments)
        return (segment){0};
    const int64_t column = index % job->segments_per_row * SEGMENT;
    return (segment){index / job->segments_per_row * job->scan->length + column,
                     count_from(column, job->scan->length, SEGMENT), column == 0};
}

/* A slot delivers its segment of the last round, which has now got the total before it, and takes
 * in its next. Doing both piece by piece keeps memory busy in both directions. */
static void turn_slots(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const scan_job *job = argument;
    for (int64_t slot = first; slot < end; slot++) {
        char *results = job->scratch + slot * SEGMENT * job->size;
        const segment old = segment_at(job, job->round - job->slots + slot);
        const segment next = segment_at(job, job->round + slot);
        for (int done = 0; done < old.count || done < next.count; done += PIECE) {
            char *piece = results + done * job->size;
            if (done < old.count) {
                const int count = count_from(done, old.count, PIECE);
                if (!old.starts_row)
                    job->loops->carry(piece, job->totals_before + slot * job->size, count);
                deliver(job, piece, old.start + done, count);
            }
            if (done < next.count)
                scan_piece(job, results, next.start, done, count_from(done, next.count, PIECE));
        }
    }
    end_task(job);
}

/* Between rounds. `total` is that of the row so far. */
static void pass_totals(const scan_job *job, char *total)
{
    for (int64_t slot = 0; slot < job->slots && job->round + slot < job->segments; slot++) {
        const segment own = segment_at(job, job->round + slot);
        char *before = memcpy(job->totals_before + slot * job->size, total, (size_t)job->size);
        memcpy(total, job->scratch + (slot * SEGMENT + own.count - 1) * job->size,
               (size_t)job->size);
        if (!own.starts_row)
            job->loops->carry(total, before, 1);
    }
}

static gpuarr_status scan_long_rows(gpuarr_backend *backend, scan_job *job, int threads)
{
    job->segments_per_row = gpuarr_div_up(job->scan->length, SEGMENT);
    job->segments = job->scan->outer * job->segments_per_row;
    job->slots =
        threads > 1 ? gpuarr_least(job->segments, (int64_t)threads * SEGMENTS_PER_THREAD) : 1;
    job->scratch =
        gpuarr_host_scratch(backend, (size_t)((job->slots * (SEGMENT + 1) + 1) * job->size));
    if (!job->scratch)
        return gpuarr_failure();
    job->totals_before = job->scratch + job->slots * SEGMENT * job->size;
    char *total = memset(job->totals_before + job->slots * job->size, 0, (size_t)job->size);
    for (job->round = 0; job->round < job->segments + job->slots; job->round += job->slots) {
        gpuarr_host_share(backend, threads, turn_slots, job, job->slots);
        pass_totals(job, total);
    }
    return GPUARR_OK;
}

/* Columns */

static void scan_down(const scan_job *job, char *results, const char *values, const char *above,
                      int rows, int width)
{
    if (width < NARROW) {
        job->loops->columns(results, values, above, rows, width);
        return;
    }
    const int64_t bytes = width * job->size;
    for (int row = 0; row < rows; row++, above = results, results += bytes, values += bytes) {
        if (above)
            job->combine(width, results, above, values, NULL);
        else
            memcpy(results, values, (size_t)bytes);
    }
}

/* A task is one strip of one slab. Strips that span their slab are read many rows at a time. */
static void scan_strips(void *argument, int worker, int64_t first, int64_t end)
{
    const scan_job *job = argument;
    const gpuarr_scan *scan = job->scan;
    char *results = job->scratch + (int64_t)worker * SEGMENT * job->size;
    char *room = results + PIECE * job->size;
    for (int64_t task = first; task < end; task++) {
        const int64_t column = task % job->strips * job->strip_width;
        const int width = count_from(column, scan->inner, job->strip_width);
        const int most = job->strips == 1 ? PIECE / width : 1;
        const char *above = NULL;
        for (int64_t row = 0; row < scan->length; row += most) {
            const int rows = count_from(row, scan->length, most);
            const int64_t start = (task / job->strips * scan->length + row) * scan->inner + column;
            scan_down(job, results, fetch(job, room, start, rows * width), above, rows, width);
            deliver(job, results, start, rows * width);
            above = results + (int64_t)(rows - 1) * width * job->size;
        }
    }
    end_task(job);
}

static void cut_into_strips(scan_job *job, int threads)
{
    const int64_t inner = job->scan->inner;
    const int64_t share = gpuarr_div_up(inner, gpuarr_div_up(threads, job->scan->outer));
    job->strip_width = gpuarr_clamp(gpuarr_round_up(share, LANES), NARROWEST_STRIP, PIECE);
    job->strips = gpuarr_div_up(inner, job->strip_width);
}

static scan_job job_for(const gpuarr_backend *backend, const gpuarr_scan *scan, const char *input,
                        char *output)
{
    const gpuarr_loops *loops = gpuarr_loops_of(backend);
    const gpuarr_dtype working = gpuarr_scan_working_dtype(scan->from);
    const gpuarr_dtype result = gpuarr_scan_dtype(scan->from);
    const int64_t output_size = gpuarr_dtypes[result].size;
    return (scan_job){
        .scan = scan,
        .loops = loops_of[working][scan->multiplies],
        .combine = loops->of[working]->ops[scan->multiplies ? GPUARR_OP_MUL : GPUARR_OP_ADD],
        .widen = scan->from != working ? loops->of[scan->from]->casts[working] : NULL,
        .narrow = result != working ? loops->of[working]->casts[result] : NULL,
        .stream = gpuarr_scan_size(scan) * output_size >= STREAMING_BYTES ? loops->stream : NULL,
        .input_size = gpuarr_dtypes[scan->from].size,
        .size = gpuarr_dtypes[working].size,
        .output_size = output_size,
        .input = input + scan->offset * gpuarr_dtypes[scan->from].size,
        .output = output,
    };
}

gpuarr_status gpuarr_host_scan(gpuarr_backend *backend, const gpuarr_scan *request,
                               void *const *inputs, void *const *outputs)
{
    scan_job job = job_for(backend, request, inputs[0], outputs[0]);
    const int threads = gpuarr_host_threads_for(backend, 4 * (double)gpuarr_scan_size(request));

    /* The product of a run of floats could overflow where no running product does. */
    const bool is_ordered = request->multiplies && gpuarr_is_inexact(request->from);
    gpuarr_task task = request->length <= RUN ? scan_short_rows : scan_middling_rows;
    int64_t tasks = request->outer;
    if (request->inner > 1 || (is_ordered && request->length > RUN)) {
        cut_into_strips(&job, threads);
        task = scan_strips;
        tasks *= job.strips;
    } else if (request->length > SEGMENT) {
        return scan_long_rows(backend, &job, threads);
    }
    job.scratch = gpuarr_host_scratch(backend, (size_t)((int64_t)threads * SEGMENT * job.size));
    if (!job.scratch)
        return gpuarr_failure();
    gpuarr_host_share(backend, threads, task, &job, tasks);
    return GPUARR_OK;
}
