/* One matrix at a time through LAPACK, for each type that it has. */
#ifndef GPUARR_HOST_LAPACK_H
#define GPUARR_HOST_LAPACK_H

#include "ir/decomposition.h"

/* How many elements a request needs in each kind of scratch. They are doubles so that they can be
 * compared with what LAPACK's int can count. */
typedef struct gpuarr_lapack_needs {
    double copies, work; /* of the request's type: for matrices, and for LAPACK's own use */
    double reals, ints;
} gpuarr_lapack_needs;

/* One matrix of a request, and one thread's scratch. Inputs and parts are row-major. */
typedef struct gpuarr_lapack_call {
    const gpuarr_decomposition *request;
    int m, n, k, sides;
    const void *a, *b;
    void *parts[3];
    void *copies, *work, *reals, *ints;
    int work_count;
} gpuarr_lapack_call;

enum {
    GPUARR_NO_PLACE = -1
};

typedef struct gpuarr_lapack {
    /* Reads only the call's request and extents. */
    gpuarr_lapack_needs (*needs)(const gpuarr_lapack_call *call);

    /* The position of the first element that is not finite, or GPUARR_NO_PLACE. */
    int64_t (*find_flaw)(const void *elements, int64_t count);

    /* The step at which the method broke down, or GPUARR_NO_PLACE. */
    int (*decompose)(const gpuarr_lapack_call *call);
} gpuarr_lapack;

/* NULL in a build without LAPACKE. */
const gpuarr_lapack *gpuarr_lapack_for(gpuarr_dtype dtype);

#endif
