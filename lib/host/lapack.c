/* typed_lapack.h, for each of LAPACK's four types. */
#include "config.h"

#include "host/lapack.h"

#ifdef HAVE_LAPACKE
#include <float.h>
#include <lapacke.h>
#include <string.h>
#include <tgmath.h>

#include "base/arith.h"

enum {
    TRANSPOSED_TOGETHER = 16, /* rows and columns */
    CHECKED_TOGETHER = 1024   /* elements */
};

#define T float
#define REAL float
#define EPSILON FLT_EPSILON
#define PIVOT_MARGIN GPUARR_SINGLE_PIVOT_MARGIN
#define IS_COMPLEX 0
#define TYPED(name) name##_f32
#define LAPACK(name, ...) LAPACKE_s##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)
#include "host/typed_lapack.h"

#define T double
#define REAL double
#define EPSILON DBL_EPSILON
#define PIVOT_MARGIN GPUARR_DOUBLE_PIVOT_MARGIN
#define IS_COMPLEX 0
#define TYPED(name) name##_f64
#define LAPACK(name, ...) LAPACKE_d##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)
#include "host/typed_lapack.h"

#define T float complex
#define REAL float
#define EPSILON FLT_EPSILON
#define PIVOT_MARGIN GPUARR_SINGLE_PIVOT_MARGIN
#define IS_COMPLEX 1
#define TYPED(name) name##_c64
#define LAPACK(name, ...) LAPACKE_c##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)
#include "host/typed_lapack.h"

#define T double complex
#define REAL double
#define EPSILON DBL_EPSILON
#define PIVOT_MARGIN GPUARR_DOUBLE_PIVOT_MARGIN
#define IS_COMPLEX 1
#define TYPED(name) name##_c128
#define LAPACK(name, ...) LAPACKE_z##name##_work(LAPACK_COL_MAJOR, __VA_ARGS__)
#include "host/typed_lapack.h"

const gpuarr_lapack *gpuarr_lapack_for(gpuarr_dtype dtype)
{
    if (gpuarr_is_complex(dtype))
        return dtype == GPUARR_C64 ? &lapack_c64 : &lapack_c128;
    return dtype == GPUARR_F32 ? &lapack_f32 : &lapack_f64;
}
#else
const gpuarr_lapack *gpuarr_lapack_for(gpuarr_dtype dtype)
{
    (void)dtype;
    return NULL;
}
#endif
