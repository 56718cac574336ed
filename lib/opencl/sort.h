/* What the launchers of the kernels that sort and search share. */
#ifndef GPUARR_OPENCL_SORT_H
#define GPUARR_OPENCL_SORT_H

#include "ir/sorting.h"
#include "opencl/launch.h"

/* The integer types of kernels/sort_keys.cl, by their sizes. */
typedef struct gpuarr_cl_key_types {
    int word, key, index;
} gpuarr_cl_key_types;

/* For rows of `length` elements, or parts of complex ones, of `size` bytes. */
gpuarr_cl_key_types gpuarr_cl_key_types_for(int size, int64_t length);

/* Defines those types, and appends that file. */
void gpuarr_cl_render_keys(gpuarr_text *text, const gpuarr_cl_key_types *types);

/* Its CODING_PARAMETERS. */
void gpuarr_cl_push_coding(gpuarr_cl_args *args, const gpuarr_cl_key_types *types,
                           gpuarr_coding coding);

/* The network is for short rows, and for keeping a few indices of long ones. */
bool gpuarr_cl_network_suits(const gpuarr_cl_queue *queue, const gpuarr_sorting *sorting);
gpuarr_status gpuarr_cl_network_sort(gpuarr_cl_queue *queue, const gpuarr_sorting *sorting,
                                     void *input, void *output);

gpuarr_status gpuarr_cl_radix_sort(gpuarr_cl_queue *queue, const gpuarr_sorting *sorting,
                                   void *input, void *output);

#endif
