/* Binary search. An element has PARTS words, and a work-item finds the places of BATCH values in
 * step, so that their loads overlap. */

#if PARTS == 1

typedef KEY rank;

INLINE rank rank_at(coding how, global const WORD *elements, ulong index)
{
    return encode(how, elements[index]);
}

INLINE bool is_before(rank a, rank b)
{
    return a < b;
}

#else

/* Complex numbers with a NaN in either part come after all others. */
typedef struct {
    KEY real, imag;
    KEY has_nan;
} rank;

INLINE rank rank_at(coding how, global const WORD *elements, ulong index)
{
    const KEY real = encode(how, elements[2 * index]);
    const KEY imag = encode(how, elements[2 * index + 1]);
    return (rank){real, imag, max(real, imag) == how.nan};
}

INLINE bool is_before(rank a, rank b)
{
    return a.has_nan != b.has_nan ? b.has_nan
           : a.real != b.real     ? a.real < b.real
                                  : a.imag < b.imag;
}

#endif

KERNEL void search(ulong groups, global const WORD *sorted, ulong sorted_offset, ulong length,
                   global const WORD *values, ulong values_offset, ulong count, uint is_right,
                   global long *places, CODING_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const ulong first = group_index() * GROUP * BATCH + get_local_id(0);
    rank sought[BATCH];
    INDEX low[BATCH];
    for (int i = 0; i < BATCH; i++) {
        sought[i] = rank_at(CODING, values, values_offset + min(first + i * GROUP, count - 1));
        low[i] = 0;
    }

    /* Each place is one of the `span` from `low` on. */
    for (ulong span = length + 1; span > 1; span -= span / 2) {
        const INDEX step = span / 2;
        for (int i = 0; i < BATCH; i++) {
            const rank met = rank_at(CODING, sorted, sorted_offset + low[i] + step - 1);
            const bool is_past = is_right ? !is_before(sought[i], met) : is_before(met, sought[i]);
            low[i] += is_past ? step : 0;
        }
    }
    for (int i = 0; i < BATCH; i++)
        if (first + i * GROUP < count)
            places[first + i * GROUP] = low[i];
}
