/* A tile of a filter on a GPU, by a work-group. The library also defines:
 *
 *   ITEM_Y, ITEM_X    the neighbouring windows whose sums a work-item keeps in registers
 *   BLOCK_Y, BLOCK_X  the most taps that the group takes at a time
 *
 * For each block of taps, the group stages the weights and all the pixels under them in local
 * memory. A work-item then reads each row of its own pixels once, as vectors, and keeps ITEM_Y such
 * rows in registers while the block's rows of taps go by:
 *
 *        <------ TILE_X ------><BLOCK_X>
 *        a a a a b b b b c c c c . . . .        a's windows reach over b's, d's and e's pixels
 *        a a a a b b b b c c c c . . . .
 *        d d d d e e e e f f f f . . . .
 *        d d d d e e e e f f f f . . . .
 *        . . . . . . . . . . . . . . . .
 *
 * The results go out through local memory, so that neighbours store neighbours. */

#define DOWN (TILE_Y / ITEM_Y)
#define ACROSS (TILE_X / ITEM_X)
#define HEIGHT (TILE_Y + BLOCK_Y - 1)
#define PITCH (TILE_X + BLOCK_X)
#define WEIGHTS (HEIGHT * PITCH) /* where they are staged */
#define FLAG (WEIGHTS + BLOCK_Y * BLOCK_X)
#define LOADS_Y ((HEIGHT + DOWN - 1) / DOWN)
#define LOADS_X ((PITCH + ACROSS - 1) / ACROSS)
#define SEEN ((ITEM_X + BLOCK_X) / 4)

typedef JOIN(ELEMENT, 4) vector;

typedef union {
    vector whole;
    ELEMENT at[4];
} lanes;

/* Whether a work-item's load (i, j) has a place on the stage. Most are known to at compile time. */
INLINE bool has_place(int i, int j)
{
    return ((i + 1) * DOWN <= HEIGHT || get_local_id(0) / ACROSS + i * DOWN < HEIGHT) &&
           ((j + 1) * ACROSS <= PITCH || get_local_id(0) % ACROSS + j * ACROSS < PITCH);
}

/* Stages the block whose first tap is given, with zeros where there is no pixel. All the loads are
 * in flight before the first store. */
INLINE void stage_block(const tile *t, local ELEMENT *stage, INDEX tap_y, INDEX tap_x, int rows,
                        int columns)
{
    const int down = get_local_id(0) / ACROSS, across = get_local_id(0) % ACROSS;
    const INDEX top = t->row + tap_y - t->y.padding + down;
    const INDEX left = t->column + tap_x - t->x.padding + across;
    ELEMENT loaded[LOADS_Y][LOADS_X];
    UNROLL
    for (int i = 0; i < LOADS_Y; i++) {
        const INDEX row = top + i * DOWN;
        const bool has_row = is_below(row, t->y.pixels) && down + i * DOWN < TILE_Y + rows - 1;
        global const ELEMENT *line = t->pixels + (has_row ? row : 0) * t->x.pixels + left;
        UNROLL
        for (int j = 0; j < LOADS_X; j++) {
            const bool has_pixel = has_row & is_below(left + j * ACROSS, t->x.pixels);
            loaded[i][j] = (has_pixel & has_place(i, j)) ? line[j * ACROSS] : 0;
        }
    }
    for (int i = get_local_id(0); i < BLOCK_Y * BLOCK_X; i += GROUP) {
        const int r = i / BLOCK_X, s = i % BLOCK_X;
        stage[WEIGHTS + i] = r < rows && s < columns ? weight_at(t, tap_y + r, tap_x + s) : 0;
    }
    UNROLL
    for (int k = 0; k < LOADS_Y * LOADS_X; k++) {
        const int i = k / LOADS_X, j = k % LOADS_X;
        if (has_place(i, j))
            stage[(down + i * DOWN) * PITCH + across + j * ACROSS] = loaded[i][j];
    }
}

/* Missing taps are skipped, since a weight of 0 would spread a NaN. Each block has sums of its own,
 * which keeps the error of a long one small. */
INLINE void add_block(ELEMENT totals[ITEM_Y][ITEM_X], local const vector *pixels,
                      local const vector *staged_weights, int rows, int columns)
{
    ELEMENT sums[ITEM_Y][ITEM_X] = {{0}};
    lanes seen[ITEM_Y + BLOCK_Y - 1][SEEN];
    UNROLL
    for (int row = 0; row < ITEM_Y + BLOCK_Y - 1; row++) {
        const int r = row - (ITEM_Y - 1);
        UNROLL
        for (int v = 0; v < SEEN; v++)
            seen[row][v].whole = pixels[row * PITCH / 4 + v];
        if (r < 0 || r >= rows)
            continue;
        lanes weights[BLOCK_X / 4];
        UNROLL
        for (int v = 0; v < BLOCK_X / 4; v++)
            weights[v].whole = staged_weights[r * BLOCK_X / 4 + v];
        UNROLL
        for (int s = 0; s < BLOCK_X; s++) {
            if (s >= columns)
                continue;
            UNROLL
            for (int k = 0; k < ITEM_Y * ITEM_X; k++) {
                const int i = k / ITEM_X, j = k % ITEM_X;
                sums[i][j] += weights[s / 4].at[s % 4] * seen[r + i][(s + j) / 4].at[(s + j) % 4];
            }
        }
    }
    UNROLL
    for (int k = 0; k < ITEM_Y * ITEM_X; k++)
        totals[k / ITEM_X][k % ITEM_X] += sums[k / ITEM_X][k % ITEM_X];
}

