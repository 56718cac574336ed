/* Calling CLBlast's GEMM, with scratch from our pool. Its other routines are left alone: each has a
 * slow first call of its own, and GEMV lets a NaN in recycled memory through. */
#include "opencl/clblast.h"

#include <clblast_c.h>
#include <inttypes.h>
#include <limits.h>

#include "base/arith.h"
#include "base/log.h"
#include "base/system.h"
#include "opencl/watch.h"

/* A factor as row-major BLAS describes it. */
typedef struct matrix {
    cl_mem memory;
    CLBlastTranspose transpose;
    size_t offset, leading;
} matrix;

/* One product of a batch. */
typedef struct gemm {
    bool doubles;
    size_t m, n, k;
    matrix a, b, c;
} gemm;

static matrix matrix_at(const gpuarr_product *product, const gpuarr_factor *factor, void *memory,
                        int64_t index)
{
    const bool by_rows = factor->column_stride == 1;
    return (matrix){memory, by_rows ? CLBlastTransposeNo : CLBlastTransposeYes,
                    (size_t)gpuarr_factor_offset(product, factor, index),
                    (size_t)(by_rows ? factor->row_stride : factor->column_stride)};
}

/* The index past the last element that any product reads of a factor. */
static int64_t reach(const gpuarr_product *product, const gpuarr_factor *factor, int64_t rows,
                     int64_t columns)
{
    int64_t last =
        factor->offset + (rows - 1) * factor->row_stride + (columns - 1) * factor->column_stride;
    for (int axis = 0; axis < product->batch_rank; axis++)
        last += gpuarr_most((product->batch_shape[axis] - 1) * factor->batch_strides[axis], 0);
    return last + 1;
}

/* CLBlast casts sizes and offsets to int without looking. */
static gpuarr_status check_index(int64_t elements)
{
    if (elements <= INT_MAX)
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                       "matmul: CLBlast would index %" PRId64 " elements, and its limit is %d; set "
                       "GPUARR_MATMUL to auto or builtin",
                       elements, INT_MAX);
}

static gpuarr_status check(const gpuarr_cl_queue *queue, CLBlastStatusCode code)
{
    if (code == CLBlastSuccess)
        return GPUARR_OK;
    return gpuarr_cl_check(queue->device, "CLBlast's GEMM", code);
}

static CLBlastStatusCode scratch_size(gpuarr_cl_queue *queue, const gemm *g, size_t *bytes)
{
    return (g->doubles ? CLBlastDGemmTempBufferSize : CLBlastSGemmTempBufferSize)(
        CLBlastLayoutRowMajor, g->a.transpose, g->b.transpose, g->m, g->n, g->k, g->a.offset,
        g->a.leading, g->b.offset, g->b.leading, g->c.offset, g->c.leading, &queue->commands,
        bytes);
}

static CLBlastStatusCode enqueue(gpuarr_cl_queue *queue, const gemm *g, cl_mem scratch)
{
    const matrix *a = &g->a, *b = &g->b, *c = &g->c;
    cl_event *event = gpuarr_cl_watch_call(queue, "CLBlast");
    if (g->doubles)
        return CLBlastDgemmWithTempBuffer(CLBlastLayoutRowMajor, a->transpose, b->transpose, g->m,
                                          g->n, g->k, 1, a->memory, a->offset, a->leading,
                                          b->memory, b->offset, b->leading, 0, c->memory, c->offset,
                                          c->leading, &queue->commands, event, scratch);
    return CLBlastSgemmWithTempBuffer(CLBlastLayoutRowMajor, a->transpose, b->transpose, g->m, g->n,
                                      g->k, 1, a->memory, a->offset, a->leading, b->memory,
                                      b->offset, b->leading, 0, c->memory, c->offset, c->leading,
                                      &queue->commands, event, scratch);
}

static gpuarr_status multiply(gpuarr_cl_queue *queue, const gemm *g)
{
    size_t bytes = 0;
    GPUARR_TRY(check(queue, scratch_size(queue, g, &bytes)));
    GPUARR_TRY(check_index((int64_t)(bytes / (g->doubles ? sizeof(double) : sizeof(float)))));
    gpuarr_buffer *scratch = NULL;
    if (bytes > 0) {
        scratch = gpuarr_pool_take(&queue->backend.pool, (int64_t)bytes);
        if (!scratch)
            return gpuarr_failure();
    }
    const CLBlastStatusCode code = enqueue(queue, g, scratch ? scratch->memory : NULL);
    if (scratch)
        gpuarr_pool_give(scratch);
    GPUARR_TRY(check(queue, code));
    return gpuarr_cl_submit(queue);
}

static gpuarr_status multiply_batch(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                    void *const *inputs, void *output)
{
    const size_t m = (size_t)product->m, n = (size_t)product->n, k = (size_t)product->k;
    const int64_t count = gpuarr_product_count(product);
    for (int64_t index = 0; index < count; index++) {
        const gemm g = {.doubles = product->dtype == GPUARR_F64,
                        .m = m,
                        .n = n,
                        .k = k,
                        .a = matrix_at(product, &product->a, inputs[0], index),
                        .b = matrix_at(product, &product->b, inputs[1], index),
                        .c = {output, CLBlastTransposeNo, (size_t)index * m * n, n}};
        GPUARR_TRY(multiply(queue, &g));
    }
    queue->backend.services->counters.clblast_calls++;
    return GPUARR_OK;
}

/* Simultaneous first calls would each compile, so they take turns. */
static gpuarr_status multiply_first(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                    void *const *inputs, void *output)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    gpuarr_cl_device *device = queue->device;
    pthread_mutex_lock(&turn);
    const double start = gpuarr_system_seconds();
    const gpuarr_status status = multiply_batch(queue, product, inputs, output);
    const bool first =
        status == GPUARR_OK && !atomic_exchange(&device->clblast_ready[product->dtype], true);
    pthread_mutex_unlock(&turn);
    if (first) {
        queue->backend.services->counters.clblast_first_calls++;
        gpuarr_write_log(GPUARR_LOG_INFO, "matmul: CLBlast's first %s call on %s took %.0f ms",
                         gpuarr_dtypes[product->dtype].name, device->info.name,
                         1e3 * (gpuarr_system_seconds() - start));
    }
    return status;
}

gpuarr_status gpuarr_cl_clblast_matmul(gpuarr_cl_queue *queue, const gpuarr_product *product,
                                       void *const *inputs, void *output)
{
    GPUARR_TRY(check_index(reach(product, &product->a, product->m, product->k)));
    GPUARR_TRY(check_index(reach(product, &product->b, product->k, product->n)));
    GPUARR_TRY(check_index(gpuarr_product_count(product) * product->m * product->n));
    if (atomic_load(&queue->device->clblast_ready[product->dtype]))
        return multiply_batch(queue, product, inputs, output);
    return multiply_first(queue, product, inputs, output);
}
