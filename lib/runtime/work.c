/* Describing programs, products and indexing as work. */
#include "runtime/work.h"

#include <math.h>

static gpuarr_status start_program(gpuarr_backend *backend, const gpuarr_work *work,
                                   void *const *inputs, void *const *outputs)
{
    return backend->ops->run(backend, work->program, inputs, outputs);
}

gpuarr_work gpuarr_work_of_program(const gpuarr_program *program, gpuarr_storage *const *inputs,
                                   gpuarr_storage *const *outputs)
{
    gpuarr_work work = {
        .name = gpuarr_program_name(program),
        .op_class = gpuarr_class_of(program),
        .size = gpuarr_program_size(program),
        .doubles = gpuarr_program_needs_doubles(program),
        .start = start_program,
        .program = program,
        .input_count = program->input_count,
        .output_count = program->output_count,
        .inputs = inputs,
        .outputs = outputs,
    };
    for (int i = 0; i < program->custom_count; i++) {
        const gpuarr_operation *custom = program->customs[i];
        if (custom->op_class != GPUARR_CLASS_ELEMENTWISE)
            work.op_class = (gpuarr_class)custom->op_class;
        if (!custom->on_host) {
            work.name = custom->name;
            work.needs_device = true;
        }
    }
    return work;
}

static gpuarr_status start_product(gpuarr_backend *backend, const gpuarr_work *work,
                                   void *const *inputs, void *const *outputs)
{
    return backend->ops->matmul(backend, work->product, inputs, outputs);
}

gpuarr_work gpuarr_work_of_product(const gpuarr_product *product, gpuarr_storage *const *inputs,
                                   gpuarr_storage *const *outputs)
{
    const gpuarr_program *epilogue = product->epilogue;
    /* With a vector, each element is used once, and the work is that of dot products. */
    const bool is_dot = product->m == 1 || product->n == 1;
    return (gpuarr_work){
        .name = "matmul",
        .op_class = is_dot ? GPUARR_CLASS_DOT : GPUARR_CLASS_MATMUL,
        .size = is_dot ? llround(fmin(gpuarr_product_multiplications(product), 0x1p62))
                       : gpuarr_product_size(product),
        .doubles = gpuarr_needs_doubles(product->dtype),
        .start = start_product,
        .product = product,
        .input_count = GPUARR_FACTORS + (epilogue ? epilogue->input_count : 0),
        .output_count = epilogue ? epilogue->output_count : 1,
        .inputs = inputs,
        .outputs = outputs,
    };
}

static gpuarr_status start_indexing(gpuarr_backend *backend, const gpuarr_work *work,
                                    void *const *inputs, void *const *outputs)
{
    const bool takes = work->indexing->kind == GPUARR_INDEXING_TAKE;
    return (takes ? backend->ops->gather : backend->ops->scatter)(backend, work->indexing, inputs,
                                                                  outputs);
}

/* Like a transposition, it does little but reach memory out of order. */
gpuarr_work gpuarr_work_of_indexing(const gpuarr_indexing *request, gpuarr_storage *const *inputs,
                                    gpuarr_storage *const output[1])
{
    return (gpuarr_work){
        .name = request->operation,
        .op_class = GPUARR_CLASS_TRANSPOSE,
        .size = gpuarr_indexing_size(request) *
                (request->element_size / gpuarr_dtypes[request->dtype].size),
        .doubles = gpuarr_indexing_needs_doubles(request),
        .start = start_indexing,
        .indexing = request,
        .input_count = GPUARR_INPUT_INDICES + request->count,
        .output_count = 1,
        .inputs = inputs,
        .outputs = output,
    };
}
