/* The result of `gpuarr optimize`, for people and as JSON. */
#include "optimum.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "json.h"

enum {
    SHOWN_DIGITS = 10
};

/* With the fewest digits that give it back in the optimiser's type, or else with `most`. */
static void print_real(const optimum *found, double value, int most)
{
    char text[32] = "";
    for (int digits = FLT_DIG; digits <= most; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if ((found->is_float32 ? strtof(text, NULL) : strtod(text, NULL)) == value)
            break;
    }
    fputs(text, stdout);
}

static void print_number(const optimum *found, double value, bool as_json)
{
    if (as_json && !isfinite(value))
        fputs("null", stdout);
    else if (value == floor(value) && fabs(value) < 1e15)
        printf("%.0f", value);
    else
        print_real(found, value, as_json ? DBL_DECIMAL_DIG : SHOWN_DIGITS);
}

static void print_value(const optimum *found, const binding *b, bool as_json)
{
    if (b->kind == BINDING_LABEL) {
        const char *label = gpuarr_genetic_best_label(found->ga, b->name);
        if (as_json)
            json_print_string(label);
        else
            fputs(label, stdout);
        return;
    }
    const double *values = gpuarr_genetic_best_of(found->ga, b->name);
    for (int i = 0; i < b->length; i++) {
        fputs(i > 0 ? ", " : b->is_vector ? "[" : "", stdout);
        if (b->kind == BINDING_INTEGER)
            printf("%" PRId64, (int64_t)values[i]);
        else
            print_number(found, values[i], as_json);
    }
    fputs(b->is_vector ? "]" : "", stdout);
}

static bool is_host(const gpuarr_device *device)
{
    return gpuarr_device_type_of(device) == GPUARR_DEVICE_HOST;
}

void print_optimum(const optimum *found)
{
    static const char *const endings[] = {[GPUARR_ENDING_GENERATIONS] = "Ended",
                                          [GPUARR_ENDING_TARGET] = "Reached the target",
                                          [GPUARR_ENDING_STOPPED] = "Interrupted"};
    const gpuarr_genetic *ga = found->ga;
    fputs(found->minimizes ? "minimum " : "maximum ", stdout);
    print_number(found, gpuarr_genetic_best_score(ga), false);
    for (const binding *b = found->bindings; b < found->bindings + found->count; b++) {
        if (b->kind == BINDING_FILE)
            continue;
        printf("\n%s = ", b->name);
        print_value(found, b, false);
    }

    printf("\n\n%s after generation %" PRId64 ".\n", endings[gpuarr_genetic_ending(ga)],
           gpuarr_genetic_generations_done(ga));
    const gpuarr_device *device = NULL;
    for (int i = 0; (device = gpuarr_genetic_device_at(ga, i)); i++)
        printf("%" PRId64 " evaluations and %.3g s on %s\n",
               gpuarr_genetic_evaluations_on(ga, device), gpuarr_genetic_seconds_on(ga, device),
               is_host(device) ? "the host" : gpuarr_device_name(device));
}

static void print_devices_json(const gpuarr_genetic *ga)
{
    const gpuarr_device *device = NULL;
    for (int i = 0; (device = gpuarr_genetic_device_at(ga, i)); i++) {
        printf("%s{\"name\": ", i > 0 ? ", " : "");
        json_print_string(gpuarr_device_name(device));
        printf(", \"host\": %s, \"evaluations\": %" PRId64 ", \"seconds\": %.6g}",
               is_host(device) ? "true" : "false", gpuarr_genetic_evaluations_on(ga, device),
               gpuarr_genetic_seconds_on(ga, device));
    }
}

static void print_history_json(const optimum *found, gpuarr_history which)
{
    const double *history = gpuarr_genetic_history(found->ga, which);
    for (int64_t i = 0; i < gpuarr_genetic_generations_done(found->ga); i++) {
        fputs(i > 0 ? ", " : "", stdout);
        print_number(found, history[i], true);
    }
}

void print_optimum_json(const optimum *found)
{
    static const char *const endings[] = {[GPUARR_ENDING_GENERATIONS] = "generations",
                                          [GPUARR_ENDING_TARGET] = "target",
                                          [GPUARR_ENDING_STOPPED] = "interrupt"};
    const gpuarr_genetic *ga = found->ga;
    fputs("{\n  \"version\": 1,\n  \"score\": ", stdout);
    print_number(found, gpuarr_genetic_best_score(ga), true);
    fputs(",\n  \"best\": {", stdout);
    const char *separator = "";
    for (const binding *b = found->bindings; b < found->bindings + found->count; b++) {
        if (b->kind == BINDING_FILE)
            continue;
        printf("%s\"%s\": ", separator, b->name);
        print_value(found, b, true);
        separator = ", ";
    }
    printf("},\n  \"ending\": \"%s\",\n  \"generations\": %" PRId64 ",\n  \"devices\": [",
           endings[gpuarr_genetic_ending(ga)], gpuarr_genetic_generations_done(ga));
    print_devices_json(ga);
    fputs("],\n  \"history\": {\n    \"best\": [", stdout);
    print_history_json(found, GPUARR_HISTORY_BEST);
    fputs("],\n    \"mean\": [", stdout);
    print_history_json(found, GPUARR_HISTORY_MEAN);
    fputs("]\n  }\n}\n", stdout);
}
