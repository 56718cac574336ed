/* What the kernels of a sparse product share. lib/ir/sparse_product.h explains the path, and its
 * spans, pieces and carries. The library defines:
 *
 *   VALUE   the type of the elements
 *   STRIP   a vector of as many neighbouring columns of the result as a work-item computes
 *   INDEX   the type of the indices, without its sign
 *   SPAN    the steps in a span
 *
 * The dense input, the results and the carries are counted in strips. */
#pragma OPENCL FP_CONTRACT ON

#define PRODUCT_PARAMETERS                                                                       \
    global const VALUE *restrict values, ulong values_start, global const STRIP *restrict dense, \
        ulong dense_start, global const INDEX *restrict offsets, ulong offsets_start,            \
        global const INDEX *restrict columns, ulong columns_start,                               \
        global const INDEX *restrict splits, ulong splits_start, long stride, ulong strips,      \
        ulong steps, ulong piece_spans, global STRIP *restrict results,                          \
        global STRIP *restrict carries

typedef struct {
    INDEX row, entry;
} place;

/* Where a span begins. Any that is past the last begins at the end of the path. */
INLINE place start_of(global const INDEX *splits, ulong steps, ulong span)
{
    const INDEX row = splits[min(span, (steps + SPAN - 1) / SPAN)];
    return (place){row, min(span * SPAN, steps) - row};
}
