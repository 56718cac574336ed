/* Sorting and searching, as a back end is given them, and the order of elements. */
#ifndef GPUARR_IR_SORTING_H
#define GPUARR_IR_SORTING_H

#include "ir/dtype.h"

/* Sorts each row of a dense matrix of a type that is not complex. The one output is dense, and has
 * `keep` columns. Every extent is at least 1. */
typedef struct gpuarr_sorting {
    gpuarr_dtype dtype;
    int64_t offset, rows, length;
    bool gives_indices; /* as int64, the lowest first among equal elements; or else the elements */

    /* Elements come ascending and whole. Indices need not: */
    bool is_descending;
    int64_t keep;
} gpuarr_sorting;

/* Finds where each of `count` values, which are input 1, belongs among `length` sorted elements,
 * which are input 0. Both are dense, of one type, and not empty. The output is int64. */
typedef struct gpuarr_search {
    gpuarr_dtype dtype;
    int64_t offsets[2], length, count;
    bool is_right; /* after the elements that equal it, and not before them */
} gpuarr_search;

/* Back ends compare only keys: unsigned integers as wide as the elements, and in their order. A
 * coding makes a key of an element's bits in four steps, so one loop serves all types of a size. */
typedef struct gpuarr_coding {
    uint64_t positive, negative; /* 1. Flip one of these sets of bits, as the top bit says. */
    uint64_t bias;               /* 2. Subtract this, which takes negative NaNs round to the end. */
    uint64_t nan;                /* 3. Merge equal elements: cap the key at this, */
    uint64_t minus_zero, zero;   /*    and replace the first of these by the second. */
    uint64_t reverse;            /* 4. Flip these bits. */
} gpuarr_coding;

/* Equal elements get equal keys, as do all NaNs. For a complex type, this codes one part. */
gpuarr_coding gpuarr_coding_to_compare(gpuarr_dtype dtype);

/* The coding for a sorting. If that gives elements, steps 3 and 4 do nothing, so that the keys can
 * be decoded. Then -0 comes before 0, and a positive NaN before a negative one. */
gpuarr_coding gpuarr_coding_to_sort(const gpuarr_sorting *sorting);

/* The key of an element of `size` bytes. */
static inline uint64_t gpuarr_encode(const gpuarr_coding *coding, uint64_t bits, int size)
{
    const uint64_t flip = bits >> (8 * size - 1) ? coding->negative : coding->positive;
    uint64_t key = ((bits ^ flip) - coding->bias) & UINT64_MAX >> (64 - 8 * size);
    key = key < coding->nan ? key : coding->nan;
    return (key == coding->minus_zero ? coding->zero : key) ^ coding->reverse;
}

/* The bits of an element of `size` bytes. */
static inline uint64_t gpuarr_bits_at(const void *elements, int64_t index, int size)
{
    switch (size) {
    case 1:
        return ((const uint8_t *)elements)[index];
    case 2:
        return ((const uint16_t *)elements)[index];
    case 4:
        return ((const uint32_t *)elements)[index];
    default:
        return ((const uint64_t *)elements)[index];
    }
}

#endif
