/* Running VkFFT's scripts on a device, and keeping those that were used last. */
#ifndef GPUARR_OPENCL_FFT_PLAN_H
#define GPUARR_OPENCL_FFT_PLAN_H

#include "base/text.h"
#include "opencl/queue.h"
#include "opencl/vkfft.h"

/* Where a request's chunks are in an array, in bytes. */
typedef struct gpuarr_cl_fft_place {
    void *memory;
    int64_t start, matrix; /* to the first matrix, and from each to the next */
    int64_t chunk, last;   /* the same for a matrix's chunks, of which none starts past `last` */
} gpuarr_cl_fft_place;

/* The bytes of local memory that VkFFT may use. */
int64_t gpuarr_cl_fft_local_memory(const gpuarr_cl_queue *queue);

/* All the chunks of a request. */
typedef struct gpuarr_cl_fft_batch {
    int64_t matrices, chunks; /* in each */
    double scale;             /* of the results, if they are paired */
    gpuarr_cl_fft_place places[GPUARR_FFT_GIVEN_ARRAYS];
} gpuarr_cl_fft_batch;

/* Starts transforming them, and does not wait. */
gpuarr_status gpuarr_cl_fft_chunks(gpuarr_cl_queue *queue, const gpuarr_fft_chunk *chunk,
                                   const gpuarr_cl_fft_batch *batch);

/* A complex transform without VkFFT, for a device whose work-groups are too small for that. */
gpuarr_status gpuarr_cl_fft_passes(gpuarr_cl_queue *queue, const gpuarr_transform *request,
                                   void *input, void *output);

/* Writes kernels/fft_pairs.cl, for real numbers of `dtype`. */
void gpuarr_cl_render_pairs(gpuarr_text *text, gpuarr_dtype dtype);

/* Frees a list of plans, and gives their tables back to the pool. */
void gpuarr_cl_fft_plans_free(gpuarr_cl_fft_plan *plan);

#endif
