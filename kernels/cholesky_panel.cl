/* Computes the BLOCK columns of L from `start` on, out of what is left of the matrix, and zeroes
 * their mirror image. Both are row-major.
 *
 * A work-group has the block on the diagonal, which each factors for itself, and one of the blocks
 * below. A work-item keeps ROWS neighbouring elements of a column in registers, or in a small group
 * of several columns. At each step one column is finished and goes to local memory, and the later
 * ones take a multiple of it off. The square roots wait until the end. */

#define COLUMNS (GROUP < BLOCK ? BLOCK / GROUP : 1)
#define ROWS (2 * BLOCK * BLOCK / GROUP / COLUMNS)

KERNEL void cholesky_panel(COMMON, global const real *left, global real *factor, long offset,
                           long n, long start, long across)
{
    local real finished[BLOCK][2 * BLOCK + 1];
    if (group_index() >= groups)
        return;
    const long matrix = group_index() / across, part = group_index() - matrix * across;
    const long height = n - start;
    const int width = min(height, (long)BLOCK);
    const int first_column = get_local_id(0) % BLOCK, first_row = get_local_id(0) / BLOCK * ROWS;
    left += offset + (matrix * n + start) * n + start;
    factor += (matrix * n + start) * n + start;

    real x[COLUMNS][ROWS];
    for (int s = 0; s < COLUMNS; s++) {
        UNROLLED_FOR (int r = 0; r < ROWS; r++) {
            const int c = first_column + s * GROUP, i = first_row + r;
            const long row = i < BLOCK ? i : i + part * BLOCK;
            x[s][r] = row < height && c <= i ? left[row * n + c] : 0;
        }
    }
    for (int j = 0; j < width; j++) {
        if (first_column == j % GROUP) {
            UNROLLED_FOR (int r = 0; r < ROWS; r++)
                finished[j][first_row + r] = x[COLUMNS > 1 ? j / GROUP : 0][r];
        }
        meet();
        for (int s = 0; s < COLUMNS; s++) {
            const int c = first_column + s * GROUP;
            if (c <= j)
                continue;
            /* A GPU's division is slow for 0, which is all that a column past the last has. */
            const real multiplier = (c < width ? finished[j][c] : 1) / finished[j][j];
            UNROLLED_FOR (int r = 0; r < ROWS; r++)
                x[s][r] = fma(-finished[j][first_row + r], multiplier, x[s][r]);
        }
    }

    for (int s = 0; s < COLUMNS && first_column + s * GROUP < width; s++) {
        const int c = first_column + s * GROUP;
        if (part == 0 && first_row == 0 && !(finished[c][c] > 0))
            report(ledger, entry, FLAW_BREAKDOWN, matrix * n + start + c);
        const real root = sqrt(finished[c][c]);
        UNROLLED_FOR (int r = 0; r < ROWS; r++) {
            const int i = first_row + r;
            const long row = i < BLOCK ? i : i + part * BLOCK;
            if (row < height && (i >= BLOCK || part == 0))
                factor[row * n + c] = i > c ? x[s][r] / root : i == c ? root : 0;
        }
    }
    EACH (e, height > BLOCK ? BLOCK * BLOCK : 0) {
        const long column = (part + 1) * BLOCK + e % BLOCK;
        if (column < height)
            factor[e / BLOCK * n + column] = 0;
    }
    leave();
}
