/* Placeholder. */
#include "expr/call.h"

const gpuarr_function gpuarr_index_functions[] = {{0}};
