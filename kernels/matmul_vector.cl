/* A tile of the product of a matrix and a vector on a GPU. The library also defines:
 *
 *   IS_ROW                whether the vector is A, and the result a row
 *   A_ALONG_K, B_ALONG_K  whether a factor's neighbours in memory are neighbours along k
 *
 * The tile's extent, a power of two, is given at the launch. The work-items stand in a lane for
 * each line of the matrix, or for each load's worth if the lines lie side by side, and in layers
 * that take k in turn. Neighbours read neighbours. The layers then add up their sums in pairs. */

#define ALONG_K (IS_ROW ? B_ALONG_K : A_ALONG_K)
#define LANE_LINES (ALONG_K ? 1 : LOAD_WIDTH)
#define LAYER_DEPTH (ALONG_K ? LOAD_WIDTH : 1)

/* The loads that a work-item has in flight. They are summed apart, which also limits the error. */
#define AHEAD 8

INLINE load_type term(global const factor *line, long k_stride, panel vector, long k)
{
#if ALONG_K
    return READ(line + k) * READ(vector.first + k * (ALIGNED ? 1 : vector.k_stride));
#else
    return READ(line + k * k_stride) * READ_ONE(vector.first + k * vector.k_stride);
#endif
}

INLINE load_type sum_share(panel matrix, panel vector, uint line, long k, long step, long depth)
{
    global const factor *const first = matrix.first + line * (ALONG_K ? matrix.line_stride : 1);
    load_type sum = 0;
    for (; k + (AHEAD - 1) * step < depth; k += AHEAD * step) {
        load_type part = 0;
        UNROLL
        for (int i = 0; i < AHEAD; i++)
            part += term(first, matrix.k_stride, vector, k + i * step);
        sum += part;
    }
    load_type rest = 0;
    UNROLL
    for (int i = 0; i < AHEAD - 1; i++)
        rest += k + i * step < depth ? term(first, matrix.k_stride, vector, k + i * step) : 0;
    return sum + rest;
}

KERNEL void matmul_vector(ulong groups, PRODUCT_PARAMETERS, EPILOGUE_PARAMETERS(restrict))
{
    local load_type found[GROUP];
    if (group_index() >= groups)
        return;

    const tile t = find_tile(PRODUCT_ARGUMENTS);
    const panel matrix = IS_ROW ? t.b : t.a, vector = IS_ROW ? t.a : t.b;
    const uint item = get_local_id(0);
    const uint lanes = (IS_ROW ? columns : rows) / LANE_LINES, layers = GROUP / lanes;
    const uint layer = ALONG_K ? item % layers : item / lanes;
    const uint line = (ALONG_K ? item / layers : item % lanes) * LANE_LINES;

    load sum = {sum_share(matrix, vector, min(line, (uint)matrix.lines - LANE_LINES),
                          layer * LAYER_DEPTH, layers * LAYER_DEPTH, t.depth)};
    for (uint apart = layers / 2; apart > 0; apart /= 2) {
        if (layer >= apart && layer < 2 * apart)
            found[item] = sum.whole;
        meet();
        if (layer < apart)
            sum.whole += found[item + apart * (ALONG_K ? 1 : lanes)];
    }
    UNROLL
    for (uint i = 1; i < LAYER_DEPTH; i++)
        sum.at[0] += sum.at[i];

    if (layer == 0 && line < matrix.lines) {
        UNROLL
        for (uint i = 0; i < LANE_LINES; i++)
            put(EPILOGUE, t.top + (IS_ROW ? 0 : line + i), t.left + (IS_ROW ? line + i : 0),
                sum.at[i]);
    }
    leave();
}
