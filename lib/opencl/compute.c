/* `compute` takes a place in the space, and returns `values`: each output's, and where to store
 * them. For the skeletons that load inputs ahead, `fetch` takes the same place and returns what is
 * `held`. With folds, `compute` is also given the row's results so far. */
#include "opencl/compute.h"

#include "opencl/functions.h"

/* Splits the position `name` into the indices along axes `first` to `end`. */
static void write_indices(gpuarr_text *text, const char *name, int first, int end)
{
    for (int axis = end - 1; axis > first; axis--)
        gpuarr_text_printf(text, "    const idx i%d = %s %% extent%d;\n    %s /= extent%d;\n", axis,
                           name, axis, name, axis);
    if (end > first)
        gpuarr_text_printf(text, "    const idx i%d = %s;\n", first, name);
}

static void write_position(gpuarr_text *text, const gpuarr_cl_traits *traits, int input)
{
    gpuarr_text_printf(text, "offset%d", input);
    for (int axis = 0; axis < traits->rank; axis++)
        if (gpuarr_cl_takes_stride(traits, input, axis))
            gpuarr_text_printf(text, " + i%d * stride%d_%d", axis, input, axis);
    if (traits->strides[input] == GPUARR_CL_DENSE)
        gpuarr_text_put(text, " + point");
    else if (traits->strides[input] == GPUARR_CL_UNIT)
        gpuarr_text_printf(text, " + i%d", traits->axis);
}

static void write_read(gpuarr_text *text, const gpuarr_cl_traits *traits, gpuarr_step step)
{
    const int input = step.args[0];
    const gpuarr_cl_stride stride = traits->strides[input];
    const char *type = gpuarr_dtypes[step.dtype].opencl;
    const bool is_run = stride == GPUARR_CL_DENSE || stride == GPUARR_CL_UNIT;
    if (step.op == GPUARR_OP_INDEX)
        gpuarr_text_put(text, "enumerate(");
    else if (stride == GPUARR_CL_STILL)
        gpuarr_text_printf(text, "in%d[", input);
    else
        gpuarr_text_printf(text, "%s_%s(in%d, ", is_run ? "load" : "gather", type, input);
    write_position(text, traits, input);

    if (stride == GPUARR_CL_STRIDED)
        gpuarr_text_printf(text, ", stride%d_%d", input, traits->axis);
    else if (step.op == GPUARR_OP_INDEX)
        gpuarr_text_printf(text, ", %d", is_run);
    if (step.op == GPUARR_OP_INDEX)
        gpuarr_text_put(text, ")");
    else
        gpuarr_text_put(text, stride == GPUARR_CL_STILL ? "]" : ", lanes)");
}

static bool is_held(const gpuarr_cl_traits *traits, gpuarr_step step)
{
    return step.op == GPUARR_OP_LOAD && traits->is_held[step.args[0]];
}

static void write_type(gpuarr_text *text, const gpuarr_cl_traits *traits, gpuarr_step step)
{
    gpuarr_text_printf(text, "%s%s", gpuarr_dtypes[step.dtype].opencl,
                       gpuarr_cl_width_suffix(traits->width));
}

static void write_step(gpuarr_text *text, const gpuarr_cl_variant *variant, int index)
{
    const gpuarr_step step = variant->program->steps[index];
    gpuarr_text_put(text, "    const ");
    write_type(text, &variant->traits, step);
    gpuarr_text_printf(text, " v%d = ", index);
    if (step.op == GPUARR_OP_SCALAR) {
        gpuarr_text_printf(text, "scalar%d", step.args[0]);
    } else if (step.op == GPUARR_OP_FOLD) {
        gpuarr_text_printf(text, "known.of%d", step.args[0]);
    } else if (step.op == GPUARR_OP_LOAD &&
               variant->traits.strides[step.args[0]] == GPUARR_CL_GIVEN) {
        gpuarr_text_put(text, "given");
    } else if (is_held(&variant->traits, step)) {
        gpuarr_text_printf(text, "own.v%d", index);
    } else if (step.op == GPUARR_OP_LOAD || step.op == GPUARR_OP_INDEX) {
        write_read(text, &variant->traits, step);
    } else {
        gpuarr_cl_write_function_name(text, step, variant->traits.width);
        for (int k = 0; k < gpuarr_ops[step.op].arity; k++)
            gpuarr_text_printf(text, "%sv%d", k ? ", " : "(", step.args[k]);
        gpuarr_text_put(text, ")");
    }
    gpuarr_text_put(text, ";\n");
}

