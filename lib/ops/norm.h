/* The norm that only the expression language has. In C it is a sum of gpuarr_svdvals. */
#ifndef GPUARR_OPS_NORM_H
#define GPUARR_OPS_NORM_H

#include <gpuarr/types.h>

/* As gpuarr_matrix_norm, but the sum of the singular values. */
gpuarr *gpuarr_nuclear_norm(const gpuarr *a, int row_axis, int column_axis, bool keepdims);

#endif
