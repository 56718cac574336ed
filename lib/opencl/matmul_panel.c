/* Describing factors to the kernels that multiply and pack them. */
#include "opencl/matmul_panel.h"

gpuarr_cl_panel gpuarr_cl_panel_of(const gpuarr_product *product, int side)
{
    const gpuarr_factor *a = &product->a, *b = &product->b;
    return side == 0 ? (gpuarr_cl_panel){a, product->m, a->row_stride, a->column_stride}
                     : (gpuarr_cl_panel){b, product->n, b->column_stride, b->row_stride};
}

/* Whether every run of neighbours begins and ends at a multiple of `width`. */
static bool is_aligned(const gpuarr_product *product, gpuarr_cl_panel panel, int width)
{
    if (gpuarr_cl_runs_along_k(panel) && panel.k_stride != 1)
        return false;
    int64_t bits = gpuarr_cl_runs_along_k(panel)
                       ? product->k | (panel.lines > 1 ? panel.line_stride : 0)
                       : panel.lines | panel.k_stride;
    bits |= panel.factor->offset;
    for (int axis = 0; axis < product->batch_rank; axis++)
        bits |= panel.factor->batch_strides[axis];
    return bits % width == 0;
}

bool gpuarr_cl_loads_vectors(const gpuarr_product *product, const gpuarr_cl_tile *tile)
{
    const gpuarr_cl_panel a = gpuarr_cl_panel_of(product, 0), b = gpuarr_cl_panel_of(product, 1);
    const gpuarr_cl_panel matrix = product->m == 1 ? b : a;

    /* A vector that meets lines side by side is read an element at a time. */
    if (tile->kind == GPUARR_CL_MATMUL_VECTOR && !gpuarr_cl_runs_along_k(matrix))
        return is_aligned(product, matrix, tile->width);
    return is_aligned(product, a, tile->width) && is_aligned(product, b, tile->width);
}

int64_t gpuarr_cl_products_together(const gpuarr_product *product)
{
    const int last = product->batch_rank - 1;
    return product->batch_shape[last] * (last > 0 ? product->batch_shape[last - 1] : 1);
}

static int64_t outer_stride(const gpuarr_product *product, gpuarr_cl_panel panel)
{
    return product->batch_rank > 1 ? panel.factor->batch_strides[product->batch_rank - 2] : 0;
}

static int64_t inner_stride(const gpuarr_product *product, gpuarr_cl_panel panel)
{
    return panel.factor->batch_strides[product->batch_rank - 1];
}

int64_t gpuarr_cl_matrices_together(const gpuarr_product *product, gpuarr_cl_panel panel)
{
    const bool repeats = outer_stride(product, panel) == 0 && inner_stride(product, panel) == 0;
    return repeats ? 1 : gpuarr_cl_products_together(product);
}

void gpuarr_cl_push_panel(gpuarr_cl_args *args, const gpuarr_product *product,
                          gpuarr_cl_panel panel, void *memory, int64_t first)
{
    gpuarr_cl_push_memory(args, memory);
    gpuarr_cl_push_index(args, gpuarr_factor_offset(product, panel.factor, first), true);
    gpuarr_cl_push_index(args, panel.line_stride, true);
    gpuarr_cl_push_index(args, panel.k_stride, true);
    gpuarr_cl_push_index(args, outer_stride(product, panel), true);
    gpuarr_cl_push_index(args, inner_stride(product, panel), true);
}
