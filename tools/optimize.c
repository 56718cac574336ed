/* gpuarr optimize: finds where an expression is largest or least, with the genetic optimiser. */
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "inputs.h"
#include "optimum.h"
#include "typed.h"

enum {
    MINIMIZE,
    POPULATION,
    GENERATIONS,
    MUTATION_RATE,
    CROSSOVER_RATE,
    ELITISM,
    TOURNAMENT_SIZE,
    TARGET,
    BATCH_SIZE,
    SEED,
    DTYPE,
    PROGRESS,
    JSON,
    POLICY,
    DEVICE,
    STATS
};

static const option options[] = {
    [MINIMIZE] = {"--minimize", NULL, NULL, "find the least value, and not the largest", NULL},
    [POPULATION] = {"--population", NULL, "N", "individuals in a generation (500)", NULL},
    [GENERATIONS] = {"--generations", NULL, "N", "the most generations (200)", NULL},
    [MUTATION_RATE] = {"--mutation-rate", NULL, "RATE",
                       "the chance that a value mutates (1 over their number)", NULL},
    [CROSSOVER_RATE] = {"--crossover-rate", NULL, "RATE",
                        "the chance that a child has two parents (0.9)", NULL},
    [ELITISM] = {"--elitism", NULL, "N", "how many of the best survive unchanged (1)", NULL},
    [TOURNAMENT_SIZE] = {"--tournament-size", NULL, "N", "a parent is the best of this many (5)",
                         NULL},
    [TARGET] = {"--target", NULL, "SCORE", "stop at a value this good", NULL},
    [BATCH_SIZE] = {"--batch-size", NULL, "N", "the most individuals to score at once (all)", NULL},
    [SEED] = {"--seed", NULL, "NUMBER", "of the random numbers (0)", NULL},
    [DTYPE] = {"--dtype", NULL, "TYPE", "float64 (the default), or the faster float32", NULL},
    [PROGRESS] = {"--progress", NULL, NULL, "write each generation's scores to standard error",
                  NULL},
    [JSON] = {"--json", NULL, NULL, "print JSON, with every digit and the history", NULL},
    [POLICY] = {POLICY_OPTION},
    [DEVICE] = {DEVICE_OPTION},
    [STATS] = {STATS_OPTION},
    {0},
};

_Static_assert(COUNT_OF(options) - 1 <= MOST_OPTIONS, "an invocation has a value for each option");

/* Options */

/* The options whose values are numbers, each with one kind of setter. */
static const struct {
    gpuarr_status (*whole)(gpuarr_genetic *ga, int64_t value);
    gpuarr_status (*real)(gpuarr_genetic *ga, double value);
} setters[] = {
    [POPULATION] = {.whole = gpuarr_genetic_set_population},
    [GENERATIONS] = {.whole = gpuarr_genetic_set_generations},
    [MUTATION_RATE] = {.real = gpuarr_genetic_set_mutation_rate},
    [CROSSOVER_RATE] = {.real = gpuarr_genetic_set_crossover_rate},
    [ELITISM] = {.whole = gpuarr_genetic_set_elitism},
    [TOURNAMENT_SIZE] = {.whole = gpuarr_genetic_set_tournament_size},
    [TARGET] = {.real = gpuarr_genetic_set_target},
    [BATCH_SIZE] = {.whole = gpuarr_genetic_set_batch_size},
};

static int set_number(const invocation *call, gpuarr_genetic *ga, int which)
{
    const char *text = call->values[which];
    const bool is_whole = setters[which].whole != NULL;
    int64_t whole = 0;
    double real = 0;
    if (is_whole ? !read_whole(call->ctx, text, &whole) : !read_real(call->ctx, text, &real))
        return report_usage(call->command, "%s needs a %snumber, not '%s'", options[which].name,
                            is_whole ? "whole " : "", text);
    const gpuarr_status status =
        is_whole ? setters[which].whole(ga, whole) : setters[which].real(ga, real);
    return status == GPUARR_OK ? EXIT_SUCCESS : report_refusal(call, options[which].name);
}

static int set_seed(const invocation *call, gpuarr_genetic *ga)
{
    const char *text = call->values[SEED];
    uint64_t seed = 0;
    int64_t whole = 0;
    if (read_whole(call->ctx, text, &whole) && whole >= 0)
        seed = (uint64_t)whole;
    else if (gpuarr_item_uint(gpuarr_expr(call->ctx, text, 0, NULL, NULL), &seed) != GPUARR_OK)
        return report_usage(call->command,
                            "--seed needs a whole number from 0 to 2^64 - 1, not '%s'", text);
    return gpuarr_genetic_set_seed(ga, seed) == GPUARR_OK ? EXIT_SUCCESS : report_failure();
}

static int configure(const invocation *call, optimum *found)
{
    int status = call->values[SEED] ? set_seed(call, found->ga) : EXIT_SUCCESS;
    for (int i = POPULATION; i < COUNT_OF(setters) && status == EXIT_SUCCESS; i++)
        if (call->values[i])
            status = set_number(call, found->ga, i);
    if (status != EXIT_SUCCESS)
        return status;

    const char *type = call->values[DTYPE];
    const gpuarr_dtype dtype = type ? gpuarr_dtype_from_name(type) : GPUARR_F64;
    if (gpuarr_genetic_set_dtype(found->ga, dtype) != GPUARR_OK)
        return report_usage(call->command, "--dtype needs float32 or float64, not '%s'", type);
    found->is_float32 = dtype == GPUARR_F32;
    found->minimizes = call->values[MINIMIZE] != NULL;
    return gpuarr_genetic_set_minimize(found->ga, found->minimizes) == GPUARR_OK ? EXIT_SUCCESS
                                                                                 : report_failure();
}

/* Operands */

