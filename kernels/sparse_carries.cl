/* Completes the rows that several pieces share. A work-item looks at one column of the first row of
 * a piece. If that row ends there, it adds the carries of the earlier pieces that the row is in.
 *
 * A work-group has `lanes` columns of neighbouring pieces. Only its top row can reach back past
 * those, and may do so a long way, so all its work-items share the carries from there. */

#define BLOCK 8 /* carries that are loaded together, and summed before they join the rest */

/* Of every `step`-th piece from `first` up to `end`. */
INLINE VALUE sum_of_carries(global const VALUE *column, ulong width, ulong first, ulong end,
                            uint step)
{
    VALUE sum = 0;
    for (; first < end; first += BLOCK * step) {
        VALUE block[BLOCK];
        UNROLL
        for (uint i = 0; i < BLOCK; i++)
            block[i] = column[min(first + i * step, end - 1) * width];
        UNROLL
        for (uint i = 1; i < BLOCK; i++)
            block[0] += first + i * step < end ? block[i] : 0;
        sum += block[0];
    }
    return sum;
}

KERNEL void sparse_carries(ulong groups, global const INDEX *offsets, ulong offsets_start,
                           global const INDEX *splits, ulong splits_start, ulong width, uint lanes,
                           ulong steps, ulong piece_spans, global VALUE *results,
                           global const VALUE *carries)
{
    local VALUE shares[GROUP];
    if (group_index() >= groups)
        return;
    offsets += offsets_start;
    splits += splits_start;
    const uint lane = get_local_id(0) % lanes, level = get_local_id(0) / lanes;
    const uint levels = GROUP / lanes;
    const ulong across = (width + lanes - 1) / lanes;
    const ulong column = group_index() % across * lanes + lane;
    const ulong top = group_index() / across * levels + 1, piece = top + level;

    const INDEX top_row = start_of(splits, steps, top * piece_spans).row;
    const INDEX row_below = start_of(splits, steps, (top + levels) * piece_spans).row;
    const INDEX row = start_of(splits, steps, piece * piece_spans).row;
    const INDEX next_row = start_of(splits, steps, (piece + 1) * piece_spans).row;
    const ulong top_first = ((ulong)offsets[top_row] + top_row) / (piece_spans * SPAN);
    const ulong first = ((ulong)offsets[row] + row) / (piece_spans * SPAN);

    const bool is_shared = column < width && top_row != row_below;
    shares[get_local_id(0)] =
        sum_of_carries(carries + column, width, top_first + level, is_shared ? top : 0, levels);
    meet();

    if (column < width && row != next_row) {
        VALUE sum = sum_of_carries(carries + column, width, max(first, top), piece, 1);
        for (uint i = 0; i < levels && first + i < top; i++)
            sum += shares[i * lanes + lane];
        results[row * width + column] += sum;
    }
    leave();
}
