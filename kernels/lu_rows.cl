/* Finishes the BLOCK rows from `start` on, with a column for each work-item.
 *
 * On the way down, the columns beside a panel get its exchanges of rows, and those on its right are
 * divided by its unit lower triangle. On the way back up `pivots` is NULL, and the right-hand sides
 * are divided by the upper triangle. That is the same with the rows in reverse. */

/* Which row ends up as `row`. */
INLINE int source_of(local const int *pivots, int width, int row)
{
    for (int j = width - 1; j >= 0; j--)
        row = row == j ? pivots[j] : row == pivots[j] ? j : row;
    return row;
}

/* Solves L y = x in place. Each element has its products taken off in order, as in the other steps
 * of the elimination, so rows that are equal cancel exactly. */
INLINE void substitute(local real (*triangle)[BLOCK + 1], int width, bool is_unit, real *x)
{
    UNROLLED_FOR (int k = 0; k < BLOCK; k++) {
        if (!is_unit && k < width)
            x[k] /= triangle[k][k];
        UNROLLED_FOR (int i = k + 1; i < BLOCK; i++)
            x[i] = fma(-triangle[i][k], x[k], x[i]);
    }
}

KERNEL void lu_rows(COMMON, global real *scratch, global const int *pivots, long n, long sides,
                    long pitch, long start, long columns)
{
    local real triangle[BLOCK][BLOCK + 1];
    local int exchanged[BLOCK], sources[2 * BLOCK]; /* of these rows, and of those exchanged */
    if (group_index() >= groups)
        return;
    const long across = (columns + GROUP - 1) / GROUP, matrix = group_index() / across;
    const int width = min(n - start, (long)BLOCK);
    const bool is_down = pivots != 0;
    global real *rows = scratch + matrix * (n + sides) * pitch + start;

    EACH (j, width)
        exchanged[j] = is_down ? pivots[matrix * BLOCK + j] : j;
    EACH_UNROLLED (e, BLOCK * BLOCK) {
        const int i = e % BLOCK, k = e / BLOCK;
        const int row = is_down ? i : width - 1 - i, column = is_down ? k : width - 1 - k;
        triangle[i][k] = i < width && i >= k ? rows[(start + column) * pitch + row] : 0;
    }
    meet();
    EACH (e, 2 * BLOCK) {
        const int j = e % BLOCK;
        if (j < width)
            sources[e] = !is_down ? width - 1 - j
                                  : source_of(exchanged, width, e < BLOCK ? j : exchanged[j]);
    }
    meet();

    const long index = (group_index() - matrix * across) * GROUP + get_local_id(0);
    if (index < columns) {
        global real *column = rows + (index + (!is_down ? n : index < start ? 0 : width)) * pitch;
        real x[BLOCK], displaced[BLOCK];
        UNROLLED_FOR (int j = 0; j < BLOCK; j++) {
            x[j] = j < width ? column[sources[j]] : 0;
            displaced[j] = j < width && exchanged[j] >= width ? column[sources[BLOCK + j]] : 0;
        }
        UNROLLED_FOR (int j = 0; j < BLOCK; j++)
            if (j < width && exchanged[j] >= width)
                column[exchanged[j]] = displaced[j];
        if (!is_down || index >= start)
            substitute(triangle, width, is_down, x);
        UNROLLED_FOR (int j = 0; j < BLOCK; j++)
            if (j < width)
                column[is_down ? j : width - 1 - j] = x[j];
    }
    leave();
}
