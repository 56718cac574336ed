/* Only what a program uses is written, so a kernel without doubles never names the type. */
#include "opencl/functions.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "kernels/embedded.h"

const char *gpuarr_cl_width_suffix(int width)
{
    static const char *const suffixes[] = {"", "2", "4", "8", "16"};
    return suffixes[gpuarr_top_bit(width)];
}

/* The signed integer type of the same size, which is what vector comparisons give. */
static const char *mask_type(gpuarr_dtype dtype)
{
    static const char *const types[] = {"char", "short", "int", "long"};
    return types[gpuarr_top_bit(gpuarr_dtypes[gpuarr_part_dtype(dtype)].size)];
}

/* Fills in a template for one type and width. `more` are further bindings, or NULL. */
static void instantiate(gpuarr_text *text, const char *pattern, gpuarr_dtype dtype, int width,
                        const gpuarr_binding *more)
{
    char name[32];
    snprintf(name, sizeof name, "%s_", gpuarr_dtypes[dtype].name);
    gpuarr_binding bindings[24] = {
        {"name", name},
        {"real", gpuarr_is_complex(dtype) ? ".x" : ""},
        {"type", gpuarr_dtypes[dtype].opencl},
        {"mask", mask_type(dtype)},
        {"is_vector", width > 1 ? "1" : "0"},
        {"is_wide", gpuarr_dtypes[dtype].size == 8 ? "1" : "0"},
        {"is_float", gpuarr_is_float(dtype) ? "1" : "0"},
        {"w", gpuarr_cl_width_suffix(width)},
    };
    int count = 0;
    while (bindings[count].name)
        count++;
    for (; more && more->name; more++)
        bindings[count++] = *more;
    gpuarr_text_fill(text, pattern, bindings, 1);
}

void gpuarr_cl_write_function_name(gpuarr_text *text, gpuarr_step step, int width)
{
    if (step.op == GPUARR_OP_CAST)
        gpuarr_text_printf(text, "as_%s_from", gpuarr_dtypes[step.dtype].name);
    else if (gpuarr_op_is_custom(step.op))
        gpuarr_text_printf(text, "custom%d_%d", step.custom, step.op - GPUARR_OP_CUSTOM_NUMBER);
    else
        gpuarr_text_put(text, gpuarr_ops[step.op].name);
    gpuarr_text_printf(text, "_%s_%s", gpuarr_dtypes[step.operands].name,
                       gpuarr_cl_width_suffix(width));
}

/* The type whose words of ir/ops.def serve a type's operations. */
static gpuarr_dtype words_for(gpuarr_dtype dtype)
{
    return gpuarr_part_dtype(gpuarr_computing_dtype(dtype));
}

/* What turns `x`, of type T, into the result of a cast. */
static const char *conversion(gpuarr_dtype from, gpuarr_dtype to)
{
    if (to == GPUARR_BOOL)
        return gpuarr_is_complex(from) ? "return x != 0 || a.y != 0;"
                                       : "return TRUTH(x != ALL(0));";
    if (gpuarr_is_complex(to))
        return gpuarr_is_complex(from) ? "return convert_$type(a);" : "return ($type)(x, 0);";
    if (to == GPUARR_F16)
        return gpuarr_needs_doubles(from) ? "RETURN_AS_HALF(x);"
                                          : "RETURN_AS_HALF(convert_float$w(x));";
    if (gpuarr_is_float(to) || !gpuarr_is_inexact(from))
        return "return convert_$type$w(x);";
    /* See GPUARR_TO_INT32 and the rest. */
    if (to == GPUARR_U64)
        return "const T high = x >= 0x1p63f ? ALL(0x1p63f) : ALL(0);\n    return "
               "as_ulong$w(convert_long$w(WITHIN(x - high, 0x1p63f))) ^ convert_ulong$w(high);";
    if (to == GPUARR_I64 || to == GPUARR_U32)
        return "return convert_$type$w(convert_long$w(WITHIN(x, 0x1p63f)));";
    return "return convert_$type$w(convert_int$w(WITHIN(x, 0x1p31f)));";
}

static void write_cast(gpuarr_text *text, gpuarr_step step, int width)
{
    instantiate(text,
                step.operands == GPUARR_F16 ? "const T x = from_half(a);\n    "
                                            : "const T x = a$real;\n    ",
                step.operands, width, NULL);
    instantiate(text, conversion(step.operands, step.dtype), step.dtype, width, NULL);
}

