/* A tile of a product on NVIDIA's tensor cores, of factors that they take as they are: doubles,
 * which they round as fma does, or aligned halves. The library also defines:
 *
 *   TILE_K, STAGES        how much of k a step takes, and how many steps local memory holds
 *   ITEM_M, ITEM_N        the results that a work-item keeps in registers
 *   A_ALONG_K, B_ALONG_K  whether a factor's neighbours in memory are neighbours along k
 *   IS_HOPPER             whether a product of doubles can take 16 rows, at twice the rate of 8
 *
 * The whole group copies each step to local memory as it lies, STAGES - 1 steps ahead. Each warp
 * takes a rectangle of the tile, as blocks of 16 by 8. */

#define WARP_M (ITEM_M * 8)
#define WARP_N (ITEM_N * 4)
#define BLOCKS_M (WARP_M / 16)
#define BLOCKS_N (WARP_N / 8)
#define TURN (HALVES ? 16 : 4) /* of k, which a product takes */
#define TURNS (TILE_K / TURN)

/* With this padding, what a warp reads at once is in different banks. */
#define RUN(lines, along_k) ((along_k) ? TILE_K : (lines))
#define PITCH(lines, along_k) (RUN(lines, along_k) + (HALVES ? 8 : 4))
#define AREA(lines, along_k) (PITCH(lines, along_k) * ((along_k) ? (lines) : TILE_K))

/* The copies that each work-item makes of a factor in a step. */
#define COPIES(lines) (TILE_K * (lines) / (GROUP * LOAD_WIDTH))
#define MOST_COPIES COPIES(TILE_M > TILE_N ? TILE_M : TILE_N)

typedef struct {
    factor a[AREA(TILE_M, A_ALONG_K)], b[AREA(TILE_N, B_ALONG_K)];
} slot;

/* Takes `depth` of k from the front of a panel, and zeros for the rest of a step and past the
 * panel's last line. */
INLINE void copy_panel(local factor *to, panel *p, uint lines, bool along_k, uint depth)
{
    const long line_stride = along_k ? p->line_stride : 1, k_stride = along_k ? 1 : p->k_stride;
    const uint run = RUN(lines, along_k);
    const uint element = (uint)get_local_id(0) * LOAD_WIDTH, inner = element % run;
    UNROLL
    for (uint i = 0; i < MOST_COPIES; i++) {
        if (i >= COPIES(lines))
            continue;
        const uint outer = element / run + i * (GROUP * LOAD_WIDTH / run);
        const uint line = along_k ? outer : inner, k = along_k ? inner : outer;
        start_copy(address_of(to + outer * PITCH(lines, along_k) + inner),
                   p->first + (line * line_stride + k * k_stride), LOAD_WIDTH * sizeof(factor),
                   k < depth && line < p->lines);
    }
    p->first += depth * k_stride;
}

INLINE void fill(local slot *to, tile *t, uint depth)
{
    copy_panel(to->a, &t->a, TILE_M, A_ALONG_K, depth);
    copy_panel(to->b, &t->b, TILE_N, B_ALONG_K, depth);
}

#if HALVES
/* What a work-item has of its warp's blocks in a turn. One read serves two blocks of B. */
typedef struct {
    uint4 a[BLOCKS_M], b[BLOCKS_N / 2];
} operands;

/* The squares of the 16 lines by 16 of k that begin at `line` and `k`, in A's order or in B's. */
INLINE uint4 operand(local const factor *from, uint lines, bool along_k, uint line, uint k,
                     bool is_a)
{
    const uint pitch = PITCH(lines, along_k), row = lane_index() % 8, square = lane_index() / 8;
    const uint down = 8 * (is_a ? square % 2 : square / 2),
               on = 8 * (is_a ? square / 2 : square % 2);
    return read_squares(along_k ? from + ((down + row) * pitch + on) + (line * pitch + k)
                                : from + ((on + row) * pitch + down) + (k * pitch + line),
                        !along_k);
}

INLINE void read_operands(operands *o, local const slot *from, uint top, uint left, uint k)
{
    UNROLL
    for (uint i = 0; i < BLOCKS_M; i++)
        o->a[i] = operand(from->a, TILE_M, A_ALONG_K, top + 16 * i, k, true);
    UNROLL
    for (uint j = 0; j < BLOCKS_N / 2; j++)
        o->b[j] = operand(from->b, TILE_N, B_ALONG_K, left + 16 * j, k, false);
}

INLINE void add_block(float *d, const operands *o, uint i, uint j)
{
    add_halves(d, o->a[i], j % 2 == 0 ? o->b[j / 2].lo : o->b[j / 2].hi);
}
#else
typedef struct {
    double a[2 * BLOCKS_M], b[BLOCKS_N];
} operands;

