/* What the launchers of decompositions share. kernels/linalg.cl is its other half. */
#ifndef GPUARR_OPENCL_DECOMPOSE_H
#define GPUARR_OPENCL_DECOMPOSE_H

#include "base/arith.h"
#include "ir/decomposition.h"
#include "opencl/launch.h"

enum {
    GPUARR_CL_MOST_SWEEPS = 500 /* of Jacobi rotations. 10 are usual, and graded rows take 60 */
};

/* One request on its way. */
typedef struct gpuarr_cl_linalg {
    gpuarr_cl_queue *queue;
    const gpuarr_decomposition *request;
    void *const *inputs;
    void *output;
    int size; /* of an element */
    bool for_gpu;
    gpuarr_buffer *scratch; /* a chain */
} gpuarr_cl_linalg;

typedef struct gpuarr_cl_linalg_kernel {
    const char *name;
    const char *texts[2];  /* that follow kernels/linalg.cl; the second may be NULL */
    int group;             /* the work-items that it would like on a GPU: a power of two */
    int block, side, tile; /* BLOCK, SIDE and TILE, if it has them */
} gpuarr_cl_linalg_kernel;

/* A kernel's arguments after COMMON: its arrays, and then its numbers, which are all long. */
typedef struct gpuarr_cl_linalg_args {
    void *const *arrays;
    int array_count;
    const int64_t *numbers;
    int number_count;
} gpuarr_cl_linalg_args;

#define GPUARR_CL_LIST(type, ...) (type[]){__VA_ARGS__}, GPUARR_COUNT_OF(((type[]){__VA_ARGS__}))
#define GPUARR_CL_ARRAYS(...) GPUARR_CL_LIST(void *const, __VA_ARGS__)
#define GPUARR_CL_NUMBERS(...) GPUARR_CL_LIST(const int64_t, __VA_ARGS__)

/* The work-items that a kernel gets on this device. */
int gpuarr_cl_linalg_group(const gpuarr_cl_linalg *job, int wanted);

/* The BLOCK for matrices with `extent` lines: a power of two from 4 to 32. */
int gpuarr_cl_linalg_block(const gpuarr_cl_linalg *job, int64_t extent);

/* Scratch for the rest of the request. NULL and an error on failure. */
void *gpuarr_cl_linalg_take(gpuarr_cl_linalg *job, int64_t elements);

gpuarr_status gpuarr_cl_linalg_launch(const gpuarr_cl_linalg *job,
                                      const gpuarr_cl_linalg_kernel *kernel, int64_t groups,
                                      gpuarr_cl_linalg_args args);

/* The values of a kernel's TEAMS. */
typedef struct gpuarr_cl_teams {
    int64_t lines, pieces, share, size;
} gpuarr_cl_teams;

/* Teams for `lines` of `length` elements, which is positive, in at most `most_pieces` each. */
gpuarr_cl_teams gpuarr_cl_form_teams(const gpuarr_cl_linalg *job, int64_t lines, int64_t length,
                                     int64_t most_pieces);

/* Launches a kernel that has TEAMS between its arrays and its numbers. Its `group` is not read. */
gpuarr_status gpuarr_cl_launch_teams(const gpuarr_cl_linalg *job, gpuarr_cl_linalg_kernel kernel,
                                     gpuarr_cl_teams teams, gpuarr_cl_linalg_args args);

/* Reports the elements of input 0 that are not finite, with a line of `teams` for each matrix.
 * Unless `peaks` is NULL, it gets the largest magnitude in each piece. */
gpuarr_status gpuarr_cl_survey(const gpuarr_cl_linalg *job, gpuarr_cl_teams teams, void *peaks);

/* The methods, in svd.c and eliminate.c. */
gpuarr_status gpuarr_cl_svd(gpuarr_cl_linalg *job);
gpuarr_status gpuarr_cl_solve(gpuarr_cl_linalg *job);
gpuarr_status gpuarr_cl_cholesky(gpuarr_cl_linalg *job);

#endif
