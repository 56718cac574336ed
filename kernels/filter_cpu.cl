/* A tile of a filter on a CPU: a part of one row, by one work-item. Each tap makes a pass over it,
 * which the compiler vectorises. Sums of RUN taps are added to totals, to keep the error small. */

#define RUN 64

INLINE void add_run(const tile *t, ELEMENT *totals, INDEX count, INDEX tap_y, span taps)
{
    global const ELEMENT *line = t->pixels + (t->row + tap_y - t->y.padding) * t->x.pixels;
    ELEMENT sums[TILE_X] = {0};
    for (INDEX tap = taps.first; tap < taps.end; tap++) {
        const ELEMENT weight = weight_at(t, tap_y, tap);
        const long start = t->column + tap - t->x.padding;
        const long end = min(t->x.pixels - start, (long)count);
        for (long i = max(-start, 0L); i < end; i++)
            sums[i] += weight * line[start + i];
    }
    for (int i = 0; i < TILE_X; i++)
        totals[i] += sums[i];
}

INLINE void filter_tile(const tile *t, local ELEMENT *stage)
{
    const INDEX count = min(t->x.windows - t->column, (INDEX)TILE_X);
    const INDEX first = t->row * t->x.windows + t->column;
    bool is_needed = !HAS_DRAFT;
    for (INDEX i = 0; HAS_DRAFT && i < count; i++)
        is_needed |= !is_finite(t->draft[first + i]);

    ELEMENT totals[TILE_X] = {0};
    const span y = taps_within(t->y, t->row, 1), x = taps_within(t->x, t->column, count);
    for (INDEX tap_y = y.first; is_needed && tap_y < y.end; tap_y++)
        for (INDEX tap_x = x.first; tap_x < x.end; tap_x += RUN)
            add_run(t, totals, count, tap_y, (span){tap_x, min(tap_x + RUN, x.end)});
    for (INDEX i = 0; i < count; i++)
        t->results[first + i] =
            HAS_DRAFT && is_finite(t->draft[first + i]) ? t->draft[first + i] : totals[i];
}
