/* Adds up the slices of products, and stores the sums through epilogue.cl, which this follows.
 *
 * A work-group takes neighbouring results. Its work-items stand in 2^`layer_bits` layers, which
 * take the slices in turn, and the first layer adds up what they find. */

KERNEL void matmul_sum(ulong groups, global const product_type *restrict partials, idx results,
                       idx area, uint slices, uint layer_bits, EPILOGUE_PARAMETERS(restrict))
{
    local product_type found[GROUP];
    if (group_index() >= groups)
        return;

    const uint item = get_local_id(0), layers = 1 << layer_bits, lanes = GROUP >> layer_bits;
    const idx result = (idx)group_index() * lanes + item % lanes;
    const idx read = min(result, results - 1);
    partials += (long)(read / area) * slices * area + read % area;
    product_type sum = 0;
#pragma unroll 4
    for (uint slice = item / lanes; slice < slices; slice += layers)
        sum += partials[(long)slice * area];
    found[item] = sum;
    meet();

    if (item < lanes && result < results) {
        for (uint layer = 1; layer < layers; layer++)
            sum += found[layer * lanes + item];
        put(EPILOGUE, result / row_length, result % row_length, sum);
    }
    leave();
}
