/* A block of spots is located in passes, each a plain loop over a row of the space: one for the
 * positions that the strides give, and one more for each array of indices. */
#include "host/locate.h"

#include "base/arith.h"

/* Part of a row of the space, in one array of indices or samples. */
typedef struct row {
    const void *data;
    int64_t first, step;
    int count;
} row;

#define READ(dtype, from, to)                                           \
    case dtype:                                                         \
        for (int i = 0; i < r.count; i++)                               \
            wide[i] = (to)((const from *)r.data)[r.first + i * r.step]; \
        break

#define READ_INTEGERS(to)           \
    READ(GPUARR_I8, int8_t, to);    \
    READ(GPUARR_I16, int16_t, to);  \
    READ(GPUARR_I32, int32_t, to);  \
    READ(GPUARR_I64, int64_t, to);  \
    READ(GPUARR_U16, uint16_t, to); \
    READ(GPUARR_U32, uint32_t, to); \
    READ(GPUARR_U64, uint64_t, to); \
    default: /* booleans */         \
        READ(GPUARR_U8, uint8_t, to)

static void read_integers(gpuarr_dtype dtype, row r, uint64_t *restrict wide)
{
    switch (dtype) {
        READ_INTEGERS(uint64_t);
    }
}

static void read_reals(gpuarr_dtype dtype, row r, double *restrict wide)
{
    switch (dtype) {
        READ(GPUARR_F32, float, double);
        READ(GPUARR_F64, double, double);
        READ_INTEGERS(double);
    }
}

/* An index counted from the start. One that is out of range is then at least the extent. */
static inline uint64_t from_start(const gpuarr_bound *bound, bool wraps, uint64_t index)
{
    return index + (wraps && index >> 63 ? (uint64_t)bound->extent : 0);
}

static bool may_wrap(const gpuarr_bound *bound)
{
    return bound->wraps && gpuarr_dtypes[bound->dtype].kind == GPUARR_KIND_SIGNED;
}

/* Moves positions along an indexer's axis. Returns whether all its indices are in range. */
static bool follow(const gpuarr_indexer *indexer, row r, int64_t *restrict at)
{
    const gpuarr_bound bound = indexer->bound;
    const bool wraps = may_wrap(&bound);
    const uint64_t stride = (uint64_t)indexer->stride;
    uint64_t widened[GPUARR_SPOTS];
    const bool is_wide = gpuarr_dtypes[bound.dtype].size == sizeof *widened && r.step == 1;
    const uint64_t *indices = is_wide ? (const uint64_t *)r.data + r.first : widened;
    if (!is_wide)
        read_integers(bound.dtype, r, widened);
    bool is_good = true;
#pragma GCC unroll 4
    for (int i = 0; i < r.count; i++) {
        uint64_t index = indices[i];
        if (index >= (uint64_t)bound.extent) {
            index = from_start(&bound, wraps, index);
            is_good &= index < (uint64_t)bound.extent;
        }
        at[i] = (int64_t)((uint64_t)at[i] + index * stride);
    }
    return is_good;
}

/* Which of a row's indices is the first out of range from `i` on, or else their number. */
static int next_stray(const gpuarr_bound *bound, const uint64_t *indices, int i, int count)
{
    while (i < count && from_start(bound, may_wrap(bound), indices[i]) < (uint64_t)bound->extent)
        i++;
    return i;
}

/* A bin holds its left edge, and the last its right edge too. A guess that suits even bins comes
 * before the search. */
#define DEFINE_FIND_BINS(name, sample, edge)                                                \
    static void name(const edge *edges, const gpuarr_indexer *table, const sample *samples, \
                     int count, int64_t *restrict at)                                       \
    {                                                                                       \
        const int64_t bins = table->bound.extent, stride = table->stride;                   \
        const sample left = edges[0], right = edges[bins];                                  \
        const double scale = (double)bins / ((double)right - (double)left);                 \
        for (int i = 0; i < count; i++) {                                                   \
            const sample x = samples[i];                                                    \
            if (!(x >= left && x <= right)) {                                               \
                at[i] = GPUARR_NOWHERE;                                                     \
                continue;                                                                   \
            }                                                                               \
            const double guess = ((double)x - (double)left) * scale;                        \
            int64_t bin = guess < (double)bins ? (int64_t)guess : bins - 1;                 \
            if (x < edges[bin] || x >= edges[bin + 1]) {                                    \
                bin = 0;                                                                    \
                for (int64_t span = bins; span > 1; span -= span / 2)                       \
                    bin += edges[bin + span / 2] <= x ? span / 2 : 0;                       \
            }                                                                               \
            at[i] += bin * stride;                                                          \
        }                                                                                   \
    }

DEFINE_FIND_BINS(find_f32_bins, double, float)
DEFINE_FIND_BINS(find_f64_bins, double, double)
DEFINE_FIND_BINS(find_i64_bins, int64_t, int64_t)
DEFINE_FIND_BINS(find_u64_bins, uint64_t, uint64_t)

static void find_bins(const gpuarr_locator *locator, row r, int64_t *at)
{
    const gpuarr_indexer *table = &locator->request->indexers[0];
    const gpuarr_dtype dtype = locator->request->edge_dtype;
    const void *edges = locator->inputs[GPUARR_INPUT_EDGES];
    double reals[GPUARR_SPOTS];
    uint64_t integers[GPUARR_SPOTS];
    if (dtype == GPUARR_F32 || dtype == GPUARR_F64)
        read_reals(table->bound.dtype, r, reals);
    else
        read_integers(table->bound.dtype, r, integers);

    if (dtype == GPUARR_F32)
        find_f32_bins(edges, table, reals, r.count, at);
    else if (dtype == GPUARR_F64)
        find_f64_bins(edges, table, reals, r.count, at);
    else if (dtype == GPUARR_I64)
        find_i64_bins(edges, table, (const int64_t *)integers, r.count, at);
    else
        find_u64_bins(edges, table, integers, r.count, at);
}

