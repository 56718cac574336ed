/* The work that stands for each class. */
#include "config.h"

#include "workloads.h"

#include "command.h"

enum {
    LONGEST_LINE = 2048, /* of a transform */
    FILTER_SIDE = 7,
    ROW_ENTRIES = 8 /* of a sparse matrix */
};

static gpuarr *add(const operands *x)
{
    return gpuarr_add(x->a, x->b);
}

static gpuarr *sine(const operands *x)
{
    return gpuarr_sin(x->a);
}

static gpuarr *total(const operands *x)
{
    return gpuarr_sum(x->a);
}

static gpuarr *dot(const operands *x)
{
    return gpuarr_dot(x->a, x->b);
}

/* A transpose alone is a view. Flattening it moves the elements. */
static gpuarr *flat_transpose(const operands *x)
{
    return gpuarr_reshape(gpuarr_transpose(x->a), 1, (int64_t[]){-1});
}

static gpuarr *running_sum(const operands *x)
{
    return gpuarr_cumsum(x->a);
}

static gpuarr *sorted(const operands *x)
{
    return gpuarr_sort_axis(x->a, 0);
}

static gpuarr *head(const gpuarr *a, int64_t count)
{
    return gpuarr_slice_axis(gpuarr_reshape(a, 1, (int64_t[]){-1}), 0, 0, count, 1);
}

static gpuarr *spectra(const operands *x)
{
    const int64_t size = gpuarr_size(x->a);
    int64_t length = LONGEST_LINE;
    while (length > size)
        length /= 4;
    return gpuarr_rfft(
        gpuarr_reshape(head(x->a, size - size % length), 2, (int64_t[]){-1, length}));
}

static gpuarr *filtered(const operands *x)
{
    const int64_t side = gpuarr_size(x->a) < (int64_t)FILTER_SIDE * FILTER_SIDE ? 3 : FILTER_SIDE;
    const gpuarr *weights = gpuarr_reshape(head(x->a, side * side), 2, (int64_t[]){side, side});
    return gpuarr_correlate2d(x->a, weights, GPUARR_CONVOLVE_SAME, GPUARR_CONVOLVE_DIRECT);
}

static gpuarr *solved(const operands *x)
{
    return gpuarr_solve(x->a, head(x->a, gpuarr_shape(x->a)[0]));
}

static gpuarr *by_sparse(const operands *x)
{
    gpuarr_sparse *matrix =
        gpuarr_sparse_with_values(x->pattern, head(x->a, gpuarr_sparse_entries(x->pattern)));
    gpuarr *product = gpuarr_sparse_matmul(matrix, head(x->a, gpuarr_sparse_columns(x->pattern)));
    gpuarr_sparse_free(matrix);
    return product;
}

/* Each row has its entries side by side, near the diagonal. */
static gpuarr_sparse *band_of(gpuarr_context *ctx, int64_t size)
{
    const int64_t rows = size / (ROW_ENTRIES + 1);
    const gpuarr *entries = gpuarr_arange_int(ctx, 0, rows * ROW_ENTRIES, 1, GPUARR_I32);
    const gpuarr *each = gpuarr_scalar_int(ROW_ENTRIES);
    return gpuarr_sparse_from_csr(
        rows, rows + ROW_ENTRIES,
        gpuarr_arange_int(ctx, 0, rows * ROW_ENTRIES + 1, ROW_ENTRIES, GPUARR_I32),
        gpuarr_add(gpuarr_floor_divide(entries, each), gpuarr_remainder(entries, each)), entries);
}

const workload workloads[] = {
    {"elementwise", "a + b", 2, 1, add, NULL},
    {"transcendental", "sin(a)", 1, 1, sine, NULL},
    {"reduce", "sum(a)", 1, 1, total, NULL},
    {"dot", "dot(a, b)", 2, 1, dot, NULL},
    {"matmul", "a @ b", 2, 2, dot, NULL},
    {"transpose", "a.T.reshape(-1)", 1, 2, flat_transpose, NULL},
    {"scan", "cumsum(a)", 1, 1, running_sum, NULL},
    {"sort", "sort(a)", 1, 1, sorted, NULL},
    {"fft", "rfft(a), in lines", 1, 1, spectra, NULL},
    {"conv", "correlate2d(a, 7 x 7)", 1, 2, filtered, NULL},
    {"linalg", "solve(a, a[0])", 1, 2, solved, NULL},
    {"sparse", "A @ x", 1, 1, by_sparse, band_of},
};

const int workload_count = COUNT_OF(workloads);

const char *library_missing_for(const workload *work)
{
    (void)work;
#ifndef HAVE_VKFFT
    if (work->build == spectra)
        return "VkFFT";
#endif
#ifndef HAVE_LAPACKE
    if (work->build == solved)
        return "LAPACKE";
#endif
    return NULL;
}
