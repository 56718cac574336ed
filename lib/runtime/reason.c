/* A reason follows the name of the chosen place, which it calls "here". */
#include "runtime/reason.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "runtime/context.h"

typedef struct phrase {
    char text[96];
} phrase;

static phrase time_of(double seconds)
{
    const double unit = seconds < 1e-3 ? 1e-6 : seconds < 1 ? 1e-3 : 1;
    phrase p;
    snprintf(p.text, sizeof p.text, "%s %s", gpuarr_decimal_of(seconds / unit).text,
             unit == 1 ? "s" : (unit == 1e-3 ? "ms" : "us"));
    return p;
}

static phrase prediction_for(const gpuarr_option *option)
{
    const double copying = option->move + option->deliver;
    phrase p = time_of(option->run);
    if (copying > 0)
        snprintf(p.text, sizeof p.text, "%.32s (%.32s of it copying)",
                 time_of(option->run + copying).text, time_of(copying).text);
    return p;
}

static const char *name_of(const gpuarr_option *option)
{
    if (!option->device)
        return "a device";
    return option->device->hardware ? option->device->info->name : "the host";
}

static void write_small(char *reason, const gpuarr_question *q, const gpuarr_option *rival)
{
    const int64_t threshold =
        rival->is_users ? gpuarr_option_threshold(rival) : rival->threshold.lower;
    const char *whose = rival->is_users ? "your" : "the lower";
    if (threshold == GPUARR_NEVER)
        snprintf(reason, GPUARR_REASON_SIZE, "%s threshold for %s is never", whose, name_of(rival));
    else
        snprintf(reason, GPUARR_REASON_SIZE,
                 "size %" PRId64 " is under %s threshold for %s, %" PRId64, q->size, whose,
                 name_of(rival), threshold);
}

void gpuarr_write_reason(char reason[GPUARR_REASON_SIZE], const gpuarr_question *q,
                         const gpuarr_verdict *verdict)
{
    const gpuarr_option *here = &q->options[verdict->place];
    const gpuarr_option *rival = &q->options[verdict->rival];
    switch (verdict->cause) {
    case GPUARR_CAUSE_ALONE:
        snprintf(reason, GPUARR_REASON_SIZE, "there is no device that can take it");
        break;
    case GPUARR_CAUSE_INPUTS:
        snprintf(reason, GPUARR_REASON_SIZE,
                 "the policy is resident, and %.0f%% of the input is here",
                 100 * (1 - here->missing));
        break;
    case GPUARR_CAUSE_USER:
    case GPUARR_CAUSE_LARGE:
        snprintf(reason, GPUARR_REASON_SIZE, "size %" PRId64 " reaches %s threshold, %" PRId64,
                 q->size, here->is_users ? "your" : "the upper",
                 here->is_users ? gpuarr_option_threshold(here) : here->threshold.upper);
        break;
    case GPUARR_CAUSE_SMALL:
        write_small(reason, q, rival);
        break;
    case GPUARR_CAUSE_FASTER:
        snprintf(reason, GPUARR_REASON_SIZE, "predicted %s here, and %s on %s",
                 prediction_for(here).text, prediction_for(rival).text, name_of(rival));
        break;
    case GPUARR_CAUSE_LOOP:
        snprintf(reason, GPUARR_REASON_SIZE,
                 "its inputs have lost %s on %s, and moving them takes %s",
                 time_of(here->lost + rival->run - here->run).text, name_of(rival),
                 time_of(here->move).text);
        break;
    case GPUARR_CAUSE_UNEARNED:
        snprintf(reason, GPUARR_REASON_SIZE,
                 "predicted %s here, and %s on %s, which takes %s to set up and would have saved "
                 "%s so far",
                 prediction_for(here).text, prediction_for(rival).text, name_of(rival),
                 time_of(rival->setup).text, time_of(verdict->savings).text);
        break;
    }
}
