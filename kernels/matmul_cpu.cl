/* A tile of a matrix product on a CPU, by one work-item.
 *
 * For each TILE_K of depth it packs the tile's rows of A into local memory, where they stay in the
 * second-level cache. Then it packs B a strip of ITEM_N columns at a time, which stays in the
 * first, and runs down the strip with ITEM_M rows of results in registers. Each such block is
 * summed from zero and then added to C, so rounding errors do not pile up along k. So the epilogue
 * must be a plain one. The library also defines TILE_K, ITEM_M and ITEM_N. */

#define VECTORS (ITEM_N / WIDTH)
#define LOAD JOIN(vload, WIDTH)
#define STORE JOIN(vstore, WIDTH)

/* Copies `width` lines of a panel, from `line` and `k` on, so that to[i * width + j] is element i
 * of line j. Lines past the panel's last are zero. */
INLINE void pack(local real *to, panel p, int line, int width, long k, long depth)
{
    global const real *from = p.first + line * p.line_stride + k * p.k_stride;
    const int lines = min(p.lines - line, width);
    if (lines == width && p.line_stride == 1) {
        for (long i = 0; i < depth; i++, from += p.k_stride, to += width) {
            for (int j = 0; j < width / WIDTH; j++)
                STORE(LOAD(j, from), j, to);
            for (int j = width / WIDTH * WIDTH; j < width; j++)
                to[j] = from[j];
        }
        return;
    }
    if (lines < width)
        for (long i = 0; i < depth * width; i++)
            to[i] = 0;
    for (int j = 0; j < lines; j++)
        for (long i = 0; i < depth; i++)
            to[i * width + j] = from[i * p.k_stride + j * p.line_stride];
}

/* Stores or adds the first `count` elements of `sum`, which may be none. */
INLINE void store(global real *to, realv sum, int count, bool add)
{
    if (count >= WIDTH) {
        STORE(add ? sum + LOAD(0, to) : sum, 0, to);
        return;
    }
    real elements[WIDTH];
    STORE(sum, 0, elements);
    for (int j = 0; j < count; j++)
        to[j] = add ? elements[j] + to[j] : elements[j];
}

INLINE void multiply(tile t, local real *stage, global real *first, long row_length)
{
    local real *const b = stage, *const a = stage + TILE_K * ITEM_N;
    for (long k = 0; k < t.depth; k += TILE_K) {
        const long depth = min(t.depth - k, (long)TILE_K);
        for (int row = 0; row < t.a.lines; row += ITEM_M)
            pack(a + row * depth, t.a, row, ITEM_M, k, depth);

        for (int column = 0; column < t.b.lines; column += ITEM_N) {
            pack(b, t.b, column, ITEM_N, k, depth);
            for (int row = 0; row < t.a.lines; row += ITEM_M) {
                local const real *rows = a + row * depth;
                local const realv *strip = (local const realv *)b;
                realv sums[ITEM_M * VECTORS] = {0};
#pragma unroll 4
                for (long i = 0; i < depth; i++, rows += ITEM_M, strip += VECTORS) {
                    UNROLL
                    for (int j = 0; j < ITEM_M * VECTORS; j++)
                        sums[j] += rows[j / VECTORS] * strip[j % VECTORS];
                }
                UNROLL
                for (int j = 0; j < ITEM_M * VECTORS; j++) {
                    const int r = row + j / VECTORS, c = column + j % VECTORS * WIDTH;
                    if (r < t.a.lines)
                        store(first + r * row_length + c, sums[j], t.b.lines - c, k > 0);
                }
            }
        }
    }
}

KERNEL void matmul(ulong groups, PRODUCT_PARAMETERS, EPILOGUE_PARAMETERS(restrict))
{
    local realv stage[TILE_K * (ITEM_N + TILE_M) / WIDTH];
    if (group_index() < groups) {
        const tile t = find_tile(PRODUCT_ARGUMENTS);
        multiply(t, (local real *)stage, out0 + (long)t.top * n + t.left, n);
    }
}
