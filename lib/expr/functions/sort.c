/* Placeholder. */
#include "expr/call.h"

const gpuarr_function gpuarr_sort_functions[] = {{0}};
