/* Matrix products on the host: OpenBLAS for what it can take, and a program for the rest. */
#include "config.h"

#include "host/routines.h"
#include "ir/epilogue.h"
#include "ir/widen.h"

#ifdef HAVE_OPENBLAS
#include <cblas.h>
#include <limits.h>
#include <string.h>

#include "base/arith.h"
#include "host/blas.h"

enum {
    CALL_COST = 256,       /* of entering BLAS, in additions */
    FMAS_PER_ADDITION = 8, /* what BLAS does while a program adds two elements in memory */
    SYMMETRIC_FROM = 128,  /* the size and depth from which half a product repays its mirroring */
    MIRROR_BLOCK = 32      /* rows that are mirrored together, to stay in cache */
};

/* A factor as row-major BLAS describes it. */
typedef struct matrix {
    const void *data;
    enum CBLAS_TRANSPOSE transpose;
    int leading;
} matrix;

typedef struct batch {
    const gpuarr_product *product;
    const char *a, *b;
    char *c;
} batch;

static int64_t leading_stride(const gpuarr_factor *factor)
{
    return factor->column_stride == 1 ? factor->row_stride : factor->column_stride;
}

static matrix matrix_at(const gpuarr_product *product, const gpuarr_factor *factor,
                        const char *memory, int64_t index)
{
    const int64_t offset = gpuarr_factor_offset(product, factor, index);
    return (matrix){memory + offset * gpuarr_dtypes[product->dtype].size,
                    factor->column_stride == 1 ? CblasNoTrans : CblasTrans,
                    (int)leading_stride(factor)};
}

static matrix transposed(matrix a)
{
    a.transpose = a.transpose == CblasTrans ? CblasNoTrans : CblasTrans;
    return a;
}

/* y = A x, where A is m by k and x is k by 1. */
static void gemv(gpuarr_dtype dtype, int m, int k, matrix a, matrix x, void *y)
{
    const int rows = a.transpose == CblasTrans ? k : m;
    const int columns = a.transpose == CblasTrans ? m : k;
    const int step = x.transpose == CblasTrans ? 1 : x.leading;
    /* Some versions multiply y by a beta of 0, which would keep a NaN in recycled memory. */
    memset(y, 0, (size_t)m * (size_t)gpuarr_dtypes[dtype].size);
    if (dtype == GPUARR_F32)
        cblas_sgemv(CblasRowMajor, a.transpose, rows, columns, 1, a.data, a.leading, x.data, step,
                    1, y, 1);
    else
        cblas_dgemv(CblasRowMajor, a.transpose, rows, columns, 1, a.data, a.leading, x.data, step,
                    1, y, 1);
}

static void gemm(gpuarr_dtype dtype, int m, int n, int k, matrix a, matrix b, void *c)
{
    if (dtype == GPUARR_F32)
        cblas_sgemm(CblasRowMajor, a.transpose, b.transpose, m, n, k, 1, a.data, a.leading, b.data,
                    b.leading, 0, c, n);
    else
        cblas_dgemm(CblasRowMajor, a.transpose, b.transpose, m, n, k, 1, a.data, a.leading, b.data,
                    b.leading, 0, c, n);
}

/* Copies the upper triangle of an n by n matrix to the lower. */
static inline void mirror(char *c, int64_t n, int64_t size)
{
    for (int64_t first = 0; first < n; first += MIRROR_BLOCK)
        for (int64_t column = first + 1; column < n; column++)
            for (int64_t row = first; row < gpuarr_least(first + MIRROR_BLOCK, column); row++)
                memcpy(c + (column * n + row) * size, c + (row * n + column) * size, (size_t)size);
}

/* C = A A', where A is n by k, in half the work. */
static void syrk(gpuarr_dtype dtype, int n, int k, matrix a, void *c)
{
    if (dtype == GPUARR_F32) {
        cblas_ssyrk(CblasRowMajor, CblasUpper, a.transpose, n, k, 1, a.data, a.leading, 0, c, n);
        mirror(c, n, sizeof(float));
    } else {
        cblas_dsyrk(CblasRowMajor, CblasUpper, a.transpose, n, k, 1, a.data, a.leading, 0, c, n);
        mirror(c, n, sizeof(double));
    }
}

static bool are_transposes(matrix a, matrix b)
{
    return a.data == b.data && a.leading == b.leading && a.transpose != b.transpose;
}

static void multiply(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const batch *work = job;
    const gpuarr_product *product = work->product;
    const gpuarr_dtype dtype = product->dtype;
    const int m = (int)product->m, n = (int)product->n, k = (int)product->k;
    for (int64_t index = first; index < end; index++) {
        const matrix a = matrix_at(product, &product->a, work->a, index);
        const matrix b = matrix_at(product, &product->b, work->b, index);
        char *c = work->c + index * m * n * gpuarr_dtypes[dtype].size;
        if (n == 1)
            gemv(dtype, m, k, a, b, c);
        else if (m == 1)
            gemv(dtype, n, k, transposed(b), transposed(a), c);
        else if (m == n && gpuarr_least(n, k) >= SYMMETRIC_FROM && are_transposes(a, b))
            syrk(dtype, n, k, a, c);
        else
            gemm(dtype, m, n, k, a, b, c);
    }
}

/* Two vectors are left to a program, which sums them more accurately, and on every thread. */
static bool suits_blas(const gpuarr_product *product)
{
    const int64_t extent = gpuarr_most(gpuarr_most(product->m, product->n), product->k);
    const int64_t stride = gpuarr_most(leading_stride(&product->a), leading_stride(&product->b));
    return gpuarr_is_float(product->dtype) && (product->m > 1 || product->n > 1) &&
           gpuarr_most(extent, stride) <= INT_MAX;
}

static void multiply_with_blas(gpuarr_backend *backend, batch *work)
{
    const gpuarr_product *product = work->product;
    const int64_t count = gpuarr_product_count(product);
    const double m = (double)product->m, n = (double)product->n, k = (double)product->k;
    const double cost = CALL_COST + (m + n) * k + m * n * (1 + k / FMAS_PER_ADDITION);
    const int threads = gpuarr_host_threads_for(backend, (double)count * cost);
    gpuarr_host_share_blas(backend, threads, multiply, work, count);
}
#endif

gpuarr_status gpuarr_host_matmul(gpuarr_backend *backend, const gpuarr_product *product,
                                 void *const *inputs, void *const *outputs)
{
    if (product->epilogue)
        return gpuarr_product_in_two_steps(backend, product, inputs, outputs);
#ifdef HAVE_OPENBLAS
    if (suits_blas(product)) {
        if (product->of_halves)
            return gpuarr_product_widened(backend, product, inputs, outputs);
        multiply_with_blas(backend, &(batch){product, inputs[0], inputs[1], outputs[0]});
        return GPUARR_OK;
    }
#endif
    gpuarr_program program;
    gpuarr_product_as_program(product, &program);
    return gpuarr_host_run(backend, &program, inputs, outputs);
}
