/* Copies boxes from several arrays into one. The work-items count through the elements of the first
 * piece, then of the second, and so on. A piece's vectors are as in ir/mosaic.h, and one that is not
 * in use has no elements. The library defines ELEMENT, an integer type of the elements' size. */

/* Returns what is left of `i` after this piece, which wraps past all others if it lay within. */
INLINE uint copy(uint i, global ELEMENT *result, global const ELEMENT *input, uint4 shape,
                 int4 from, int4 to)
{
    if (i < shape.w) {
        const int x = i / shape.z / shape.y, y = i / shape.z % shape.y, z = i % shape.z;
        result[to.w + x * to.x + y * to.y + z * to.z] =
            input[from.w + x * from.x + y * from.y + z * from.z];
    }
    return i - shape.w;
}

KERNEL void mosaic(ulong groups,
                   global const ELEMENT *restrict input$k, uint4 shape$k, int4 from$k, int4 to$k,
                   global ELEMENT *restrict result)
{
    if (group_index() >= groups)
        return;
    uint i = (uint)group_index() * GROUP + get_local_id(0);
    i = copy(i, result, input$k, shape$k, from$k, to$k);
}