/* Whether an earlier step calls the same function. */
static bool repeats(const gpuarr_step *first, const gpuarr_step *step)
{
    for (; first < step; first++)
        if (first->op == step->op && first->dtype == step->dtype &&
            first->operands == step->operands && first->custom == step->custom)
            return true;
    return false;
}

void gpuarr_cl_write_snippets(gpuarr_text *text, const gpuarr_program *program)
{
    static const char *const parameters[] = {"", "T a", "T a, T b", "T a, T b, T c"};
    for (const gpuarr_step *step = program->steps; step < program->steps + program->step_count;
         step++) {
        if (!gpuarr_op_is_custom(step->op) || repeats(program->steps, step))
            continue;
        const gpuarr_operation *custom = program->customs[step->custom];
        gpuarr_text_printf(text, "#define T %s\nINLINE %s snippet_",
                           gpuarr_dtypes[step->operands].opencl,
                           step->dtype == GPUARR_BOOL ? "bool" : "T");
        gpuarr_cl_write_function_name(text, *step, 1);
        gpuarr_text_printf(text, "(%s)\n{\n%s\n}\n#undef T\n#line 1 \"gpuarr\"\n",
                           parameters[custom->arity], custom->body);
    }
}

static void write_custom(gpuarr_text *text, const gpuarr_program *program, gpuarr_step step,
                         int width)
{
    const char *result = gpuarr_dtypes[step.dtype].opencl;
    gpuarr_text_printf(text,
                       "%s%s made;\n    UNROLL_ON_GPU\n    for (int lane = 0; lane < WIDTH; "
                       "lane++)\n        LANE(%s, made, lane) = snippet_",
                       result, gpuarr_cl_width_suffix(width), result);
    gpuarr_cl_write_function_name(text, step, 1);
    for (int k = 0; k < program->customs[step.custom]->arity; k++)
        gpuarr_text_printf(text, "%sLANE(%s, %c, lane)", k ? ", " : "(",
                           gpuarr_dtypes[step.operands].opencl, 'a' + k);
    gpuarr_text_put(text, ");\n    return made;");
}

static void write_operation(gpuarr_text *text, const gpuarr_program *program, gpuarr_step step,
                            int width)
{
    const char *suffix = gpuarr_cl_width_suffix(width);
    gpuarr_text_printf(text, "INLINE %s%s ", gpuarr_dtypes[step.dtype].opencl, suffix);
    gpuarr_cl_write_function_name(text, step, width);
    for (int k = 0; k < gpuarr_ops[step.op].arity; k++)
        gpuarr_text_printf(text, "%s%s%s %c", k ? ", " : "(",
                           gpuarr_dtypes[gpuarr_op_operand_dtype(step.op, step.operands, k)].opencl,
                           suffix, 'a' + k);
    gpuarr_text_put(text, ")\n{\n    ");
    if (step.op == GPUARR_OP_CAST)
        write_cast(text, step, width);
    else if (gpuarr_op_is_custom(step.op))
        write_custom(text, program, step, width);
    else
        gpuarr_text_put(text, gpuarr_op_form(step.op, step.operands));
    gpuarr_text_put(text, "\n}\n\n");
}

/* Writes each operation of `steps` once, after the words that its type gives to ir/ops.def. */
static void write_operations(gpuarr_text *text, const gpuarr_program *program,
                             const gpuarr_step *steps, int count, int width)
{
    for (gpuarr_dtype dtype = 0; (int)dtype < GPUARR_DTYPE_COUNT; dtype++) {
        bool has_words = false;
        bool has_complex_words = false;
        bool has_philox = false;
        for (const gpuarr_step *step = steps; step < steps + count; step++) {
            if (words_for(step->operands) != dtype || gpuarr_ops[step->op].arity == 0 ||
                repeats(steps, step))
                continue;
            if (!has_words)
                instantiate(text, gpuarr_forms_cl, dtype, width, NULL);
            if (!has_complex_words && gpuarr_is_complex(step->operands))
                gpuarr_text_put(text, gpuarr_complex_cl);
            const bool draws =
                step->op == GPUARR_OP_PHILOX_WORD || step->op == GPUARR_OP_PHILOX_PAIR;
            if (!has_philox && draws)
                gpuarr_text_put(text, gpuarr_philox_cl);
            has_words = true;
            has_philox |= draws;
            has_complex_words |= gpuarr_is_complex(step->operands);
            write_operation(text, program, *step, width);
        }
    }
}

