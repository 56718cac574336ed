/* C = A B, a tile of C for each work-group. This part follows epilogue.cl, and finds the tile;
 * matmul_gpu.cl or matmul_cpu.cl follows it, and multiplies. The library defines:
 *
 *   REAL            float or double
 *   WIDTH           the elements of a vector
 *   TILE_M, TILE_N  the most rows and columns that a tile has
 *   TILE_K          how much of k is in local memory at a time
 *   ITEM_M, ITEM_N  the results that a work-item keeps in registers
 *   STAGE           the elements of local memory */

/* Unlike a call of fma, this costs nothing on a device that has no fused multiply-add. */
#pragma OPENCL FP_CONTRACT ON

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* Tiles are numbered down bands of this many, so those in flight share both factors in cache. */
#define BAND 8

typedef REAL real;
typedef JOIN(REAL, WIDTH) realv;

/* The rows of A, or the columns of B, that a tile needs. Both are lines that run along k. */
typedef struct {
    global const real *first;
    long line_stride, k_stride; /* one of them is 1 */
    int lines;                  /* fewer than the tile has, at an edge */
} panel;

typedef struct {
    panel a, b;
    long depth;
    long row, column; /* of its first result, as `put` counts them */
} tile;

INLINE void multiply(tile t, local real *stage, EPILOGUE_PARAMETERS());

/* Each product has `down` by `across` tiles of `rows` by `columns`, and is cut along k into
 * `slices` of `slice_depth`. C has an m by n matrix for each slice of each product. The batch has
 * two axes, of which the inner has extent `inner`. */
KERNEL void matmul(ulong groups, long m, long n, long k, uint rows, uint columns, uint down,
                   uint across, uint slices, long slice_depth, uint inner,
                   global const real *restrict a, long a_offset, long a_line, long a_k,
                   long a_outer, long a_inner, global const real *restrict b, long b_offset,
                   long b_line, long b_k, long b_outer, long b_inner, long first_row,
                   EPILOGUE_PARAMETERS(restrict))
{
    local realv stage[STAGE / WIDTH];
    if (group_index() >= groups)
        return;

    /* There are fewer than 2^31 groups, so 32 bits will do for these divisions. */
    const uint group = (uint)group_index();
    const uint matrix = group / (down * across), place = group % (down * across);
    const uint band = place / across / BAND * BAND, in_band = place - band * across;
    const uint height = min(down - band, (uint)BAND);
    const long row = (long)(band + in_band % height) * rows;
    const long column = (long)(in_band / height) * columns;
    const uint product = matrix / slices;
    const long from = matrix % slices * slice_depth;

    a += a_offset + product / inner * a_outer + product % inner * a_inner;
    b += b_offset + product / inner * b_outer + product % inner * b_inner;
    const tile t = {
        .a = {a + row * a_line + from * a_k, a_line, a_k, (int)min(m - row, (long)rows)},
        .b = {b + column * b_line + from * b_k, b_line, b_k, (int)min(n - column, (long)columns)},
        .depth = min(k - from, slice_depth),
        .row = first_row + matrix * m + row,
        .column = column,
    };
    multiply(t, (local real *)stage, EPILOGUE);
}
