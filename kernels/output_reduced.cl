/* Output $n of a program that reduces. */
typedef $type element$n;
typedef $type$w vector$n;
typedef state$n_$w state$n;
#define none$n none$n_$w
#define leaf$n leaf$n_$w
#define merge$n merge$n_$w

/* Merges the states of a team's members, and has the first of them write the outcome. Every
 * work-item of the group must call this. */
INLINE void conclude$n(state$n mine, const seat *me, local state$n_ *board, global void *out,
                       $type divisor)
{
    state$n_ lanes[WIDTH];
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = lane$n_$w(mine, lane);
    UNROLL
    for (int gap = COLUMNS ? 0 : WIDTH / 2; gap > 0; gap /= 2) {
        UNROLL
        for (int lane = 0; lane < gap; lane++)
            lanes[lane] = merge$n_(lanes[lane], lanes[lane + gap]);
    }

    UNROLL
    for (int lane = 0; lane < (COLUMNS ? WIDTH : 1); lane++) {
        state$n_ state = lanes[lane];
#if FOR_GPU
        /* The upper half of those who are left hand their states to the lower half. */
        const uint item = get_local_id(0);
        for (uint left = me->members / 2; left > 0; left /= 2) {
            if (me->member >= left && me->member < 2 * left)
                board[item] = state;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (me->member < left)
                state = merge$n_(state, board[item + left * me->spacing]);
        }
        if (me->members > 1)
            barrier(CLK_LOCAL_MEM_FENCE);
#endif
        const idx result = me->result.position + lane;
        if (me->member != 0 || lane >= me->result.lanes)
            continue;
        if (me->chunks == 1)
            finish$n(out, result, state, divisor);
        else
            ((global state$n_ *)out)[result * me->chunks + me->chunk] = state;
    }
}

