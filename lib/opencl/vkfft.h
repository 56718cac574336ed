/* VkFFT as a generator. It never reaches the driver: what it asks for is written down as a script,
 * so that the builds go through our cache, the memory through our pool, and errors by our ways. */
#ifndef GPUARR_OPENCL_VKFFT_H
#define GPUARR_OPENCL_VKFFT_H

#include "ir/transform.h"

/* A chunk: a few lines, which launches repeat over an array. It is compared as bytes. */
typedef struct gpuarr_fft_chunk {
    int64_t length, lines;
    int64_t stride; /* between a line's elements if the lines are columns, and else 1 */
    gpuarr_dtype dtype;
    gpuarr_transform_kind kind;
    int32_t divides;   /* whether an inverse does, by the length */
    int32_t is_paired; /* see kernels/fft_frame.cl. VkFFT is given the complex chunk instead */
} gpuarr_fft_chunk;

/* VkFFT 1.2.26 never finishes planning some lengths unless a work-group has room for its largest
 * radix in each of the lines that it reads side by side. */
enum {
    GPUARR_FFT_ITEMS_A_LINE = 16
};

/* What VkFFT is told of a device. */
typedef struct gpuarr_fft_device {
    uint32_t vendor;       /* CL_DEVICE_VENDOR_ID */
    int64_t largest_group; /* a power of two, and enough for one line */
    int64_t local_memory;
} gpuarr_fft_device;

enum {
    GPUARR_FFT_MOST_ARRAYS = 32,
    GPUARR_FFT_MOST_LAUNCHES = 16,
    GPUARR_FFT_MOST_ARGS = 6
};

/* The arrays that every script begins with. */
enum {
    GPUARR_FFT_SOURCE,
    GPUARR_FFT_TARGET,
    GPUARR_FFT_GIVEN_ARRAYS
};

typedef struct gpuarr_fft_array {
    int64_t bytes;
    void *contents; /* to begin with, or NULL */
} gpuarr_fft_array;

typedef struct gpuarr_fft_launch {
    char *text; /* of a kernel, whose first two parameters are `inputs` and `outputs` */
    int64_t items[3], groups[3];
    int count, arrays[GPUARR_FFT_MOST_ARGS];
} gpuarr_fft_launch;

typedef struct gpuarr_fft_script {
    bool is_wide; /* its kernels have 64-bit indices */
    int array_count, launch_count;
    int setup_count; /* of the first launches, which are run once to compute tables */
    gpuarr_fft_array arrays[GPUARR_FFT_MOST_ARRAYS];
    gpuarr_fft_launch launches[GPUARR_FFT_MOST_LAUNCHES];
} gpuarr_fft_script;

/* Fills in a zeroed script. The caller frees its contents and texts, after a failure too. */
gpuarr_status gpuarr_vkfft_write(gpuarr_fft_script *script, const gpuarr_fft_chunk *chunk,
                                 const gpuarr_fft_device *device);

#endif
