/* C = A B, a tile of C for each work-group. This part follows epilogue.cl, and finds the tile.
 * One of the kernels that multiply follows it. The library defines:
 *
 *   REAL            the type of C: float or double
 *   HALVES          whether A and B are halves, and not of that type
 *   WIDTH           the elements of a vector
 *   ALIGNED         whether both factors consist of whole, aligned vectors
 *   TILE_M, TILE_N  the most rows and columns that a tile has */

/* Unlike a call of fma, this costs nothing on a device that has no fused multiply-add. */
#pragma OPENCL FP_CONTRACT ON

/* Tiles are numbered down bands of this many, so those in flight share both factors in cache. */
#define BAND 8

typedef REAL real;
typedef JOIN(REAL, WIDTH) realv;

/* What one load from a factor gives. */
#if ALIGNED
#define LOAD_WIDTH WIDTH
typedef realv load_type;
#else
#define LOAD_WIDTH 1
typedef real load_type;
#endif

typedef union {
    load_type whole;
    real at[LOAD_WIDTH];
} load;

#if HALVES
typedef ushort factor;
#define READ_ONE(from) vload_half(0, (global const half *)(from))
#define READ_VECTOR(from) vloada_half4(0, (global const half *)(from))
#else
typedef real factor;
#define READ_ONE(from) (*(from))
#define READ_VECTOR(from) (*(global const realv *)(from))
#endif

#if ALIGNED
#define READ READ_VECTOR
#else
#define READ READ_ONE
#endif

/* The rows of A, or the columns of B, that a tile needs. Both are lines that run along k. */
typedef struct {
    global const factor *first;
    long line_stride, k_stride; /* one of them is 1 */
    int lines;                  /* fewer than the tile has, at an edge */
} panel;

typedef struct {
    panel a, b;
    uint product, slice;
    long row, column; /* where it begins in its product */
    long from, depth; /* its part of k */
    idx top, left;    /* where it begins, as `put` counts */
} tile;

/* Each product has `down` by `across` tiles of `rows` by `columns`, and is cut along k into
 * `slices` of `slice_depth`. C has an m by n matrix for each slice of each product, of which
 * `before` belong to earlier launches. The batch has two axes; the inner has extent `inner`. */
#define PRODUCT_PARAMETERS                                                                         \
    long m, long n, long k, uint rows, uint columns, uint down, uint across, uint slices,          \
        long slice_depth, uint inner, long before, global const factor *restrict a, long a_offset, \
        long a_line, long a_k, long a_outer, long a_inner, global const factor *restrict b,        \
        long b_offset, long b_line, long b_k, long b_outer, long b_inner
#define PRODUCT_ARGUMENTS                                                                          \
    m, n, k, rows, columns, down, across, slices, slice_depth, inner, before, a, a_offset, a_line, \
        a_k, a_outer, a_inner, b, b_offset, b_line, b_k, b_outer, b_inner

INLINE tile find_tile(PRODUCT_PARAMETERS)
{
    /* There are fewer than 2^31 groups, so 32 bits will do for these divisions. */
    const uint group = (uint)group_index();
    const uint matrix = group / (down * across), place = group % (down * across);
    const uint band = place / across / BAND * BAND, in_band = place - band * across;
    const uint height = min(down - band, (uint)BAND);
    const long row = (long)(band + in_band % height) * rows;
    const long column = (long)(in_band / height) * columns;
    const uint product = matrix / slices, slice = matrix % slices;
    const long from = slice * slice_depth;

    a += a_offset + product / inner * a_outer + product % inner * a_inner;
    b += b_offset + product / inner * b_outer + product % inner * b_inner;
    return (tile){
        .a = {a + row * a_line + from * a_k, a_line, a_k, (int)min(m - row, (long)rows)},
        .b = {b + column * b_line + from * b_k, b_line, b_k, (int)min(n - column, (long)columns)},
        .product = product,
        .slice = slice,
        .row = row,
        .column = column,
        .from = from,
        .depth = min(k - from, slice_depth),
        .top = (idx)((before + matrix) * m + row),
        .left = (idx)column,
    };
}
