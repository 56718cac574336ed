/* The NAME=FILE operands that give an expression its arrays. */
#ifndef TOOLS_INPUTS_H
#define TOOLS_INPUTS_H

#include "command.h"

typedef struct inputs {
    int count;
    const char **names, **paths;
    const gpuarr **arrays; /* for the subcommand to fill in */
} inputs;

/* Moves such operands out of `call`, and keeps the rest in order. Returns the exit status. The
 * caller frees `found`, whatever that is. */
int take_inputs(invocation *call, inputs *found);

void free_inputs(inputs *found);

/* Whether a file is named as Matrix Market files are, or is a regular one that begins as they do.
 */
bool is_matrix_market(const char *path);

#endif
