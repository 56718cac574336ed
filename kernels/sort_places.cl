/* Turns the tiles' counts into places. See sort_radix.cl.
 *
 * A line of the tables is one digit of one row. Before a tile's keys with that digit come the lower
 * ones of every tile, which the line adds up to, and the equal ones of earlier tiles, by which the
 * next line exceeds it. `members` work-items share a line, and each takes a run of its tiles. */

KERNEL void sort_places(ulong groups, global const INDEX *restrict below,
                        global INDEX *restrict places, ulong tiles, ulong tile_size, uint members)
{
    local INDEX lower_sums[GROUP], equal_sums[GROUP];
    if (group_index() >= groups)
        return;
    const uint id = get_local_id(0);
    const ulong line = group_index() * (GROUP / members) + id / members;
    const ulong share = (tiles + members - 1) / members;
    const ulong first = (id & (members - 1)) * share;
    const ulong end = min(first + share, tiles);
    below += line * tiles;
    places += line * tiles;

    /* A row's last tile may be short, but no place depends on its count. */
    const bool is_top = line % RADIX == RADIX - 1;
#define EQUAL_IN(tile) ((is_top ? (INDEX)tile_size : below[tiles + (tile)]) - below[tile])

    INDEX lower = 0, equal = 0;
    for (ulong tile = first; tile < end; tile++) {
        lower += below[tile];
        equal += EQUAL_IN(tile);
    }
    running_sum(lower_sums, lower, members);
    INDEX place = running_sum(equal_sums, equal, members) - equal;
    place += lower_sums[id | (members - 1)];
    for (ulong tile = first; tile < end; tile++) {
        places[tile] = place;
        place += EQUAL_IN(tile);
    }
}
