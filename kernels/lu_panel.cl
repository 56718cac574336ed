/* Factors a panel, the BLOCK columns from `start` on, with partial pivoting. A work-group has one
 * matrix, and takes the columns in turn, in Crout's order:
 *
 *  1. each work-item brings its real4s of the column up to date, and finds the largest element;
 *  2. the largest of those is the pivot, whose row changes places with the diagonal's;
 *  3. that row is brought up to date, and kept in local memory for the later columns.
 *
 * A column is divided by its pivot in the next one's step 1. One compute unit does all the reading,
 * so each STRIP of columns takes off its products with the earlier strips at once, and step 1 then
 * reads only its own strip. Rows count from `start`. */

#define STRIP (BLOCK < 8 ? BLOCK : 8)

typedef local real (*first_rows)[BLOCK + 1]; /* multipliers, and from the diagonal on U */

/* `x` from row j down, and `old` above. */
INLINE real4 from_row(int j, int q, real4 x, real4 old)
{
    const int above = j - 4 * q;
    return (real4)(above > 0 ? old.x : x.x, above > 1 ? old.y : x.y, above > 2 ? old.z : x.z,
                   above > 3 ? old.w : x.w);
}

/* For the strip that begins at column j. `row` points to four rows, all from j down. */
INLINE void update_strip(global real4 *row, long pitch, int j, int width, first_rows upper)
{
    real4 x[STRIP];
    UNROLLED_FOR (int c = 0; c < STRIP; c++)
        x[c] = j + c < width ? row[(j + c) * pitch] : 0;
    for (int first = 0; first < j; first += 4) {
        UNROLLED_FOR (int k = first; k < first + 4; k++) {
            const real4 multipliers = -row[k * pitch];
            UNROLLED_FOR (int c = 0; c < STRIP; c++)
                x[c] = fma(multipliers, (real4)upper[k][min(j + c, width - 1)], x[c]);
        }
    }
    UNROLLED_FOR (int c = 0; c < STRIP; c++)
        if (j + c < width)
            row[(j + c) * pitch] = x[c];
}

/* Step 1 for real4 q of column j, which it returns. Past the last there is only the division. */
INLINE real4 update_column(global real4 *row, long pitch, int q, int j, int width, first_rows upper)
{
    const int done = j % STRIP; /* columns of this strip */
    real4 old = j < width ? row[j * pitch] : 0, earlier[STRIP - 1], last = 0;
    UNROLLED_FOR (int k = 0; k < STRIP - 2; k++)
        earlier[k] = k + 1 < done ? row[(j - done + k) * pitch] : 0;
    if (j > 0) {
        const real4 undivided = row[(j - 1) * pitch];
        last = undivided / upper[j - 1][j - 1];
        row[(j - 1) * pitch] = from_row(j, q, last, undivided);
    }
    if (j == 0 || j == width)
        return old;
    if (done == 0) {
        update_strip(row, pitch, j, width, upper);
        return row[j * pitch];
    }
    real4 x = old;
    UNROLLED_FOR (int k = 0; k < STRIP - 2; k++)
        if (k + 1 < done)
            x = fma(-earlier[k], (real4)upper[j - done + k][j], x);
    x = fma(-last, (real4)upper[j - 1][j], x);
    row[j * pitch] = from_row(j, q, x, old);
    return x;
}

/* The leading bits of a magnitude, and under them the work-item that has it. So the pivot is only
 * within 0.1% of the largest element, which is as stable. Nothing but 0 ties with 0. */
INLINE uint bid_for(real size)
{
#if DOUBLES
    const uint bits = as_ulong(size) >> 32;
#else
    const uint bits = as_uint(size);
#endif
    return max(bits / GROUP, (uint)(size > 0)) * GROUP + (GROUP - 1 - get_local_id(0));
}

/* `pivots` gets the row that each of the panel's first rows has changed places with. */
KERNEL void lu_panel(COMMON, global real *scratch, global int *pivots, long n, long sides,
                     long pitch, long start)
{
    local real upper[BLOCK][BLOCK + 1];
    local uint bids[BLOCK + 1];
    local int candidates[GROUP];
    if (group_index() >= groups)
        return;
    global real *panel = scratch + (group_index() * (n + sides) + start) * pitch + start;
    const int height = n - start, width = min(height, BLOCK), quads = (height + 3) / 4;
    EACH (j, BLOCK + 1)
        bids[j] = 0;
    meet();

    for (int j = 0;; j++) {
        real largest = 0;
        int candidate = j;
        for (int q = j / 4 + get_local_id(0); q < quads; q += GROUP) {
            const real4 x = update_column((global real4 *)panel + q, pitch / 4, q, j, width, upper);
            const real4 size = from_row(j, q, fabs(x), 0);
            const real sizes[] = {size.x, size.y, size.z, size.w};
#pragma unroll
            for (int r = 0; r < 4; r++) {
                const bool wins = sizes[r] > largest && 4 * q + r < height;
                largest = wins ? sizes[r] : largest;
                candidate = wins ? 4 * q + r : candidate;
            }
        }
        candidates[get_local_id(0)] = candidate;
        atomic_max(&bids[j], bid_for(largest));
        meet_globally();
        if (j == width)
            break;

        EACH (c, width) {
            const int pivot = candidates[GROUP - 1 - bids[j] % GROUP];
            const real x = panel[c * pitch + pivot];
            panel[c * pitch + pivot] = panel[c * pitch + j];
            upper[j][c] = x;
            if (c == 0)
                pivots[group_index() * BLOCK + j] = pivot;
        }
        meet();

        EACH (c, width) {
            const int first = c / STRIP == j / STRIP ? j - j % STRIP : 0, end = c > j ? j : 0;
            real x = upper[j][c];
            UNROLLED_FOR (int k = 0; k < BLOCK - 1; k++)
                if (k >= first && k < end)
                    x = fma(-upper[j][k], upper[k][c], x);
            if (c > j)
                upper[j][c] = x;
            panel[c * pitch + j] = x;
        }
        meet_globally();
    }
    leave();
}
