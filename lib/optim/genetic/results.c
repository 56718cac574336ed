/* Reading what a genetic optimiser has found. */
#include <math.h>
#include <string.h>

#include "optim/genetic/genetic.h"

void gpuarr_genetic_clear_results(gpuarr_genetic_results *results)
{
    for (int i = 0; i < GPUARR_HISTORIES; i++) {
        GPUARR_LIST_FREE(results->histories[i]);
        GPUARR_LIST_INIT(results->histories[i]);
    }
    GPUARR_LIST_FREE(results->shares);
    GPUARR_LIST_INIT(results->shares);
    free(results->best);
    results->best = NULL;
    results->best_score = NAN;
    results->ending = GPUARR_ENDING_NONE;
}

static bool is_given(const char *operation, const void *argument)
{
    if (!argument)
        gpuarr_pass_error(operation);
    return argument != NULL;
}

gpuarr_ending gpuarr_genetic_ending(const gpuarr_genetic *ga)
{
    return is_given("genetic_ending", ga) ? ga->results.ending : GPUARR_ENDING_NONE;
}

int64_t gpuarr_genetic_generations_done(const gpuarr_genetic *ga)
{
    return is_given("genetic_generations_done", ga) ? ga->results.histories[0].count : -1;
}

/* The best individual, and the history */

static bool has_results(const char *operation, const gpuarr_genetic *ga)
{
    if (!is_given(operation, ga))
        return false;
    if (gpuarr_genetic_generations_done(ga) > 0)
        return true;
    gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "%s: no generation has been scored", operation);
    return false;
}

double gpuarr_genetic_best_score(const gpuarr_genetic *ga)
{
    return has_results("genetic_best_score", ga) ? ga->results.best_score : NAN;
}

const double *gpuarr_genetic_best(const gpuarr_genetic *ga)
{
    return has_results("genetic_best", ga) ? ga->results.best : NULL;
}

static const gpuarr_genetic_parameter *look_up(const char *operation, const gpuarr_genetic *ga,
                                               const char *name)
{
    if (!has_results(operation, ga))
        return NULL;
    if (!name)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: the name is NULL", operation);
    const gpuarr_genetic_parameter *parameter = gpuarr_genetic_find(ga, name, strlen(name));
    if (!parameter)
        gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "%s: there is no parameter '%s'", operation, name);
    return parameter;
}

const double *gpuarr_genetic_best_of(const gpuarr_genetic *ga, const char *name)
{
    const gpuarr_genetic_parameter *parameter = look_up("genetic_best_of", ga, name);
    return parameter ? &ga->results.best[parameter->first] : NULL;
}

const char *gpuarr_genetic_best_label(const gpuarr_genetic *ga, const char *name)
{
    const gpuarr_genetic_parameter *parameter = look_up("genetic_best_label", ga, name);
    if (parameter && !parameter->labels)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "genetic_best_label: '%s' has no labels", name);
    return parameter ? parameter->labels[(int)ga->results.best[parameter->first]] : NULL;
}

const double *gpuarr_genetic_history(const gpuarr_genetic *ga, gpuarr_history history)
{
    if (!has_results("genetic_history", ga))
        return NULL;
    if ((unsigned)history >= GPUARR_HISTORIES)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "genetic_history: %d is not a history",
                                (int)history);
    return ga->results.histories[history].items;
}

/* Devices */

/* That of a device, or of all for NULL. */
static gpuarr_genetic_share share_of(const gpuarr_genetic *ga, const gpuarr_device *device)
{
    gpuarr_genetic_share total = {0};
    for (int i = 0; i < ga->results.shares.count; i++) {
        const gpuarr_genetic_share *share = &ga->results.shares.items[i];
        if (device && share->device != device)
            continue;
        total.evaluations += share->evaluations;
        total.seconds += share->seconds;
    }
    return total;
}

int64_t gpuarr_genetic_evaluations(const gpuarr_genetic *ga)
{
    return is_given("genetic_evaluations", ga) ? share_of(ga, NULL).evaluations : -1;
}

double gpuarr_genetic_seconds(const gpuarr_genetic *ga)
{
    return is_given("genetic_seconds", ga) ? share_of(ga, NULL).seconds : -1;
}

gpuarr_device *gpuarr_genetic_device_at(const gpuarr_genetic *ga, int index)
{
    if (!is_given("genetic_device_at", ga) || index < 0 || index >= ga->results.shares.count)
        return NULL;
    return ga->results.shares.items[index].device;
}

int64_t gpuarr_genetic_evaluations_on(const gpuarr_genetic *ga, const gpuarr_device *device)
{
    const char *operation = "genetic_evaluations_on";
    return is_given(operation, ga) && is_given(operation, device) ? share_of(ga, device).evaluations
                                                                  : -1;
}

double gpuarr_genetic_seconds_on(const gpuarr_genetic *ga, const gpuarr_device *device)
{
    const char *operation = "genetic_seconds_on";
    return is_given(operation, ga) && is_given(operation, device) ? share_of(ga, device).seconds
                                                                  : -1;
}
