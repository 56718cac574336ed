/* Sorting one row on several threads, in two passes over memory. A sample gives the splitters that
 * divide the words into buckets of about one size. First each block of the row is packed, and
 * partitioned by them while it is in the cache. Then each bucket is gathered from all the blocks,
 * sorted and unpacked. */
#include <string.h>

#include "base/arith.h"
#include "host/sort.h"

enum {
    BLOCK_BYTES = 1 << 18,
    MOST_BUCKETS = 256,
    TASKS_A_THREAD = 4,
    SAMPLES_A_BUCKET = 16
};

typedef struct sample_sort {
    const gpuarr_sort_row *row;
    int64_t block_size, blocks, buckets;
    uint64_t splitters[MOST_BUCKETS]; /* the greatest word that may go to each bucket */
    int64_t *bounds;                  /* for each block, where its buckets begin, and its size */
    char *parted, *gathered;          /* words */
} sample_sort;

static void choose_splitters(sample_sort *job)
{
    const gpuarr_sort_row *row = job->row;
    const int size = row->sorter->size;
    const int64_t count = job->buckets * SAMPLES_A_BUCKET, gap = row->length / count;
    char *samples = job->parted;
    for (int64_t i = 0; i < count; i++) {
        /* Evenly spaced samples could all meet one phase of a period. */
        const int64_t jitter = (int64_t)((uint64_t)i * UINT64_C(0x9E3779B97F4A7C15) >> 24) % gap;
        row->sorter->pack(&row->packing, samples + i * size, row->elements, i * gap + jitter, 1);
    }
    row->sorter->sort(samples, count);
    for (int64_t i = 0; i < job->buckets; i++)
        job->splitters[i] =
            gpuarr_last_tie(row, gpuarr_bits_at(samples, (i + 1) * SAMPLES_A_BUCKET - 1, size));
}

static void part_blocks(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const sample_sort *job = argument;
    const gpuarr_sort_row *row = job->row;
    const gpuarr_sorter *sorter = row->sorter;
    for (int64_t block = first; block < end; block++) {
        const int64_t start = block * job->block_size;
        char *words = job->parted + start * sorter->size;
        int64_t *bounds = job->bounds + block * (job->buckets + 1);
        bounds[0] = 0;
        bounds[job->buckets] = gpuarr_least(job->block_size, row->length - start);
        sorter->pack(&row->packing, words, row->elements, start, bounds[job->buckets]);
        for (int64_t half = job->buckets / 2; half > 0; half /= 2) {
            for (int64_t middle = half; middle < job->buckets; middle += 2 * half) {
                const int64_t low = bounds[middle - half], high = bounds[middle + half];
                bounds[middle] = low + sorter->partition(words + low * sorter->size, high - low,
                                                         job->splitters[middle - 1]);
            }
        }
    }
}

static void sort_buckets(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const sample_sort *job = argument;
    const gpuarr_sort_row *row = job->row;
    const int size = row->sorter->size;
    int64_t start = 0;
    for (int64_t block = 0; block < job->blocks; block++)
        start += job->bounds[block * (job->buckets + 1) + first];

    for (int64_t bucket = first; bucket < end && start < row->keep; bucket++) {
        char *words = job->gathered + start * size;
        int64_t count = 0;
        for (int64_t block = 0; block < job->blocks; block++) {
            const int64_t *bounds = job->bounds + block * (job->buckets + 1) + bucket;
            memcpy(words + count * size, job->parted + (block * job->block_size + bounds[0]) * size,
                   (size_t)((bounds[1] - bounds[0]) * size));
            count += bounds[1] - bounds[0];
        }
        gpuarr_sort_words(row, words, count);
        row->sorter->unpack(&row->packing, row->results + start * row->result_size, words,
                            gpuarr_least(count, row->keep - start));
        start += count;
    }
}

gpuarr_status gpuarr_host_sample_sort(gpuarr_backend *backend, int threads,
                                      const gpuarr_sort_row *row)
{
    const int64_t bytes = row->length * row->sorter->size;
    const int64_t tasks = gpuarr_most(gpuarr_div_up(bytes, BLOCK_BYTES), threads * TASKS_A_THREAD);
    sample_sort job = {.row = row,
                       .block_size = gpuarr_div_up(row->length, tasks),
                       .buckets = gpuarr_least(gpuarr_pow2_down(tasks), MOST_BUCKETS)};
    job.blocks = gpuarr_div_up(row->length, job.block_size);

    const bool is_in_place = gpuarr_sorts_in_place(row);
    const int64_t bounds_bytes = job.blocks * (job.buckets + 1) * (int64_t)sizeof *job.bounds;
    gpuarr_buffer *scratch =
        gpuarr_pool_take(&backend->pool, bounds_bytes + (is_in_place ? 1 : 2) * bytes);
    if (!scratch)
        return gpuarr_failure();
    job.bounds = scratch->memory;
    job.parted = (char *)scratch->memory + bounds_bytes;
    job.gathered = is_in_place ? row->results : job.parted + bytes;

    choose_splitters(&job);
    gpuarr_host_share(backend, threads, part_blocks, &job, job.blocks);
    gpuarr_host_share(backend, threads, sort_buckets, &job, job.buckets);
    gpuarr_pool_give(scratch);
    return GPUARR_OK;
}
