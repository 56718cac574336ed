/* A tile of a product of packed factors, on NVIDIA's tensor cores. matmul_wgmma.cl or matmul_mma.cl
 * follows this, and sums the products of halves. The library also defines:
 *
 *   STAGES  the steps along k that local memory holds
 *
 * With two parts, a b is taken as high high + (high low + low high) / 2^11. Tensor cores truncate
 * as they add, so the first term is summed from zero in each step, and then added with rounding.
 *
 * The sums go through local memory, and are scaled back as they are stored. If any line has doubts,
 * each sum is first held against those of its row and column. One that is too small to trust, or
 * that met an infinity or a NaN, is computed again from the factors themselves, in floats: by a
 * warp, or with the whole tile if there are many. */

#define MOST_MENDED 128

/* Padding spreads a warp's rows over the banks. */
#define RESULT_PITCH (TILE_N + 8)

/* A step of the tile's rows of A, and of its columns of B. */
typedef struct {
    uint4 a[TILE_M * LINE_CHUNKS], b[TILE_N * LINE_CHUNKS];
} slot;

typedef struct {
    union {
        slot slots[STAGES];
        float results[TILE_M][RESULT_PITCH];
        workspace plain;
    } in_turn;
    ulong filled[STAGES], emptied[STAGES]; /* barriers, for matmul_wgmma.cl */
    note rows[TILE_M], columns[TILE_N];
    ushort doubtful[MOST_MENDED]; /* places in the tile */
    uint has_doubts, doubts;
} tensor_space;

/* The first starts to fill the slots. After a barrier, the second leaves the sums in `results`. */
INLINE void start_steps(packed a, packed b, uint steps, local tensor_space *space);
INLINE void sum_steps(packed a, packed b, uint steps, local tensor_space *space);

/* Writes a warp's block of 16 by 8 sums, of which this lane has four. */
INLINE void leave_block(local tensor_space *space, uint row, uint column, const float *sums,
                        const float *lows)
{
    local float *const first =
        &space->in_turn.results[row + lane_index() / 4][column + lane_index() % 4 * 2];
    float4 four = (float4)(sums[0], sums[1], sums[2], sums[3]);
    if (PARTS == 2)
        four += (float4)(lows[0], lows[1], lows[2], lows[3]) * (1 / LOW_SCALE);
    *(local float2 *)first = four.lo;
    *(local float2 *)(first + 8 * RESULT_PITCH) = four.hi;
}

#if !HALVES
INLINE void read_notes(const tile *t, packed a, packed b, local tensor_space *space)
{
    const uint item = get_local_id(0);
    const note of_row = item < t->a.lines ? a.notes[item] : (note){0};
    const note of_column = item < t->b.lines ? b.notes[item] : (note){0};
    if (item < TILE_M)
        space->rows[item] = of_row;
    if (item < TILE_N)
        space->columns[item] = of_column;
    if (of_row.doubt + of_column.doubt != 0)
        space->has_doubts = true;
}

INLINE void list_doubts(const tile *t, local tensor_space *space)
{
    const uint column = get_local_id(0) % TILE_N;
    if (column >= t->b.lines)
        return;
    for (uint row = get_local_id(0) / TILE_N; row < t->a.lines; row += GROUP / TILE_N) {
        const float doubt = space->rows[row].doubt + space->columns[column].doubt;
        if (fabs(space->in_turn.results[row][column]) >= doubt)
            continue;
        const uint place = atomic_inc(&space->doubts);
        if (place >= MOST_MENDED)
            return;
        space->doubtful[place] = (ushort)(row * TILE_N + column);
    }
}

/* By a warp. */
INLINE void mend(const tile *t, uint row, uint column, EPILOGUE_PARAMETERS())
{
    global const float *const a = t->a.first + row * t->a.line_stride;
    global const float *const b = t->b.first + column * t->b.line_stride;
    float sum = 0;
#pragma unroll 16
    for (long k = lane_index(); k < t->depth; k += WARP)
        sum += a[k * t->a.k_stride] * b[k * t->b.k_stride];
    for (uint distance = WARP / 2; distance > 0; distance /= 2)
        sum += as_float(from_lane(lane_index() ^ distance, as_uint(sum)));
    if (lane_index() == 0)
        put(EPILOGUE, t->top + row, t->left + column, sum);
}
#endif

INLINE float scaled_back(local const tensor_space *space, uint row, uint column, float sum)
{
    const float root = HALVES ? 1 : space->rows[row].root * space->columns[column].root;
    return sum * root * root;
}

INLINE void store_results(const tile *t, local const tensor_space *space, EPILOGUE_PARAMETERS())
{
    const uint width = row_length % 4 == 0 ? 4 : 1, item = get_local_id(0);
    const uint column = item * width % TILE_N, first = item * width / TILE_N;
    if (column >= t->b.lines)
        return;
    if (width == 1) {
#pragma unroll 4
        for (uint row = first; row < t->a.lines; row += GROUP / TILE_N)
            put(EPILOGUE, t->top + row, t->left + column,
                scaled_back(space, row, column, space->in_turn.results[row][column]));
        return;
    }
#pragma unroll 4
    for (uint row = first; row < t->a.lines; row += 4 * GROUP / TILE_N) {
        lanes four = {*(local const float4 *)&space->in_turn.results[row][column]};
        UNROLL
        for (uint i = 0; i < 4; i++)
            four.at[i] = scaled_back(space, row, column + i, four.at[i]);
        put4(EPILOGUE, t->top + row, t->left + column, four.whole);
    }
}

/* The packed matrices of a factor are `spacing` apart. */
KERNEL void matmul_tensor(ulong groups, PRODUCT_PARAMETERS, global uchar *a_packed, long a_spacing,
                          global uchar *b_packed, long b_spacing, EPILOGUE_PARAMETERS(restrict))
{
    local tensor_space space __attribute__((aligned(SQUARE * sizeof(uint4))));
    if (group_index() >= groups)
        return;

    const tile t = find_tile(PRODUCT_ARGUMENTS);
    const packed rows_of_a =
        find_packed(a_packed + t.product * a_spacing, m, slices, t.slice, t.from, t.row);
    const packed columns_of_b =
        find_packed(b_packed + t.product * b_spacing, n, slices, t.slice, t.from, t.column);
    const uint steps = (uint)((t.depth + STEP - 1) / STEP);
    if (get_local_id(0) == 0)
        space.has_doubts = space.doubts = 0;
    start_steps(rows_of_a, columns_of_b, steps, &space);
    barrier(CLK_LOCAL_MEM_FENCE);
#if !HALVES
    read_notes(&t, rows_of_a, columns_of_b, &space);
#endif
    sum_steps(rows_of_a, columns_of_b, steps, &space);
    barrier(CLK_LOCAL_MEM_FENCE);

#if !HALVES
    if (space.has_doubts) {
        list_doubts(&t, &space);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const uint doubts = space.doubts;
    if (doubts > MOST_MENDED) {
        multiply(t, &space.in_turn.plain, EPILOGUE);
        return;
    }
#endif
    store_results(&t, &space, EPILOGUE);
#if !HALVES
    if (doubts > 0)
        barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint i = warp_index(); i < doubts; i += WARPS)
        mend(&t, space.doubtful[i] / TILE_N, space.doubtful[i] % TILE_N, EPILOGUE);
#endif
}