/* This lane's element of the 8 lines by 4 of k that begin at `line` and `k`. */
INLINE double operand(local const double *from, uint lines, bool along_k, uint line, uint k)
{
    const uint pitch = PITCH(lines, along_k), lane = lane_index();
    return along_k ? (from + lane / 4 * pitch + lane % 4)[line * pitch + k]
                   : (from + lane % 4 * pitch + lane / 4)[k * pitch + line];
}

INLINE void read_operands(operands *o, local const slot *from, uint top, uint left, uint k)
{
    UNROLL
    for (uint i = 0; i < 2 * BLOCKS_M; i++)
        o->a[i] = operand(from->a, TILE_M, A_ALONG_K, top + 8 * i, k);
    UNROLL
    for (uint j = 0; j < BLOCKS_N; j++)
        o->b[j] = operand(from->b, TILE_N, B_ALONG_K, left + 8 * j, k);
}

INLINE void add_block(double *d, const operands *o, uint i, uint j)
{
#if IS_HOPPER
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
        : "d"(o->a[2 * i]), "d"(o->a[2 * i + 1]), "d"(o->b[j]));
#else
    UNROLL
    for (uint h = 0; h < 2; h++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(d[2 * h]), "+d"(d[2 * h + 1])
            : "d"(o->a[2 * i + h]), "d"(o->b[j]));
#endif
}
#endif

INLINE void accumulate(real sums[BLOCKS_M][BLOCKS_N][4], const operands *o)
{
    UNROLL
    for (uint i = 0; i < BLOCKS_M; i++) {
        UNROLL
        for (uint j = 0; j < BLOCKS_N; j++)
            add_block(sums[i][j], o, i, j);
    }
}

/* Stores those of two neighbouring results that are within the tile. */
INLINE void store_pair(const tile *t, int row, int column, const real *pair, EPILOGUE_PARAMETERS())
{
    if (row >= t->a.lines || column >= t->b.lines)
        return;
    if (row_length % 2 == 0) {
        put2(EPILOGUE, t->top + row, t->left + column, (product_pair)(pair[0], pair[1]));
        return;
    }
    put(EPILOGUE, t->top + row, t->left + column, pair[0]);
    if (column + 1 < t->b.lines)
        put(EPILOGUE, t->top + row, t->left + column + 1, pair[1]);
}

KERNEL void matmul_direct(ulong groups, PRODUCT_PARAMETERS, EPILOGUE_PARAMETERS(restrict))
{
    local slot slots[STAGES] __attribute__((aligned(16)));
    if (group_index() >= groups)
        return;

    tile t = find_tile(PRODUCT_ARGUMENTS);
    const uint top = warp_index() % (TILE_M / WARP_M) * WARP_M;
    const uint left = warp_index() / (TILE_M / WARP_M) * WARP_N;
    real sums[BLOCKS_M][BLOCKS_N][4] = {{{0}}};

    /* The short step comes first, so that the loop need not check k. */
    const uint steps = (uint)((t.depth + TILE_K - 1) / TILE_K);
    fill(&slots[0], &t, (uint)(t.depth - 1) % TILE_K + 1);
    end_copies();
    for (uint step = 1; step < STAGES - 1; step++) {
        if (step < steps)
            fill(&slots[step], &t, TILE_K);
        end_copies();
    }
    await_copies();
    operands o[2];
    read_operands(&o[0], &slots[0], top, left, 0);

    /* Operands are read a turn ahead of their use, across the barrier too. Past the last step the
     * copies bring zeros, since a branch would keep them from mingling with the products. */
    for (uint step = 0; step < steps; step++) {
        local slot *const idle = &slots[(step + STAGES - 1) % STAGES];
        const uint depth = step + STAGES - 1 < steps ? TILE_K : 0;
        UNROLL
        for (uint turn = 1; turn < TURNS; turn++) {
            read_operands(&o[turn % 2], &slots[step % STAGES], top, left, turn * TURN);
            if (turn == 1)
                copy_panel(idle->a, &t.a, TILE_M, A_ALONG_K, depth);
            if (turn == TURNS / 2)
                copy_panel(idle->b, &t.b, TILE_N, B_ALONG_K, depth);
            accumulate(sums, &o[(turn - 1) % 2]);
        }
        end_copies();
        await_copies();
        read_operands(&o[0], &slots[(step + 1) % STAGES], top, left, 0);
        accumulate(sums, &o[1]);
    }
    asm volatile("cp.async.wait_all;");

    UNROLL
    for (uint i = 0; i < 2 * BLOCKS_M; i++) {
        UNROLL
        for (uint j = 0; j < BLOCKS_N; j++)
            store_pair(&t, top + 8 * i + lane_index() / 4, left + 8 * j + lane_index() % 4 * 2,
                       &sums[i / 2][j][i % 2 * 2], EPILOGUE);
    }
}
