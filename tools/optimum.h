/* Printing what `gpuarr optimize` has found. */
#ifndef TOOLS_OPTIMUM_H
#define TOOLS_OPTIMUM_H

#include "ranges.h"

typedef struct optimum {
    gpuarr_genetic *ga;
    bool minimizes;
    bool is_float32;
    int count;
    binding *bindings;
} optimum;

void print_optimum(const optimum *found);
void print_optimum_json(const optimum *found);

#endif
