/* Asking the driver for a program, from source or from a binary, and for a program's binary. */
#ifndef GPUARR_OPENCL_COMPILE_H
#define GPUARR_OPENCL_COMPILE_H

#include "opencl/launch.h"

/* All that goes into a program. */
typedef struct gpuarr_cl_recipe {
    const gpuarr_cl_device *device;
    const gpuarr_cl_source *source;
    char *text, *options;
} gpuarr_cl_recipe;

/* Passes a source to the context's explain callback. */
void gpuarr_cl_show_source(const gpuarr_cl_queue *queue, const gpuarr_cl_source *source);

/* Renders a source. The caller frees the recipe, after a failure too. */
gpuarr_status gpuarr_cl_write_recipe(gpuarr_cl_recipe *recipe, const gpuarr_cl_device *device,
                                     const gpuarr_cl_source *source);
void gpuarr_cl_free_recipe(gpuarr_cl_recipe *recipe);

/* A built program that the caller releases, or NULL and an error with the compiler's log. */
cl_program gpuarr_cl_compile(const gpuarr_cl_recipe *recipe);

/* The same from a binary; but NULL, without an error, if the driver refuses it. */
cl_program gpuarr_cl_revive(const gpuarr_cl_recipe *recipe, const unsigned char *binary,
                            size_t bytes);

/* A program's binary, which the caller frees; or NULL and an error. `args` are those of its
 * kernel's first launch. */
unsigned char *gpuarr_cl_take_binary(const gpuarr_cl_recipe *recipe, cl_program program,
                                     const gpuarr_cl_args *args, size_t *bytes);

#endif