/* A tile's sheet is its position along the axes that the tile does not have. */
static void write_tile_indices(gpuarr_text *text, const gpuarr_cl_traits *traits)
{
    gpuarr_text_printf(text, "    const idx i%d = row, i%d = column;\n", traits->down,
                       traits->axis);
    for (int axis = traits->axis - 1; axis > 0; axis--)
        if (axis != traits->down)
            gpuarr_text_printf(text,
                               "    const idx i%d = sheet %% extent%d;\n    sheet /= extent%d;\n",
                               axis, axis, axis);
    if (traits->down != 0)
        gpuarr_text_put(text, "    const idx i0 = sheet;\n");
    gpuarr_text_put(text, "    const int lanes = 1;\n    idx point = i0;\n");
    for (int axis = 1; axis < traits->rank; axis++)
        gpuarr_text_printf(text, "    point = point * extent%d + i%d;\n", axis, axis);
}

/* Up to the indices i0, i1... of the place. `more` are further parameters. */
static void open_function(gpuarr_text *text, const gpuarr_cl_traits *traits, const char *head,
                          const char *more)
{
    const bool tiles = traits->skeleton == GPUARR_CL_TILES;
    gpuarr_text_printf(text, "INLINE %s(PARAMETERS, %s%s)\n{\n", head,
                       tiles ? "idx sheet, idx row, idx column"
                             : "idx kept, idx reduced, idx point, int lanes",
                       more);
    if (tiles) {
        write_tile_indices(text, traits);
    } else {
        write_indices(text, "kept", 0, traits->kept);
        write_indices(text, "reduced", traits->kept, traits->rank);
    }
}

static void write_fetch(gpuarr_text *text, const gpuarr_cl_variant *variant)
{
    const gpuarr_program *program = variant->program;
    const gpuarr_cl_traits *traits = &variant->traits;
    gpuarr_text_printf(text, "typedef struct {\n    LEAD\n%s",
                       traits->holds ? "" : "    char nothing;\n");
    for (int i = 0; i < program->step_count; i++) {
        if (is_held(traits, program->steps[i])) {
            gpuarr_text_put(text, "    ");
            write_type(text, traits, program->steps[i]);
            gpuarr_text_printf(text, " v%d;\n", i);
        }
    }
    gpuarr_text_put(text, "    TAIL\n} held;\n\n");
    open_function(text, traits, "held fetch", "");
    gpuarr_text_put(text, "    held own;\n");
    for (int i = 0; i < program->step_count; i++) {
        if (is_held(traits, program->steps[i])) {
            gpuarr_text_printf(text, "    own.v%d = ", i);
            write_read(text, traits, program->steps[i]);
            gpuarr_text_put(text, ";\n");
        }
    }
    gpuarr_text_put(text, "    return own;\n}\n\n");
}

static void write_folds(gpuarr_text *text, const gpuarr_program *program)
{
    gpuarr_text_put(text, "typedef struct {\n    LEAD\n");
    for (int k = 0; k < program->output_count; k++)
        if (program->outputs[k].reduction != GPUARR_REDUCE_NONE)
            gpuarr_text_printf(text, "    result%d of%d;\n", k, k);
    gpuarr_text_put(text, "    TAIL\n} folds;\n\n");
}

void gpuarr_cl_write_compute(gpuarr_text *text, const gpuarr_cl_variant *variant)
{
    static const char *const given[] = {
        [GPUARR_CL_MAP] = "",
        [GPUARR_CL_TILES] = ", held own",
        [GPUARR_CL_REDUCE] = "",
        [GPUARR_CL_ROWS] = ", held own, folds known",
        [GPUARR_CL_EPILOGUE] = ", product_type given",
    };
    const gpuarr_program *program = variant->program;
    const gpuarr_cl_traits *traits = &variant->traits;
    if (traits->skeleton == GPUARR_CL_TILES || traits->skeleton == GPUARR_CL_ROWS)
        write_fetch(text, variant);
    if (program->folds)
        write_folds(text, program);

    gpuarr_text_put(text, "typedef struct {\n    idx position;\n");
    for (int k = 0; k < program->output_count; k++)
        gpuarr_text_printf(text, "    vector%d of%d;\n", k, k);
    gpuarr_text_put(text, "    TAIL\n} values;\n\n");
    open_function(text, traits, "values compute", given[traits->skeleton]);
    for (int i = 0; i < program->step_count; i++)
        write_step(text, variant, i);
    gpuarr_text_put(text, "    return (values){");
    if (program->is_placed)
        write_position(text, traits, gpuarr_program_target(program));
    else
        gpuarr_text_put(text, "point");
    for (int k = 0; k < program->output_count; k++)
        gpuarr_text_printf(text, ", v%d", program->outputs[k].step);
    gpuarr_text_put(text, "};\n}\n\n");
}
