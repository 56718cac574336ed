/* Puts and adds on the host. Points that can meet are taken in order by one thread, so threads
 * share out lines, lanes, or else bands of the array. Many adds to a small array go to tables of
 * their own, a part of the turns to each. How many parts there are depends only on the shape, so
 * threads change no result. */
#include <string.h>

#include "base/arith.h"
#include "host/host.h"
#include "host/locate.h"
#include "host/loops.h"
#include "host/routines.h"

enum {
    COST = 4,    /* of a point, in additions */
    PIECE = 256, /* the lanes that are worth locating again for */
    LEAST_PART = 1 << 15,
    PART_TO_TABLE = 16, /* the least ratio of their sizes */
    MOST_PARTS = 64,
    MOST_BANDS = 8,
    SKEW = 2112, /* bytes that keep an element and its error out of one set of the caches */
    CACHED_BYTES = 1 << 20
};

/* What a loop writes to, and which elements of each run. */
typedef struct sweep {
    void *table;
    void *errors; /* that rounding has left in each element, for a loop that corrects them */
    const void *values;
    int64_t array_step, value_step;
    int64_t first, end;
    int64_t band_start, band_size; /* the spots that it takes, if the size is not 0 */
} sweep;

typedef void loop(const sweep *s, const gpuarr_spots *spots);

/* `statement` has the position `at`, and `value`. */
#define DEFINE_LOOP(name, type, statement)                                          \
    static inline void name##_one(const sweep *s, int64_t at, int64_t from)         \
    {                                                                               \
        typedef type element;                                                       \
        element *restrict table = s->table;                                         \
        const element value = ((const element *)s->values)[from];                   \
        statement;                                                                  \
    }                                                                               \
    static void name(const sweep *shared, const gpuarr_spots *spots)                \
    {                                                                               \
        const sweep s = *shared;                                                    \
        const int count = spots->count;                                             \
        for (int i = 0; s.end == 1 && i < count; i++)                               \
            if (spots->array[i] != GPUARR_NOWHERE)                                  \
                name##_one(&s, spots->array[i], spots->values[i]);                  \
        for (int i = 0; s.end != 1 && i < count; i++) {                             \
            const int64_t at = spots->array[i], from = spots->values[i];            \
            if (at == GPUARR_NOWHERE)                                               \
                continue;                                                           \
            if (s.array_step == 1 && s.value_step == 1)                             \
                for (int64_t j = s.first; j < s.end; j++)                           \
                    name##_one(&s, at + j, from + j);                               \
            else                                                                    \
                for (int64_t j = s.first; j < s.end; j++)                           \
                    name##_one(&s, at + j * s.array_step, from + j * s.value_step); \
        }                                                                           \
    }

/* A widened element may be aligned only as a narrow one is. */
#define BYTES(count)                \
    struct {                        \
        unsigned char bytes[count]; \
    }

/* Kahan's summation. Once a sum is not finite, its error is NaN, and is dropped. A branch does
 * that, so that the next add to the element need not wait for the test. */
#define ADD_CORRECTED                                                                            \
    element *restrict errors = s->errors;                                                        \
    const element term = value - errors[at];                                                     \
    const element sum = table[at] + term;                                                        \
    const element error = (sum - table[at]) - term;                                              \
    errors[at] = __builtin_expect_with_probability(__builtin_isfinite(error), 1, 1) ? error : 0; \
    table[at] = sum

DEFINE_LOOP(put_1, BYTES(1), table[at] = value)
DEFINE_LOOP(put_2, BYTES(2), table[at] = value)
DEFINE_LOOP(put_4, BYTES(4), table[at] = value)
DEFINE_LOOP(put_8, BYTES(8), table[at] = value)
DEFINE_LOOP(put_16, BYTES(16), table[at] = value)
DEFINE_LOOP(add_bool, uint8_t, table[at] |= value)
DEFINE_LOOP(add_1, uint8_t, table[at] += value)
DEFINE_LOOP(add_2, uint16_t, table[at] += value)
DEFINE_LOOP(add_4, uint32_t, table[at] += value)
DEFINE_LOOP(add_8, uint64_t, table[at] += value)
DEFINE_LOOP(add_f32, float, table[at] += value)
DEFINE_LOOP(add_f64, double, table[at] += value)
DEFINE_LOOP(sum_f32, float, ADD_CORRECTED)
DEFINE_LOOP(sum_f64, double, ADD_CORRECTED)