/* A spot's place in the space. */
typedef struct cursor {
    const gpuarr_locator *locator;
    int64_t at[GPUARR_MAX_AXES];
} cursor;

static void seek(cursor *c, const gpuarr_locator *locator, int64_t spot)
{
    c->locator = locator;
    for (int axis = locator->rank - 1; axis > 0; axis--) {
        c->at[axis] = spot % locator->request->shape[axis];
        spot /= locator->request->shape[axis];
    }
    c->at[0] = spot;
}

/* How many spots the row has left, up to `most`. */
static int room_in_row(const cursor *c, int64_t most)
{
    const int last = c->locator->rank - 1;
    return last < 0 ? 1 : (int)gpuarr_least(most, c->locator->request->shape[last] - c->at[last]);
}

static void next_row(cursor *c)
{
    for (int axis = c->locator->rank - 1; axis > 0; axis--) {
        c->at[axis] = 0;
        if (++c->at[axis - 1] < c->locator->request->shape[axis - 1])
            return;
    }
}

static row row_of(const cursor *c, const gpuarr_access *access, int input, int count)
{
    row r = {c->locator->inputs[input], access->offset, 0, count};
    for (int axis = 0; axis < c->locator->rank; axis++)
        r.first += c->at[axis] * (r.step = access->strides[axis]);
    return r;
}

static row row_of_indices(const cursor *c, int k, int count)
{
    return row_of(c, &c->locator->request->indexers[k].access, GPUARR_INPUT_INDICES + k, count);
}

static void count_up(row r, int64_t *at)
{
#pragma GCC unroll 8
    for (int i = 0; i < r.count; i++)
        at[i] = r.first + i * r.step;
}

static void strike_out_strays(const cursor *c, int count, int64_t *at)
{
    for (int k = 0; k < c->locator->request->count; k++) {
        const gpuarr_bound *bound = &c->locator->request->indexers[k].bound;
        uint64_t indices[GPUARR_SPOTS];
        read_integers(bound->dtype, row_of_indices(c, k, count), indices);
        for (int i = 0; (i = next_stray(bound, indices, i, count)) < count; i++)
            at[i] = GPUARR_NOWHERE;
    }
}

void gpuarr_locate(gpuarr_locator *locator, int64_t first, int64_t end, gpuarr_spots *spots)
{
    const gpuarr_indexing *request = locator->request;
    spots->count = (int)gpuarr_least(end - first, GPUARR_SPOTS);
    cursor c;
    seek(&c, locator, first);
    for (int done = 0, count = 0; done < spots->count; done += count, next_row(&c)) {
        count = room_in_row(&c, spots->count - done);
        int64_t *at = spots->array + done;
        count_up(row_of(&c, &request->array, GPUARR_INPUT_ARRAY, count), at);
        if (locator->inputs[GPUARR_INPUT_VALUES])
            count_up(row_of(&c, &request->values, GPUARR_INPUT_VALUES, count),
                     spots->values + done);
        if (gpuarr_indexing_has_bins(request)) {
            find_bins(locator, row_of_indices(&c, 0, count), at);
            continue;
        }
        bool is_good = true;
        for (int k = 0; k < request->count; k++)
            is_good &= follow(&request->indexers[k], row_of_indices(&c, k, count), at);
        if (!is_good) {
            strike_out_strays(&c, count, at);
            atomic_store_explicit(&locator->has_strayed, true, memory_order_relaxed);
        }
    }
}

void gpuarr_locator_init(gpuarr_locator *locator, const gpuarr_indexing *request,
                         void *const *inputs)
{
    const bool has_runs = request->lanes > 1;
    const int last = request->rank - 1;
    *locator = (gpuarr_locator){
        .request = request,
        .inputs = inputs,
        .rank = request->rank - has_runs,
        .run = has_runs ? request->shape[last] : 1,
        .array_step = request->array.strides[last],
        .value_step = request->values.strides[last],
    };
    locator->count = gpuarr_indexing_size(request) / locator->run;
}

void gpuarr_locator_report(const gpuarr_locator *locator, gpuarr_backend *backend)
{
    if (!locator->has_strayed)
        return;
    gpuarr_finding *finding = (gpuarr_finding *)backend->ledger.memory + backend->ledger.used - 1;
    for (int64_t first = 0; !finding->is_found && first < locator->count;) {
        cursor c;
        seek(&c, locator, first);
        int count = room_in_row(&c, GPUARR_SPOTS);
        first += count;
        /* Each indexer is searched only up to the stray that an earlier one has. */
        for (int k = 0; k < locator->request->count; k++) {
            const gpuarr_bound *bound = &locator->request->indexers[k].bound;
            uint64_t indices[GPUARR_SPOTS];
            read_integers(bound->dtype, row_of_indices(&c, k, count), indices);
            const int i = next_stray(bound, indices, 0, count);
            if (i < count)
                *finding = (gpuarr_finding){true, (uint32_t)k, (uint32_t)indices[i],
                                            (uint32_t)(indices[i] >> 32)};
            count = i;
        }
    }
}
