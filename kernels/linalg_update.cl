/* The step of an elimination that has most of its arithmetic: for each matrix of a batch,
 *
 *     to[i + j * pitch] = from[i + j * pitch] - the sum over k < depth of A(i, k) * B(k, j)
 *
 * where depth is at most BLOCK. `from` and `to` may be the same. A and B are both in `factors`,
 * with B(k, j) at k + j * pitch. A(i, k) is at i + k * pitch; but for a symmetric update it is
 * B(k, i), and tiles with i > j throughout are left out.
 *
 * A work-group has a SIDE by SIDE tile, and first loads its strips of A and B. A work-item has four
 * neighbouring j, and four i that are SIDE / 4 apart, so that neighbours read neighbouring memory.
 */

#define QUADS (SIDE / 4)

KERNEL void linalg_update(COMMON, global const real *from, global real *to,
                          global const real *factors, long from_offset, long to_offset,
                          long a_offset, long b_offset, long pitch, long area, long height,
                          long width, long depth, long is_symmetric)
{
    local real4 a[BLOCK][QUADS + 1], b[BLOCK][QUADS + 1];
    const uint down = (height + SIDE - 1) / SIDE, across = (width + SIDE - 1) / SIDE;
    const long strip = group_index() / down, matrix = strip / across;
    const long top = (group_index() - strip * down) * SIDE, left = (strip - matrix * across) * SIDE;
    if (group_index() >= groups || (is_symmetric && top > left))
        return;
    const int rows = min(height - top, (long)SIDE), columns = min(width - left, (long)SIDE);
    from += from_offset + matrix * area + left * pitch + top;
    to += to_offset + matrix * area + left * pitch + top;
    global const real *as = factors + a_offset + matrix * area + (is_symmetric ? top * pitch : top);
    global const real *bs = factors + b_offset + matrix * area + left * pitch;

    EACH_UNROLLED (e, BLOCK * SIDE) {
        const int j = e / BLOCK, k = e % BLOCK;
        const int i = is_symmetric ? j : e % SIDE, ak = is_symmetric ? k : e / SIDE;
        const long at = is_symmetric ? ak + i * pitch : i + ak * pitch;
        ((local real *)a[ak])[i % QUADS * 4 + i / QUADS] = i < rows && ak < depth ? as[at] : 0;
        ((local real *)b[k])[j] = j < columns && k < depth ? bs[k + j * pitch] : 0;
    }
    meet();

    EACH (e, QUADS * QUADS) {
        const int i = e % QUADS, j = e / QUADS * 4;
        if (j >= columns)
            continue;
        real4 sums[4];
#pragma unroll
        for (int c = 0; c < 4; c++) {
            global const real *x = from + (j + c) * pitch + i;
            const int end = j + c < columns ? rows - i : 0;
            sums[c] =
                (real4)(0 < end ? x[0] : 0, QUADS < end ? x[QUADS] : 0,
                        2 * QUADS < end ? x[2 * QUADS] : 0, 3 * QUADS < end ? x[3 * QUADS] : 0);
        }
        UNROLLED_FOR (int k = 0; k < BLOCK; k++) {
            const real4 x = -a[k][i], y = b[k][j / 4];
            sums[0] = fma(x, y.xxxx, sums[0]);
            sums[1] = fma(x, y.yyyy, sums[1]);
            sums[2] = fma(x, y.zzzz, sums[2]);
            sums[3] = fma(x, y.wwww, sums[3]);
        }
#pragma unroll
        for (int c = 0; c < 4; c++) {
            global real *x = to + (j + c) * pitch + i;
            const real results[] = {sums[c].x, sums[c].y, sums[c].z, sums[c].w};
#pragma unroll
            for (int r = 0; r < 4; r++)
                if (j + c < columns && i + r * QUADS < rows)
                    x[r * QUADS] = results[r];
        }
    }
    leave();
}
