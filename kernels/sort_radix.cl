/* What the kernels of the radix sort share.
 *
 * A pass orders each row by one byte of the keys, the lowest first, and keeps the order of equal
 * ones. Rows are cut into tiles, one for each work-group, and a pass is three launches:
 *
 *     sort_count    below[row][digit][tile]:  how many of the tile's keys have a lower digit
 *     sort_places   places[row][digit][tile]: where in the row the tile's first such key goes
 *     sort_move     moves the keys there, with their indices if INDICES
 *
 * No work-group waits for another. The first pass reads elements, and the last writes results.
 * The library defines RADIX, the number of digits, and ITEMS: the keys that a work-item takes, or 0
 * if it takes a whole tile. */

#define PASS_PARAMETERS \
    global const WORD *keys, ulong offset, ulong length, ulong tile_size, ulong tiles, uint shift

#define IS_FIRST_PASS (shift == 0)
#define IS_LAST_PASS (shift == 8 * (sizeof(WORD) - 1))
#define DIGIT_OF(key) ((uint)((key) >> shift) & (RADIX - 1))

typedef struct {
    ulong row;
    INDEX start, size; /* in the row */
    ulong first;       /* among the keys of all rows */
    ulong column;      /* in the tables, where its digits are `tiles` apart */
} tile_bounds;

INLINE tile_bounds bounds_of(ulong group, ulong length, ulong tile_size, ulong tiles)
{
    const ulong row = group / tiles, tile = group - row * tiles, start = tile * tile_size;
    return (tile_bounds){row, start, min(length - start, tile_size), row * length + start,
                         row * RADIX * tiles + tile};
}

#if ITEMS
/* Loads a work-item's keys, which are `stride` apart. Those from `room` on are padding, which has
 * the last digit, so it is below nothing and stays behind the rest. */
INLINE void load_keys(KEY mine[ITEMS], global const WORD *keys, int stride, int room, uint shift,
                      coding how)
{
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        mine[i] = i * stride < room ? keys[i * stride] : LAST_KEY;
    if (IS_FIRST_PASS) {
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            mine[i] = encode(how, mine[i]) | (i * stride < room ? 0 : LAST_KEY);
    }
}
#endif

/* The sum of `value` over this work-item and those before it in its run of `members`, which is a
 * power of two. It leaves those sums in `sums`, for all to read. */
INLINE INDEX running_sum(local INDEX *sums, INDEX value, uint members)
{
    const uint id = get_local_id(0);
    sums[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint gap = 1; gap < members; gap *= 2) {
        value += (id & (members - 1)) >= gap ? sums[id - gap] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return value;
}
