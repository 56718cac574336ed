/* Describing a product's node as work. */
#include "graph/product.h"

#include "runtime/dispatch.h"

static void describe(const gpuarr_node *node, gpuarr_product *product, gpuarr_storage **inputs)
{
    gpuarr_layout layouts[GPUARR_FACTORS];
    for (int i = 0; i < GPUARR_FACTORS; i++) {
        gpuarr_node_layout(node->operands[i], &layouts[i]);
        inputs[i] = &gpuarr_node_source(node->operands[i])->storage;
    }
    gpuarr_product_init(product, node->operands[0]->dtype, &layouts[0], &layouts[1]);
    product->has_precision = true;
    product->precision = node->force.has_precision ? (gpuarr_precision)node->force.precision
                                                   : node->ctx->services.tuning.precision;
}

gpuarr_status gpuarr_run_product(gpuarr_node *node)
{
    gpuarr_product product;
    gpuarr_storage *inputs[GPUARR_FACTORS];
    gpuarr_storage *output = &node->storage;
    describe(node, &product, inputs);
    const gpuarr_work work = gpuarr_work_of_product(&product, inputs, &output);
    return gpuarr_dispatch(node->ctx, &work);
}

gpuarr_status gpuarr_run_with_product(const gpuarr_node *node, const gpuarr_lowered *lowered)
{
    gpuarr_product product;
    gpuarr_storage *inputs[GPUARR_MAX_INPUTS];
    describe(node, &product, inputs);
    product.epilogue = &lowered->program;
    for (int i = 0; i < lowered->program.input_count; i++) {
        const bool is_own = lowered->sources[i] == node;
        inputs[GPUARR_FACTORS + i] = is_own ? NULL : lowered->inputs[i];
        product.own_input = is_own ? i : product.own_input;
    }
    const gpuarr_work work = gpuarr_work_of_product(&product, inputs, lowered->outputs);
    return gpuarr_dispatch(node->ctx, &work);
}
