/* The passes that make a complex transform serve for a real one, and that scale results. This
 * follows fft_pairs.cl. Each line has `extent` work-items, which do an element each, or for the two
 * kinds of untangling an element and its mirror. The library numbers the passes. */

/* `offset` counts real numbers, and is even if they are paired. */
KERNEL void fft_reform(ulong groups, global const REAL *reals, ulong offset, global REAL *results,
                       uint pass, ulong count, ulong extent, ulong length, REAL scale)
{
    const ulong i = group_index() * GROUP + get_local_id(0);
    if (group_index() >= groups || i >= count)
        return;
    reals += offset;
    global const COMPLEX *from = (global const COMPLEX *)reals;
    global COMPLEX *to = (global COMPLEX *)results;
    const ulong line = i / extent, k = i - line * extent, middle = length / 2;
    const bool is_own_mirror = k == 0 || 2 * k == length;
    if (pass == SCALE) {
        results[i] = reals[i] * scale;
    } else if (pass == WIDEN_REAL) {
        to[i] = (COMPLEX)(reals[i], 0);
    } else if (pass == WIDEN_HALF) {
        const COMPLEX z = from[line * (middle + 1) + (k <= middle ? k : length - k)];
        to[i] = (COMPLEX)(z.x, is_own_mirror ? 0 : k <= middle ? z.y : -z.y);
    } else if (pass == NARROW_REAL) {
        results[i] = from[i].x * scale;
    } else if (pass == NARROW_HALF) {
        const COMPLEX z = from[line * length + k];
        to[i] = (COMPLEX)(z.x, is_own_mirror ? 0 : z.y) * scale;
    } else {
        const bool is_inverse = pass == TANGLE;
        untangle(from + line * (middle + is_inverse), to + line * (middle + !is_inverse), middle, k,
                 is_inverse, scale);
    }
}
