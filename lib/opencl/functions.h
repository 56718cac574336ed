/* Writing the functions that a program's kernel calls, from the table of operations and from the
 * templates in kernels/. */
#ifndef GPUARR_OPENCL_FUNCTIONS_H
#define GPUARR_OPENCL_FUNCTIONS_H

#include "base/text.h"
#include "ir/program.h"

/* What follows a type's name in that of its vector: "4", or "" for a width of 1. */
const char *gpuarr_cl_width_suffix(int width);

/* The name of the function that does a step, such as add_float32_4. */
void gpuarr_cl_write_function_name(gpuarr_text *text, gpuarr_step step, int width);

/* The user's snippets, as functions of single elements. They come before the program's macros. */
void gpuarr_cl_write_snippets(gpuarr_text *text, const gpuarr_program *program);

void gpuarr_cl_write_functions(gpuarr_text *text, const gpuarr_program *program, int width);

/* Fills in a template for each output in turn. */
void gpuarr_cl_write_for_outputs(gpuarr_text *text, const char *pattern,
                                 const gpuarr_program *program, int width);

#endif
