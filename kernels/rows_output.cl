/* Output $n of a program that folds is either made by fold$n or stored by put$n. See rows.cl. */
#if $reduces
INLINE state$n batch$n(PARAMETERS, const share *me, idx start)
{
    state$n few = none$n();
    UNROLL
    for (uint i = 0; i < BATCH; i++) {
        const idx term = start + i * me->members;
        const spot at = term_of(term, me, length);
        const state$n one = leaf$n(compute_at(ARGUMENTS, me, at, i).of$n, at.position, at.lanes);
        few = merge$n(few, term < me->terms ? one : none$n());
    }
    return few;
}

INLINE void fold$n(PARAMETERS, share *me, local tally$n *board, global void *out, element$n divisor)
{
#if HOLDS
    const state$n total = batch$n(ARGUMENTS, me, me->member);
#else
    /* Three levels of short runs, which round as little as pairwise summation does. */
    state$n total = none$n();
    UNROLL_NOT
    for (idx start = me->member; start < me->terms;) {
        state$n runs = none$n();
        UNROLL_NOT
        for (int outer = 0; outer < TURNS && start < me->terms; outer++) {
            state$n run = none$n();
            UNROLL_NOT
            for (int turn = 0; turn < TURNS && start < me->terms; turn++, start += BATCH * me->members)
                run = merge$n(run, batch$n(ARGUMENTS, me, start));
            runs = merge$n(runs, run);
        }
        total = merge$n(total, runs);
    }
#endif
    tally$n mine = tally_of$n(total);
#if FOR_GPU
    /* In each round, the lower half of the members who are left take in the upper half's tallies. */
    const uint item = get_local_id(0);
    board[item] = mine;
    meet();
    UNROLL_NOT
    for (uint left = me->members / 2; left > 0; left /= 2) {
        if (me->member < left)
            board[item] = mine = join$n(mine, board[item + left]);
        meet();
    }
    mine = board[item - me->member];
#endif
    me->known.of$n = finish$n(mine, divisor);
    if (me->member == 0 && !me->is_spare)
        ((global result$n *)out)[me->row] = me->known.of$n;
}

INLINE void put$n(global void *out, spot at, vector$n vector) {}
#else
typedef char tally$n;

INLINE void fold$n(PARAMETERS, share *me, local tally$n *board, global void *out, element$n divisor) {}

INLINE void put$n(global void *out, spot at, vector$n vector)
{
    store$n(out, at, vector);
}
#endif

