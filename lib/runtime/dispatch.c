/* Small work on the host's data passes a gate and runs. The rest becomes a question for
 * gpuarr_decide, which is asked again after discovery, and after a device has failed. */
#include "runtime/dispatch.h"

#include "base/arith.h"
#include "base/log.h"
#include "runtime/adapt.h"
#include "runtime/calibration.h"
#include "runtime/devices.h"
#include "runtime/execute.h"
#include "runtime/measure.h"
#include "runtime/observe.h"
#include "runtime/reason.h"

enum {
    /* Under this size, even the longest program takes the host less time than a launch. */
    WORTH_PREDICTING = 256
};

/* The least size that a policy might give to a device, if the inputs are only on the host. */
static int64_t gate_of(const gpuarr_context *ctx, gpuarr_policy policy, gpuarr_class op_class)
{
    if (policy == GPUARR_POLICY_HOST || policy == GPUARR_POLICY_RESIDENT)
        return GPUARR_NEVER;
    if (policy == GPUARR_POLICY_DEVICE || policy == GPUARR_POLICY_CALLBACK)
        return 0;
    gpuarr_place places[GPUARR_MOST_PLACES];
    int64_t gate = GPUARR_NEVER;
    for (int i = gpuarr_list_places(ctx, places) - 1; i >= 0; i--) {
        bool is_users = false;
        gate = gpuarr_least(gate, gpuarr_threshold_at(ctx, &places[i], op_class, &is_users).lower);
        if (policy != GPUARR_POLICY_AUTO && !is_users)
            gate = gpuarr_least(gate, (int64_t)(WORTH_PREDICTING * ctx->threshold_scale));
    }
    return gate;
}

static bool passes_gate(const gpuarr_context *ctx, const gpuarr_work *work)
{
    bool passes = work->size < ctx->gates[work->op_class] && !gpuarr_wants_reasons(ctx);
    for (int i = 0; passes && i < work->input_count; i++)
        passes = !work->inputs[i] ||
                 !atomic_load_explicit(&work->inputs[i]->is_resident, memory_order_relaxed);
    return passes;
}

static void tell(gpuarr_device *device, const gpuarr_work *work, const char *reason)
{
    if (gpuarr_wants_reasons(device->ctx))
        gpuarr_observe_choice(device, work, reason);
}

static gpuarr_status run(gpuarr_device *device, const gpuarr_work *work, const char *reason)
{
    tell(device, work, reason);
    GPUARR_TRY(gpuarr_execute(device, work));
    if (device->hardware)
        gpuarr_note_built(device, work);
    return GPUARR_OK;
}

static gpuarr_verdict judge(gpuarr_question *question, const gpuarr_request *request,
                            gpuarr_policy policy)
{
    gpuarr_ask(question, request, policy);
    if (policy == GPUARR_POLICY_ADAPTIVE)
        gpuarr_adapt_question(question, request->load.op_class);
    return gpuarr_decide(question);
}

/* Drivers are loaded only once a device that is expected to exist would get the work. If that
 * fails there is no device. */
static gpuarr_verdict choose(gpuarr_question *question, const gpuarr_request *request,
                             gpuarr_policy policy)
{
    const gpuarr_verdict verdict = judge(question, request, policy);
    if (question->options[verdict.place].device)
        return verdict;
    if (gpuarr_choose_devices(request->ctx) == GPUARR_OK)
        return judge(question, request, policy);
    question->count = 1;
    return gpuarr_decide(question);
}

/* A fault in the user's own source is the user's to see. Any other failure is not, if another
 * place then does the work. */
static bool falls_back(gpuarr_device *device, const gpuarr_work *work, gpuarr_status status)
{
    if (status == GPUARR_OK || status == GPUARR_ERROR_BUILD || !device->hardware)
        return false;
    gpuarr_observe_fallback(device, work);
    return true;
}

/* Sets `*place` to the option that was tried. */
static gpuarr_status obey(const gpuarr_request *request, const gpuarr_question *question,
                          const gpuarr_verdict *verdict, int *place)
{
    const gpuarr_work *work = request->work;
    const bool adapts =
        question->policy == GPUARR_POLICY_ADAPTIVE && verdict->cause != GPUARR_CAUSE_USER &&
        verdict->cause != GPUARR_CAUSE_ALONE && verdict->cause != GPUARR_CAUSE_SMALL;
    const bool is_trial = adapts && gpuarr_adapt_wants_trial(question, verdict, work->op_class);
    *place = is_trial ? verdict->rival : verdict->place;
    gpuarr_device *device = question->options[*place].device;
    if (gpuarr_wants_reasons(request->ctx)) {
        char reason[GPUARR_REASON_SIZE];
        gpuarr_write_reason(reason, question, verdict);
        tell(device, work,
             is_trial ? "the policy is adaptive, and is timing the runner-up" : reason);
    }
    if (device->would_not_start)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "it would not start");

    request->ctx->savings = verdict->savings;
    gpuarr_charge(request, device, is_trial ? 0 : verdict->loss);
    GPUARR_TRY(adapts ? gpuarr_adapt_execute(device, request, is_trial)
                      : gpuarr_execute(device, work));
    if (device->hardware)
        gpuarr_note_built(device, work);
    return GPUARR_OK;
}

