/* Scans along the last axis. The array is one run of memory, cut into tiles without regard to its
 * rows, so that every load and store is a whole, aligned vector next to its neighbour's.
 *
 *     vector   WIDTH elements    work-item i keeps vectors i, GROUP + i... in registers
 *     run      VECTORS vectors   only the totals of these go through local memory, where
 *     team     TEAM runs         one work-item scans those of a run, of a team, or of the tile
 *     tile     GROUP runs        and the ledger gives the totals of earlier tiles
 *
 * Rows have one length, so where they start is worked out, and no total carries a flag.
 *
 * The library defines WIDTH and VECTORS; SOURCES and RESULTS, the types of a vector; and HAS_ROWS,
 * if there is more than one. It also numbers the passes:
 *
 *     TOTALS, FOLD, FINISH   write level 0 of the ledger, then each higher one, then the results.
 *                            They never wait. Tiles that hold whole rows need only FINISH.
 *     SINGLE                 does all that at once. Groups take tiles in the order in which they
 *                            start, so they wait only for groups that are running. */

#define PADDED(i) ((i) + (i) / 32) /* so that work-items which walk runs use different banks */
#define USUAL_LEVELS 3

#if GROUP > 1
#define UNROLLED _Pragma("unroll")
typedef SOURCES source_vector;
#else
#define UNROLLED
typedef SOURCES source_vector __attribute__((aligned(1))); /* a CPU loads from anywhere */
#endif
#define EACH_VECTOR UNROLLED for (uint k = 0; k < VECTORS; k++)
#define EACH_ELEMENT _Pragma("unroll") for (uint i = 0; i < WIDTH; i++)

/* Where rows start in a tile. */
typedef struct {
    uint phase, period, reciprocal;
} rows;

/* Rows that are longer than two tiles are taken to be that long, and to end where they do. */
INLINE rows rows_from(ulong column, ulong length)
{
    const uint period = min(length, 2ul * TILE);
    const uint phase = column ? period - min(length - column, period - 1ul) : 0;
    return (rows){phase, period, UINT_MAX / period + 1};
}

/* How many elements of its row come before a position in the tile. */
INLINE uint column_at(rows grid, uint position)
{
    const uint shifted = position + grid.phase;
    return HAS_ROWS ? shifted - (uint)((ulong)shifted * grid.reciprocal >> 32) * grid.period
                    : 2 * TILE;
}

INLINE uint next_column(rows grid, uint column)
{
    return HAS_ROWS && column + 1 == grid.period ? 0 : column + 1;
}

/* Scans in place the totals of `count` neighbouring blocks of `size` elements. */
INLINE state scan_blocks(local state *totals, uint first, uint count, uint size, rows grid)
{
    state total = totals[PADDED(first)];
    UNROLLED for (uint i = 1; i < count; i++)
    {
        const uint block = first + i;
        const state own = totals[PADDED(block)];
        total = column_at(grid, (block + 1) * size - 1) < size ? own : combine(total, own);
        totals[PADDED(block)] = total;
    }
    return total;
}

/* What scan_blocks left for the part of its row that comes before the block around a position. */
INLINE state before_block(local const state *totals, uint count, uint size, uint position,
                          uint column)
{
    const uint block = position / size;
    return block % count > 0 && column > position % size ? totals[PADDED(block - 1)] : neutral();
}

INLINE uint position_of(uint vector)
{
    return (vector * GROUP + get_local_id(0)) * WIDTH;
}

typedef union {
    SOURCES whole;
    SOURCE at[WIDTH];
} elements;

/* Positions from `count` on repeat earlier ones, so that no branch keeps the loads apart. Both ways
 * give whole vectors, or a compiler would merge them into loads of single elements. */
INLINE void load_tile(state own[VECTORS][WIDTH], global const SOURCE *from, uint count,
                      bool is_aligned)
{
    SOURCES loaded[VECTORS];
    if (is_aligned && count % WIDTH == 0) {
        EACH_VECTOR loaded[k] =
            *(global const source_vector *)(from + min(position_of(k), count - WIDTH));
    } else {
        EACH_VECTOR
        {
            elements vector;
            EACH_ELEMENT vector.at[i] = from[min(position_of(k) + i, count - 1)];
            loaded[k] = vector.whole;
        }
    }
    EACH_VECTOR
    {
        const elements vector = {loaded[k]};
        EACH_ELEMENT own[k][i] = lift(vector.at[i]);
    }
}

