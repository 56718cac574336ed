/* Copies the solutions from the scratch to the row-major output, and reports a pivot that is within
 * the rounding of the products that were taken off it. A line is a row. */

KERNEL void lu_store(COMMON, global const real *scratch, global real *output, TEAMS, long n,
                     long sides, long pitch)
{
    local real slots[GROUP];
    if (group_index() >= groups)
        return;
    const team t = MY_TEAM;
    const long matrix = t.line / n, row = t.line - matrix * n;
    global const real *factors = scratch + matrix * (n + sides) * pitch;
    EACH_IN_PIECE (i, t, sides)
        output[t.line * sides + i] = factors[(n + i) * pitch + row];

    real rounding = 0;
    EACH_IN_LINE (k, t, t.piece == 0 ? row : 0)
        rounding +=
            PIVOT_MARGIN * EPSILON * fabs(factors[k * pitch + row] * factors[row * pitch + k]);
    rounding = team_sum(slots, t, rounding);
    if (t.first == 0 && !t.is_idle && !(fabs(factors[row * pitch + row]) > rounding))
        report(ledger, entry, FLAW_BREAKDOWN, t.line);
    leave();
}
