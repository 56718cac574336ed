/* Scans along an axis that is not the last. A work-item walks down a strip of LANES columns, next
 * to its neighbours' strips, with BATCH rows in flight.
 *
 * Where there are too few columns to fill the device, they are cut into chunks, and there are three
 * passes. TOTALS gives level 0 an entry for each chunk. FOLD scans each RADIX entries of a level in
 * place, and gives the next level their total. FINISH takes one entry from each level for a chunk.
 *
 * The library defines LANES, BATCH, RADIX and MOST_LEVELS, and numbers the passes. */

#define EACH_LANE for (uint lane = 0; lane < (LANES > 1 ? lanes : 1); lane++)
#define EACH_ROW _Pragma("unroll") for (uint i = 0; i < BATCH; i++)

INLINE ulong div_up(ulong a, ulong b)
{
    return (a + b - 1) / b;
}

/* A level has the shape (outer, count, inner), and follows the one below it. */
INLINE void fold(global state *entries, ulong outer, ulong count, ulong inner, ulong item)
{
    const ulong blocks = div_up(count, RADIX);
    if (item >= outer * blocks * inner)
        return;
    const ulong slab = item / inner / blocks, first = item / inner % blocks * RADIX;
    const uint rows = min(count - first, (ulong)RADIX);
    global state *column = entries + (slab * count + first) * inner + item % inner;
    state total = neutral();
    for (uint row = 0; row < rows; row += BATCH) {
        state batch[BATCH];
        EACH_ROW batch[i] = column[min(row + i, rows - 1) * inner];
        EACH_ROW if (row + i < rows) column[(row + i) * inner] = total = combine(total, batch[i]);
    }
    entries[outer * count * inner + item] = total;
}

/* For FOLD, `chunks` is the count of the level that begins at entry `offset`. */
KERNEL void scan_columns(ulong groups, global const SOURCE *restrict source, ulong offset,
                         global RESULT *restrict output, ulong outer, ulong length, ulong inner,
                         ulong chunks, ulong chunk_length, global state *entries, uint pass)
{
    if (group_index() >= groups)
        return;
    const ulong item = group_index() * GROUP + get_local_id(0);
    if (pass == FOLD) {
        fold(entries + offset, outer, chunks, inner, item);
        return;
    }
    const ulong strips = div_up(inner, LANES);
    const ulong column = item % strips * LANES;
    const ulong chunk = item / strips % chunks, slab = item / strips / chunks;
    if (slab >= outer)
        return;
    const uint lanes = min(inner - column, (ulong)LANES);

    state totals[LANES], before[MOST_LEVELS][LANES];
    EACH_LANE totals[lane] = neutral();
    const bool follows = pass == FINISH && chunk > 0;
    if (follows) {
        global const state *level = entries + column;
        ulong count = chunks, index = chunk;
#pragma unroll
        for (uint k = 0; k < MOST_LEVELS; k++) {
            EACH_LANE before[k][lane] =
                index % RADIX > 0 ? level[(slab * count + index - 1) * inner + lane] : neutral();
            level += outer * count * inner;
            count = div_up(count, RADIX);
            index /= RADIX;
        }
    }

    const ulong rows = min(length - chunk * chunk_length, chunk_length);
    const ulong start = (slab * length + chunk * chunk_length) * inner + column;
    global const SOURCE *from = source + offset + start;
    global RESULT *to = output + start;
    for (ulong row = 0; row < rows; row += BATCH, from += BATCH * inner, to += BATCH * inner) {
        const uint left = min(rows - row, (ulong)BATCH);
        EACH_LANE
        {
            SOURCE batch[BATCH];
            EACH_ROW batch[i] = from[min(i, left - 1) * inner + lane];
            EACH_ROW if (i < left)
            {
                state total = totals[lane] = combine(totals[lane], lift(batch[i]));
                if (follows) {
#pragma unroll
                    for (uint k = 0; k < MOST_LEVELS; k++)
                        total = combine(before[k][lane], total);
                }
                if (pass == FINISH)
                    to[i * inner + lane] = lower(total);
            }
        }
    }
    if (pass == TOTALS)
        EACH_LANE entries[(slab * chunks + chunk) * inner + column + lane] = totals[lane];
}
