/* The classes' names and costs, and which class a program is of. */
#include "runtime/class.h"

#include "base/error.h"
#include "runtime/probe.h"
#include "runtime/sparse_work.h"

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

/* A row gives a class its own predictions, calibration, thresholds and lines in the stored file.
 * doc/calibration.md says how the times were measured. */
static const gpuarr_class_costs costs[GPUARR_CLASS_COUNT] = {
    /* probe, inputs, exponent, bytes, operations, on_host, on_gpu */
    [GPUARR_CLASS_ELEMENTWISE] = {.probe = gpuarr_probe_add, 2, 1, 12, 4, 0.25, 0.011},
    [GPUARR_CLASS_TRANSCENDENTAL] = {.probe = gpuarr_probe_sin, 1, 1, 8, 10, 0.4, 0.008},
    [GPUARR_CLASS_REDUCE] = {.probe = gpuarr_probe_sum, 1, 1, 4, 3, 0.07, 0.004},
    [GPUARR_CLASS_DOT] = {.probe = gpuarr_probe_dot, 2, 1, 8, 5, 0.14, 0.008},
    [GPUARR_CLASS_MATMUL] = {.probe = gpuarr_probe_matmul, 2, 1.5, 0, 0.25, 0.017, 0.00016},
    [GPUARR_CLASS_TRANSPOSE] = {.probe = gpuarr_probe_transpose, 1, 1, 8, 3, 0.7, 0.03},
    [GPUARR_CLASS_SCAN] = {.probe = gpuarr_probe_cumsum, 1, 1, 8, 4, 0.44, 0.013},
    [GPUARR_CLASS_SORT] = {.probe = gpuarr_probe_sort, 1, 1, 8, 100, 4.5, 0.16},
    [GPUARR_CLASS_FFT] = {.probe = gpuarr_probe_fft, 1, 1, 8, 25, 1, 0.01},
    [GPUARR_CLASS_CONV] = {.probe = gpuarr_probe_conv, 1, 1, 8, 25, 3, 0.02},
    [GPUARR_CLASS_LINALG] = {.probe = gpuarr_probe_linalg, 1, 1.5, 0, 0.1, 0.06, 0.0005, 2400},
    [GPUARR_CLASS_SPARSE] =
        {.probe = gpuarr_probe_sparse, 2, 1, 8, 8, 1, 0.02, .prepare = gpuarr_prepare_sparse_probe},
};

const gpuarr_class_costs *gpuarr_costs_of(gpuarr_class op_class)
{
    return &costs[op_class];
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
