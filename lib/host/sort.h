/* What the host's ways of sorting share. */
#ifndef GPUARR_HOST_SORT_H
#define GPUARR_HOST_SORT_H

#include "host/host.h"
#include "host/sorter.h"

/* A row that is to be sorted, or its first `keep` indices found. */
typedef struct gpuarr_sort_row {
    const gpuarr_sorter *sorter;
    gpuarr_packing packing;
    const void *elements;
    char *results;
    int64_t length, keep;
    int result_size;
} gpuarr_sort_row;

/* Puts some of a row's words in the order of their elements. */
void gpuarr_sort_words(const gpuarr_sort_row *row, void *words, int64_t count);

/* The greatest word whose element may come before that of `word`. */
static inline uint64_t gpuarr_last_tie(const gpuarr_sort_row *row, uint64_t word)
{
    return row->packing.shift > 0 ? word | gpuarr_index_mask(&row->packing) : word;
}

/* Whether a row's results have room for its words. */
static inline bool gpuarr_sorts_in_place(const gpuarr_sort_row *row)
{
    return row->result_size == row->sorter->size && row->keep == row->length;
}

/* Sorts one long row on several threads. */
gpuarr_status gpuarr_host_sample_sort(gpuarr_backend *backend, int threads,
                                      const gpuarr_sort_row *row);

#endif
