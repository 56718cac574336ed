/* An epilogue's axes are divided into those that count the product's rows and those within a row.
 * A kernel knows both places, so the usual program, of two axes, divides nothing. */
#include "opencl/epilogue.h"

#include <string.h>

#include "opencl/render.h"

enum {
    WORTH_REPEATING = 48 /* the cost up to which a program is inlined at each result */
};

static void insert(int64_t *items, int count, int place, int64_t item)
{
    memmove(items + place + 1, items + place, (size_t)(count - place) * sizeof *items);
    items[place] = item;
}

/* Makes two axes of one, the second of extent `inner`. */
static void split_axis(gpuarr_program *program, int axis, int64_t inner)
{
    for (int i = 0; i < program->input_count; i++) {
        int64_t *strides = program->inputs[i].strides;
        insert(strides, program->rank, axis, strides[axis] * inner);
    }
    insert(program->shape, program->rank, axis, program->shape[axis] / inner);
    program->shape[axis + 1] = inner;
    program->kept = ++program->rank;
}

/* Returns the first axis within a row, which is never axis 0; or 0 if there is none. */
static int divide_at_rows(gpuarr_program *program, int64_t columns)
{
    int axis = program->rank - 1;
    for (; axis > 0 && columns > program->shape[axis]; axis--) {
        if (columns % program->shape[axis] != 0)
            return 0;
        columns /= program->shape[axis];
    }
    if (axis > 0 && columns == program->shape[axis])
        return axis;
    if (program->shape[axis] % columns != 0)
        return 0;
    split_axis(program, axis, columns);
    return axis + 1;
}

void gpuarr_cl_plain_epilogue(gpuarr_cl_epilogue *epilogue, gpuarr_dtype dtype, int64_t rows,
                              int64_t columns, void *const output[1])
{
    gpuarr_program *program = &epilogue->program;
    gpuarr_program_init(program, 2, 2, (const int64_t[]){rows, columns});
    program->inputs[program->input_count++] = (gpuarr_access){0, {columns, 1}};
    gpuarr_program_add(program,
                       (gpuarr_step){GPUARR_OP_LOAD, (uint8_t)dtype, (uint8_t)dtype, {0}, 0});
    program->outputs[program->output_count++] = (gpuarr_output){0, GPUARR_REDUCE_NONE};
    gpuarr_cl_epilogue_variant(&epilogue->variant, program, 1, 0);
    epilogue->dtype = dtype;
    epilogue->columns = columns;
    epilogue->inputs = NULL;
    epilogue->outputs = output;
}

bool gpuarr_cl_product_epilogue(gpuarr_cl_epilogue *epilogue, const gpuarr_product *product,
                                void *const *inputs, void *const *outputs)
{
    gpuarr_cl_plain_epilogue(epilogue, product->dtype, gpuarr_product_count(product) * product->m,
                             product->n, outputs);
    if (!product->epilogue)
        return true;
    gpuarr_program_copy(&epilogue->program, product->epilogue);
    const int kept = divide_at_rows(&epilogue->program, product->n);
    gpuarr_cl_epilogue_variant(&epilogue->variant, &epilogue->program, kept, product->own_input);
    epilogue->inputs = inputs + GPUARR_FACTORS;
    return kept > 0;
}

void gpuarr_cl_write_epilogue(gpuarr_text *text, const gpuarr_cl_epilogue *epilogue)
{
    const gpuarr_program *program = &epilogue->program;
    const char *type = gpuarr_dtypes[epilogue->dtype].opencl;
    gpuarr_text_printf(
        text, "typedef %s product_type;\ntypedef %s2 product_pair;\ntypedef %s4 product_quad;\n",
        type, type, type);
    for (int k = 0; k < program->output_count; k++) {
        type = gpuarr_dtypes[gpuarr_output_dtype(program, k)].opencl;
        gpuarr_text_printf(text, "typedef %s2 pair_of%d;\ntypedef %s4 quad_of%d;\n", type, k, type,
                           k);
    }
    gpuarr_text_printf(text, "#define PUT %s\n",
                       gpuarr_program_cost(program) <= WORTH_REPEATING
                           ? "INLINE"
                           : "static __attribute__((noinline))");
    gpuarr_cl_source_of(&epilogue->variant).render(text, &epilogue->variant);
}

void gpuarr_cl_push_epilogue(gpuarr_cl_args *args, const gpuarr_cl_epilogue *epilogue)
{
    for (int k = 0; k < epilogue->program.output_count; k++)
        gpuarr_cl_push_memory(args, epilogue->outputs[k]);
    gpuarr_cl_push_index(args, epilogue->columns, epilogue->variant.traits.wide);
    gpuarr_cl_push_parameters(args, &epilogue->variant, epilogue->inputs);
}
