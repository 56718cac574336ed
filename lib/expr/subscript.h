/* What a[...] means for arrays, tuples and lists. */
#ifndef GPUARR_EXPR_SUBSCRIPT_H
#define GPUARR_EXPR_SUBSCRIPT_H

#include "expr/term.h"

/* `index` is one index, or a tuple of them. An array's result is a view. */
gpuarr_term gpuarr_subscript(gpuarr_workspace *work, const gpuarr_term *target,
                             const gpuarr_term *index);

#endif