static void count_spots(const sweep *s, const gpuarr_spots *spots)
{
    int64_t *restrict table = s->table;
    for (int i = 0, count = spots->count; i < count; i++)
        if (spots->array[i] != GPUARR_NOWHERE)
            table[spots->array[i]]++;
}

static loop *put_of(const gpuarr_indexing *request)
{
    static loop *const puts[] = {put_1, put_2, put_4, put_8, put_16};
    return puts[gpuarr_top_bit(request->element_size)];
}

static loop *loop_of(const gpuarr_indexing *request)
{
    static loop *const adds[] = {add_1, add_2, add_4, add_8};
    if (request->kind == GPUARR_INDEXING_PUT)
        return put_of(request);
    if (gpuarr_indexing_corrects(request))
        return request->dtype == GPUARR_F32 ? sum_f32 : sum_f64;
    if (gpuarr_is_float(request->dtype))
        return request->dtype == GPUARR_F32 ? add_f32 : add_f64;
    return request->dtype == GPUARR_BOOL ? add_bool : adds[gpuarr_top_bit(request->element_size)];
}

typedef struct scattering {
    gpuarr_locator locator;
    loop *loop;
    sweep sweep;
    int64_t parts;
    char *tables;  /* of the parts, each followed by its errors */
    int64_t pitch; /* bytes from a table to its errors */
} scattering;

/* Asks for a block's elements all at once, so that the misses overlap. */
static void prefetch(const void *table, int64_t size, const gpuarr_spots *spots)
{
    for (int i = 0; table && i < spots->count; i++)
        __builtin_prefetch((const char *)table + gpuarr_most(spots->array[i], 0) * size, 1, 2);
}

static void keep_band(const sweep *s, gpuarr_spots *spots)
{
    int kept = 0;
    for (int i = 0, count = spots->count; i < count; i++) {
        const int64_t at = spots->array[i];
        spots->array[kept] = at;
        spots->values[kept] = spots->values[i];
        kept += (uint64_t)(at - s->band_start) < (uint64_t)s->band_size;
    }
    spots->count = kept;
}

static void run_spots(scattering *job, const sweep *s, int64_t first, int64_t end)
{
    const gpuarr_indexing *request = job->locator.request;
    for (gpuarr_spots spots; first < end;) {
        gpuarr_locate(&job->locator, first, end, &spots);
        first += spots.count;
        if (s->band_size > 0)
            keep_band(s, &spots);
        if (request->array_bytes / request->lines > CACHED_BYTES) {
            prefetch(s->table, request->element_size, &spots);
            prefetch(s->errors, request->element_size, &spots);
        }
        job->loop(s, &spots);
    }
}

static void run_lines(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    scattering *job = argument;
    const int64_t line = job->locator.count / job->locator.request->lines;
    run_spots(job, &job->sweep, first * line, end * line);
}

static void run_lanes(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    scattering *job = argument;
    sweep s = job->sweep;
    s.first = job->locator.run * first / job->parts;
    s.end = job->locator.run * end / job->parts;
    run_spots(job, &s, 0, job->locator.count);
}

/* Each thread locates every point, which costs less than a miss of the cache. */
static void run_bands(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    scattering *job = argument;
    const gpuarr_indexing *request = job->locator.request;
    const int64_t band = gpuarr_div_up(request->array_bytes / request->element_size, job->parts);
    sweep s = job->sweep;
    s.band_start = first * band;
    s.band_size = (end - first) * band;
    run_spots(job, &s, 0, job->locator.count);
}

/* The sum of nothing is -0, which alone leaves both zeros as they are. */
static void clear_table(const gpuarr_indexing *request, void *table, int64_t pitch)
{
    memset(table, 0, (size_t)(2 * pitch));
    const int64_t count = request->array_bytes / request->element_size;
    for (int64_t i = 0; request->dtype == GPUARR_F32 && i < count; i++)
        ((float *)table)[i] = -0.0f;
    for (int64_t i = 0; request->dtype == GPUARR_F64 && i < count; i++)
        ((double *)table)[i] = -0.0;
}

static void run_parts(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    scattering *job = argument;
    const int64_t share = gpuarr_div_up(job->locator.count, job->parts);
    for (int64_t part = first; part < end; part++) {
        sweep s = job->sweep;
        s.table = job->tables + 2 * part * job->pitch;
        s.errors = s.errors ? (char *)s.table + job->pitch : NULL;
        clear_table(job->locator.request, s.table, job->pitch);
        run_spots(job, &s, part * share, gpuarr_least((part + 1) * share, job->locator.count));
    }
}

