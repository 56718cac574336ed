/* How a kernel that multiplies matrices stores its results. A kernel's parameters end with
 * EPILOGUE_PARAMETERS(restrict), and a function's that hands them on with EPILOGUE_PARAMETERS():
 *
 *     put(EPILOGUE, row, column, sum);
 *     put4(EPILOGUE, row, column, four_sums);
 *
 * Rows are counted through the whole batch. put2 and put4 take neighbours in a row, and their number
 * divides both `column` and the row's length. No output is an input, so loads can run ahead.
 *
 * The library defines product_type, pair_of and quad_of for each output, and PUT, which is INLINE
 * unless the program is too long to repeat for each of a work-item's results. */
#define EPILOGUE_PARAMETERS(qualifier) \
    global element$k *qualifier out$k, \
    idx row_length, PARAMETERS_WITH(qualifier)
#define EPILOGUE \
    out$k, \
    row_length, ARGUMENTS

PUT void put(EPILOGUE_PARAMETERS(), idx row, idx column, product_type sum)
{
    const idx point = row * row_length + column;
    const values x = compute(ARGUMENTS, row, column, point, 1, sum);
    out$k[point] = x.of$k;
}

PUT void put2(EPILOGUE_PARAMETERS(), idx row, idx column, product_pair sums)
{
    const idx point = row * row_length + column;
    const values x = compute(ARGUMENTS, row, column, point, 1, sums.x);
    const values y = compute(ARGUMENTS, row, column + 1, point + 1, 1, sums.y);
    *(global pair_of$k *)(out$k + point) = (pair_of$k)(x.of$k, y.of$k);
}

PUT void put4(EPILOGUE_PARAMETERS(), idx row, idx column, product_quad sums)
{
    const idx point = row * row_length + column;
    const values x = compute(ARGUMENTS, row, column, point, 1, sums.x);
    const values y = compute(ARGUMENTS, row, column + 1, point + 1, 1, sums.y);
    const values z = compute(ARGUMENTS, row, column + 2, point + 2, 1, sums.z);
    const values w = compute(ARGUMENTS, row, column + 3, point + 3, 1, sums.w);
    *(global quad_of$k *)(out$k + point) = (quad_of$k)(x.of$k, y.of$k, z.of$k, w.of$k);
}

/* The kernel that follows has its own use for these names. */
#undef WIDTH
#undef BATCH
#undef COLUMNS
#undef RUN
#undef TURNS
#undef TILE_WIDTH
#undef LANE

