/* For each line, once all are orthogonal, finds its singular value in x, and in y and z the factors
 * that give its two vectors their length and sign. A team has a whole line. */

/* The sum of the squares, with Kahan's correction, since a work-item may have millions. */
INLINE real norm_of(local real *slots, team t, global const real *x, long length)
{
    real sum = 0, excess = 0;
    EACH_IN_LINE (i, t, length) {
        const real term = fma(x[i], x[i], -excess), next = sum + term;
        excess = (next - sum) - term;
        sum = next;
    }
    return sqrt(team_sum(slots, t, sum));
}

INLINE real sign_of(local real *slots, local int *places, team t, global const real *x, long length)
{
    real peak = 0;
    EACH_IN_LINE (i, t, length)
        peak = fmax(peak, fabs(x[i]));
    const real bar = team_most(slots, t, peak) * LEADING_PERCENT / 100;
    int leader = INT_MAX;
    EACH_IN_LINE (i, t, length)
        leader = fabs(x[i]) >= bar ? min(leader, (int)i) : leader;
    leader = team_least(places, t, leader);
    return leader < length && x[leader] < 0 ? -1 : 1;
}

KERNEL void svd_measure(COMMON, global const real *scratch, global real4 *measures, TEAMS, long k,
                        long length, long is_wide, long span, long pitch)
{
    local real slots[GROUP];
    local int places[GROUP];
    if (group_index() >= groups)
        return;
    const team t = MY_TEAM;
    global const real *line = scratch + t.line * pitch, *turned = line + span;
    const bool has_vectors = pitch > span;
    const real norm = norm_of(slots, t, line, length);
    const real stretch = norm_of(slots, t, turned, has_vectors ? k : 0);
    const real sign = sign_of(slots, places, t, is_wide ? line : turned,
                              !has_vectors ? 0
                              : is_wide    ? length
                                           : k);
    if (t.lane == 0 && !t.is_idle)
        measures[t.line] = (real4)(norm, sign / norm, sign / stretch, 0);
    leave();
}
