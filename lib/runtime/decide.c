/* Nothing says how often data will be used again, or how long a program will run. So a cost that is
 * paid once, a move or a start, is paid when going without has lost as much. That is never more
 * than twice what foresight would have paid. */
#include "runtime/decide.h"

#include <math.h>

/* The share of the host's time that a device saves, at least, from its upper threshold. */
#define LEAST_SAVING 0.1

enum {
    HOST = 0,
    NONE = -1
};

int64_t gpuarr_option_threshold(const gpuarr_option *option)
{
    const gpuarr_threshold threshold = option->threshold;
    if (option->missing == 0)
        return threshold.lower;
    if (option->missing == 1 || threshold.upper == GPUARR_NEVER)
        return threshold.upper;
    return threshold.lower +
           (int64_t)ceil(option->missing * (double)(threshold.upper - threshold.lower));
}

static gpuarr_verdict follow_inputs(const gpuarr_question *q)
{
    int best = HOST;
    for (int i = q->count - 1; i > HOST && q->has_inputs; i--) {
        const gpuarr_option *option = &q->options[i];
        if (!option->is_out && option->missing < 1 && option->missing <= q->options[best].missing)
            best = i;
    }
    return (gpuarr_verdict){best, best, GPUARR_CAUSE_INPUTS, 0, q->savings};
}

/* Small work may stay with its inputs, since fetching them can take longer than a launch. */
static bool is_candidate(const gpuarr_question *q, int place)
{
    const gpuarr_option *option = &q->options[place];
    if (place == HOST)
        return true;
    if (option->is_out || option->is_users)
        return false;
    return q->policy != GPUARR_POLICY_AUTO || q->size >= option->threshold.lower ||
           (option->missing < q->options[HOST].missing && !option->is_unproven);
}

static bool is_large(const gpuarr_question *q, int place)
{
    const gpuarr_option *option = &q->options[place];
    return place != HOST && q->policy == GPUARR_POLICY_AUTO && q->size >= option->threshold.upper &&
           option->deliver == 0;
}

/* The time lost so far is credited against the move. */
static double net_seconds(const gpuarr_option *option)
{
    return gpuarr_option_seconds(option) - fmin(option->lost, option->move);
}

static double price(const gpuarr_question *q, int place)
{
    const double seconds = net_seconds(&q->options[place]);
    return is_large(q, place) ? fmin(seconds, (1 - LEAST_SAVING) * net_seconds(&q->options[HOST]))
                              : seconds;
}

static int cheapest(const gpuarr_question *q, int except, bool must_be_ready)
{
    int best = NONE;
    for (int i = 0; i < q->count; i++)
        if (i != except && is_candidate(q, i) && !(must_be_ready && q->options[i].setup > 0) &&
            (best == NONE || price(q, i) < price(q, best)))
            best = i;
    return best;
}

static double loss_at(const gpuarr_question *q, int place)
{
    const double here = q->options[place].run + q->options[place].deliver;
    double loss = 0;
    for (int i = 0; i < q->count; i++)
        if (is_candidate(q, i) && q->options[i].move > 0)
            loss = fmax(loss, here - q->options[i].run - q->options[i].deliver);
    return loss;
}

/* For when the host is the only candidate. */
static gpuarr_verdict stay_on_host(const gpuarr_question *q)
{
    gpuarr_verdict verdict = {HOST, HOST, GPUARR_CAUSE_ALONE, 0, q->savings};
    for (int i = q->count - 1; i > HOST; i--) {
        if (!q->options[i].is_out) {
            verdict.rival = i;
            verdict.cause = GPUARR_CAUSE_SMALL;
        }
    }
    return verdict;
}

static gpuarr_verdict weigh(const gpuarr_question *q)
{
    const int best = cheapest(q, NONE, false);
    const int rival = cheapest(q, best, false);
    if (rival == NONE)
        return stay_on_host(q);

    const gpuarr_option *option = &q->options[best];
    double savings = q->savings;
    if (option->setup > 0) {
        const int ready = cheapest(q, NONE, true);
        savings += price(q, ready) - price(q, best);
        if (savings < option->setup)
            return (gpuarr_verdict){ready, best, GPUARR_CAUSE_UNEARNED, loss_at(q, ready), savings};
        savings = fmax(q->savings - option->setup, 0);
    }
    gpuarr_cause cause = is_large(q, best) ? GPUARR_CAUSE_LARGE : GPUARR_CAUSE_FASTER;
    if (cause == GPUARR_CAUSE_FASTER && option->lost > 0 &&
        gpuarr_option_seconds(option) > gpuarr_option_seconds(&q->options[rival]))
        cause = GPUARR_CAUSE_LOOP;
    return (gpuarr_verdict){best, rival, cause, loss_at(q, best), savings};
}

/* A user's threshold yields only to a device that is preferred. */
gpuarr_verdict gpuarr_decide(const gpuarr_question *q)
{
    if (q->policy == GPUARR_POLICY_RESIDENT)
        return follow_inputs(q);
    const gpuarr_verdict verdict = weigh(q);
    for (int i = HOST + 1; i < q->count && i != verdict.place; i++) {
        const gpuarr_option *option = &q->options[i];
        if (option->is_users && !option->is_out && q->size >= gpuarr_option_threshold(option))
            return (gpuarr_verdict){i, HOST, GPUARR_CAUSE_USER, 0,
                                    fmax(verdict.savings, q->savings)};
    }
    return verdict;
}
