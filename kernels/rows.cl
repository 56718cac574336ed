/* Computes a program that folds. A team of work-items has one row, its members taking terms in turn.
 * It goes over the row once for each reduced output, which all members then know, and once more to
 * store the other outputs. Each pass calls `compute`, of which the compiler keeps what it needs.
 *
 * With HOLDS, a member has at most BATCH terms, and loads them once, into registers. The compiler
 * then also sees that the passes share steps, and does each once. */
KERNEL void rows(ulong groups, idx results, idx terms, idx points, uint shift,
                 global void *restrict out$k, element$k divisor$k,
                 PARAMETERS_WITH(restrict))
{
    local tally$k board$k[GROUP];
    if (group_index() >= groups)
        return;
    share me = {.members = FOR_GPU ? 1u << shift : 1, .terms = terms, .points = points};
    me.member = get_local_id(0) & (me.members - 1);
    const idx first = (idx)group_index() * (FOR_GPU ? GROUP >> shift : RUN) + ((uint)get_local_id(0) >> shift);

    UNROLL_NOT
    for (uint turn = 0; turn < RUN && (FOR_GPU || first + turn < results); turn++) {
        /* A team past the end has to meet the barriers, so it repeats the last row. */
        me.is_spare = first + turn >= results;
        me.row = min(first + turn, results - 1);
        UNROLL
        for (uint i = 0; HOLDS && i < BATCH; i++) {
            const spot at = term_of(me.member + i * me.members, &me, length);
            SET(me.own[i], fetch(ARGUMENTS, me.row, at.position, me.row * points + at.position, at.lanes));
        }
        fold$k(ARGUMENTS, &me, board$k, out$k, divisor$k);

        UNROLL_NOT
        for (idx start = me.member; start < terms && !me.is_spare; start += BATCH * me.members) {
            UNROLL
            for (uint i = 0; i < BATCH; i++) {
                const idx term = start + i * me.members;
                const spot at = term_of(term, &me, length);
                const values made = compute_at(ARGUMENTS, &me, at, i);
                if (term < terms) {
                    put$k(out$k, (spot){made.position, at.lanes}, made.of$k);
                }
            }
            if (HOLDS)
                break;
        }
    }
    leave();
}
