/* A tile of a matrix product on a GPU, by a work-group. The library also defines:
 *
 *   TILE_K                how much of k is in local memory at a time
 *   ITEM_M, ITEM_N        the results that a work-item keeps in registers
 *   A_ALONG_K, B_ALONG_K  whether a factor's neighbours in memory are neighbours along k
 *
 * The group takes steps of TILE_K along k. Local memory has two sides: while the group multiplies
 * one step from one side, it fetches the next into registers, and then stashes it in the other.
 * So a step needs one barrier, and nothing waits for global memory.
 *
 * A side holds a row of A's lines for each k, and then the same for B. The work-items stand in a
 * grid of DOWN by ACROSS. Each owns blocks of WIDTH by WIDTH results that lie a whole grid apart,
 * so that neighbours read neighbouring vectors:
 *
 *              B: | 0 1 2 3 | 0 1 2 3 |
 *        A: | 0 | | a b c d | a b c d |        work-items a to h, with four blocks each
 *           | 1 | | e f g h | e f g h |
 *           | 0 | | a b c d | a b c d |
 *           | 1 | | e f g h | e f g h |
 *
 * A group that is larger than the grid has several layers of it, which take the k in turn, and add
 * up their sums at the end. That way a small product fills the device, and in one launch. */

#define DOWN (TILE_M / ITEM_M)
#define ACROSS (TILE_N / ITEM_N)
#define LAYERS (GROUP / (DOWN * ACROSS))

/* The grid is numbered in strips this wide. 32 work-items that run together then form a patch of 4
 * by 8, which reads the least from local memory. */
#define STRIP (ACROSS < 8 ? ACROSS : 8)

/* A factor that runs along k is read in runs of this many neighbours, and transposed as it is
 * stashed. Padding then spreads the stores over the banks of local memory. */
#define RUN (ALIGNED ? 4 * WIDTH : 2 * WIDTH)
#define PITCH(lines, along_k) ((lines) + ((along_k) ? WIDTH : 0))
#define A_PITCH PITCH(TILE_M, A_ALONG_K)
#define B_PITCH PITCH(TILE_N, B_ALONG_K)
#define B_START (TILE_K * A_PITCH)
#define SIDE (B_START + TILE_K * B_PITCH)

/* The loads that each work-item makes of a factor in a step. Loops over them have the constant
 * bound MOST_LOADS: Clang unrolls before it inlines, and would otherwise do so only in part. */
#define LOADS(lines) (TILE_K * (lines) / (GROUP * LOAD_WIDTH))
#define MOST_LOADS LOADS(TILE_M > TILE_N ? TILE_M : TILE_N)

typedef union {
    realv sides[2 * SIDE / WIDTH];
#if LAYERS > 1
    realv layers[LAYERS][DOWN * WIDTH][TILE_N / WIDTH]; /* a row of blocks of each work-item */
#endif
} workspace;

typedef union {
    realv whole;
    real at[WIDTH];
} lanes;

/* A work-item's share of a step, on its way to local memory. */
typedef struct {
    load a[LOADS(TILE_M)], b[LOADS(TILE_N)];
} fetched;

/* What a work-item multiplies at one k. */
typedef struct {
    lanes a[ITEM_M / WIDTH], b[ITEM_N / WIDTH];
} operands;

typedef struct {
    uint line, k;
} origin;

/* Where a step's load `number` begins. All extents are powers of two, so a work-item's origin
 * and that of a multiple of GROUP can be found apart and added, which leaves constant offsets. */
INLINE origin origin_of(uint number, uint lines, bool along_k)
{
    const uint element = number * LOAD_WIDTH;
    if (along_k)
        return (origin){element / RUN % lines, element / (RUN * lines) * RUN + element % RUN};
    return (origin){element % lines, element / lines};
}

/* Takes `depth` of k from the front of a panel, and zeros for the rest of a step. Past the panel's
 * last line it reads that one again, for results that are not stored. */
