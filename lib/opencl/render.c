/* A kernel's source is, in order: the user's snippets; its traits as macros; kernels/vectors.cl;
 * the functions for the types, operations and reductions that it uses; `compute`, which is the
 * program's steps; and a skeleton, such as kernels/map.cl. */
#include "opencl/render.h"

#include <stdlib.h>

#include "kernels/embedded.h"
#include "opencl/compute.h"
#include "opencl/functions.h"

/* A place for each parameter's declaration, name and value, so that the three cannot disagree. Any
 * of them may be NULL. */
typedef struct parameters {
    gpuarr_text *declarations, *names;
    gpuarr_cl_args *args;
} parameters;

static void declare(const parameters *list, const char *before, const char *type, const char *after,
                    const char *name, int first, int second)
{
    if (!list->declarations)
        return;
    gpuarr_text_printf(list->declarations, ", %s%s%s %s%d", before, type, after, name, first);
    gpuarr_text_printf(list->names, ", %s%d", name, first);
    if (second >= 0) {
        gpuarr_text_printf(list->declarations, "_%d", second);
        gpuarr_text_printf(list->names, "_%d", second);
    }
}

static void add_index(const parameters *list, const gpuarr_cl_traits *traits, const char *name,
                      int first, int second, int64_t value)
{
    declare(list, "", "idx", "", name, first, second);
    if (list->args)
        gpuarr_cl_push_index(list->args, value, traits->wide);
}

static void add_input(const parameters *list, const gpuarr_cl_variant *variant, gpuarr_step step,
                      void *const *inputs)
{
    const gpuarr_cl_traits *traits = &variant->traits;
    const int input = step.args[0];
    const gpuarr_access *access = &variant->program->inputs[input];
    if (traits->strides[input] == GPUARR_CL_GIVEN)
        return;
    if (step.op == GPUARR_OP_LOAD) {
        declare(list, "global const ", traits->resumes ? "void" : gpuarr_dtypes[step.dtype].opencl,
                " *qualifier", "in", input, -1);
        if (list->args)
            gpuarr_cl_push_memory(list->args, inputs[input]);
    }
    add_index(list, traits, "offset", input, -1, access->offset);
    for (int axis = 0; axis < traits->rank; axis++)
        if (gpuarr_cl_takes_stride(traits, input, axis))
            add_index(list, traits, "stride", input, axis, access->strides[axis]);
}

/* Each input and each scalar belongs to exactly one step. */
static void list_parameters(const parameters *list, const gpuarr_cl_variant *variant,
                            void *const *inputs)
{
    const gpuarr_program *program = variant->program;
    const gpuarr_cl_traits *traits = &variant->traits;
    for (int axis = 0; axis < program->rank; axis++)
        if (gpuarr_cl_takes_extent(traits, axis))
            add_index(list, traits, "extent", axis, -1, program->shape[axis]);
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        if (step.op == GPUARR_OP_LOAD || step.op == GPUARR_OP_INDEX) {
            add_input(list, variant, step, inputs);
        } else if (step.op == GPUARR_OP_SCALAR) {
            declare(list, "", gpuarr_dtypes[step.dtype].opencl, "", "scalar", step.args[0], -1);
            if (list->args)
                gpuarr_cl_push_value(list->args, program->scalars[step.args[0]], step.dtype);
        }
    }
    if (program->is_placed)
        add_input(list, variant,
                  (gpuarr_step){GPUARR_OP_INDEX, .args = {(uint8_t)gpuarr_program_target(program)}},
                  inputs);
}

void gpuarr_cl_push_parameters(gpuarr_cl_args *args, const gpuarr_cl_variant *variant,
                               void *const *inputs)
{
    gpuarr_cl_push_index(args, variant->program->shape[variant->traits.axis], variant->traits.wide);
    list_parameters(&(parameters){.args = args}, variant, inputs);
}

static void write_macros(gpuarr_text *text, const gpuarr_cl_variant *variant)
{
    const gpuarr_cl_traits *traits = &variant->traits;
    const bool columns = gpuarr_cl_lanes_are_kept(traits);
    gpuarr_text_printf(text, "#define WIDTH %d\n#define BATCH %d\n#define FOR_GPU %d\n",
                       traits->width, traits->batch, traits->for_gpu);
    gpuarr_text_printf(text, "#define RAGGED %d\n#define ONE_ROW %d\n#define WIDE %d\n",
                       traits->ragged, traits->axis == (columns ? 0 : traits->kept), traits->wide);
    gpuarr_text_printf(text, "#define COLUMNS %d\n#define RESUMES %d\n", columns, traits->resumes);
    gpuarr_text_printf(text, "#define RUN %d\n#define TURNS %d\n", traits->run, GPUARR_CL_TURNS);
    gpuarr_text_printf(text, "#define HOLDS %d\n#define TILE_WIDTH %d\n", traits->holds,
                       traits->tile_width);

    gpuarr_text names = {0};
    gpuarr_text_put(text, "#define PARAMETERS_WITH(qualifier) idx length");
    list_parameters(&(parameters){text, &names, NULL}, variant, NULL);
    gpuarr_text_put(text, "\n#define ARGUMENTS length");
    gpuarr_text_put(text, names.length ? names.data : "");
    gpuarr_text_put(text, "\n\n");
    text->failed |= names.failed;
    free(names.data);
}

static const struct {
    const char *name, *source;
} skeletons[] = {
    [GPUARR_CL_MAP] = {"map", gpuarr_map_cl},
    [GPUARR_CL_TILES] = {"tiles", gpuarr_tiles_cl},
    [GPUARR_CL_REDUCE] = {"reduce", gpuarr_reduce_cl},
    [GPUARR_CL_ROWS] = {"rows", gpuarr_rows_cl},
    [GPUARR_CL_EPILOGUE] = {"epilogue", gpuarr_epilogue_cl},
};

static void render(gpuarr_text *text, const void *argument)
{
    const gpuarr_cl_variant *variant = argument;
    const gpuarr_program *program = variant->program;
    gpuarr_cl_write_snippets(text, program);
    write_macros(text, variant);
    gpuarr_text_put(text, gpuarr_vectors_cl);
    gpuarr_cl_write_functions(text, program, variant->traits.width);
    if (!variant->traits.resumes)
        gpuarr_cl_write_compute(text, variant);
    if (program->folds) {
        gpuarr_text_put(text, gpuarr_rows_share_cl);
        gpuarr_cl_write_for_outputs(text, gpuarr_rows_output_cl, program, variant->traits.width);
    }
    gpuarr_text_fill(text, skeletons[variant->traits.skeleton].source,
                     (const gpuarr_binding[]){{NULL, NULL}}, program->output_count);
}

gpuarr_cl_source gpuarr_cl_source_of(const gpuarr_cl_variant *variant)
{
    const gpuarr_program *program = variant->program;
    return (gpuarr_cl_source){
        .name = skeletons[variant->traits.skeleton].name,
        .group = variant->group,
        .doubles = gpuarr_program_needs_doubles(program),
        .is_users = program->custom_count > 0,
        .key = gpuarr_hash_more(gpuarr_program_hash(program), &variant->traits,
                                sizeof variant->traits),
        .render = render,
        .variant = variant,
    };
}
