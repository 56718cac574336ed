/* Solves systems of at most BLOCK equations. A work-item has TILE right-hand sides, or columns of
 * an identity if `b` is NULL, and for each eliminates in its own copy of the matrix, in registers.
 * The last column there is the right-hand side, and an identity fills what a smaller system leaves.
 */

/* Every index is a constant once the loops are unrolled, so an exchange is a row of selections. */
INLINE void bring_up_pivot(real (*m)[BLOCK + 1], int k)
{
    int pivot = k;
    real largest = fabs(m[k][k]);
    UNROLLED_FOR (int i = k + 1; i < BLOCK; i++) {
        pivot = fabs(m[i][k]) > largest ? i : pivot;
        largest = fmax(largest, fabs(m[i][k]));
    }
    UNROLLED_FOR (int i = k + 1; i < BLOCK; i++) {
        UNROLLED_FOR (int j = 0; j <= BLOCK; j++) {
            const real top = m[k][j];
            m[k][j] = i == pivot ? m[i][j] : top;
            m[i][j] = i == pivot ? top : m[i][j];
        }
    }
}

/* Returns the first step whose pivot is within its own rounding, or BLOCK. */
INLINE int eliminate(real (*m)[BLOCK + 1])
{
    int lost = BLOCK;
    UNROLLED_FOR (int k = 0; k < BLOCK; k++) {
        bring_up_pivot(m, k);
        real rounding = 0;
        UNROLLED_FOR (int j = 0; j < k; j++)
            rounding += PIVOT_MARGIN * EPSILON * fabs(m[k][j] * m[j][k]);
        lost = fabs(m[k][k]) > rounding ? lost : min(lost, k);
        UNROLLED_FOR (int i = k + 1; i < BLOCK; i++) {
            m[i][k] /= m[k][k];
            UNROLLED_FOR (int j = k + 1; j <= BLOCK; j++)
                m[i][j] = fma(-m[i][k], m[k][j], m[i][j]);
        }
    }
    return lost;
}

KERNEL void lu_small(COMMON, global const real *a, global const real *b, global real *output,
                     long a_offset, long b_offset, long count, long n, long sides)
{
    for (int turn = 0; turn < TILE; turn++) {
        const long task = (group_index() * GROUP + get_local_id(0)) * TILE + turn;
        if (group_index() >= groups || task >= count * sides)
            return;
        const long matrix = task / sides, side = task - matrix * sides;
        const long column = matrix * n * sides + side;
        real m[BLOCK][BLOCK + 1];
        int flawed = -1;
        bool is_side_finite = true;
        UNROLLED_FOR (int i = BLOCK - 1; i >= 0; i--) {
            UNROLLED_FOR (int j = BLOCK - 1; j >= 0; j--) {
                m[i][j] = i < n && j < n ? a[a_offset + (matrix * n + i) * n + j] : i == j;
                flawed = isfinite(m[i][j]) ? flawed : i * (int)n + j;
            }
            m[i][BLOCK] = i >= n ? 0 : b ? b[b_offset + column + i * sides] : i == side;
            is_side_finite &= isfinite(m[i][BLOCK]);
        }

        const int lost = eliminate(m);
        UNROLLED_FOR (int k = BLOCK - 1; k >= 0; k--) {
            if (k >= n)
                continue;
            const real x = m[k][BLOCK] / m[k][k];
            output[column + k * sides] = x;
            UNROLLED_FOR (int i = 0; i < k; i++)
                m[i][BLOCK] = fma(-m[i][k], x, m[i][BLOCK]);
        }

        if (flawed >= 0 && side == 0)
            report(ledger, entry, FLAW_MATRIX, matrix * n * n + flawed);
        if (!is_side_finite)
            report(ledger, entry, FLAW_SIDES, matrix);
        if (lost < n && side == 0)
            report(ledger, entry, FLAW_BREAKDOWN, matrix * n + lost);
    }
}
