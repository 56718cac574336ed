/* A sparse matrix times a vector or a narrow matrix, on a GPU. A work-group takes a piece of TILE
 * steps, for one strip of columns.
 *
 * 1. Neighbouring work-items load neighbouring entries, RUN each, and leave their products with the
 *    dense input in local memory. This is nearly all of the time, and takes no notice of rows.
 * 2. Each adds up a run of RUN neighbouring products.
 * 3. Each takes a row, and adds up the runs that lie within it and the products at its ends. */

#define TILE (GROUP * RUN)
#define BANKS 32

/* A gap after each line of banks lets work-items read their runs without conflict. */
INLINE uint padded(uint position)
{
    return position + position / BANKS;
}

/* Of fewer than RUN. */
INLINE STRIP sum_of_products(local const STRIP *products, uint first, uint end)
{
    STRIP sum = 0;
    UNROLL
    for (uint i = 0; i < RUN - 1; i++)
        sum += first + i < end ? products[padded(first + i)] : (STRIP)0;
    return sum;
}

INLINE STRIP sum_between(local const STRIP *products, local const STRIP *runs, uint first, uint end)
{
    const uint head = min((first + RUN - 1) / RUN * RUN, end);
    const uint tail = max(end / RUN * RUN, head);
    STRIP sum = sum_of_products(products, first, head) + sum_of_products(products, tail, end);
    for (uint run = head / RUN; run < tail / RUN; run++)
        sum += runs[run];
    return sum;
}

KERNEL void sparse_tiles(ulong groups, PRODUCT_PARAMETERS)
{
    local STRIP products[TILE + TILE / BANKS];
    local STRIP runs[GROUP];
    if (group_index() >= groups)
        return;
    const ulong piece = strips == 1 ? group_index() : group_index() / strips;
    const ulong strip = group_index() - piece * strips;
    const uint item = get_local_id(0);
    const place start = start_of(splits + splits_start, steps, piece * (TILE / SPAN));
    const place stop = start_of(splits + splits_start, steps, (piece + 1) * (TILE / SPAN));
    const uint entries = stop.entry - start.entry, rows = stop.row - start.row;
    values += values_start + start.entry;
    columns += columns_start + start.entry;
    offsets += offsets_start + start.row;
    dense += dense_start + strip;

    /* All loads of a kind are under way before any is used, and so are those of the first row's
     * bounds. Past the entries, products are made of column 0, and no row includes them. */
    INDEX places[RUN];
    VALUE factors[RUN];
    STRIP terms[RUN];
    UNROLL
    for (uint i = 0; i < RUN; i++)
        places[i] = i * GROUP + item < entries ? columns[i * GROUP + item] : 0;
    UNROLL
    for (uint i = 0; i < RUN; i++)
        factors[i] = i * GROUP + item < entries ? values[i * GROUP + item] : 0;
    INDEX first = item > 0 && item <= rows ? offsets[item] : start.entry;
    INDEX end = item < rows ? offsets[item + 1] : stop.entry;
    UNROLL
    for (uint i = 0; i < RUN; i++)
        terms[i] = factors[i] * dense[(long)places[i] * stride];
    UNROLL
    for (uint i = 0; i < RUN; i++)
        products[padded(i * GROUP + item)] = terms[i];
    meet();

    STRIP sum = 0;
    UNROLL
    for (uint i = 0; i < RUN; i++)
        sum += products[padded(item * RUN + i)];
    runs[item] = sum;
    meet();

    /* The row after those that end here is the carry. */
    for (uint row = item; row <= rows; row += GROUP) {
        if (row >= GROUP) {
            first = offsets[row];
            end = row < rows ? offsets[row + 1] : stop.entry;
        }
        global STRIP *to =
            row < rows ? results + (start.row + row) * strips : carries + piece * strips;
        to[strip] = sum_between(products, runs, first - start.entry, end - start.entry);
    }
    leave();
}
