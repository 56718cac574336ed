/* Sums packed factors with Hopper's wgmma, which four warps start together on 64 rows by 128
 * columns, and which reads local memory while they go on.
 *
 * The first work-item keeps the copy engine STAGES - 2 steps ahead. Each slot has a barrier that
 * opens when its bytes have arrived, and one that opens when every warp is done with them:
 *
 *     step s:  await filled(s), start its products, await those of s - 1, signal emptied(s - 1)
 *     first:   await emptied(s - 2), copy step s - 2 + STAGES into that slot */

/* The driver's compiler refuses these instructions, so they pass it as comments, which the library
 * then uncovers. */
#define HOPPER "//sm_90a "

#define BLOCK_M 64
#define BLOCK_N 128
#define BLOCKS (TILE_N / BLOCK_N)
#define SUMS (BLOCK_M * BLOCK_N / (4 * WARP))

INLINE void await(local ulong *gate, uint parity)
{
    uint is_open;
    do
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(is_open)
                     : "r"(address_of(gate)), "r"(parity)
                     : "memory");
    while (!is_open);
}

INLINE void set_up(local ulong *gate, uint arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address_of(gate)), "r"(arrivals)
                 : "memory");
}

INLINE void arrive(local ulong *gate)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address_of(gate)) : "memory");
}

INLINE void copy_step(local uint4 *to, global const uint4 *from, uint bytes, local ulong *gate)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(address_of(to)),
                 "l"(from), "r"(bytes), "r"(address_of(gate))
                 : "memory");
}

INLINE void fill(packed a, packed b, uint step, local tensor_space *space)
{
    local slot *const to = &space->in_turn.slots[step % STAGES];
    local ulong *const gate = &space->filled[step % STAGES];
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address_of(gate)),
                 "r"((uint)sizeof(slot))
                 : "memory");
    copy_step(to->a, a.chunks + step * a.pitch, sizeof to->a, gate);
    copy_step(to->b, b.chunks + step * b.pitch, sizeof to->b, gate);
}

/* How wgmma is told of two chunks of each line: where the first square is, and how far it is to the
 * other chunk and to the next eight lines. All are counted in chunks, as `lines` is. */
INLINE ulong describe(uint lines, uint chunk, uint apart)
{
    return upsample((uint)LINE_CHUNKS * SQUARE, lines + (chunk * SQUARE | apart * SQUARE << 16));
}

#define FOUR(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(d, i) FOUR(d, i), FOUR(d, i + 4), FOUR(d, i + 8), FOUR(d, i + 12)
#define ALL(d) SIXTEEN(d, 0), SIXTEEN(d, 16), SIXTEEN(d, 32), SIXTEEN(d, 48)

/* Starts d = a b, or d += a b. */
INLINE void start_product(float d[SUMS], ulong a, ulong b, bool adds)
{
    asm volatile(HOPPER "{ .reg .pred p; setp.ne.u32 p, %66, 0;"
                        "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                        "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"
                        "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"
                        "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"
                        "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
                        "}, %64, %65, p, 1, 1, 0, 0; }"
                 : ALL(d)
                 : "l"(a), "l"(b), "r"((uint)adds));
}

#define BEGIN_PRODUCTS() asm volatile(HOPPER "wgmma.fence.sync.aligned;" ::: "memory")
#define END_PRODUCTS() asm volatile(HOPPER "wgmma.commit_group.sync.aligned;" ::: "memory")

