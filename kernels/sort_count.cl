/* Counts the digits of each tile. See sort_radix.cl. */

#if GROUP == 1

KERNEL void sort_count(ulong groups, PASS_PARAMETERS, global INDEX *below, CODING_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const tile_bounds tile = bounds_of(group_index(), length, tile_size, tiles);
    keys += offset + tile.first;
    INDEX counts[RADIX] = {0};
    for (INDEX i = 0; i < tile.size; i++)
        counts[DIGIT_OF(IS_FIRST_PASS ? encode(CODING, keys[i]) : keys[i])]++;
    INDEX sum = 0;
    for (uint digit = 0; digit < RADIX; digit++) {
        below[tile.column + digit * tiles] = sum;
        sum += counts[digit];
    }
}

#else

/* There is a work-item for each digit, which loads ITEMS keys. The tiles are taken last first: the
 * cache then holds what sort_move has just written, and is left with what it reads next. */
KERNEL void sort_count(ulong groups, PASS_PARAMETERS, global INDEX *below, CODING_PARAMETERS)
{
    local uint counts[RADIX];
    local INDEX sums[GROUP];
    if (group_index() >= groups)
        return;
    const tile_bounds tile = bounds_of(groups - 1 - group_index(), length, tile_size, tiles);
    const uint id = get_local_id(0);
    counts[id] = 0;
    KEY mine[ITEMS];
    load_keys(mine, keys + offset + tile.first + id, GROUP, (int)tile.size - (int)id, shift,
              CODING);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        atomic_inc(&counts[DIGIT_OF(mine[i])]);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint count = counts[id];
    below[tile.column + id * tiles] = running_sum(sums, count, GROUP) - count;
}

#endif
