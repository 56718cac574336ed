/* Sorting on a device: the choice of a method, and the keys that all the kernels work on. */
#include "opencl/sort.h"

#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/routines.h"

gpuarr_cl_key_types gpuarr_cl_key_types_for(int size, int64_t length)
{
    return (gpuarr_cl_key_types){size, size > 4 ? 8 : 4, length > INT32_MAX ? 8 : 4};
}

void gpuarr_cl_render_keys(gpuarr_text *text, const gpuarr_cl_key_types *types)
{
    gpuarr_text_printf(text, "#define WORD %s\n#define KEY %s\n#define INDEX %s\n",
                       gpuarr_cl_word_type(types->word), gpuarr_cl_word_type(types->key),
                       gpuarr_cl_word_type(types->index));
    gpuarr_text_put(text, gpuarr_sort_keys_cl);
}

void gpuarr_cl_push_coding(gpuarr_cl_args *args, const gpuarr_cl_key_types *types,
                           gpuarr_coding coding)
{
    const uint64_t fields[] = {coding.positive,   coding.negative, coding.bias,   coding.nan,
                               coding.minus_zero, coding.zero,     coding.reverse};
    for (int i = 0; i < GPUARR_COUNT_OF(fields); i++)
        gpuarr_cl_push_index(args, (int64_t)fields[i], types->key == 8);
}

gpuarr_status gpuarr_cl_sort(gpuarr_backend *backend, const gpuarr_sorting *request,
                             void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    return gpuarr_cl_network_suits(queue, request)
               ? gpuarr_cl_network_sort(queue, request, inputs[0], outputs[0])
               : gpuarr_cl_radix_sort(queue, request, inputs[0], outputs[0]);
}