/* The window of a work-item's result number k, as it is stored. False if there is none. */
INLINE bool find_window(const tile *t, int k, INDEX *row, INDEX *column)
{
    *row = t->row + get_local_id(0) / ACROSS + k / ITEM_X * DOWN;
    *column = t->column + get_local_id(0) % ACROSS + k % ITEM_X * ACROSS;
    return *row < t->y.windows && *column < t->x.windows;
}

/* Whether the tile's draft leaves anything to compute. It is the same for the whole group. */
INLINE bool is_needed(const tile *t, local int *flag)
{
    if (get_local_id(0) == 0)
        *flag = 0;
    meet();
    for (int k = 0; k < ITEM_Y * ITEM_X; k++) {
        INDEX row, column;
        if (find_window(t, k, &row, &column) && !is_finite(t->draft[row * t->x.windows + column]))
            atomic_or(flag, 1);
    }
    meet();
    return *flag != 0;
}

/* An infinite weight makes NaN of a staged zero. So where a window that overhangs has given NaN,
 * this sums it again with only the taps that have a pixel. */
INLINE ELEMENT without_padding(const tile *t, INDEX row, INDEX column, ELEMENT nan)
{
    const span y = taps_within(t->y, row, 1), x = taps_within(t->x, column, 1);
    if (y.end - y.first == t->y.taps && x.end - x.first == t->x.taps)
        return nan;
    const INDEX top = row - t->y.padding, left = column - t->x.padding;
    ELEMENT sum = 0;
    for (INDEX r = y.first; r < y.end; r++)
        for (INDEX s = x.first; s < x.end && !is_nan(sum); s++)
            sum += weight_at(t, r, s) * t->pixels[(top + r) * t->x.pixels + left + s];
    return sum;
}

INLINE ELEMENT staged_result(const tile *t, local const ELEMENT *stage, INDEX row, INDEX column)
{
    return stage[(row - t->row) * TILE_X + column - t->column];
}

INLINE void store_results(const tile *t, local const ELEMENT *stage)
{
    bool has_nan = false;
    INDEX row, column;
    UNROLL
    for (int k = 0; k < ITEM_Y * ITEM_X; k++) {
        if (!find_window(t, k, &row, &column))
            continue;
        const INDEX at = row * t->x.windows + column;
        const ELEMENT drafted = HAS_DRAFT ? t->draft[at] : 0;
        const ELEMENT sum = staged_result(t, stage, row, column);
        const ELEMENT result = HAS_DRAFT && is_finite(drafted) ? drafted : sum;
        has_nan |= is_nan(result);
        t->results[at] = result;
    }
    _Pragma("unroll 1") for (int k = 0; has_nan && k < ITEM_Y * ITEM_X; k++)
    {
        if (!find_window(t, k, &row, &column))
            continue;
        global ELEMENT *result = t->results + row * t->x.windows + column;
        if (is_nan(*result))
            *result = without_padding(t, row, column, *result);
    }
}

INLINE void filter_tile(const tile *t, local ELEMENT *stage)
{
    const int row = get_local_id(0) / ACROSS * ITEM_Y, column = get_local_id(0) % ACROSS * ITEM_X;
    const span y = taps_within(t->y, t->row, min(t->y.windows - t->row, (INDEX)TILE_Y));
    const span x = taps_within(t->x, t->column, min(t->x.windows - t->column, (INDEX)TILE_X));
    const INDEX end = !HAS_DRAFT || is_needed(t, (local int *)(stage + FLAG)) ? y.end : y.first;

    ELEMENT totals[ITEM_Y][ITEM_X] = {{0}};
    for (INDEX tap_y = y.first, tap_x = x.first; tap_y < end && tap_x < x.end;) {
        const int rows = min(y.end - tap_y, (INDEX)BLOCK_Y);
        const int columns = min(x.end - tap_x, (INDEX)BLOCK_X);
        stage_block(t, stage, tap_y, tap_x, rows, columns);
        meet();
        add_block(totals, (local const vector *)(stage + row * PITCH + column),
                  (local const vector *)(stage + WEIGHTS), rows, columns);
        meet();
        const bool ends_row = tap_x + BLOCK_X >= x.end;
        tap_x = ends_row ? x.first : tap_x + BLOCK_X;
        tap_y += ends_row ? BLOCK_Y : 0;
    }

    UNROLL
    for (int k = 0; k < ITEM_Y * ITEM_X; k += 4) {
        const ELEMENT *four = &totals[k / ITEM_X][k % ITEM_X];
        *(local vector *)(stage + (row + k / ITEM_X) * TILE_X + column + k % ITEM_X) =
            (vector)(four[0], four[1], four[2], four[3]);
    }
    meet();
    store_results(t, stage);
    leave();
}
