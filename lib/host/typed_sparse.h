/* The loops of sparse.c for one TYPE, whose names TYPED makes. This undefines both. `is_wide` and
 * `count` are constants wherever they are parameters. */

/* The entries from `first` to `end`, times a vector. A long row has four sums, which do not wait
 * for each other. A short one has one loop, since the end of each is hard to predict. */
INLINE TYPE TYPED(dot)(const TYPE *values, const int32_t *columns, const TYPE *vector,
                       int64_t first, int64_t end)
{
    TYPE sum = 0;
    int64_t i = first;
    if (end - first >= LONG_ROW) {
        TYPE a = 0, b = 0, c = 0, d = 0;
        for (; i + 4 <= end; i += 4) {
            a += values[i] * vector[columns[i]];
            b += values[i + 1] * vector[columns[i + 1]];
            c += values[i + 2] * vector[columns[i + 2]];
            d += values[i + 3] * vector[columns[i + 3]];
        }
        sum = (a + b) + (c + d);
    }
    for (; i < end; i++)
        sum += values[i] * vector[columns[i]];
    return sum;
}

/* The usual case: narrow indices, and a dense vector. */
static void TYPED(by_vector)(const product_job *job, int64_t piece)
{
    const TYPE *values = job->inputs[GPUARR_SPARSE_VALUES];
    const TYPE *vector = job->inputs[GPUARR_SPARSE_DENSE];
    const int32_t *offsets = job->inputs[GPUARR_SPARSE_OFFSETS];
    const int32_t *columns = job->inputs[GPUARR_SPARSE_COLUMNS];
    TYPE *results = job->results;
    const place stop = start_of(job, piece + 1);
    place at = start_of(job, piece);
    for (; at.row < stop.row; at.row++) {
        const int64_t end = offsets[at.row + 1];
        results[at.row] = TYPED(dot)(values, columns, vector, at.entry, end);
        at.entry = end;
    }
    ((TYPE *)job->carries)[piece] = TYPED(dot)(values, columns, vector, at.entry, stop.entry);
}

/* The entries from `first` to `end`, times `count` columns of the dense input from `column` on.
 * Returns the next column. */
INLINE int64_t TYPED(strip)(const product_job *job, int64_t first, int64_t end, TYPE *row,
                            int64_t column, int count, bool is_wide)
{
    const TYPE *values = job->inputs[GPUARR_SPARSE_VALUES];
    const TYPE *dense = (const TYPE *)job->inputs[GPUARR_SPARSE_DENSE] + column;
    const void *columns = job->inputs[GPUARR_SPARSE_COLUMNS];
    const int64_t stride = job->product->stride, last = job->product->entries - 1;
    TYPE sums[STRIP_BYTES / sizeof(TYPE)] = {0};
    for (int64_t i = first; i < end; i++) {
        const int64_t later = gpuarr_least(i + ENTRIES_AHEAD, last);
        __builtin_prefetch(dense + index_at(columns, later, is_wide) * stride);
        const TYPE *factors = dense + index_at(columns, i, is_wide) * stride;
#pragma GCC unroll 16
        for (int k = 0; k < count; k++)
            sums[k] += values[i] * factors[k];
    }
#pragma GCC unroll 16
    for (int k = 0; k < count; k++)
        row[column + k] = sums[k];
    return column + count;
}

INLINE void TYPED(by_matrix)(const product_job *job, int64_t piece, bool is_wide)
{
    const int full = STRIP_BYTES / sizeof(TYPE);
    const int64_t width = job->product->width;
    const place stop = start_of(job, piece + 1);
    for (place at = start_of(job, piece); at.row <= stop.row; at.row++) {
        const bool ends = at.row < stop.row;
        const int64_t end =
            ends ? index_at(job->inputs[GPUARR_SPARSE_OFFSETS], at.row + 1, is_wide) : stop.entry;
        TYPE *row =
            ends ? (TYPE *)job->results + at.row * width : (TYPE *)job->carries + piece * width;
        int64_t column = 0;
        while (width - column >= full)
            column = TYPED(strip)(job, at.entry, end, row, column, full, is_wide);
        while (width - column >= 4)
            column = TYPED(strip)(job, at.entry, end, row, column, 4, is_wide);
        if (width - column == 3)
            TYPED(strip)(job, at.entry, end, row, column, 3, is_wide);
        else if (width - column == 2)
            TYPED(strip)(job, at.entry, end, row, column, 2, is_wide);
        else if (width - column == 1)
            TYPED(strip)(job, at.entry, end, row, column, 1, is_wide);
        at.entry = end;
    }
}

static void TYPED(multiply)(void *argument, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const product_job *job = argument;
    const gpuarr_sparse_product *product = job->product;
    for (int64_t piece = first; piece < end; piece++) {
        if (product->is_wide)
            TYPED(by_matrix)(job, piece, true);
        else if (product->width == 1 && product->stride == 1)
            TYPED(by_vector)(job, piece);
        else
            TYPED(by_matrix)(job, piece, false);
    }
}

/* The last piece stops past all rows, and has no carry. */
static void TYPED(add_carries)(const product_job *job)
{
    const int64_t width = job->product->width;
    for (int64_t piece = 0; piece + 1 < job->pieces; piece++) {
        TYPE *row = (TYPE *)job->results + start_of(job, piece + 1).row * width;
        const TYPE *carry = (const TYPE *)job->carries + piece * width;
        for (int64_t column = 0; column < width; column++)
            row[column] += carry[column];
    }
}

#undef TYPE
#undef TYPED