/* Waits for all but the last `running` sets of products, after which `d` may be read. */
#define AWAIT_PRODUCTS(d, running) \
    asm volatile(HOPPER "wgmma.wait_group.sync.aligned " #running ";" : ALL(d)::"memory")

#if PARTS == 2
/* The small terms run while the large one is added. Both small terms of a chunk are in one product,
 * whose sum does not depend on their order, so a matrix times its transpose is symmetric. */
INLINE void take_step(float sums[BLOCKS][SUMS], float highs[SUMS], float lows[SUMS], uint a, uint b,
                      bool is_first)
{
    BEGIN_PRODUCTS();
    UNROLL
    for (uint i = 0; i < PART_CHUNKS; i += 2)
        start_product(highs, describe(a, i, 1), describe(b, PART_CHUNKS + i, 1), i > 0);
    END_PRODUCTS();
    UNROLL
    for (uint i = 0; i < PART_CHUNKS; i++)
        start_product(lows, describe(a, i, PART_CHUNKS), describe(b, i, PART_CHUNKS),
                      i > 0 || !is_first);
    END_PRODUCTS();
    AWAIT_PRODUCTS(highs, 1);
    UNROLL
    for (uint i = 0; i < SUMS; i++)
        sums[0][i] += highs[i];
}
#else
INLINE void take_step(float sums[BLOCKS][SUMS], uint a, uint b, bool is_first)
{
    BEGIN_PRODUCTS();
    UNROLL
    for (uint i = 0; i < LINE_CHUNKS; i += 2) {
        UNROLL
        for (uint j = 0; j < BLOCKS; j++)
            start_product(sums[j], describe(a, i, 1), describe(b + chunk_at(j * BLOCK_N, 0), i, 1),
                          i > 0 || !is_first);
    }
    END_PRODUCTS();
    asm volatile(HOPPER "wgmma.wait_group.sync.aligned 1;" ::: "memory");
}
#endif

INLINE void start_steps(packed a, packed b, uint steps, local tensor_space *space)
{
    if (get_local_id(0) != 0)
        return;
    for (uint i = 0; i < STAGES; i++) {
        set_up(&space->filled[i], 1);
        set_up(&space->emptied[i], WARPS);
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    for (uint step = 0; step < min(steps, (uint)STAGES); step++)
        fill(a, b, step, space);
}

/* Follows the start of a step's products, and the end of those before. */
INLINE void pass_on_slots(packed a, packed b, uint step, uint steps, local tensor_space *space)
{
    if (step >= 1 && lane_index() == 0)
        arrive(&space->emptied[(step - 1) % STAGES]);
    if (get_local_id(0) == 0 && step >= 2 && step - 2 + STAGES < steps) {
        await(&space->emptied[(step - 2) % STAGES], (step - 2) / STAGES % 2);
        fill(a, b, step - 2 + STAGES, space);
    }
    asm volatile("bar.warp.sync -1;");
}

INLINE void sum_steps(packed a, packed b, uint steps, local tensor_space *space)
{
    /* The compiler can tell that what comes from one lane is the same for all, as wgmma needs. */
    const uint top = from_lane(0, warp_index() / 4) * BLOCK_M;
    float sums[BLOCKS][SUMS] = {{0}}, highs[SUMS] = {0}, lows[SUMS] = {0};
    uint step = 0;
    do {
        local const slot *const from = &space->in_turn.slots[step % STAGES];
        const uint rows = address_of(from->a) / (uint)sizeof(uint4) + chunk_at(top, 0);
        const uint columns = address_of(from->b) / (uint)sizeof(uint4);
        await(&space->filled[step % STAGES], step / STAGES % 2);
#if PARTS == 2
        take_step(sums, highs, lows, rows, columns, step == 0);
#else
        take_step(sums, rows, columns, step == 0);
#endif
        pass_on_slots(a, b, step, steps, space);
    } while (++step < steps);

    UNROLL
    for (uint j = 0; j < BLOCKS; j++)
        AWAIT_PRODUCTS((PARTS == 2 ? lows : sums[j]), 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (uint j = 0; j < BLOCKS; j++) {
        UNROLL
        for (uint i = 0; i < SUMS; i += 4)
            leave_block(space, warp_index() * 16, j * BLOCK_N + 2 * i, &sums[j][i], &lows[i]);
    }
}
