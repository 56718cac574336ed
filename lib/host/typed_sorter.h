/* The sorter for words of WORD_BITS and the instruction set ISA: its packing, and its table. */
#include "host/quicksort.h"
#include "host/sorter.h"

/* gpuarr_encode in the arithmetic of words, and with `size` a constant, to be vectorised. */
INLINE void pack_sized(gpuarr_packing how, word *words, const void *elements, int64_t first,
                       int64_t count, int size)
{
    const word ones = LAST_WORD >> (WORD_BITS - 8 * size);
    const word positive = (word)how.coding.positive, negative = (word)how.coding.negative;
    const word nan = (word)how.coding.nan, zero = (word)how.coding.zero;
    const word index_mask = WORD_BITS == 64 ? (word)gpuarr_index_mask(&how) : 0;
    SIMD for (int64_t i = 0; i < count; i++)
    {
        const word bits = (word)gpuarr_bits_at(elements, first + i, size);
        word key =
            ((bits ^ (bits > ones / 2 ? negative : positive)) - (word)how.coding.bias) & ones;
        key = key < nan ? key : nan;
        key = (key == (word)how.coding.minus_zero ? zero : key) ^ (word)how.coding.reverse;
        words[i] = (key - (word)how.least) >> how.shift << how.index_bits |
                   ((word)(first + i) & index_mask);
    }
}

static void pack(const gpuarr_packing *packing, void *words, const void *elements, int64_t first,
                 int64_t count)
{
    if (packing->size == 1)
        pack_sized(*packing, words, elements, first, count, 1);
    else if (packing->size == 2)
        pack_sized(*packing, words, elements, first, count, 2);
    else if (packing->size == 4)
        pack_sized(*packing, words, elements, first, count, 4);
    else
        pack_sized(*packing, words, elements, first, count, sizeof(word));
}

INLINE void decode(gpuarr_coding how, void *elements, const word *words, int64_t count, int size)
{
    const word top = (word)1 << (8 * size - 1);
    const word positive = (word)how.positive, negative = (word)how.negative;
    SIMD for (int64_t i = 0; i < count; i++)
    {
        const word flipped = words[i] + (word)how.bias;
        const word bits = flipped ^ (flipped & top ? positive : negative);
        if (size == 1)
            ((uint8_t *)elements)[i] = (uint8_t)bits;
        else if (size == 2)
            ((uint16_t *)elements)[i] = (uint16_t)bits;
        else
            ((word *)elements)[i] = bits;
    }
}

static void unpack(const gpuarr_packing *packing, void *results, const void *words, int64_t count)
{
    const word index_mask = (word)gpuarr_index_mask(packing);
    if (index_mask) {
        SIMD for (int64_t i = 0; i < count; i++)((int64_t *)results)[i] =
            (int64_t)(((const word *)words)[i] & index_mask);
    } else if (packing->size == 1) {
        decode(packing->coding, results, words, count, 1);
    } else if (packing->size == 2) {
        decode(packing->coding, results, words, count, 2);
    } else {
        decode(packing->coding, results, words, count, sizeof(word));
    }
}

/* NOLINTNEXTLINE(misc-definitions-in-headers): each file that includes this gives another name. */
const gpuarr_sorter FOR_ISA(JOIN(gpuarr_sorter, WORD_BITS)) = {sizeof(word), pack,      unpack,
                                                               cover,        partition, sort};
