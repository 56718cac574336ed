/* The size of a sparse product is its steps, times the columns of the result. */
#include "runtime/sparse_work.h"

#include <stdlib.h>

#include "runtime/probe.h"

enum {
    PROBE_ROW = 15, /* entries */
    PROBE_BAND = 4096
};

static gpuarr_status start(gpuarr_backend *backend, const gpuarr_work *work, void *const *inputs,
                           void *const *outputs)
{
    return backend->ops->sparse(backend, work->details, inputs, outputs);
}

gpuarr_work gpuarr_work_of_sparse_product(const gpuarr_sparse_product *product,
                                          gpuarr_storage *const inputs[GPUARR_SPARSE_INPUTS],
                                          gpuarr_storage *const output[1])
{
    int64_t size = 0;
    if (__builtin_mul_overflow(product->rows + product->entries, product->width, &size))
        size = INT64_MAX;
    return (gpuarr_work){
        .name = "sparse_matmul",
        .op_class = GPUARR_CLASS_SPARSE,
        .size = size,
        .doubles = gpuarr_needs_doubles(product->dtype),
        .start = start,
        .details = product,
        .input_count = GPUARR_SPARSE_INPUTS,
        .output_count = 1,
        .inputs = inputs,
        .outputs = output,
    };
}

/* A probe's two inputs hold floats, which will not do as indices. So these are kept in its output,
 * after the result. */
static gpuarr_status start_probe(gpuarr_backend *backend, const gpuarr_work *work,
                                 void *const *inputs, void *const *outputs)
{
    void *const all[] = {inputs[0], inputs[1], outputs[0], outputs[0], outputs[0]};
    return start(backend, work, all, outputs);
}

/* Each row has its entries scattered over a band that begins at the diagonal. */
static void lay_out(const gpuarr_sparse_product *product, int32_t *memory)
{
    const int64_t *starts = product->starts;
    const int64_t rows = product->rows;
    for (int64_t row = 0; row <= rows; row++)
        memory[starts[GPUARR_SPARSE_OFFSETS] + row] = (int32_t)(row * PROBE_ROW);
    int32_t *column = memory + starts[GPUARR_SPARSE_COLUMNS];
    uint32_t scatter = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int i = 0; i < PROBE_ROW; i++) {
            scatter += 0x9E3779B9U;
            *column++ = (int32_t)((row + (scatter >> 16) % PROBE_BAND) % rows);
        }
    }
    for (int64_t span = 0; span <= gpuarr_span_count(rows, product->entries); span++)
        memory[starts[GPUARR_SPARSE_SPLITS] + span] =
            (int32_t)gpuarr_least(span * GPUARR_SPAN_STEPS / (PROBE_ROW + 1), rows);
}

gpuarr_status gpuarr_prepare_sparse_probe(const gpuarr_probe *probe, gpuarr_backend *backend,
                                          void *output)
{
    const gpuarr_sparse_product *product = &probe->sparse_product;
    const size_t count = (size_t)(product->starts[GPUARR_SPARSE_COLUMNS] + product->entries);
    int32_t *memory = gpuarr_calloc(count, sizeof *memory);
    if (!memory)
        return gpuarr_failure();
    lay_out(product, memory);
    const gpuarr_status status =
        backend->ops->write(backend, output, memory, count * sizeof *memory);
    free(memory);
    return status;
}

void gpuarr_probe_sparse(gpuarr_probe *probe, int64_t size)
{
    /* Beside its entries, a row needs room for a result, an offset and part of a split. */
    const int64_t rows = gpuarr_most(size / (PROBE_ROW + 3), 1);
    const int64_t entries = rows * PROBE_ROW;
    gpuarr_sparse_product *product = &probe->sparse_product;
    *product = (gpuarr_sparse_product){probe->dtype, false, rows, entries, 1, 1, {0}};
    product->starts[GPUARR_SPARSE_OFFSETS] = rows;
    product->starts[GPUARR_SPARSE_SPLITS] = 2 * rows + 1;
    product->starts[GPUARR_SPARSE_COLUMNS] = 2 * rows + gpuarr_span_count(rows, entries) + 2;
    probe->work = gpuarr_work_of_sparse_product(product, NULL, NULL);
    probe->work.start = start_probe;
}
