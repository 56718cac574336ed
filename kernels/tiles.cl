/* Computes and stores every point, a tile of two axes for each work-group. The tile's columns are
 * the last axis, and its rows another. A work-item has BATCH points, one below the other:
 *
 *       <------- TILE_WIDTH ------->
 *     | item 0 | item 1 | ...      |  BATCH rows
 *     | item TILE_WIDTH | ...      |  BATCH rows
 *
 * So a stencil finds its neighbours in the cache. With HOLDS, some inputs are transposed. The group
 * first reads those with neighbouring work-items going down the tile, into local memory. */
#define TILE_HEIGHT (GROUP / TILE_WIDTH * BATCH)

/* Tiles begin `shift` columns early, which aligns their stores. */
KERNEL void tiles(ulong groups, idx height, idx tiles_across, idx tiles_down, idx shift,
                  global element$k *out$k,
                  PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const uint item = get_local_id(0);
    const idx band = (idx)group_index() / tiles_across;
    const idx left = (idx)group_index() % tiles_across * TILE_WIDTH - shift;
    const idx top = band % tiles_down * TILE_HEIGHT;
    const idx sheet = band / tiles_down;

#if HOLDS
    /* The odd length puts a row of the tile in different banks. */
    local held turned[TILE_WIDTH][TILE_HEIGHT + 1];
    held fetched[BATCH];
    UNROLL
    for (uint i = 0, cell = item; i < BATCH; i++, cell += GROUP)
        SET(fetched[i], fetch(ARGUMENTS, sheet, min(top + cell % TILE_HEIGHT, height - 1),
                              min(left + cell / TILE_HEIGHT, length - 1)));
    UNROLL
    for (uint i = 0, cell = item; i < BATCH; i++, cell += GROUP)
        turned[cell / TILE_HEIGHT][cell % TILE_HEIGHT] = fetched[i];
    meet();
#endif

    const uint x = item % TILE_WIDTH;
    const uint y = item / TILE_WIDTH * BATCH;
    if (left + x < length && top + y < height) {
        /* All loads come before any store, so an output may be an input. */
        values made[BATCH];
        UNROLL
        for (uint i = 0; i < BATCH; i++) {
#if HOLDS
            const held own = turned[x][y + i];
#else
            const held own = {0};
#endif
            SET(made[i], compute(ARGUMENTS, sheet, min(top + y + i, height - 1), left + x, own));
        }
        UNROLL
        for (uint i = 0; i < BATCH; i++) {
            if (top + y + i < height) {
                store$k(out$k, (spot){made[i].position, 1}, made[i].of$k);
            }
        }
    }
    leave();
}
