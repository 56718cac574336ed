/* Printing an array as NumPy's print does. */
#ifndef TOOLS_PRINT_H
#define TOOLS_PRINT_H

#include <gpuarr.h>

/* Computes an array and prints it to standard output. Unless `full` is set, a large one is
 * shortened to its edges, and reals are rounded. */
gpuarr_status print_array(const gpuarr *a, bool full);

#endif
