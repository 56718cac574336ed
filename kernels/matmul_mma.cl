/* Sums packed factors with mma.sync, which NVIDIA's GPUs have in this form since Ampere.
 *
 * The whole group copies each step to local memory, STAGES - 1 steps ahead. The warps stand in two
 * columns, and each takes 32 rows by 64 columns, as blocks of 16 by 8. In a step it reads its rows
 * of A once, and B a block at a time. */

#define BLOCKS_M 2
#define BLOCKS_N (TILE_N / 2 / 8)

/* A product takes two chunks of a line. */
#define PAIRS (LINE_CHUNKS / 2)

INLINE void fill(packed a, packed b, uint step, uint steps, local tensor_space *space)
{
    local slot *const to = &space->in_turn.slots[step % STAGES];
    const uint item = get_local_id(0);
    if (step < steps) {
        UNROLL
        for (uint i = 0; i < TILE_M * LINE_CHUNKS; i += GROUP)
            start_copy(address_of(to->a + item + i), a.chunks + step * a.pitch + item + i, 16,
                       true);
        UNROLL
        for (uint i = 0; i < TILE_N * LINE_CHUNKS; i += GROUP)
            start_copy(address_of(to->b + item + i), b.chunks + step * b.pitch + item + i, 16,
                       true);
    }
    end_copies();
}

INLINE void add_block(float sums[4], float lows[4], const uint4 a[PAIRS], uint8 b)
{
#if PARTS == 2
    float highs[4] = {0};
    add_halves(highs, a[0], b.s45);
    add_halves(lows, a[0], b.s01);
    add_halves(lows, a[2], b.s45);
    add_halves(highs, a[1], b.s67);
    add_halves(lows, a[1], b.s23);
    add_halves(lows, a[3], b.s67);
    UNROLL
    for (int i = 0; i < 4; i++)
        sums[i] += highs[i];
#else
    add_halves(sums, a[0], b.s01);
    add_halves(sums, a[1], b.s23);
    add_halves(sums, a[2], b.s45);
    add_halves(sums, a[3], b.s67);
#endif
}

INLINE void start_steps(packed a, packed b, uint steps, local tensor_space *space)
{
    for (uint step = 0; step < STAGES - 1; step++)
        fill(a, b, step, steps, space);
}

INLINE void sum_steps(packed a, packed b, uint steps, local tensor_space *space)
{
    const uint lane = lane_index();
    const uint top = warp_index() / 2 * BLOCKS_M * 16, left = warp_index() % 2 * BLOCKS_N * 8;
    float sums[BLOCKS_M][BLOCKS_N][4] = {{{0}}}, lows[BLOCKS_M][BLOCKS_N][4] = {{{0}}};
    for (uint step = 0; step < steps; step++) {
        await_copies();
        local const slot *const from = &space->in_turn.slots[step % STAGES];
        uint4 rows[BLOCKS_M][PAIRS];
        UNROLL
        for (uint i = 0; i < BLOCKS_M * PAIRS; i++)
            rows[i / PAIRS][i % PAIRS] =
                read_squares(from->a + (top + i / PAIRS * 16) * LINE_CHUNKS +
                                 chunk_at(lane % 16, i % PAIRS * 2 + lane / 16),
                             false);
        fill(a, b, step + STAGES - 1, steps, space);
        UNROLL
        for (uint j = 0; j < BLOCKS_N; j++) {
            local const uint4 *const block = from->b + (left + j * 8) * LINE_CHUNKS;
            const uint8 columns =
                (uint8)(read_squares(block + chunk_at(lane % 8, lane / 8), false),
                        read_squares(block + chunk_at(lane % 8, lane / 8 + 4), false));
            UNROLL
            for (uint i = 0; i < BLOCKS_M; i++)
                add_block(sums[i][j], lows[i][j], rows[i], columns);
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (uint i = 0; i < BLOCKS_M; i++) {
        UNROLL
        for (uint j = 0; j < BLOCKS_N; j++)
            leave_block(space, top + i * 16, left + j * 8, sums[i][j], lows[i][j]);
    }
}
