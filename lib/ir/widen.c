/* A copy keeps its factor's transposition, and holds a matrix that the batch repeats only once. */
#include "ir/widen.h"

/* Adds the axis that is next in a dense copy of `*size` elements so far, from the innermost. */
static void add_axis(gpuarr_program *copy, int axis, int64_t extent, int64_t *stride, int64_t *size)
{
    copy->shape[axis] = *stride == 0 ? 1 : extent;
    copy->inputs[0].strides[axis] = *stride;
    *stride = *stride == 0 ? 0 : *size;
    *size *= copy->shape[axis];
}

/* Makes `factor` and `*memory` those of the copy. */
static gpuarr_status widen(gpuarr_backend *backend, const gpuarr_product *product,
                           gpuarr_factor *factor, int64_t rows, int64_t columns, void **memory,
                           gpuarr_buffer **scratch)
{
    const int batch = product->batch_rank;
    const bool by_rows = factor->column_stride == 1 || rows == 1;
    gpuarr_program copy;
    gpuarr_program_init(&copy, 0, 0, NULL);
    copy.rank = copy.kept = batch + 2;
    copy.inputs[copy.input_count++].offset = factor->offset;
    factor->offset = 0;
    int64_t size = 1;
    add_axis(&copy, batch + 1, by_rows ? columns : rows,
             by_rows ? &factor->column_stride : &factor->row_stride, &size);
    add_axis(&copy, batch, by_rows ? rows : columns,
             by_rows ? &factor->row_stride : &factor->column_stride, &size);
    for (int axis = batch - 1; axis >= 0; axis--)
        add_axis(&copy, axis, product->batch_shape[axis], &factor->batch_strides[axis], &size);
    gpuarr_program_add_output(&copy, gpuarr_load_factor(&copy, product, 0), GPUARR_REDUCE_NONE);
    gpuarr_program_simplify(&copy);

    void *halves = *memory;
    *memory = gpuarr_pool_take_onto(&backend->pool, size * (int64_t)sizeof(float), scratch);
    return *memory ? backend->ops->run(backend, &copy, &halves, memory) : gpuarr_failure();
}

gpuarr_status gpuarr_product_widened(gpuarr_backend *backend, const gpuarr_product *product,
                                     void *const *inputs, void *const *outputs)
{
    gpuarr_product wide = *product;
    wide.of_halves = false;
    void *copies[] = {inputs[0], inputs[1]};
    gpuarr_buffer *scratch = NULL;
    gpuarr_status status = widen(backend, product, &wide.a, wide.m, wide.k, &copies[0], &scratch);
    if (status == GPUARR_OK)
        status = widen(backend, product, &wide.b, wide.k, wide.n, &copies[1], &scratch);
    if (status == GPUARR_OK)
        status = backend->ops->matmul(backend, &wide, copies, outputs);
    gpuarr_pool_give_all(scratch);
    return status;
}
