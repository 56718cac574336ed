/* A sample costs two waits, so once an estimate is known they are rare. */
#include "runtime/adapt.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/execute.h"
#include "runtime/residence.h"

enum {
    SAMPLE_EVERY = 32,
    TRIAL_EVERY = 256,
    TRIAL_WITHIN = 4, /* times the chosen place's time */
    EAGER_CALLS = 16  /* after which an estimate that still lacks samples gets them no sooner */
};

/* Without memory for estimates, nothing is learnt. */
static gpuarr_estimate *estimate_of(gpuarr_device *device, int row, int64_t size)
{
    if (device && !device->estimates)
        device->estimates = calloc(1, sizeof *device->estimates);
    return device && device->estimates ? gpuarr_estimate_for(device->estimates, row, size) : NULL;
}

static double factor_of(gpuarr_device *device, int row, int64_t size)
{
    const gpuarr_estimate *estimate = estimate_of(device, row, size);
    return estimate ? gpuarr_estimate_factor(estimate) : 1;
}

void gpuarr_adapt_question(gpuarr_question *question, gpuarr_class op_class)
{
    for (int i = 0; i < question->count; i++) {
        gpuarr_option *option = &question->options[i];
        option->run *= factor_of(option->device, (int)op_class, question->size);
        option->move *= factor_of(option->device, GPUARR_ESTIMATE_OF_COPIES, question->size);
    }
}

static bool is_eager(const gpuarr_estimate *estimate)
{
    return !gpuarr_estimate_is_known(estimate) && estimate->calls < EAGER_CALLS;
}

/* A trial may copy and compile, but only in a loop that has run for as long as that takes. */
bool gpuarr_adapt_wants_trial(const gpuarr_question *question, const gpuarr_verdict *verdict,
                              gpuarr_class op_class)
{
    const gpuarr_option *chosen = &question->options[verdict->place];
    const gpuarr_option *rival = &question->options[verdict->rival];
    const gpuarr_estimate *ours = estimate_of(chosen->device, (int)op_class, question->size);
    const gpuarr_estimate *theirs = estimate_of(rival->device, (int)op_class, question->size);
    if (verdict->cause != GPUARR_CAUSE_FASTER || !ours || !theirs ||
        !gpuarr_estimate_is_known(ours))
        return false;
    const double seconds = gpuarr_option_seconds(chosen);
    const double spent = seconds * (double)ours->calls;
    if (rival->run > TRIAL_WITHIN * seconds || rival->setup + rival->move > spent)
        return false;
    return is_eager(theirs) || ((ours->calls + theirs->calls) % TRIAL_EVERY == 0 &&
                                gpuarr_option_seconds(rival) <= TRIAL_WITHIN * seconds);
}

/* Grows whenever something is done that later calls will be spared. */
static int64_t first_times(const gpuarr_device *device)
{
    const gpuarr_counters *counters = &device->ctx->services.counters;
    return counters->kernels_compiled + counters->cache_hits + counters->clblast_first_calls +
           counters->devices_started +
           (device->backend ? gpuarr_pool_usage_of(&device->backend->pool).misses : 0);
}

/* A call that copies inputs is a sample of that, once the rest is taken off. */
static void learn(gpuarr_device *device, const gpuarr_work *work, const gpuarr_option *predicted,
                  double seconds)
{
    const double computing = predicted->run * factor_of(device, (int)work->op_class, work->size);
    if (predicted->move == 0)
        gpuarr_estimate_add(estimate_of(device, (int)work->op_class, work->size),
                            seconds / predicted->run);
    else
        gpuarr_estimate_add(estimate_of(device, GPUARR_ESTIMATE_OF_COPIES, work->size),
                            fmax(seconds - computing, 0) / predicted->move);
}

/* A wait that fails marks the results that were lost, and they report it when they are read. */
static gpuarr_status sample(gpuarr_device *device, const gpuarr_request *request)
{
    gpuarr_context *ctx = device->ctx;
    const gpuarr_option predicted = gpuarr_predict(request, device, &device->model, 1);
    bool is_sound = true;
    for (int i = 0; i < ctx->device_count; i++)
        if (&ctx->devices[i] == device || predicted.move > 0)
            is_sound &= gpuarr_catch_up(&ctx->devices[i]) == GPUARR_OK;

    const int64_t before = first_times(device);
    const double start = ctx->clock();
    GPUARR_TRY(gpuarr_execute(device, request->work));
    is_sound &= gpuarr_catch_up(device) == GPUARR_OK;
    if (is_sound && first_times(device) == before)
        learn(device, request->work, &predicted, ctx->clock() - start);
    return GPUARR_OK;
}

gpuarr_status gpuarr_adapt_execute(gpuarr_device *device, const gpuarr_request *request,
                                   bool is_trial)
{
    const gpuarr_work *work = request->work;
    gpuarr_estimate *estimate = estimate_of(device, (int)work->op_class, work->size);
    if (!estimate)
        return gpuarr_execute(device, work);
    const bool is_due = is_trial || is_eager(estimate) || estimate->calls % SAMPLE_EVERY == 0;
    estimate->calls++;
    return is_due ? sample(device, request) : gpuarr_execute(device, work);
}