INLINE void fetch_panel(load *loads, panel *p, uint lines, bool along_k, uint depth)
{
    const long line_stride = along_k ? p->line_stride : 1, k_stride = along_k ? 1 : p->k_stride;
    const uint last = p->lines - (along_k ? 1 : LOAD_WIDTH);
    const origin mine = origin_of(get_local_id(0), lines, along_k);
    UNROLL
    for (uint i = 0; i < MOST_LOADS; i++) {
        if (i >= LOADS(lines))
            continue;
        const origin more = origin_of(i * GROUP, lines, along_k);
        const long offset = min(mine.line + more.line, last) * line_stride + mine.k * k_stride;
        global const factor *from = p->first + offset + more.k * k_stride;
        const bool within = depth == TILE_K || mine.k + more.k < depth;
        loads[i].whole = within ? READ(from) : 0;
    }
    p->first += depth * k_stride;
}

INLINE void fetch(fetched *step, tile *t, uint depth)
{
    fetch_panel(step->a, &t->a, TILE_M, A_ALONG_K, depth);
    fetch_panel(step->b, &t->b, TILE_N, B_ALONG_K, depth);
}

INLINE void stash_panel(local real *rows, const load *loads, uint lines, bool along_k)
{
    const uint pitch = PITCH(lines, along_k);
    const origin mine = origin_of(get_local_id(0), lines, along_k);
    rows += mine.k * pitch + mine.line;
    UNROLL
    for (uint i = 0; i < MOST_LOADS; i++) {
        if (i >= LOADS(lines))
            continue;
        const origin more = origin_of(i * GROUP, lines, along_k);
        local real *to = rows + more.k * pitch + more.line;
        if (along_k) {
            UNROLL
            for (uint j = 0; j < LOAD_WIDTH; j++)
                to[j * pitch] = loads[i].at[j];
        } else {
            *(local load_type *)to = loads[i].whole;
        }
    }
}

INLINE void stash(local real *side, const fetched *step)
{
    stash_panel(side, step->a, TILE_M, A_ALONG_K);
    stash_panel(side + B_START, step->b, TILE_N, B_ALONG_K);
}

INLINE void read_operands(operands *o, local const real *side, uint a_at, uint b_at, uint k)
{
    local const realv *a = (local const realv *)(side + a_at + k * A_PITCH);
    local const realv *b = (local const realv *)(side + b_at + (B_START + k * B_PITCH));
    UNROLL
    for (uint i = 0; i < ITEM_M / WIDTH; i++)
        o->a[i].whole = a[i * DOWN];
    UNROLL
    for (uint j = 0; j < ITEM_N / WIDTH; j++)
        o->b[j].whole = b[j * ACROSS];
}

/* Goes to and fro along the rows, so that each product shares an operand with the one before. */
INLINE void accumulate(real sums[ITEM_M][ITEM_N], const operands *o)
{
    UNROLL
    for (uint i = 0; i < ITEM_M; i++) {
        UNROLL
        for (uint turn = 0; turn < ITEM_N; turn++) {
            const uint j = i % 2 ? ITEM_N - 1 - turn : turn;
            sums[i][j] += o->a[i / WIDTH].at[i % WIDTH] * o->b[j / WIDTH].at[j % WIDTH];
        }
    }
}

/* Stores those of a vector of results that are within the tile. */
INLINE void store_vector(const tile *t, int row, int column, lanes results, EPILOGUE_PARAMETERS())
{
    if (row >= t->a.lines || column >= t->b.lines)
        return;
    if (row_length % WIDTH == 0) {
        JOIN(put, WIDTH)(EPILOGUE, t->top + row, t->left + column, results.whole);
        return;
    }
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        if (column + lane < t->b.lines)
            put(EPILOGUE, t->top + row, t->left + column + lane, results.at[lane]);
}

