/* Sorting on the host. Elements are packed into words, which are sorted and unpacked. Threads take
 * whole rows, or if those are few and long, share each. */
#include "host/sort.h"

#include <string.h>

#include "base/arith.h"
#include "host/loops.h"
#include "host/routines.h"

enum {
    ELEMENT_WORK = 16,      /* additions that take as long as sorting takes for an element */
    LEAST_SHARED = 1 << 16, /* elements in a row that threads share */
    ROWS_A_THREAD = 4,      /* that even out the threads' work without that */
    BATCH = 2048,           /* words that are packed at a time, and stay in the L1 cache */
    LEAST_BATCH = 128,      /* the same, while a selection has yet to find a good threshold */
    ROW_GAP = 8,            /* between short rows that are sorted one after the other */
    SELECTION_RATIO = 16    /* it pays to select if a row is so many times what is kept */
};

typedef struct sort_job {
    gpuarr_sort_row row; /* the first, or the one that threads are sharing */
    char *scratch;
    int64_t room;  /* bytes of that for each thread or part */
    int64_t parts; /* of a shared row */
} sort_job;

static int bits_in(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

static gpuarr_sort_row row_after(gpuarr_sort_row row, int64_t rows)
{
    row.elements = (const char *)row.elements + rows * row.length * row.packing.size;
    row.results += rows * row.keep * row.result_size;
    return row;
}

/* The range of a row's keys, as each thread has seen it. */
typedef struct survey {
    const gpuarr_sort_row *row;
    uint64_t (*ranges)[2];
} survey;

static void survey_keys(void *argument, int worker, int64_t first, int64_t end)
{
    const survey *job = argument;
    const gpuarr_sort_row *row = job->row;
    const gpuarr_packing whole = {row->packing.coding, .size = row->packing.size};
    uint64_t keys[BATCH];
    for (; first < end; first += BATCH) {
        const int64_t count = gpuarr_least(end - first, BATCH);
        row->sorter->pack(&whole, keys, row->elements, first, count);
        row->sorter->cover(job->ranges[worker], keys, count);
    }
}

/* Where a key and an index do not fit in a word together, the word has the leading bits of the
 * key's distance from the least. Those tell nearly all keys apart. One thread needs no back end. */
static void fit_packing(gpuarr_backend *backend, int threads, gpuarr_sort_row *row)
{
    gpuarr_packing *packing = &row->packing;
    if (8 * packing->size + packing->index_bits <= 64)
        return;
    uint64_t ranges[GPUARR_MAX_THREADS][2];
    for (int i = 0; i < threads; i++) {
        ranges[i][0] = UINT64_MAX;
        ranges[i][1] = 0;
    }
    survey job = {row, ranges};
    if (threads > 1)
        gpuarr_host_share(backend, threads, survey_keys, &job, row->length);
    else
        survey_keys(&job, 0, 0, row->length);

    uint64_t least = UINT64_MAX, most = 0;
    for (int i = 0; i < threads; i++) {
        least = ranges[i][0] < least ? ranges[i][0] : least;
        most = ranges[i][1] > most ? ranges[i][1] : most;
    }
    packing->least = least;
    packing->shift = (int)gpuarr_most(bits_in(most - least) + packing->index_bits - 64, 0);
}

/* Orders words whose leading bits tie by the bits that were left out, and then restores them. */
/* NOLINTBEGIN(misc-no-recursion): each level has more of the keys' bits. */
static void break_tie(gpuarr_sort_row row, uint64_t *words, int64_t count)
{
    gpuarr_packing *finer = &row.packing;
    const uint64_t index_mask = gpuarr_index_mask(finer), leading = words[0] & ~index_mask;
    finer->least += leading >> finer->index_bits << finer->shift;
    finer->shift = (int)gpuarr_most(finer->shift + finer->index_bits - 64, 0);
    bool is_sorted = finer->shift == 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t index = words[i] & index_mask;
        const uint64_t bits = gpuarr_bits_at(row.elements, (int64_t)index, finer->size);
        const uint64_t key = gpuarr_encode(&finer->coding, bits, finer->size);
        words[i] = (key - finer->least) >> finer->shift << finer->index_bits | index;
        is_sorted &= i == 0 || words[i - 1] < words[i];
    }
    if (!is_sorted)
        gpuarr_sort_words(&row, words, count);
    for (int64_t i = 0; i < count; i++)
        words[i] = leading | (words[i] & index_mask);
}

void gpuarr_sort_words(const gpuarr_sort_row *row, void *words, int64_t count)
{
    row->sorter->sort(words, count);
    uint64_t *sorted = words;
    for (int64_t first = 0, end = 1; row->packing.shift > 0 && end < count; first = end++) {
        const uint64_t last = gpuarr_last_tie(row, sorted[first]);
        while (end < count && sorted[end] <= last)
            end++;
        if (end - first > 1)
            break_tie(*row, sorted + first, end - first);
    }
}
/* NOLINTEND(misc-no-recursion) */

static bool selects(const gpuarr_sort_row *row)
{
    return row->keep <= row->length / SELECTION_RATIO;
}

/* Leaves the first `keep` words of at least as many elements at `best`, which has room for twice
 * that and a batch. Only words that could beat the worst so far are gathered, and they are few. */
static void select_best(const gpuarr_sort_row *row, int64_t first, int64_t end, uint64_t *best)
{
    uint64_t threshold = UINT64_MAX;
    for (int64_t next = first, held = 0; next < end;) {
        const int64_t count =
            gpuarr_least(gpuarr_clamp(2 * (next - first), LEAST_BATCH, BATCH), end - next);
        row->sorter->pack(&row->packing, best + held, row->elements, next, count);
        held += row->sorter->partition(best + held, count, threshold);
        next += count;
        if (held >= 2 * row->keep || next == end) {
            gpuarr_sort_words(row, best, held);
            held = row->keep;
            threshold = gpuarr_last_tie(row, best[held - 1]);
        }
    }
}

