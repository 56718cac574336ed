/* The functions of the language whose arguments describe a region. Their rows are in arrange.c. */
#ifndef GPUARR_EXPR_FUNCTIONS_REGIONS_H
#define GPUARR_EXPR_FUNCTIONS_REGIONS_H

#include "expr/call.h"

gpuarr_term gpuarr_apply_pad(const gpuarr_call *call);
gpuarr_term gpuarr_apply_slice(const gpuarr_call *call);
gpuarr_term gpuarr_apply_set_slice(const gpuarr_call *call);

#endif
