/* gpuarr eval: computes an expression over .npy and Matrix Market files. */
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "inputs.h"

enum {
    OUTPUT,
    FULL,
    POLICY,
    DEVICE,
    STATS,
    EXPLAIN,
    SOURCE
};

static const option options[] = {
    [OUTPUT] = {"--output", "-o", "FILE", "save the result as .npy, instead of printing it", NULL},
    [FULL] = {"--full", NULL, NULL, "print every element of a large result, and every digit", NULL},
    [POLICY] = {POLICY_OPTION},
    [DEVICE] = {DEVICE_OPTION},
    [STATS] = {STATS_OPTION},
    [EXPLAIN] = {"--explain", NULL, NULL,
                 "describe each kernel on standard error: its work, its\nplace and why", NULL},
    [SOURCE] = {"--source", NULL, NULL, "explain, and add the OpenCL C of what a device launches",
                NULL},
    {0},
};

static int check_usage(const invocation *call)
{
    if (call->count > 1)
        return report_usage(&eval_command,
                            "expected NAME=FILE or an option, not '%s'; the expression is one "
                            "argument, in quotes",
                            call->operands[1]);
    return call->count ? EXIT_SUCCESS : report_usage(&eval_command, "eval needs an expression");
}

static void print_explanation(const char *text, void *user)
{
    (void)user;
    fputs(text, stderr);
}

static int compute(const invocation *call, inputs *given)
{
    if (call->values[EXPLAIN] || call->values[SOURCE])
        gpuarr_set_explain_callback(call->ctx, call->values[SOURCE] != NULL, print_explanation,
                                    NULL);
    if (!load_inputs(call->ctx, given))
        return report_failure();
    const gpuarr *result = gpuarr_expr_sparse(
        call->ctx, call->operands[0], given->array_count, given->array_names, given->arrays,
        given->matrix_count, given->matrix_names, (const gpuarr_sparse *const *)given->matrices);
    if (!result)
        return report_failure();

    const char *output = call->values[OUTPUT];
    if (output && strcmp(output, "-") == 0)
        output = "/dev/stdout";
    const unsigned shown =
        call->values[FULL] ? GPUARR_PRINT_ALL_ELEMENTS | GPUARR_PRINT_ALL_DIGITS : 0;
    if (output ? gpuarr_save_npy(result, output) : gpuarr_print(result, stdout, shown))
        return report_failure();
    if (call->values[STATS])
        print_stats(call->ctx);
    return EXIT_SUCCESS;
}

static int run(const invocation *call)
{
    invocation rest = *call;
    inputs given;
    int status = take_inputs(&rest, &given);
    if (status == EXIT_SUCCESS)
        status = check_usage(&rest);
    if (status == EXIT_SUCCESS)
        status = compute(&rest, &given);
    free_inputs(&given);
    return status;
}

const command eval_command = {
    .name = "eval",
    .operands = "EXPRESSION [NAME=FILE]...",
    .summary = "compute an expression over .npy and .mtx files",
    .details = "Computes an expression, in which each NAME is the array in an .npy FILE, and\n"
               "prints the result. The syntax is Python's, and the names are NumPy's without\n"
               "'np.'. A FILE of - is standard input or output. A Matrix Market FILE gives\n"
               "a sparse matrix, or an array if that is its format.\n\n"
               "  gpuarr eval 'sin(arange(5) * pi / 4)'\n"
               "  gpuarr eval 'sum((a - b)**2, axis=1)' a=a.npy b=b.npy -o out.npy\n"
               "  gpuarr eval 'norm(A @ x - b)' A=a.mtx x=x.npy b=b.mtx",
    .options = options,
    .run = run,
};
