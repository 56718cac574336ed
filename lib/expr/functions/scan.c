/* Placeholder. */
#include "expr/call.h"

const gpuarr_function gpuarr_scan_functions[] = {{0}};
