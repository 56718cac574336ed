/* Fills the scratch. A matrix that is not finite becomes all NaN, which nothing rotates. */

KERNEL void svd_load(COMMON, global const real *a, global const real *peaks, global real *scratch,
                     global int *exponents, global int *unrest, TEAMS, long offset, long k,
                     long length, long is_wide, long span, long pitch, long peak_count)
{
    local real slots[GROUP];
    if (group_index() >= groups)
        return;
    const team t = MY_TEAM;
    const long matrix = t.line / k, line = t.line - matrix * k;
    real peak = 0;
    EACH_IN_LINE (i, t, peak_count)
        peak = fmax(peak, peaks[matrix * peak_count + i]);
    peak = team_most(slots, t, peak);
    const int exponent = peak > 0 && isfinite(peak) ? TOP - ilogb(peak) : 0;

    a += offset + matrix * k * length + (is_wide ? line * length : line);
    EACH_IN_PIECE (i, t, pitch) {
        const real x = i < length ? ldexp(a[is_wide ? i : i * k], exponent) : i - span == line;
        scratch[t.line * pitch + i] = isfinite(peak) ? x : NAN;
    }
    if (line == 0 && t.first == 0 && !t.is_idle)
        exponents[matrix] = exponent;
    if (group_index() == 0 && get_local_id(0) == 0)
        *unrest = 0;
    leave();
}
