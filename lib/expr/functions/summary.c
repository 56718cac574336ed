/* Placeholder. */
#include "expr/call.h"

const gpuarr_function gpuarr_summary_functions[] = {{0}};
