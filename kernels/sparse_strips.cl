/* A sparse matrix times a wide matrix, and on a CPU times any. A work-item walks along a
 * piece for one strip of columns. Its neighbours take the next strips, so they read the same entry,
 * and between them a run of the dense input. */

#define BATCH 4 /* entries in flight, each with a sum of its own */

KERNEL void sparse_strips(ulong groups, PRODUCT_PARAMETERS)
{
    const ulong item = group_index() * GROUP + get_local_id(0);
    const ulong piece = item / strips, strip = item % strips;
    if (group_index() >= groups || piece * piece_spans * SPAN >= steps)
        return;
    values += values_start;
    columns += columns_start;
    offsets += offsets_start;
    dense += dense_start + strip;

    const place stop = start_of(splits + splits_start, steps, (piece + 1) * piece_spans);
    place at = start_of(splits + splits_start, steps, piece * piece_spans);
    for (; at.row <= stop.row; at.row++) {
        const INDEX end = at.row < stop.row ? offsets[at.row + 1] : stop.entry;
        STRIP sums[BATCH] = {0};
        for (; at.entry + BATCH <= end; at.entry += BATCH) {
            UNROLL
            for (int i = 0; i < BATCH; i++)
                sums[i] += values[at.entry + i] * dense[(long)columns[at.entry + i] * stride];
        }
        for (; at.entry < end; at.entry++)
            sums[0] += values[at.entry] * dense[(long)columns[at.entry] * stride];
        global STRIP *row =
            at.row < stop.row ? results + at.row * strips : carries + piece * strips;
        row[strip] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
}
