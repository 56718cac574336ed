/* Describing matrix products. */
#include "ir/product.h"

#include <math.h>

/* The stride along an extent of 1 is never used, so it can be whatever BLAS likes. */
static void set_matrix(gpuarr_factor *factor, const gpuarr_layout *layout)
{
    const int64_t rows = layout->shape[layout->rank - 2];
    const int64_t columns = layout->shape[layout->rank - 1];
    factor->offset = layout->offset;
    factor->row_stride = layout->strides[layout->rank - 2];
    factor->column_stride = columns == 1 ? 1 : layout->strides[layout->rank - 1];
    if (rows == 1)
        factor->row_stride = factor->column_stride == 1 ? columns : 1;
}

bool gpuarr_layout_suits_blas(const gpuarr_layout *layout)
{
    gpuarr_factor factor;
    set_matrix(&factor, layout);
    return (factor.column_stride == 1 && factor.row_stride >= layout->shape[layout->rank - 1]) ||
           (factor.row_stride == 1 && factor.column_stride >= layout->shape[layout->rank - 2]);
}

static void add_batch_axis(gpuarr_product *product, int64_t extent, int64_t a_stride,
                           int64_t b_stride)
{
    const int last = product->batch_rank - 1;
    const bool joins = last >= 0 && product->a.batch_strides[last] == a_stride * extent &&
                       product->b.batch_strides[last] == b_stride * extent;
    const int into = joins ? last : product->batch_rank++;
    product->batch_shape[into] = joins ? product->batch_shape[last] * extent : extent;
    product->a.batch_strides[into] = a_stride;
    product->b.batch_strides[into] = b_stride;
}

/* Matrices that lie one below another and meet the same B are one tall matrix. */
static void stack_rows(gpuarr_product *product)
{
    const int last = product->batch_rank - 1;
    if (last >= 0 && product->b.batch_strides[last] == 0 && product->a.column_stride == 1 &&
        product->a.batch_strides[last] == product->m * product->a.row_stride &&
        product->a.row_stride >= product->k) {
        product->m *= product->batch_shape[last];
        product->batch_rank--;
    }
}

void gpuarr_product_init(gpuarr_product *product, gpuarr_dtype dtype, const gpuarr_layout *a,
                         const gpuarr_layout *b)
{
    const int batch_rank = a->rank - 2;
    product->of_halves = dtype == GPUARR_F16;
    product->dtype = product->of_halves ? GPUARR_F32 : dtype;
    product->has_precision = false;
    product->epilogue = NULL;
    product->own_input = 0;
    product->m = a->shape[batch_rank];
    product->k = a->shape[batch_rank + 1];
    product->n = b->shape[batch_rank + 1];
    set_matrix(&product->a, a);
    set_matrix(&product->b, b);

    product->batch_rank = 0;
    for (int axis = 0; axis < batch_rank; axis++)
        if (a->shape[axis] > 1)
            add_batch_axis(product, a->shape[axis], a->strides[axis], b->strides[axis]);
    stack_rows(product);
    if (product->batch_rank == 0)
        add_batch_axis(product, 1, 0, 0);
}

int64_t gpuarr_product_count(const gpuarr_product *product)
{
    return gpuarr_shape_size(product->batch_rank, product->batch_shape);
}

double gpuarr_product_multiplications(const gpuarr_product *product)
{
    return (double)gpuarr_product_count(product) * (double)product->m * (double)product->n *
           (double)product->k;
}

int64_t gpuarr_product_size(const gpuarr_product *product)
{
    const double side = cbrt(gpuarr_product_multiplications(product));
    return llround(fmin(side * side, 0x1p62));
}

int64_t gpuarr_factor_offset(const gpuarr_product *product, const gpuarr_factor *factor,
                             int64_t index)
{
    int64_t offset = factor->offset;
    for (int axis = product->batch_rank - 1; axis >= 0; axis--) {
        offset += index % product->batch_shape[axis] * factor->batch_strides[axis];
        index /= product->batch_shape[axis];
    }
    return offset;
}

static void add_axis(gpuarr_program *program, int64_t extent, int64_t a_stride, int64_t b_stride)
{
    program->shape[program->rank] = extent;
    program->inputs[0].strides[program->rank] = a_stride;
    program->inputs[1].strides[program->rank] = b_stride;
    program->rank++;
}

uint8_t gpuarr_load_factor(gpuarr_program *program, const gpuarr_product *product, uint8_t input)
{
    const uint8_t from = (uint8_t)gpuarr_factor_dtype(product), to = (uint8_t)product->dtype;
    const uint8_t load =
        (uint8_t)gpuarr_program_add(program, (gpuarr_step){GPUARR_OP_LOAD, from, from, {input}, 0});
    if (from == to)
        return load;
    return (uint8_t)gpuarr_program_add(program, (gpuarr_step){GPUARR_OP_CAST, to, from, {load}, 0});
}

void gpuarr_product_as_program(const gpuarr_product *product, gpuarr_program *program)
{
    const gpuarr_factor *a = &product->a;
    const gpuarr_factor *b = &product->b;
    gpuarr_program_init(program, 0, 0, NULL);
    program->input_count = 2;
    program->inputs[0].offset = a->offset;
    program->inputs[1].offset = b->offset;
    for (int axis = 0; axis < product->batch_rank; axis++)
        add_axis(program, product->batch_shape[axis], a->batch_strides[axis],
                 b->batch_strides[axis]);
    add_axis(program, product->m, a->row_stride, 0);
    add_axis(program, product->n, 0, b->column_stride);
    program->kept = program->rank;
    add_axis(program, product->k, a->column_stride, b->row_stride);

    const int left = gpuarr_load_factor(program, product, 0);
    const int right = gpuarr_load_factor(program, product, 1);
    const int term = gpuarr_program_add_op(program, GPUARR_OP_MUL, left, right);
    gpuarr_program_add_output(program, term, GPUARR_REDUCE_SUM);
    gpuarr_program_simplify(program);
}
