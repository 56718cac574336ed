/* The NAME=FILE operands that give an expression its arrays and sparse matrices. */
#ifndef TOOLS_INPUTS_H
#define TOOLS_INPUTS_H

#include "command.h"

typedef struct inputs {
    int count;
    const char **names, **paths;

    /* Those that have been loaded, as gpuarr_expr_sparse takes them. */
    int array_count, matrix_count;
    const char **array_names, **matrix_names;
    const gpuarr **arrays;
    gpuarr_sparse **matrices;
} inputs;

/* Where the name that begins `text` ends, which is at `text` if none does. */
char *skip_name(char *text);

/* Whether a path ends so, in any letter case. */
bool has_suffix(const char *path, const char *suffix);

/* Inputs with room for `most`, and none as yet. */
inputs new_inputs(int most);
void free_inputs(inputs *given);

/* Adds one whose file is yet to be loaded. A `path` of - is standard input. */
void add_input(inputs *given, const char *name, const char *path);

/* Moves such operands out of `call`, and keeps the rest in order. Returns the exit status. The
 * caller frees `given`, whatever that is. */
int take_inputs(invocation *call, inputs *given);

/* Gives an input its value: an array of the caller's, or what its .npy or Matrix Market file holds.
 * These return false, with the library's error, if there is none. */
bool set_input(inputs *given, int index, const gpuarr *array);
bool load_input(gpuarr_context *ctx, inputs *given, int index);
bool load_inputs(gpuarr_context *ctx, inputs *given);

#endif
