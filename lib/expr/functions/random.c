/* Placeholder. */
#include "expr/call.h"

const gpuarr_function gpuarr_random_functions[] = {{0}};