static int read_operands(const invocation *call, optimum *found, const char **expression)
{
    bool has_parameter = false;
    for (int i = 0; i < call->count; i++) {
        binding *b = &found->bindings[found->count];
        if (!split_binding(call->operands[i], b)) {
            if (*expression)
                return report_usage(call->command,
                                    "expected NAME=RANGE or an option, not '%s'; the expression "
                                    "is one argument, in quotes",
                                    call->operands[i]);
            *expression = call->operands[i];
            continue;
        }
        for (const binding *earlier = found->bindings; earlier < b; earlier++)
            if (strcmp(earlier->name, b->name) == 0)
                return report_usage(call->command, "the name '%s' is given twice", b->name);
        const int status = add_binding(call, found->ga, b);
        if (status != EXIT_SUCCESS)
            return status;
        has_parameter |= b->kind != BINDING_FILE;
        found->count++;
    }
    if (*expression && has_parameter)
        return EXIT_SUCCESS;
    return report_usage(call->command, "optimize needs %s",
                        *expression ? "a parameter, such as x=-10:10" : "an expression");
}

static int set_fitness(const invocation *call, const optimum *found, const char *expression)
{
    inputs given = new_inputs(found->count);
    for (const binding *b = found->bindings; b < found->bindings + found->count; b++)
        if (b->kind == BINDING_FILE)
            add_input(&given, b->name, b->text);

    int status = load_inputs(call->ctx, &given) ? EXIT_SUCCESS : report_failure();
    if (status == EXIT_SUCCESS && given.matrix_count > 0)
        status = report_error("'%s' is a sparse matrix, and optimize takes only arrays",
                              given.matrix_names[0]);
    if (status == EXIT_SUCCESS &&
        gpuarr_genetic_set_fitness_expr(found->ga, expression, given.array_count, given.array_names,
                                        given.arrays) != GPUARR_OK)
        status = report_failure();
    free_inputs(&given);
    return status;
}

/* The search */

static volatile sig_atomic_t was_interrupted;

static void note_interrupt(int number)
{
    (void)number;
    was_interrupted = 1;
}

/* The first interrupt ends the search with its generation, and a second the program at once. */
static void catch_interrupt(void)
{
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler == SIG_IGN)
        return;
    action = (struct sigaction){.sa_handler = note_interrupt,
                                .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
}

static bool follow(const gpuarr_genetic *ga, void *user)
{
    const bool *is_shown = user;
    const int64_t done = gpuarr_genetic_generations_done(ga);
    /* Only now, since a driver that the first generation starts may replace the handler. */
    if (done == 1)
        catch_interrupt();
    if (*is_shown)
        fprintf(stderr, "generation %" PRId64 ": best %.10g, mean %.10g\n", done,
                gpuarr_genetic_history(ga, GPUARR_HISTORY_BEST)[done - 1],
                gpuarr_genetic_history(ga, GPUARR_HISTORY_MEAN)[done - 1]);
    return !was_interrupted;
}

static int search(const invocation *call, const optimum *found)
{
    bool is_shown = call->values[PROGRESS] != NULL;
    if (gpuarr_genetic_set_progress(found->ga, follow, &is_shown) != GPUARR_OK)
        return report_failure();
    if (gpuarr_genetic_run(found->ga) != GPUARR_OK) {
        /* Before any work, only settings that do not go together can have failed. */
        const gpuarr_status status = gpuarr_last_status();
        const bool is_usage = !gpuarr_genetic_device_at(found->ga, 0) &&
                              (status == GPUARR_ERROR_ARGUMENT || status == GPUARR_ERROR_LIMIT);
        return is_usage ? report_refusal(call, NULL) : report_failure();
    }
    if (isnan(gpuarr_genetic_best_score(found->ga)))
        return report_error("the expression was NaN wherever it was tried");
    (call->values[JSON] ? print_optimum_json : print_optimum)(found);
    if (call->values[STATS])
        print_stats(call->ctx);
    /* A shell ends a loop only if its command dies of the signal. */
    if (was_interrupted && fflush(stdout) == 0)
        raise(SIGINT);
    return EXIT_SUCCESS;
}

static int run(const invocation *call)
{
    optimum found = {.ga = gpuarr_genetic_new(call->ctx),
                     .bindings = allocate((size_t)call->count, sizeof(binding))};
    const char *expression = NULL;
    int status = found.ga ? configure(call, &found) : report_failure();
    if (status == EXIT_SUCCESS)
        status = read_operands(call, &found, &expression);
    if (status == EXIT_SUCCESS)
        status = set_fitness(call, &found, expression);
    if (status == EXIT_SUCCESS)
        status = search(call, &found);
    gpuarr_genetic_free(found.ga);
    free(found.bindings);
    return status;
}

const command optimize_command = {
    .name = "optimize",
    .operands = "EXPRESSION NAME=RANGE...",
    .summary = "find where an expression is largest or least",
    .details = "Searches for the values that make an expression largest, with a genetic\n"
               "algorithm. Each NAME is an array with an element for each individual.\n\n"
               "  x=-10:10         a float; a range includes both its ends\n"
               "  n=1..20          an integer\n"
               "  'w[8]=0:1'       a vector of either, with a row for each individual\n"
               "  size=16,32,64    one of some numbers\n"
               "  metal=tin,zinc   a category, for metal == 'tin' or [7.3, 7.1][metal]\n"
               "  data=data.npy    no parameter, but an array from a file\n\n"
               "  gpuarr optimize '5 - (x - 1)**2 - (y + 2)**2' x=-10:10 y=-10:10\n"
               "  gpuarr optimize --minimize 'sum(w**2 - cos(9*w), axis=1)' 'w[8]=-5:5'",
    .options = options,
    .run = run,
};