INLINE lanes vector_at(const real *sums)
{
    lanes vector;
    UNROLL
    for (int lane = 0; lane < WIDTH; lane++)
        vector.at[lane] = sums[lane];
    return vector;
}

/* Stores the row of blocks that begins at row `top` of each work-item's sums. */
INLINE void store_blocks(const tile *t, local workspace *space, real sums[ITEM_M][ITEM_N], int top,
                         int layer, int row, int column, EPILOGUE_PARAMETERS())
{
#if LAYERS == 1
    UNROLL
    for (int i = 0; i < WIDTH; i++) {
        UNROLL
        for (int j = 0; j < ITEM_N; j += WIDTH)
            store_vector(t, top * DOWN + row + i, column + j * ACROSS, vector_at(&sums[top + i][j]),
                         EPILOGUE);
    }
#else
    meet();
    UNROLL
    for (int i = 0; i < WIDTH; i++) {
        UNROLL
        for (int j = 0; j < ITEM_N; j += WIDTH)
            space->layers[layer][row + i][(column + j * ACROSS) / WIDTH] =
                vector_at(&sums[top + i][j]).whole;
    }
    meet();
    for (uint number = get_local_id(0); number < DOWN * TILE_N; number += GROUP) {
        const uint i = number / (TILE_N / WIDTH), j = number % (TILE_N / WIDTH);
        lanes total = {space->layers[0][i][j]};
        UNROLL
        for (int l = 1; l < LAYERS; l++)
            total.whole += space->layers[l][i][j];
        store_vector(t, top * DOWN + i, j * WIDTH, total, EPILOGUE);
    }
#endif
}

INLINE void multiply(tile t, local workspace *space, EPILOGUE_PARAMETERS())
{
    const uint layer = LAYERS > 1 ? get_local_id(0) / (DOWN * ACROSS) : 0;
    const uint item = get_local_id(0) % (DOWN * ACROSS);
    const uint row = item / STRIP % DOWN * WIDTH;
    const uint column = (item / (STRIP * DOWN) * STRIP + item % STRIP) * WIDTH;
    const uint a_at = layer * A_PITCH + row, b_at = layer * B_PITCH + column;
    local real *const stage = (local real *)space->sides;
    real sums[ITEM_M][ITEM_N] = {{0}};
    fetched step;
    operands o[2];

    /* The short step comes first, so that the loop need not check k. */
    const uint steps = (uint)((t.depth + TILE_K - 1) / TILE_K);
    fetch(&step, &t, (uint)(t.depth - 1) % TILE_K + 1);
    stash(stage, &step);
    barrier(CLK_LOCAL_MEM_FENCE);
    read_operands(&o[0], stage, a_at, b_at, 0);

    /* Operands are read one k ahead of their use, across the barrier too. */
    for (uint left = steps, side = 0; left > 0; left--) {
        if (left > 1)
            fetch(&step, &t, TILE_K);
        UNROLL
        for (uint turn = 1; turn < TILE_K / LAYERS; turn++) {
            read_operands(&o[turn % 2], stage + side, a_at, b_at, turn * LAYERS);
            accumulate(sums, &o[(turn - 1) % 2]);
        }
        side ^= SIDE;
        stash(stage + side, &step);
        barrier(CLK_LOCAL_MEM_FENCE);
        read_operands(&o[0], stage + side, a_at, b_at, 0);
        accumulate(sums, &o[1]);
    }

    UNROLL
    for (int top = 0; top < ITEM_M; top += WIDTH)
        store_blocks(&t, space, sums, top, layer, row, column, EPILOGUE);
}

/* The kernel for tensor cores has this code to fall back on. */
#if PARTS == 0
KERNEL void matmul(ulong groups, PRODUCT_PARAMETERS, EPILOGUE_PARAMETERS(restrict))
{
    local workspace space;
    if (group_index() >= groups)
        return;
    multiply(find_tile(PRODUCT_ARGUMENTS), &space, EPILOGUE);
    leave();
}
#endif
