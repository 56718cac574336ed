/* Copies each matrix and its right-hand sides, or an identity if `b` is NULL, to the scratch, as
 * one column-major matrix. A line is a column, padded with zeros to `pitch`. */

KERNEL void lu_load(COMMON, global const real *a, global const real *b, global real *scratch, TEAMS,
                    long a_offset, long b_offset, long n, long sides, long pitch)
{
    if (group_index() >= groups)
        return;
    const team t = MY_TEAM;
    const long matrix = t.line / (n + sides), column = t.line - matrix * (n + sides);
    const bool is_side = column >= n;
    const long stride = is_side ? sides : n;
    const long first = matrix * n * stride + column - (is_side ? n : 0);
    long flawed = n;
    EACH_IN_PIECE (i, t, pitch) {
        const real x = i >= n     ? 0
                       : !is_side ? a[a_offset + first + i * stride]
                       : b        ? b[b_offset + first + i * stride]
                                  : i == column - n;
        scratch[t.line * pitch + i] = x;
        flawed = isfinite(x) ? flawed : min(flawed, i);
    }
    if (flawed < n)
        report(ledger, entry, is_side ? FLAW_SIDES : FLAW_MATRIX,
               is_side ? matrix : first + flawed * stride);
}