static void select_in_parts(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const sort_job *job = argument;
    const int64_t share = job->row.length / job->parts;
    for (int64_t part = first; part < end; part++)
        select_best(&job->row, part * share,
                    part + 1 < job->parts ? (part + 1) * share : job->row.length,
                    (uint64_t *)(job->scratch + part * job->room));
}

static void select_together(gpuarr_backend *backend, sort_job *job)
{
    const gpuarr_sort_row *row = &job->row;
    gpuarr_host_share(backend, (int)job->parts, select_in_parts, job, job->parts);
    uint64_t *best = (uint64_t *)job->scratch;
    for (int64_t part = 1; part < job->parts; part++)
        memmove(best + part * row->keep, job->scratch + part * job->room,
                (size_t)row->keep * sizeof *best);
    gpuarr_sort_words(row, best, job->parts * row->keep);
    row->sorter->unpack(&row->packing, row->results, best, row->keep);
}

static void find_indices(void *argument, int worker, int64_t first, int64_t end)
{
    const sort_job *job = argument;
    for (int64_t i = first; i < end; i++) {
        gpuarr_sort_row row = row_after(job->row, i);
        void *words = gpuarr_sorts_in_place(&row) ? row.results : job->scratch + worker * job->room;
        fit_packing(NULL, 1, &row);
        if (selects(&row)) {
            select_best(&row, 0, row.length, words);
        } else {
            row.sorter->pack(&row.packing, words, row.elements, 0, row.length);
            gpuarr_sort_words(&row, words, row.length);
        }
        row.sorter->unpack(&row.packing, row.results, words, row.keep);
    }
}

/* Words without indices don't depend on their row, so short rows are packed many at a time. They
 * are sorted out of turn, since a vector that overlaps one just stored has to wait for it. */
static void sort_elements(void *argument, int worker, int64_t first, int64_t end)
{
    const sort_job *job = argument;
    const gpuarr_sorter *sorter = job->row.sorter;
    const int64_t length = job->row.length, batch = gpuarr_most(BATCH / length, 1);
    for (; first < end; first += batch) {
        const int64_t count = gpuarr_least(batch, end - first) * length;
        const gpuarr_sort_row row = row_after(job->row, first);
        char *words = gpuarr_sorts_in_place(&row) ? row.results : job->scratch + worker * job->room;
        sorter->pack(&row.packing, words, row.elements, 0, count);
        for (int64_t lead = 0; lead < ROW_GAP * length && lead < count; lead += length)
            for (int64_t start = lead; start < count; start += ROW_GAP * length)
                sorter->sort(words + start * sorter->size, length);
        sorter->unpack(&row.packing, row.results, words, count);
    }
}

static gpuarr_status share_each_row(gpuarr_backend *backend, int threads, sort_job job,
                                    int64_t rows)
{
    const gpuarr_sort_row first = job.row;
    job.parts = gpuarr_least(threads, first.length / first.keep);
    for (int64_t i = 0; i < rows; i++) {
        job.row = row_after(first, i);
        fit_packing(backend, threads, &job.row);
        if (selects(&first))
            select_together(backend, &job);
        else
            GPUARR_TRY(gpuarr_host_sample_sort(backend, threads, &job.row));
    }
    return GPUARR_OK;
}

static gpuarr_sort_row first_row(const gpuarr_backend *backend, const gpuarr_sorting *sorting,
                                 const char *input, void *output)
{
    const gpuarr_loops *loops = gpuarr_loops_of(backend);
    const int size = gpuarr_dtypes[sorting->dtype].size;
    const int result_size = sorting->gives_indices ? (int)sizeof(int64_t) : size;
    return (gpuarr_sort_row){
        .sorter = result_size == sizeof(uint64_t) ? loops->sorter64 : loops->sorter32,
        .packing = {gpuarr_coding_to_sort(sorting), size,
                    .index_bits = sorting->gives_indices ? bits_in((uint64_t)sorting->length) : 0},
        .elements = input + sorting->offset * size,
        .results = output,
        .length = sorting->length,
        .keep = sorting->keep,
        .result_size = result_size,
    };
}

gpuarr_status gpuarr_host_sort(gpuarr_backend *backend, const gpuarr_sorting *request,
                               void *const *inputs, void *const *outputs)
{
    sort_job job = {.row = first_row(backend, request, inputs[0], outputs[0])};
    const int64_t rows = request->rows, length = request->length;
    int threads = gpuarr_host_threads_for(backend, (double)(rows * length) * ELEMENT_WORK);
    const bool shares_rows =
        threads > 1 && length >= LEAST_SHARED && rows < threads * ROWS_A_THREAD;
    if (!shares_rows)
        threads = (int)gpuarr_least(threads, rows);

    gpuarr_buffer *scratch = NULL;
    if (selects(&job.row) || (!shares_rows && !gpuarr_sorts_in_place(&job.row))) {
        job.room =
            ((selects(&job.row) ? 2 * request->keep : length) + BATCH) * job.row.sorter->size;
        scratch = gpuarr_pool_take(&backend->pool, threads * job.room);
        if (!scratch)
            return gpuarr_failure();
        job.scratch = scratch->memory;
    }
    gpuarr_status status = GPUARR_OK;
    if (shares_rows)
        status = share_each_row(backend, threads, job, rows);
    else
        gpuarr_host_share(backend, threads, request->gives_indices ? find_indices : sort_elements,
                          &job, rows);
    gpuarr_pool_give_all(scratch);
    return status;
}
