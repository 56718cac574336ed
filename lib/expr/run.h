/* Running the actions of a parsed expression. */
#ifndef GPUARR_EXPR_RUN_H
#define GPUARR_EXPR_RUN_H

#include "expr/parse.h"

typedef struct gpuarr_input {
    gpuarr_token name;
    const gpuarr *array;
    const gpuarr_sparse *matrix; /* one of the two is NULL */
} gpuarr_input;

/* The caller's arrays, sorted by gpuarr_compare_inputs. */
typedef struct gpuarr_inputs {
    int count;
    gpuarr_input *items;
} gpuarr_inputs;

int gpuarr_compare_inputs(const void *a, const void *b);

/* A new handle to the script's value. On failure, work->at is the place of the fault. */
gpuarr *gpuarr_run_script(gpuarr_workspace *work, const gpuarr_script *script,
                          const gpuarr_inputs *inputs);

#endif
