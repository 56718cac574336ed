/* Reports the first element that is not finite. A line is a whole matrix. Unless `peaks` is NULL,
 * it gets the largest magnitude in each piece, which is infinity if there is a NaN. */

KERNEL void linalg_survey(COMMON, global const real *a, global real *peaks, TEAMS, long offset,
                          long area)
{
    local real slots[GROUP];
    if (group_index() >= groups)
        return;
    const team t = MY_TEAM;
    a += offset + t.line * area;
    real peak = 0;
    long flawed = area;
    EACH_IN_PIECE (i, t, area) {
        peak = fmax(peak, fabs(a[i]));
        flawed = isfinite(a[i]) ? flawed : min(flawed, i);
    }
    if (flawed < area)
        report(ledger, entry, FLAW_MATRIX, t.line * area + flawed);
    peak = team_most(slots, t, flawed < area ? INFINITY : peak);
    if (peaks && t.lane == 0 && !t.is_idle)
        peaks[t.line * pieces + t.piece] = peak;
    leave();
}
