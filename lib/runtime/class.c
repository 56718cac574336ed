/* The classes' names and default thresholds, and which class a program is of. */
#include "runtime/class.h"

#include "base/error.h"

const gpuarr_choice gpuarr_class_names[] = {
    {"elementwise", GPUARR_CLASS_ELEMENTWISE},
    {"transcendental", GPUARR_CLASS_TRANSCENDENTAL},
    {"reduce", GPUARR_CLASS_REDUCE},
    {"dot", GPUARR_CLASS_DOT},
    {"matmul", GPUARR_CLASS_MATMUL},
    {"transpose", GPUARR_CLASS_TRANSPOSE},
    {"scan", GPUARR_CLASS_SCAN},
    {"sort", GPUARR_CLASS_SORT},
    {"fft", GPUARR_CLASS_FFT},
    {"conv", GPUARR_CLASS_CONV},
    {"linalg", GPUARR_CLASS_LINALG},
    {"sparse", GPUARR_CLASS_SPARSE},
    {"all", GPUARR_CLASS_ALL},
    {NULL, 0},
};

gpuarr_status gpuarr_class_from_name(const char *operation, const char *name, bool may_be_all,
                                     gpuarr_class *op_class)
{
    const gpuarr_token token = gpuarr_token_of(name);
    int named = 0;
    if (token.length == 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: no class is named", operation);
    if (gpuarr_parse_choice(operation, token, gpuarr_class_names, &named) != GPUARR_OK)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s", gpuarr_last_error());
    if (named == GPUARR_CLASS_ALL && !may_be_all)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: expected one class, not \"all\"", operation);
    *op_class = (gpuarr_class)named;
    return GPUARR_OK;
}

gpuarr_threshold gpuarr_default_threshold(gpuarr_device_type type, gpuarr_class op_class)
{
    /* doc/dispatch.md says how these were measured. */
    static const gpuarr_threshold for_gpus[GPUARR_CLASS_COUNT] = {
        [GPUARR_CLASS_ELEMENTWISE] = {1 << 15, 1 << 24},
        [GPUARR_CLASS_TRANSCENDENTAL] = {1 << 13, 1 << 22},
        [GPUARR_CLASS_REDUCE] = {1 << 15, 1 << 24},
        [GPUARR_CLASS_DOT] = {1 << 15, 1 << 24},
        [GPUARR_CLASS_MATMUL] = {1 << 12, 1 << 18},
        [GPUARR_CLASS_TRANSPOSE] = {1 << 14, 1 << 22},
    };
    /* A CPU device has only the cores that the host has too. */
    if (type == GPUARR_DEVICE_CPU || for_gpus[op_class].upper == 0)
        return (gpuarr_threshold){GPUARR_NEVER, GPUARR_NEVER};
    return for_gpus[op_class];
}

gpuarr_class gpuarr_class_of(const gpuarr_program *program)
{
    if (gpuarr_program_is_transcendental(program))
        return GPUARR_CLASS_TRANSCENDENTAL;
    if (!gpuarr_program_reduces(program))
        return gpuarr_program_transposes(program) ? GPUARR_CLASS_TRANSPOSE
                                                  : GPUARR_CLASS_ELEMENTWISE;
    const gpuarr_output output = program->outputs[0];
    const bool is_dot = output.reduction == GPUARR_REDUCE_SUM && program->input_count == 2 &&
                        program->steps[output.step].op == GPUARR_OP_MUL && program->step_count == 3;
    return is_dot ? GPUARR_CLASS_DOT : GPUARR_CLASS_REDUCE;
}
