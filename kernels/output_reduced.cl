/* Output $n of a program that reduces. A work-item has a `state`, with a lane for each of a vector's.
 * What it passes to its team is a `tally`, with a lane for each result. */
typedef $type element$n;
typedef $type$w vector$n;
typedef state$n_$w state$n;
#define none$n none$n_$w
#define leaf$n leaf$n_$w
#define merge$n merge$n_$w

#if COLUMNS
typedef state$n_$w tally$n;
#define tally_of$n(state) (state)
#define join$n merge$n_$w
#define result_of$n lane$n_$w
#else
typedef state$n_ tally$n;
#define join$n merge$n_
#define result_of$n lane$n_

INLINE tally$n tally_of$n(state$n state)
{
    tally$n heap[2 * WIDTH];
    UNROLL_ON_GPU
    for (int lane = 0; lane < WIDTH; lane++)
        heap[WIDTH + lane] = lane$n_$w(state, lane);
    /* A binary tree, laid out as a heap whose leaves are the lanes. */
    UNROLL_ON_GPU
    for (int node = WIDTH - 1; node > 0; node--)
        heap[node] = join$n(heap[2 * node], heap[2 * node + 1]);
    return heap[1];
}
#endif

/* Writes a team's results, or if they have more chunks its states. */
INLINE void deliver$n(tally$n tally, seat me, global void *out, $type divisor)
{
    UNROLL_ON_GPU
    for (int lane = 0; lane < (COLUMNS ? WIDTH : 1); lane++) {
        const idx result = me.result.position + lane;
        if (RAGGED && lane == me.result.lanes)
            break;
        if (me.chunks == 1)
            ((global result$n *)out)[result] = finish$n(result_of$n(tally, lane), divisor);
        else
            ((global state$n_ *)out)[result * me.chunks + me.chunk] = result_of$n(tally, lane);
    }
}