/* Some types share their type in OpenCL C, and so their functions for memory. */
static void write_accesses(gpuarr_text *text, const gpuarr_program *program, int width)
{
    for (gpuarr_dtype dtype = 0; (int)dtype < GPUARR_DTYPE_COUNT; dtype++) {
        bool is_new = gpuarr_program_uses(program, dtype);
        for (gpuarr_dtype other = 0; is_new && other < dtype; other++)
            is_new = strcmp(gpuarr_dtypes[other].opencl, gpuarr_dtypes[dtype].opencl) != 0 ||
                     !gpuarr_program_uses(program, other);
        if (is_new)
            instantiate(text, gpuarr_access_cl, dtype, width, NULL);
    }
    if (gpuarr_program_uses(program, GPUARR_F16))
        instantiate(text, gpuarr_half_cl, GPUARR_F16, width, NULL);
}

/* What follows a cast to the type. */
static void format_neutral(char *literal, size_t size, gpuarr_reduction reduction,
                           gpuarr_dtype dtype)
{
    const double real = gpuarr_reductions[reduction].neutral;
    const gpuarr_value value = gpuarr_reduction_neutral(reduction, dtype);
    if (gpuarr_is_inexact(dtype) && isinf(real))
        snprintf(literal, size, "(%sINFINITY)", real < 0 ? "-" : "");
    else if (gpuarr_is_complex(dtype))
        snprintf(literal, size, "(%d, 0)", (int)real);
    else
        snprintf(literal, size, "%#" PRIx64 "UL", gpuarr_value_cast(value, dtype, GPUARR_U64).u64);
}

/* Writes a template for output `index`. */
static void write_output(gpuarr_text *text, const char *pattern, const gpuarr_program *program,
                         int index, int width)
{
    const gpuarr_output output = program->outputs[index];
    const gpuarr_dtype dtype = program->steps[output.step].dtype;
    const gpuarr_reduction_info *info = &gpuarr_reductions[output.reduction];
    char number[16];
    char neutral[32];
    snprintf(number, sizeof number, "%d", index);
    format_neutral(neutral, sizeof neutral, output.reduction, dtype);
    instantiate(text, pattern, dtype, width,
                (const gpuarr_binding[]){
                    {"neutral", neutral},
                    {"combine", gpuarr_ops[info->op].name},
                    {"beats", info->op == GPUARR_OP_LESS ? "<" : ">"},
                    {"divides", info->divides ? "1" : "0"},
                    {"roots", info->roots ? "1" : "0"},
                    {"reduces", output.reduction != GPUARR_REDUCE_NONE ? "1" : "0"},
                    {"n", number},
                    {NULL, NULL},
                });
}

void gpuarr_cl_write_for_outputs(gpuarr_text *text, const char *pattern,
                                 const gpuarr_program *program, int width)
{
    for (int k = 0; k < program->output_count; k++)
        write_output(text, pattern, program, k, width);
}

void gpuarr_cl_write_functions(gpuarr_text *text, const gpuarr_program *program, int width)
{
    static const char *const states[GPUARR_STATE_COUNT] = {
        [GPUARR_STATE_TOTAL] = gpuarr_state_total_cl,
        [GPUARR_STATE_MOMENTS] = gpuarr_state_moments_cl,
        [GPUARR_STATE_WINNER] = gpuarr_state_winner_cl,
    };
    write_accesses(text, program, width);

    /* The operations that merge totals come first, and are needed for single lanes too. */
    gpuarr_step steps[GPUARR_MAX_OUTPUTS + GPUARR_MAX_STEPS];
    int count = 0;
    for (int k = 0; k < program->output_count; k++) {
        const gpuarr_reduction_info *info = &gpuarr_reductions[program->outputs[k].reduction];
        const uint8_t dtype = program->steps[program->outputs[k].step].dtype;
        if (program->outputs[k].reduction != GPUARR_REDUCE_NONE &&
            info->state == GPUARR_STATE_TOTAL)
            steps[count++] = (gpuarr_step){(uint8_t)info->op, dtype, dtype, {0}, 0};
    }
    if (width > 1)
        write_operations(text, program, steps, count, 1);
    for (int i = 0; i < program->step_count; i++)
        steps[count++] = program->steps[i];
    write_operations(text, program, steps, count, width);

    for (int k = 0; k < program->output_count; k++) {
        const bool reduces = program->outputs[k].reduction != GPUARR_REDUCE_NONE;
        const char *state = states[gpuarr_reductions[program->outputs[k].reduction].state];
        if (reduces && width > 1)
            write_output(text, state, program, k, 1);
        if (reduces)
            write_output(text, state, program, k, width);
        write_output(text, reduces ? gpuarr_output_reduced_cl : gpuarr_output_cl, program, k,
                     width);
    }
}
