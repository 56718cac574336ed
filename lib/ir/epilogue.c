/* C goes into one of the epilogue's outputs if it can, so that fusing costs no memory. */
#include "ir/epilogue.h"

#include <string.h>

static bool is_own_load(const gpuarr_product *product, int output)
{
    const gpuarr_step step = product->epilogue->steps[product->epilogue->outputs[output].step];
    return step.op == GPUARR_OP_LOAD && step.args[0] == product->own_input;
}

/* The output that is C itself, else one of C's type, which can overwrite it; or -1. */
static int output_for_product(const gpuarr_product *product)
{
    int found = -1;
    for (int k = 0; k < product->epilogue->output_count; k++) {
        if (is_own_load(product, k))
            return k;
        if (gpuarr_output_dtype(product->epilogue, k) == product->dtype)
            found = k;
    }
    return found;
}

static gpuarr_status finish(gpuarr_backend *backend, const gpuarr_product *product, void *c,
                            void *const *inputs, void *const *outputs)
{
    gpuarr_program map;
    gpuarr_program_copy(&map, product->epilogue);
    void *from[GPUARR_MAX_INPUTS];
    void *to[GPUARR_MAX_OUTPUTS];
    memcpy(from, inputs + GPUARR_FACTORS, (size_t)map.input_count * sizeof *from);
    from[product->own_input] = c;
    map.output_count = 0;
    for (int k = 0; k < product->epilogue->output_count; k++) {
        if (outputs[k] == c && is_own_load(product, k))
            continue;
        to[map.output_count] = outputs[k];
        map.outputs[map.output_count++] = product->epilogue->outputs[k];
    }
    return map.output_count > 0 ? backend->ops->run(backend, &map, from, to) : GPUARR_OK;
}

gpuarr_status gpuarr_product_in_two_steps(gpuarr_backend *backend, const gpuarr_product *product,
                                          void *const *inputs, void *const *outputs)
{
    const int64_t bytes =
        gpuarr_program_size(product->epilogue) * gpuarr_dtypes[product->dtype].size;
    const int output = output_for_product(product);
    gpuarr_buffer *scratch = NULL;
    void *c =
        output >= 0 ? outputs[output] : gpuarr_pool_take_onto(&backend->pool, bytes, &scratch);
    if (!c)
        return gpuarr_failure();
    gpuarr_product bare = *product;
    bare.epilogue = NULL;
    gpuarr_status status = backend->ops->matmul(backend, &bare, inputs, &c);
    if (status == GPUARR_OK)
        status = finish(backend, product, c, inputs, outputs);
    gpuarr_pool_give_all(scratch);
    return status;
}
