/* The host sorts words: unsigned integers of 32 or 64 bits, which stand for elements. There is a
 * table of loops for each width and instruction set. */
#ifndef GPUARR_HOST_SORTER_H
#define GPUARR_HOST_SORTER_H

#include "host/macros.h"
#include "ir/sorting.h"

/* A word is (key - least) >> shift, followed by `index_bits` of the element's index. With an index
 * no two words are equal, so any way of sorting them is stable. */
typedef struct gpuarr_packing {
    gpuarr_coding coding;
    int size; /* of an element */
    uint64_t least;
    int shift, index_bits;
} gpuarr_packing;

static inline uint64_t gpuarr_index_mask(const gpuarr_packing *packing)
{
    return (UINT64_C(1) << packing->index_bits) - 1;
}

typedef struct gpuarr_sorter {
    int size; /* of a word */

    /* Makes words of `count` elements, from index `first` on. */
    void (*pack)(const gpuarr_packing *packing, void *words, const void *elements, int64_t first,
                 int64_t count);

    /* Gives back the indices, if the words have any, or else the elements. The results may be in
     * the words' place if they are as wide. */
    void (*unpack)(const gpuarr_packing *packing, void *results, const void *words, int64_t count);

    /* Widens a range, from range[0] to range[1], so that it holds the words. */
    void (*cover)(uint64_t range[2], const void *words, int64_t count);

    /* Moves the words that are at most `pivot` to the front, and returns how many they are. */
    int64_t (*partition)(void *words, int64_t count, uint64_t pivot);

    void (*sort)(void *words, int64_t count);
} gpuarr_sorter;

extern const gpuarr_sorter FOR_ISA(gpuarr_sorter32), FOR_ISA(gpuarr_sorter64);

#endif
