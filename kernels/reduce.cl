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

/* A batch is an array of states, which with SET would take minutes to compile. */
#ifdef GARBLES_STRUCTURES
#undef BATCH
#define BATCH 1
#endif

typedef struct {
    LEAD
    state$k of$k;
    TAIL
} states;

typedef struct {
    LEAD
    tally$k of$k;
    TAIL
} tallies;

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

/* `place` counts through the teams of a group on a CPU, where the one work-item is each in turn. */
INLINE seat take_seat(uint place, ulong groups, idx results, idx chunks, uint shift, idx length)
{
    seat me;
    me.members = FOR_GPU ? 1u << shift : 1;
    const uint teams = FOR_GPU ? GROUP >> shift : RUN;
    me.spacing = COLUMNS ? teams : 1;
    me.member = COLUMNS ? place >> (31 - clz(teams)) : place & (me.members - 1);
    const idx team = (idx)group_index() * teams + (COLUMNS ? place & (teams - 1) : place >> shift);

    idx result = team;
    me.chunks = chunks;
    me.chunk = 0;
    if (chunks > 1) {
        result = COLUMNS ? team % results : team / chunks;
        me.chunk = COLUMNS ? team / results : team % chunks;
    }
    me.result = COLUMNS ? locate(result, length) : (spot){result, 1};
    if (group_index() >= groups || result >= results || me.chunk >= chunks)
        me.result.lanes = 0;
    return me;
}

/* Terms `term`, `term + me.members` and so on, up to `end`. */
INLINE tallies reduce_share(PARAMETERS, seat me, idx points, idx term, idx end)
{
    states total = none();
    UNROLL_NOT
    while (term + (BATCH - 1) * me.members < end) {
        states run = none();
        UNROLL_NOT
        for (int turn = 0; turn < TURNS && term + (BATCH - 1) * me.members < end; turn++) {
            states heap[2 * BATCH];
            UNROLL
            for (int i = 0; i < BATCH; i++, term += me.members)
                heap[BATCH + i] = leaf(ARGUMENTS, me.result, points, term);
            UNROLL
            for (int node = BATCH - 1; node > 0; node--)
                heap[node] = merge(heap[2 * node], heap[2 * node + 1]);
            run = merge(run, heap[1]);
        }
        total = merge(total, run);
    }
    UNROLL_NOT
    for (; BATCH > 1 && term < end; term += me.members)
        total = merge(total, leaf(ARGUMENTS, me.result, points, term));

    tallies mine;
    mine.of$k = tally_of$k(total.of$k);
    return mine;
}

#if FOR_GPU
/* In each round, the upper half of the members who are left hand their tallies to the lower half. */
INLINE tallies join_team(tallies mine, seat me, local tallies *board)
{
    const uint item = get_local_id(0);
    UNROLL_NOT
    for (uint left = me.members / 2; left > 0; left /= 2) {
        if (me.member >= left && me.member < 2 * left)
            board[item] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me.member < left) {
            mine.of$k = join$k(mine.of$k, board[item + left * me.spacing].of$k);
        }
    }
    return mine;
}
#endif

KERNEL void reduce(ulong groups, idx results, idx terms, idx points, idx span, idx chunks, uint shift,
                   global void *restrict out$k, element$k divisor$k,
                   PARAMETERS_WITH(restrict))
{
#if FOR_GPU
    local tallies board[GROUP];
#endif
    UNROLL_NOT
    for (uint turn = 0; turn < RUN; turn++) {
        const seat me = take_seat(get_local_id(0) + turn, groups, results, chunks, shift, length);
        if (!FOR_GPU && me.result.lanes == 0)
            break;
        const idx end = me.result.lanes == 0 ? 0 : min(terms, (me.chunk + 1) * span);
        tallies mine = reduce_share(ARGUMENTS, me, points, me.chunk * span + me.member, end);
#if FOR_GPU
        mine = join_team(mine, me, board);
#endif
        if (me.member == 0 && me.result.lanes > 0) {
            deliver$k(mine.of$k, me, out$k, divisor$k);
        }
    }
}