/* Scans a vector in place, and returns its total. */
INLINE state scan_vector(state own[WIDTH], uint position, rows grid)
{
    uint column = column_at(grid, position);
    EACH_ELEMENT
    {
        if (i > 0 && column > 0)
            own[i] = combine(own[i - 1], own[i]);
        column = next_column(grid, column);
    }
    return own[WIDTH - 1];
}

typedef struct {
    state vectors[PADDED(VECTORS * GROUP)], runs[PADDED(GROUP)], teams[PADDED(GROUP / TEAM)];
    rows grid; /* read back from here, so that what was worked out from it frees its registers */
} tile_totals;

/* Adds to a scanned vector all that comes before it, the nearest first: see lib/ir/scan.h. */
INLINE void finish_vector(state own[WIDTH], uint position, local const tile_totals *totals,
                          local const lookout *look, uint levels)
{
    const rows grid = totals->grid;
    const uint column = column_at(grid, position);
    const state in_run = before_block(totals->vectors, VECTORS, WIDTH, position, column);
    const state in_team = before_block(totals->runs, TEAM, RUN, position, column);
    const state in_tile = before_block(totals->teams, GROUP / TEAM, RUN * TEAM, position, column);
    state full[WIDTH];
    EACH_ELEMENT full[i] = combine(in_tile, combine(in_team, combine(in_run, own[i])));
    if (column > position) {
#pragma unroll
        for (uint level = 0; level < USUAL_LEVELS; level++)
            EACH_ELEMENT full[i] = combine(look->before[level], full[i]);
#pragma unroll 1
        for (uint level = USUAL_LEVELS; level < levels; level++)
            EACH_ELEMENT full[i] = combine(look->before[level], full[i]);
    }
    EACH_ELEMENT own[i] = !HAS_ROWS || column + i < grid.period ? full[i] : own[i];
}

INLINE void store_vector(global RESULT *to, uint position, uint count, const state own[WIDTH])
{
    union {
        RESULTS whole;
        RESULT at[WIDTH];
    } vector;
    EACH_ELEMENT vector.at[i] = lower(own[i]);
    if (position + WIDTH <= count) {
        *(global RESULTS *)(to + position) = vector.whole;
    } else {
        EACH_ELEMENT if (position + i < count) to[position + i] = vector.at[i];
    }
}

/* A tile takes `span` elements: TILE, or with no levels a multiple of `length` and of WIDTH. */
KERNEL void scan_rows(ulong groups, global const SOURCE *source, ulong offset, ulong length,
                      volatile global ulong *words, uint tiles, uint levels, global RESULT *output,
                      ulong size, uint span, uint pass)
{
    local tile_totals totals;
    local lookout look;
    local uint ticket;
    if (group_index() >= groups)
        return;
    const uint item = get_local_id(0);
    const ledger book = {words, tiles, pass == TOTALS ? 0 : levels, source + offset, length};
    if (item == 0)
        ticket = pass == SINGLE ? take_ticket(book) : group_index();
    for (uint level = item; level < USUAL_LEVELS; level += GROUP)
        look.before[level] = neutral();
    meet();

    /* The bound keeps memory safe whatever a driver has made of the ledger. */
    const uint tile = min(ticket, tiles - 1);
    const ulong start = (ulong)tile * span;
    const uint count = min(size - start, (ulong)span);
    state own[VECTORS][WIDTH];
    load_tile(own, book.elements + start, count, GROUP == 1 || offset % WIDTH == 0);

    const ulong column = HAS_ROWS ? start % length : start;
    const rows grid = rows_from(column, length);
    EACH_VECTOR totals.vectors[PADDED(k * GROUP + item)] =
        scan_vector(own[k], position_of(k), grid);
    meet();
    totals.runs[PADDED(item)] = scan_blocks(totals.vectors, item * VECTORS, VECTORS, WIDTH, grid);
    meet();
    if (item < GROUP / TEAM)
        totals.teams[PADDED(item)] = scan_blocks(totals.runs, item * TEAM, TEAM, RUN, grid);
    meet();
    state total = neutral();
    if (item == 0) {
        totals.grid = grid;
        total = scan_blocks(totals.teams, 0, GROUP / TEAM, RUN * TEAM, grid);
        if (pass != FINISH)
            write_entry(words_of(book, 0, tile), total);
    }

    look_back(book, &look, (start - column) / TILE, tile, pass == SINGLE, total,
              column_at(grid, TILE - 1) < TILE);
    if (pass != TOTALS) {
        EACH_VECTOR
        {
            finish_vector(own[k], position_of(k), &totals, &look, levels);
            store_vector(output + start, position_of(k), count, own[k]);
        }
    }
    meet();
}