static gpuarr_status run_by_policy(const gpuarr_request *request, gpuarr_policy policy)
{
    gpuarr_question question;
    gpuarr_verdict verdict = choose(&question, request, policy);
    for (bool has_failed = false;; has_failed = true) {
        int place = 0;
        const gpuarr_status status = obey(request, &question, &verdict, &place);
        if (!falls_back(question.options[place].device, request->work, status)) {
            request->ctx->services.counters.fallbacks += has_failed && place == 0;
            return status;
        }
        question.options[place].is_out = true;
        verdict = gpuarr_decide(&question);
    }
}

/* Sets `*device` to the user's choice, which may be NULL. */
static gpuarr_status call_back(const gpuarr_request *request, gpuarr_device **device)
{
    gpuarr_context *ctx = request->ctx;
    *device = ctx->policy_callback ? ctx->policy_callback(request, ctx->policy_user) : NULL;
    if (*device && (*device)->ctx != ctx)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "the policy's callback chose a device of another context");
    return GPUARR_OK;
}

static gpuarr_status run_by_callback(const gpuarr_request *request)
{
    gpuarr_device *device = NULL;
    GPUARR_TRY(call_back(request, &device));
    if (!device)
        return run_by_policy(request, GPUARR_POLICY_AUTO);
    const gpuarr_status status = run(device, request->work, "the policy's callback chose it");
    if (!falls_back(device, request->work, status))
        return status;
    request->ctx->services.counters.fallbacks++;
    return run(&request->ctx->host, request->work, "the callback's device cannot take it");
}

/* Once the drivers are loaded, a changed list of devices costs nothing to follow. */
static void prepare(gpuarr_context *ctx)
{
    if (ctx->devices || ctx->adopted)
        gpuarr_choose_devices(ctx);
    gpuarr_load_models(ctx);
    if (ctx->has_gates)
        return;
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++)
        ctx->gates[i] = gate_of(ctx, ctx->policy, i);
    ctx->has_gates = true;
}

/* GPUARR_CALIBRATE: the first need is the first work that `auto` might give to a device. */
static void calibrate_if_needed(gpuarr_context *ctx, const gpuarr_work *work)
{
    if (!ctx->wants_calibration || work->size < gate_of(ctx, GPUARR_POLICY_AUTO, work->op_class))
        return;
    if (gpuarr_choose_devices(ctx) == GPUARR_OK && gpuarr_lacks_calibration(ctx) &&
        gpuarr_measure(ctx, NULL, NULL) != GPUARR_OK)
        gpuarr_write_log(GPUARR_LOG_WARNING, "GPUARR_CALIBRATE: %s", gpuarr_last_error());
    ctx->wants_calibration = false;
}

static gpuarr_status run_as_chosen(gpuarr_context *ctx, const gpuarr_work *work,
                                   gpuarr_policy policy)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    prepare(ctx);
    if (policy != GPUARR_POLICY_RESIDENT)
        calibrate_if_needed(ctx, work);
    gpuarr_request request;
    gpuarr_request_of_work(&request, ctx, work);
    GPUARR_TRY(policy == GPUARR_POLICY_CALLBACK ? run_by_callback(&request)
                                                : run_by_policy(&request, policy));
    gpuarr_restore_error(&before);
    return GPUARR_OK;
}

gpuarr_status gpuarr_dispatch(gpuarr_context *ctx, const gpuarr_work *work)
{
    const gpuarr_policy policy = gpuarr_policy_under(ctx, ctx->force);
    if (policy == GPUARR_POLICY_HOST)
        return run(&ctx->host, work, "the policy is host");
    if (ctx->force.device == &ctx->host)
        return run(&ctx->host, work, "a scope forces it");
    if (work->needs_host && policy != GPUARR_POLICY_DEVICE)
        return run(&ctx->host, work, "it has no form for devices");
    if (work->needs_host)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE,
                           "%s runs only on the host, but the policy is device", work->name);
    if (policy == GPUARR_POLICY_DEVICE || work->needs_device) {
        gpuarr_device *device = ctx->force.device ? ctx->force.device : gpuarr_first_device(ctx);
        const char *reason = ctx->force.device ? "a scope forces it" : "the policy is device";
        return device ? run(device, work,
                            policy == GPUARR_POLICY_DEVICE ? reason : "it has no form for the host")
                      : gpuarr_failure();
    }
    if (policy == ctx->policy && passes_gate(ctx, work))
        return gpuarr_execute(&ctx->host, work);
    return run_as_chosen(ctx, work, policy);
}

gpuarr_device *gpuarr_dispatch_imagined(const gpuarr_request *request, gpuarr_force force)
{
    gpuarr_context *ctx = request->ctx;
    const gpuarr_policy policy = gpuarr_policy_under(ctx, force);
    if (policy == GPUARR_POLICY_HOST)
        return &ctx->host;
    if (policy == GPUARR_POLICY_DEVICE)
        return force.device ? force.device : gpuarr_first_device(ctx);

    prepare(ctx);
    gpuarr_device *device = NULL;
    if (policy == GPUARR_POLICY_CALLBACK && call_back(request, &device) != GPUARR_OK)
        return NULL;
    if (device)
        return device;
    gpuarr_question question;
    const gpuarr_verdict verdict =
        choose(&question, request, policy == GPUARR_POLICY_CALLBACK ? GPUARR_POLICY_AUTO : policy);
    return question.options[verdict.place].device;
}
