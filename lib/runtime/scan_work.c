/* Describing scans and compactions as work. */
#include "runtime/scan_work.h"

static gpuarr_status start_scan(gpuarr_backend *backend, const gpuarr_work *work,
                                void *const *inputs, void *const *outputs)
{
    return backend->ops->scan(backend, work->details, inputs, outputs);
}

gpuarr_work gpuarr_work_of_scan(const gpuarr_scan *scan, gpuarr_storage *const input[1],
                                gpuarr_storage *const output[1])
{
    return (gpuarr_work){
        .name = scan->multiplies ? "cumprod" : "cumsum",
        .op_class = GPUARR_CLASS_SCAN,
        .size = gpuarr_scan_size(scan),
        .doubles = gpuarr_needs_doubles(scan->from),
        .start = start_scan,
        .details = scan,
        .input_count = 1,
        .output_count = 1,
        .inputs = input,
        .outputs = output,
    };
}

static gpuarr_status start_compaction(gpuarr_backend *backend, const gpuarr_work *work,
                                      void *const *inputs, void *const *outputs)
{
    return backend->ops->compact(backend, work->details, inputs, outputs);
}

gpuarr_work gpuarr_work_of_compaction(const gpuarr_compaction *compaction,
                                      gpuarr_storage *const *inputs,
                                      gpuarr_storage *const output[1])
{
    static const int input_counts[] = {
        [GPUARR_COMPACT_COUNTS] = 1, [GPUARR_COMPACT_POSITIONS] = 2, [GPUARR_COMPACT_ROWS] = 3};
    const bool counts = compaction->kind == GPUARR_COMPACT_COUNTS;
    return (gpuarr_work){
        .name = counts ? "count" : "compact",
        .op_class = counts ? GPUARR_CLASS_REDUCE : GPUARR_CLASS_SCAN,
        .size = gpuarr_most(compaction->length,
                            output[0]->bytes / gpuarr_dtypes[compaction->dtype].size),
        .doubles = gpuarr_needs_doubles(compaction->dtype),
        .start = start_compaction,
        .details = compaction,
        .input_count = input_counts[compaction->kind],
        .output_count = 1,
        .inputs = inputs,
        .outputs = output,
    };
}
