/* One pass of a transform in Stockham's order, for devices whose work-groups are too small for
 * VkFFT. It joins each `radix` transforms of `span` elements into one. A work-item adds up one
 * result, with compensation since a radix may be large. This follows fft_pairs.cl. */
KERNEL void fft_pass(ulong groups, global const COMPLEX *from, ulong offset, global COMPLEX *to,
                     ulong count, ulong length, ulong inner, ulong span, ulong radix, REAL sign,
                     REAL scale)
{
    const ulong i = group_index() * GROUP + get_local_id(0);
    if (group_index() >= groups || i >= count)
        return;
    const ulong k = i / inner % length, period = span * radix;
    from += offset + i - k * inner + (k / period * span + k % span) * inner;
    COMPLEX sum = 0, lost = 0;
    for (ulong j = 0, turn = 0; j < radix; j++, turn = (turn + k) % period) {
        const long nearest = 2 * turn > period ? (long)turn - (long)period : (long)turn;
        const REAL half_turns = (REAL)(2 * nearest) / (REAL)period;
        const COMPLEX z = from[j * (length / radix) * inner];
        const COMPLEX term =
            z * cospi(half_turns) + (COMPLEX)(-z.y, z.x) * (sign * sinpi(half_turns)) - lost;
        const COMPLEX next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    to[i] = sum * scale;
}
