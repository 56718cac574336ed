/* The parameters of a genetic optimiser. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "optim/genetic/genetic.h"

const gpuarr_genetic_parameter *gpuarr_genetic_find(const gpuarr_genetic *ga, const char *name,
                                                    size_t length)
{
    for (int i = 0; i < ga->parameters.count; i++) {
        const gpuarr_genetic_parameter *parameter = &ga->parameters.items[i];
        if (strncmp(parameter->name, name, length) == 0 && parameter->name[length] == '\0')
            return parameter;
    }
    return NULL;
}

void gpuarr_genetic_release_parameter(gpuarr_genetic_parameter *parameter)
{
    for (int i = 0; parameter->labels && i < parameter->option_count; i++)
        free(parameter->labels[i]);
    free(parameter->labels);
    free(parameter->numbers);
    free(parameter->name);
}

static gpuarr_status check_room(const char *operation, const gpuarr_genetic *ga, const char *name,
                                int length)
{
    GPUARR_TRY(gpuarr_genetic_check_idle(operation, ga));
    if (!name || *name == '\0')
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the name is %s", operation,
                           name ? "empty" : "NULL");
    if (gpuarr_genetic_find(ga, name, strlen(name)))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: there is already a parameter '%s'",
                           operation, name);
    if (length < 1)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: '%s' needs a length of at least 1, not %d",
                           operation, name, length);
    if (length > GPUARR_GENETIC_MAX_VALUES - ga->width)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: '%s' gives an individual over %d values",
                           operation, name, GPUARR_GENETIC_MAX_VALUES);
    return GPUARR_OK;
}

/* Takes over the parameter, which `is_whole` unless memory ran out while it was being made. */
static gpuarr_status append(const char *operation, gpuarr_genetic *ga, const char *name,
                            gpuarr_genetic_parameter parameter, bool is_whole)
{
    parameter.name = is_whole ? gpuarr_strdup(name) : NULL;
    if (!parameter.name || !GPUARR_LIST_RESERVE(ga->parameters, 1)) {
        gpuarr_genetic_release_parameter(&parameter);
        return gpuarr_blame(operation);
    }
    parameter.first = ga->width;
    ga->parameters.items[ga->parameters.count++] = parameter;
    ga->width += parameter.length;
    ga->option_count += parameter.option_count;
    gpuarr_genetic_clear_results(&ga->results);
    return GPUARR_OK;
}

/* Ranges */

static gpuarr_status add_floats(const char *operation, gpuarr_genetic *ga, const char *name,
                                bool is_vector, int length, double low, double high)
{
    GPUARR_TRY(check_room(operation, ga, name, length));
    if (low > high || !isfinite(high - low))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: the range of '%s', from %.15g to %.15g, is %s", operation, name,
                           low, high, low > high ? "empty" : "not finite");
    const gpuarr_genetic_parameter parameter = {.kind = GPUARR_GENE_FLOAT,
                                                .is_vector = is_vector,
                                                .length = length,
                                                .low = low,
                                                .high = high};
    return append(operation, ga, name, parameter, true);
}

gpuarr_status gpuarr_genetic_add_float(gpuarr_genetic *ga, const char *name, double low,
                                       double high)
{
    return add_floats("genetic_add_float", ga, name, false, 1, low, high);
}

gpuarr_status gpuarr_genetic_add_float_vector(gpuarr_genetic *ga, const char *name, int length,
                                              double low, double high)
{
    return add_floats("genetic_add_float_vector", ga, name, true, length, low, high);
}

static gpuarr_status add_integers(const char *operation, gpuarr_genetic *ga, const char *name,
                                  bool is_vector, int length, int64_t low, int64_t high)
{
    const int64_t exact = INT64_C(1) << DBL_MANT_DIG;
    GPUARR_TRY(check_room(operation, ga, name, length));
    if (low > high || low < -exact || high > exact)
        return GPUARR_FAIL(low > high ? GPUARR_ERROR_ARGUMENT : GPUARR_ERROR_LIMIT,
                           "%s: the range of '%s', from %" PRId64 " to %" PRId64 ", %s", operation,
                           name, low, high, low > high ? "is empty" : "reaches beyond 2^53");
    const gpuarr_genetic_parameter parameter = {.kind = GPUARR_GENE_INTEGER,
                                                .is_vector = is_vector,
                                                .length = length,
                                                .low = (double)low,
                                                .high = (double)high};
    return append(operation, ga, name, parameter, true);
}

