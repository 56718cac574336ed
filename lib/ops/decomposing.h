/* The node of a decomposition. It holds all the results in a row, and each is a view of it. */
#ifndef GPUARR_OPS_DECOMPOSING_H
#define GPUARR_OPS_DECOMPOSING_H

#include "ir/decomposition.h"
#include "ops/compose.h"

/* Within a scope: gives `results` a handle for each part, with the batch axes of `a`, or NULL and
 * an error. `b` is read only if the method takes sides, and has a matrix for each of `a`. Their
 * shapes and types have been checked. Of `how`, this fills in what follows from them, and a tape
 * gets it as the details of a primitive that has the operation's name. */
void gpuarr_decompose(gpuarr_decomposition how, const gpuarr *a, const gpuarr *b,
                      gpuarr *results[3]);

#endif
