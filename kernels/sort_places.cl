/* Turns the tiles' counts into places. See sort_radix.cl.
 *
 * A line of the tables is one digit of one row. Before a tile's keys with that digit come the lower
 * ones of every tile, which the line adds up to, and the equal ones of earlier tiles, by which the
 * next line exceeds it. `members` work-items share a line. They load and store neighbouring tiles,
 * but each adds up a run of SHARE, so the counts go through local memory. */

#define SHARE 13 /* odd, so that the runs start in different banks */

KERNEL void sort_places(ulong groups, global const INDEX *restrict below,
                        global INDEX *restrict places, ulong tiles, ulong tile_size, uint members)
{
    local INDEX sums[GROUP], staged[GROUP * SHARE];
    if (group_index() >= groups)
        return;
    const uint id = get_local_id(0), member = id & (members - 1), last = id | (members - 1);
    const ulong line = group_index() * (GROUP / members) + id / members;
    local INDEX *across = staged + (id - member) * SHARE + member, *run = staged + id * SHARE;
    below += line * tiles + member;
    places += line * tiles + member;
    const long room = tiles - member;

    INDEX lower = 0;
    for (long first = 0; first < room; first += SHARE * members) {
        UNROLL
        for (uint i = 0; i < SHARE; i++)
            lower += first + i * members < room ? below[first + i * members] : 0;
    }
    running_sum(sums, lower, members);
    INDEX before = sums[last];

    /* The top digit has no next line. A row's last tile may be short, but precedes nothing. */
    const bool is_top = line % RADIX == RADIX - 1;
    for (long first = 0; first < tiles; first += SHARE * members) {
        UNROLL
        for (uint i = 0; i < SHARE; i++) {
            const long tile = first + i * members;
            const INDEX through = tile < room && !is_top ? below[tiles + tile] : tile_size;
            across[i * members] = through - (tile < room ? below[tile] : 0);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        INDEX equal = 0;
        UNROLL
        for (uint i = 0; i < SHARE; i++)
            equal += run[i];
        INDEX place = before + running_sum(sums, equal, members) - equal;
        before += sums[last];
        UNROLL
        for (uint i = 0; i < SHARE; i++) {
            const INDEX count = run[i];
            run[i] = place;
            place += count;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL
        for (uint i = 0; i < SHARE; i++)
            if (first + i * members < room)
                places[first + i * members] = across[i * members];
    }
    leave();
}
