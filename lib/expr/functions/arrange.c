/* Placeholder. */
#include "expr/call.h"

const gpuarr_function gpuarr_arrange_functions[] = {{0}};
