/* Between the transform of a real line and that of its elements taken in pairs. REAL is the type,
 * and COMPLEX its pair. */

INLINE COMPLEX conjugate(COMPLEX z)
{
    return (COMPLEX)(z.x, -z.y);
}

/* Element k of a real transform and the conjugate of element middle - k are the sum and the
 * difference of what the even and the odd samples give. The first and the last are real, and make
 * one pair. `to` may be `from`. */
INLINE void untangle(global const COMPLEX *from, global COMPLEX *to, ulong middle, ulong k,
                     bool is_inverse, REAL scale)
{
    if (k == 0) {
        const REAL a = from[0].x, b = is_inverse ? from[middle].x : from[0].y;
        to[0] = (COMPLEX)(a + b, is_inverse ? a - b : 0) * scale;
        if (!is_inverse)
            to[middle] = (COMPLEX)(a - b, 0) * scale;
        return;
    }
    const REAL half_turns = (REAL)k / (REAL)middle;
    const REAL sine = sinpi(half_turns), cosine = (is_inverse ? 1 : -1) * cospi(half_turns);
    const COMPLEX a = from[k], b = conjugate(from[middle - k]), even = a + b, gap = a - b;
    const COMPLEX odd = (COMPLEX)(-gap.x * sine - gap.y * cosine, gap.x * cosine - gap.y * sine);
    const REAL factor = is_inverse ? scale : scale / 2;
    to[middle - k] = conjugate(even - odd) * factor;
    to[k] = (even + odd) * factor;
}
