/* Both routines compare bits as integers, so neither needs a device with doubles. */
#include "runtime/sort_work.h"

static gpuarr_status start_sorting(gpuarr_backend *backend, const gpuarr_work *work,
                                   void *const *inputs, void *const *outputs)
{
    return backend->ops->sort(backend, work->details, inputs, outputs);
}

gpuarr_work gpuarr_work_of_sorting(const gpuarr_sorting *sorting, gpuarr_storage *const input[1],
                                   gpuarr_storage *const output[1])
{
    return (gpuarr_work){
        .name = "sort",
        .op_class = GPUARR_CLASS_SORT,
        .size = sorting->rows * sorting->length,
        .start = start_sorting,
        .details = sorting,
        .input_count = 1,
        .output_count = 1,
        .inputs = input,
        .outputs = output,
    };
}

static gpuarr_status start_search(gpuarr_backend *backend, const gpuarr_work *work,
                                  void *const *inputs, void *const *outputs)
{
    return backend->ops->search(backend, work->details, inputs, outputs);
}

/* Finding a value's place takes as many comparisons as sorting takes for each element. */
gpuarr_work gpuarr_work_of_search(const gpuarr_search *search, gpuarr_storage *const inputs[2],
                                  gpuarr_storage *const output[1])
{
    return (gpuarr_work){
        .name = "searchsorted",
        .op_class = GPUARR_CLASS_SORT,
        .size = search->count,
        .start = start_search,
        .details = search,
        .input_count = 2,
        .output_count = 1,
        .inputs = inputs,
        .outputs = output,
    };
}
