/* gpuarr eval: computes an expression over .npy files. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "print.h"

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
    [STATS] = {"--stats", NULL, NULL, "write each counter to standard error, as 'name value'",
               NULL},
    [EXPLAIN] = {"--explain", NULL, NULL,
                 "describe each kernel on standard error: its work, its place and why", NULL},
    [SOURCE] = {"--source", NULL, NULL, "explain, and add the OpenCL C of what a device launches",
                NULL},
    {0},
};

typedef struct request {
    const char *text;
    int count;
    const char **names, **paths;
    const gpuarr **arrays;
} request;

/* The equals sign of NAME=FILE, which no expression looks like; NULL for anything else. */
static char *find_binding(char *operand)
{
    char *end = operand;
    while (isalpha((unsigned char)*end) || *end == '_' ||
           (end > operand && isdigit((unsigned char)*end)))
        end++;
    return end > operand && end[0] == '=' && end[1] != '=' ? end : NULL;
}

static int add_input(request *job, const char *name, const char *path)
{
    if (*path == '\0')
        return report_usage(&eval_command, "'%s=' lacks its file", name);
    for (int i = 0; i < job->count; i++)
        if (strcmp(job->names[i], name) == 0)
            return report_usage(&eval_command, "the name '%s' is given twice", name);
    job->names[job->count] = name;
    job->paths[job->count++] = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
    return EXIT_SUCCESS;
}

static int read_operands(const invocation *call, request *job)
{
    for (int i = 0; i < call->count; i++) {
        char *operand = call->operands[i];
        char *equals = find_binding(operand);
        if (equals) {
            *equals = '\0';
            if (add_input(job, operand, equals + 1) != EXIT_SUCCESS)
                return EXIT_USAGE;
        } else if (job->text) {
            return report_usage(&eval_command,
                                "expected NAME=FILE or an option, not '%s'; the expression is one "
                                "argument, in quotes",
                                operand);
        } else {
            job->text = operand;
        }
    }
    if (call->values[OUTPUT] && *call->values[OUTPUT] == '\0')
        return report_usage(&eval_command, "--output needs its FILE");
    return job->text ? EXIT_SUCCESS : report_usage(&eval_command, "eval needs an expression");
}

static void print_counters(gpuarr_context *ctx)
{
    fflush(stdout);
    const char *name = NULL;
    for (int i = 0; (name = gpuarr_counter_name(i)); i++)
        fprintf(stderr, "%s %" PRId64 "\n", name, gpuarr_counter(ctx, name));
}

static void print_explanation(const char *text, void *user)
{
    (void)user;
    fputs(text, stderr);
}

static int compute(const invocation *call, const request *job)
{
    if (call->values[EXPLAIN] || call->values[SOURCE])
        gpuarr_set_explain_callback(call->ctx, call->values[SOURCE] != NULL, print_explanation,
                                    NULL);
    for (int i = 0; i < job->count; i++) {
        job->arrays[i] = gpuarr_load_npy(call->ctx, job->paths[i]);
        if (!job->arrays[i])
            return report_failure();
    }
    const gpuarr *result = gpuarr_expr(call->ctx, job->text, job->count, job->names, job->arrays);
    if (!result)
        return report_failure();

    const char *output = call->values[OUTPUT];
    if (output && strcmp(output, "-") == 0)
        output = "/dev/stdout";
    if (output ? gpuarr_save_npy(result, output) : print_array(result, call->values[FULL] != NULL))
        return report_failure();
    if (call->values[STATS])
        print_counters(call->ctx);
    return EXIT_SUCCESS;
}

static int run(const invocation *call)
{
    const size_t most = (size_t)call->count;
    request job = {.names = allocate(most, sizeof(char *)),
                   .paths = allocate(most, sizeof(char *)),
                   .arrays = allocate(most, sizeof(gpuarr *))};
    int status = read_operands(call, &job);
    if (status == EXIT_SUCCESS)
        status = compute(call, &job);
    free(job.names);
    free(job.paths);
    free(job.arrays);
    return status;
}

const command eval_command = {
    .name = "eval",
    .operands = "EXPRESSION [NAME=FILE]...",
    .summary = "compute an expression over .npy files",
    .details = "Computes an expression, in which each NAME is the array in an .npy FILE, and\n"
               "prints the result. The syntax is Python's, and the names are NumPy's without\n"
               "'np.'. A FILE of - is standard input or output.\n\n"
               "  gpuarr eval 'sin(arange(5) * pi / 4)'\n"
               "  gpuarr eval 'sum((a - b)**2, axis=1)' a=a.npy b=b.npy -o out.npy",
    .options = options,
    .run = run,
};
