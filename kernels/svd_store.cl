/* Writes each line's value and vectors to their place in descending order. A value that is only the
 * noise which replaced a line is 0. Without vectors, the lines have no elements here. */

KERNEL void svd_store(COMMON, global const real *scratch, global const real4 *measures,
                      global const int *exponents, global real *output, TEAMS, long k, long length,
                      long is_wide, long span, long pitch, long s_offset, long vh_offset)
{
    local int slots[GROUP];
    if (group_index() >= groups)
        return;
    const team t = MY_TEAM;
    const long matrix = t.line / k, line = t.line - matrix * k;
    const real4 mine = measures[t.line];
    int rank = 0;
    EACH_IN_LINE (i, t, k) {
        const real other = measures[matrix * k + i].x;
        rank += other > mine.x || (i < line && !(other < mine.x));
    }
    rank = team_count(slots, t, rank);
    if (t.first == 0 && !t.is_idle)
        output[s_offset + matrix * k + rank] =
            mine.x < 4 * NOISE * sqrt((real)length) ? 0 : ldexp(mine.x, -exponents[matrix]);

    const long m = is_wide ? k : length, n = is_wide ? length : k;
    global const real *left = scratch + t.line * pitch + (is_wide ? span : 0);
    global const real *right = scratch + t.line * pitch + (is_wide ? 0 : span);
    EACH_IN_PIECE (i, t, pitch > span ? m : 0)
        output[(matrix * m + i) * k + rank] = left[i] * (is_wide ? mine.z : mine.y);
    EACH_IN_PIECE (i, t, pitch > span ? n : 0)
        output[vh_offset + (matrix * k + rank) * n + i] = right[i] * (is_wide ? mine.y : mine.z);
    leave();
}
