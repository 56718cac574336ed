/* Computes every point, and reduces them.
 *
 * Each of `results` is made of `terms`, which are cut into `chunks` of `span`. A team of work-items
 * reduces one chunk, its members taking terms in turn. Vectors and neighbouring work-items go the
 * way that memory does, which is along the terms, or with COLUMNS along the results:
 *
 *               rows                                       COLUMNS
 *     result 0: | member 0 | member 1 | ...      member 0: | result 0 | result 1 | ...
 *     result 1: | member 0 | member 1 | ...      member 1: | result 0 | result 1 | ...
 *
 * A member merges BATCH terms as a tree, TURNS of those in a row, and TURNS of those again, which
 * rounds no more often than pairwise summation does. With several chunks each team leaves its state,
 * and a launch with RESUMES takes those as its terms. No order depends on timing. */

typedef struct {
    state$k of$k;
} states;

typedef union {
    state$k_ of$k[FOR_GPU ? GROUP : 1];
} boards;

INLINE states none(void)
{
    states made;
    made.of$k = none$k();
    return made;
}

INLINE states merge(states a, states b)
{
    a.of$k = merge$k(a.of$k, b.of$k);
    return a;
}

/* `points` is the number of reduced points in one result. */
INLINE states leaf(PARAMETERS, spot result, idx points, idx term)
{
    const spot at = COLUMNS ? (spot){term, WIDTH} : locate(term, length);
    const idx point = result.position * points + at.position;
    states made;
#if RESUMES
    made.of$k = ((global const state$k *)in$k)[point];
#else
    const values computed =
        compute(ARGUMENTS, result.position, at.position, point, COLUMNS ? result.lanes : at.lanes);
    made.of$k = leaf$k(computed.of$k, at.position, at.lanes);
#endif
    return made;
}

INLINE seat take_seat(idx results, idx chunks, uint shift, idx length)
{
    const uint item = get_local_id(0);
    seat me;
    me.members = FOR_GPU ? 1u << shift : 1;
    const uint teams = FOR_GPU ? GROUP >> shift : GROUP;
    me.spacing = COLUMNS ? teams : 1;
    me.member = COLUMNS ? item >> (31 - clz(teams)) : item & (me.members - 1);
    const idx team = (idx)group_index() * teams + (COLUMNS ? item & (teams - 1) : item >> shift);

    idx result = team;
    me.chunks = chunks;
    me.chunk = 0;
    if (chunks > 1) {
        result = COLUMNS ? team % results : team / chunks;
        me.chunk = COLUMNS ? team / results : team % chunks;
    }
    me.result = COLUMNS ? locate(result, length) : (spot){result, 1};
    if (result >= results || me.chunk >= chunks)
        me.result.lanes = 0;
    return me;
}

KERNEL void reduce(ulong groups, idx results, idx terms, idx points, idx span, idx chunks, uint shift,
                   global void *restrict out$k, element$k divisor$k,
                   PARAMETERS)
{
    local boards board;
    if (group_index() >= groups)
        return;
    const seat me = take_seat(results, chunks, shift, length);
    const idx end = me.result.lanes == 0 ? 0 : min(terms, (me.chunk + 1) * span);
    idx term = me.chunk * span + me.member;

    states total = none();
    while (term + (BATCH - 1) * me.members < end) {
        states run = none();
        for (int turn = 0; turn < TURNS && term + (BATCH - 1) * me.members < end; turn++) {
            states batch[BATCH];
            UNROLL
            for (int i = 0; i < BATCH; i++, term += me.members)
                batch[i] = leaf(ARGUMENTS, me.result, points, term);
            UNROLL
            for (int gap = BATCH / 2; gap > 0; gap /= 2) {
                UNROLL
                for (int i = 0; i < gap; i++)
                    batch[i] = merge(batch[i], batch[i + gap]);
            }
            run = merge(run, batch[0]);
        }
        total = merge(total, run);
    }
    for (; BATCH > 1 && term < end; term += me.members)
        total = merge(total, leaf(ARGUMENTS, me.result, points, term));

    conclude$k(total.of$k, &me, board.of$k, out$k, divisor$k);
}
