/* Explanations. A program is listed a step to a line, with its inputs and scalars in place. */
#include "runtime/observe.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"

static void put_scalar(gpuarr_text *text, gpuarr_value value, gpuarr_dtype dtype)
{
    const gpuarr_value wide = gpuarr_value_cast(value, dtype, GPUARR_C128);
    if (gpuarr_is_complex(dtype))
        gpuarr_text_printf(text, "%g%+gj", wide.c128[0], wide.c128[1]);
    else if (gpuarr_is_float(dtype))
        gpuarr_text_printf(text, "%g", wide.c128[0]);
    else if (dtype == GPUARR_U64)
        gpuarr_text_printf(text, "%" PRIu64, value.u64);
    else
        gpuarr_text_printf(text, "%" PRId64, gpuarr_value_cast(value, dtype, GPUARR_I64).i64);
}

static void put_value(gpuarr_text *text, const gpuarr_program *program, int index)
{
    const gpuarr_step step = program->steps[index];
    if (step.op == GPUARR_OP_LOAD)
        gpuarr_text_printf(text, "in%d", step.args[0]);
    else if (step.op == GPUARR_OP_INDEX)
        gpuarr_text_put(text, "index");
    else if (step.op == GPUARR_OP_FOLD)
        gpuarr_text_printf(text, "out%d", step.args[0]);
    else if (step.op == GPUARR_OP_SCALAR)
        put_scalar(text, program->scalars[step.args[0]], step.dtype);
    else
        gpuarr_text_printf(text, "t%d", index);
}

static void put_step(gpuarr_text *text, const gpuarr_program *program, int index)
{
    const gpuarr_step step = program->steps[index];
    const int arity = gpuarr_step_arity(program, step);
    if (arity == 0)
        return;
    const char *name = gpuarr_op_is_custom(step.op) ? program->customs[step.custom]->name
                                                    : gpuarr_ops[step.op].name;
    gpuarr_text_printf(text, "    t%d: %s = %s", index, gpuarr_dtypes[step.dtype].name, name);
    for (int k = 0; k < arity; k++) {
        gpuarr_text_put(text, k ? ", " : "(");
        put_value(text, program, step.args[k]);
    }
    gpuarr_text_put(text, ")\n");
}

static void put_program(gpuarr_text *text, const gpuarr_program *program)
{
    for (int i = 0; i < program->step_count; i++)
        put_step(text, program, i);
    for (int k = 0; k < program->output_count; k++) {
        const gpuarr_output output = program->outputs[k];
        const bool reduces = output.reduction != GPUARR_REDUCE_NONE;
        gpuarr_text_printf(text, "    out%d = %s%s", k,
                           reduces ? gpuarr_reductions[output.reduction].name : "",
                           reduces ? "(" : "");
        put_value(text, program, output.step);
        if (reduces)
            gpuarr_text_printf(text, "), %" PRId64 " terms each",
                               gpuarr_program_extent(program, program->kept, program->rank));
        gpuarr_text_put(text, "\n");
    }
}

static void put_product(gpuarr_text *text, const gpuarr_product *product)
{
    const bool is_fused = product->epilogue;
    gpuarr_text_printf(text,
                       "    %s%d: %s = a @ b, %" PRId64 " x %" PRId64 " by %" PRId64 " x %" PRId64
                       ", batch of %" PRId64 "\n",
                       is_fused ? "in" : "out", product->own_input,
                       gpuarr_dtypes[product->dtype].name, product->m, product->k, product->k,
                       product->n, gpuarr_product_count(product));
    if (is_fused)
        put_program(text, product->epilogue);
}

static void tell(const gpuarr_context *ctx, gpuarr_text *text)
{
    if (!text->failed)
        ctx->services.explainer.callback(text->data, ctx->services.explainer.user);
    free(text->data);
}

void gpuarr_observe_choice(gpuarr_device *device, const gpuarr_work *work, const char *reason)
{
    gpuarr_text text = {0};
    gpuarr_text_printf(&text, "%s (class %s, size %" PRId64 ")\n", work->name,
                       gpuarr_class_names[work->op_class].name, work->size);
    if (work->program)
        put_program(&text, work->program);
    else if (work->product)
        put_product(&text, work->product);
    gpuarr_text_printf(&text, "  goes to %s: %s\n",
                       device->hardware ? device->info->name : "the host", reason);
    tell(device->ctx, &text);
}

void gpuarr_observe_fallback(gpuarr_device *device, const gpuarr_work *work)
{
    device->statistics[work->op_class].fallbacks++;
    gpuarr_write_log(GPUARR_LOG_WARNING, "%s falls back from %s: %s",
                     gpuarr_class_names[work->op_class].name, device->info->name,
                     gpuarr_last_error());
    if (gpuarr_wants_reasons(device->ctx)) {
        gpuarr_text text = {0};
        gpuarr_text_printf(&text, "  falls back from %s: %s\n", device->info->name,
                           gpuarr_last_error());
        tell(device->ctx, &text);
    }
}

gpuarr_status gpuarr_set_explain_callback(gpuarr_context *ctx, bool source,
                                          gpuarr_explain_callback callback, void *user)
{
    if (!ctx)
        return gpuarr_pass_error("set_explain_callback");
    if (!callback)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_explain_callback: the callback is NULL");
    gpuarr_lock(ctx);
    ctx->services.explainer = (gpuarr_explainer){callback, user, source};
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}

gpuarr_status gpuarr_clear_explain_callback(gpuarr_context *ctx)
{
    if (!ctx)
        return gpuarr_pass_error("clear_explain_callback");
    gpuarr_lock(ctx);
    ctx->services.explainer = (gpuarr_explainer){0};
    gpuarr_unlock(ctx);
    return GPUARR_OK;
}