gpuarr_status gpuarr_genetic_add_integer(gpuarr_genetic *ga, const char *name, int64_t low,
                                         int64_t high)
{
    return add_integers("genetic_add_integer", ga, name, false, 1, low, high);
}

gpuarr_status gpuarr_genetic_add_integer_vector(gpuarr_genetic *ga, const char *name, int length,
                                                int64_t low, int64_t high)
{
    return add_integers("genetic_add_integer_vector", ga, name, true, length, low, high);
}

/* Lists of options */

static gpuarr_status check_options(const char *operation, const gpuarr_genetic *ga,
                                   const char *name, int count, const void *options)
{
    GPUARR_TRY(check_room(operation, ga, name, 1));
    if (count < 1)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: '%s' needs at least one category, not %d",
                           operation, name, count);
    if (count > GPUARR_GENETIC_MAX_VALUES - ga->option_count)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: '%s' brings the categories to over %d",
                           operation, name, GPUARR_GENETIC_MAX_VALUES);
    if (!options)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the list for '%s' is NULL", operation, name);
    return GPUARR_OK;
}

static gpuarr_genetic_parameter one_of(gpuarr_gene_kind kind, int count)
{
    return (gpuarr_genetic_parameter){
        .kind = kind, .length = 1, .high = count - 1, .option_count = count};
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gpuarr_status check_labels(const char *operation, const char *name, int count,
                                  const char *const *labels)
{
    for (int i = 0; i < count; i++)
        if (!labels[i] || *labels[i] == '\0')
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: label %d of '%s' is %s", operation, i,
                               name, labels[i] ? "empty" : "NULL");

    const char **sorted = gpuarr_calloc((size_t)count, sizeof *sorted);
    if (!sorted)
        return gpuarr_blame(operation);
    memcpy(sorted, labels, (size_t)count * sizeof *sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, compare_labels);
    gpuarr_status status = GPUARR_OK;
    for (int i = 1; i < count && status == GPUARR_OK; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            status = GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: '%s' has the label '%s' twice",
                                 operation, name, sorted[i]);
    free(sorted);
    return status;
}

gpuarr_status gpuarr_genetic_add_categorical(gpuarr_genetic *ga, const char *name, int count,
                                             const char *const *labels)
{
    const char *operation = "genetic_add_categorical";
    GPUARR_TRY(check_options(operation, ga, name, count, labels));
    GPUARR_TRY(check_labels(operation, name, count, labels));

    gpuarr_genetic_parameter parameter = one_of(GPUARR_GENE_CATEGORY, count);
    parameter.labels = gpuarr_calloc((size_t)count, sizeof *parameter.labels);
    bool is_whole = parameter.labels != NULL;
    for (int i = 0; is_whole && i < count; i++) {
        parameter.labels[i] = gpuarr_strdup(labels[i]);
        is_whole = parameter.labels[i] != NULL;
    }
    return append(operation, ga, name, parameter, is_whole);
}

gpuarr_status gpuarr_genetic_add_choice(gpuarr_genetic *ga, const char *name, int count,
                                        const double *numbers)
{
    const char *operation = "genetic_add_choice";
    GPUARR_TRY(check_options(operation, ga, name, count, numbers));
    for (int i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: number %d of '%s', %g, is not finite",
                               operation, i, name, numbers[i]);

    gpuarr_genetic_parameter parameter = one_of(GPUARR_GENE_CHOICE, count);
    parameter.numbers = gpuarr_calloc((size_t)count, sizeof *numbers);
    if (parameter.numbers)
        memcpy(parameter.numbers, numbers, (size_t)count * sizeof *numbers);
    return append(operation, ga, name, parameter, parameter.numbers != NULL);
}