static void merge_parts(const scattering *job)
{
    const gpuarr_indexing *request = job->locator.request;
    sweep s = {job->sweep.table, job->sweep.errors, .array_step = 1, .value_step = 1,
               .end = request->array_bytes / request->element_size};
    const gpuarr_spots start = {.count = 1};
    for (int64_t part = 0; part < job->parts; part++) {
        s.values = job->tables + 2 * part * job->pitch;
        loop_of(request)(&s, &start);
    }
}

/* Few points in a large array clear only the errors that they will use. */
static void clear_errors(scattering *job)
{
    const gpuarr_indexing *request = job->locator.request;
    if (request->array_bytes / request->element_size / PART_TO_TABLE <=
        gpuarr_indexing_size(request)) {
        memset(job->sweep.errors, 0, (size_t)request->array_bytes);
        return;
    }
    static const uint64_t zero;
    const sweep s = {job->sweep.errors, .values = &zero, .array_step = job->sweep.array_step,
                     .end = job->sweep.end};
    gpuarr_spots spots;
    for (int64_t first = 0; first < job->locator.count; first += spots.count) {
        gpuarr_locate(&job->locator, first, job->locator.count, &spots);
        memset(spots.values, 0, sizeof spots.values);
        put_of(request)(&s, &spots);
    }
}

static int64_t parts_for(const gpuarr_indexing *request)
{
    if (request->kind != GPUARR_INDEXING_ADD || request->lines > 1)
        return 1;
    const int64_t table = request->array_bytes / request->element_size;
    const int64_t parts = gpuarr_least(gpuarr_indexing_size(request) / PART_TO_TABLE / table,
                                       gpuarr_indexing_size(request) / LEAST_PART);
    return gpuarr_pow2_down(gpuarr_clamp(parts, 1, MOST_PARTS));
}

static void run(gpuarr_backend *backend, scattering *job)
{
    const gpuarr_indexing *request = job->locator.request;
    const int threads =
        gpuarr_host_threads_for(backend, COST * (double)gpuarr_indexing_size(request));
    if (job->sweep.errors)
        clear_errors(job);
    if (job->parts > 1) {
        gpuarr_host_share(backend, threads, run_parts, job, job->parts);
        merge_parts(job);
    } else if (request->lines == 1 && job->locator.run == 1 && job->sweep.values && threads > 1 &&
               request->array_bytes > CACHED_BYTES) {
        job->parts = gpuarr_least(threads, MOST_BANDS);
        gpuarr_host_share(backend, threads, run_bands, job, job->parts);
    } else if (request->lines >= job->locator.run / PIECE) {
        gpuarr_host_share(backend, threads, run_lines, job, request->lines);
    } else {
        job->parts = gpuarr_least(job->locator.run / PIECE, threads);
        gpuarr_host_share(backend, threads, run_lanes, job, job->parts);
    }
}

gpuarr_status gpuarr_host_scatter(gpuarr_backend *backend, const gpuarr_indexing *request,
                                  void *const *inputs, void *const *outputs)
{
    const void *values = inputs[GPUARR_INPUT_VALUES];
    scattering job = {.loop = values ? loop_of(request) : count_spots,
                      .parts = parts_for(request),
                      .pitch = gpuarr_round_up(request->array_bytes, GPUARR_CACHE_LINE)};
    gpuarr_locator_init(&job.locator, request, inputs);
    job.sweep = (sweep){outputs[0], .values = values, .array_step = job.locator.array_step,
                        .value_step = job.locator.value_step, .end = job.locator.run};

    const bool corrects = gpuarr_indexing_corrects(request);
    const int64_t tables = job.parts > 1 ? 1 + 2 * job.parts : corrects;
    const int64_t bytes = tables > 0 ? SKEW + tables * job.pitch : 0;
    gpuarr_buffer *scratch = bytes > 0 ? gpuarr_pool_take(&backend->pool, bytes) : NULL;
    if (bytes > 0 && !scratch)
        return gpuarr_failure();
    job.sweep.errors = corrects && scratch ? (char *)scratch->memory + SKEW : NULL;
    job.tables = scratch ? (char *)scratch->memory + SKEW + job.pitch : NULL;

    if (outputs[0] != inputs[GPUARR_INPUT_ARRAY])
        backend->ops->write(backend, outputs[0], inputs[GPUARR_INPUT_ARRAY],
                            (size_t)request->array_bytes);
    run(backend, &job);
    gpuarr_pool_give_all(scratch);
    gpuarr_locator_report(&job.locator, backend);
    return GPUARR_OK;
}
