/* A factor as the kernels see it: the rows of A or the columns of B, both lines that run along k.
 */
#ifndef GPUARR_OPENCL_MATMUL_PANEL_H
#define GPUARR_OPENCL_MATMUL_PANEL_H

#include "opencl/launch.h"
#include "opencl/matmul_plan.h"

typedef struct gpuarr_cl_panel {
    const gpuarr_factor *factor;
    int64_t lines, line_stride, k_stride;
} gpuarr_cl_panel;

/* Side 0 is A, and 1 is B. */
gpuarr_cl_panel gpuarr_cl_panel_of(const gpuarr_product *product, int side);

/* Whether neighbours in memory are neighbours along k. If not, the lines lie side by side. */
static inline bool gpuarr_cl_runs_along_k(gpuarr_cl_panel panel)
{
    return panel.line_stride != 1 || (panel.lines == 1 && panel.k_stride == 1);
}

/* Whether the factors are aligned so that a tile's kernel can load them as whole vectors. */
bool gpuarr_cl_loads_vectors(const gpuarr_product *product, const gpuarr_cl_tile *tile);

/* A launch walks the last two axes of the batch. These are how many products that makes, and how
 * many different matrices it meets in a factor: as many, or 1. */
int64_t gpuarr_cl_products_together(const gpuarr_product *product);
int64_t gpuarr_cl_matrices_together(const gpuarr_product *product, gpuarr_cl_panel panel);

/* Its arguments, for a launch that begins at product `first`. */
void gpuarr_cl_push_panel(gpuarr_cl_args *args, const gpuarr_product *product,
                          gpuarr_cl_panel panel, void *memory, int64_t first);

#endif
