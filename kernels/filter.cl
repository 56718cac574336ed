/* A filter over each plane, a tile of TILE_Y by TILE_X windows for each work-group. This part finds
 * the tile; filter_gpu.cl or filter_cpu.cl follows it, and computes. The library also defines:
 *
 *   STAGE       the elements of local memory
 *   HAS_DRAFT   1 or 0
 *   IS_BATCH    whether there are several planes, with weights for each of `channels` */

/* Indices from `first` up to but not including `end`. */
typedef struct {
    INDEX first, end;
} span;

typedef struct {
    slide y, x;
    INDEX row, column; /* of the first window */
    global const ELEMENT *pixels, *weights;
    global const ELEMENT *draft; /* if HAS_DRAFT */
    global ELEMENT *results;
    int step; /* from one weight to the next */
} tile;

/* The taps that have a pixel in any of `count` windows. */
INLINE span taps_within(slide s, INDEX window, INDEX count)
{
    const INDEX start = window - s.padding;
    return (span){max(1 - start - count, (INDEX)0), min(s.pixels - start, s.taps)};
}

INLINE ELEMENT weight_at(const tile *t, INDEX tap_y, INDEX tap_x)
{
    return t->weights[(tap_y * t->x.taps + tap_x) * t->step];
}

INLINE void filter_tile(const tile *t, local ELEMENT *stage);

KERNEL void filter(ulong groups, global const ELEMENT *restrict pixels, long pixels_offset,
                   global const ELEMENT *restrict weights, long weights_offset,
                   global const ELEMENT *restrict draft, long draft_offset,
                   global ELEMENT *restrict results, int step, INDEX channels, SLIDE_PARAMETERS(y),
                   SLIDE_PARAMETERS(x))
{
    local JOIN(ELEMENT, 4) stage[STAGE / 4];
    if (group_index() >= groups)
        return;
    UINDEX number = group_index();
    const INDEX column = next_digit(&number, (x_windows + TILE_X - 1) / TILE_X) * TILE_X;
    const INDEX row =
        (IS_BATCH ? next_digit(&number, (y_windows + TILE_Y - 1) / TILE_Y) : number) * TILE_Y;
    const UINDEX plane = IS_BATCH ? number : 0;
    const tile t = {
        .y = SLIDE(y),
        .x = SLIDE(x),
        .row = row,
        .column = column,
        .pixels = pixels + pixels_offset + plane * y_pixels * x_pixels,
        .weights = weights + weights_offset + plane % channels * y_taps * x_taps,
        .draft = draft + draft_offset,
        .results = results + plane * y_windows * x_windows,
        .step = step,
    };
    filter_tile(&t, (local ELEMENT *)stage);
}
