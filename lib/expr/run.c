/* The stack machine, and what names mean. */
#include "expr/run.h"

#include <gpuarr.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "expr/call.h"
#include "expr/convert.h"
#include "expr/grad.h"
#include "expr/lex.h"
#include "expr/sparse.h"
#include "expr/subscript.h"
#include "ops/compose.h"

static const struct {
    const char *name;
    gpuarr_term value;
} constants[] = {
    {"pi", {.kind = GPUARR_TERM_FLOAT, .real = M_PI}},
    {"e", {.kind = GPUARR_TERM_FLOAT, .real = M_E}},
    {"inf", {.kind = GPUARR_TERM_FLOAT, .real = INFINITY}},
    {"nan", {.kind = GPUARR_TERM_FLOAT, .real = NAN}},
    {"newaxis", {.kind = GPUARR_TERM_NONE}},
};

/* a.shape is shape(a). */
static const struct {
    const char *name, *function;
} attributes[] = {
    {"T", "transpose"}, {"shape", "shape"}, {"ndim", "ndim"},         {"size", "size"},
    {"real", "real"},   {"imag", "imag"},   {"dtype", "result_type"},
};

/* a.reshape(2, 3) is reshape(a, (2, 3)). */
static const char *const gathering_methods[] = {"reshape", "transpose"};

int gpuarr_compare_inputs(const void *a, const void *b)
{
    const gpuarr_token first = ((const gpuarr_input *)a)->name;
    const gpuarr_token second = ((const gpuarr_input *)b)->name;
    if (first.length != second.length)
        return first.length - second.length;
    return memcmp(first.text, second.text, (size_t)first.length);
}

static gpuarr_term unknown_name(gpuarr_token name, const gpuarr_inputs *inputs)
{
    enum {
        MOST_LISTED = 8
    };
    const bool is_submodule =
        name.text[name.length] == '.' &&
        (gpuarr_token_spells(name, "linalg") || gpuarr_token_spells(name, "fft"));
    if (is_submodule || gpuarr_token_spells(name, "np") || gpuarr_token_spells(name, "numpy"))
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "write NumPy's names without '%.*s.'",
                                GPUARR_SHOWN(name));

    char known[GPUARR_MESSAGE_SIZE / 2] = "";
    for (int i = 0; i < inputs->count && i < MOST_LISTED; i++) {
        const size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%.*s", i ? ", " : "",
                 GPUARR_SHOWN(inputs->items[i].name));
    }
    return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "unknown name '%.*s'%s; %s%s%s",
                            GPUARR_SHOWN(name),
                            gpuarr_find_function(name) ? " (the function needs arguments)" : "",
                            inputs->count ? "the arrays are " : "no arrays were given", known,
                            inputs->count > MOST_LISTED ? " and others" : "");
}

static gpuarr_input *find_input(gpuarr_token name, const gpuarr_inputs *inputs)
{
    const gpuarr_input key = {.name = name};
    return bsearch(&key, inputs->items, (size_t)inputs->count, sizeof key, gpuarr_compare_inputs);
}

static gpuarr_term look_up(gpuarr_token name, const gpuarr_inputs *inputs)
{
    const gpuarr_input *input = find_input(name, inputs);
    if (input && input->matrix)
        return gpuarr_sparse_term(input->matrix);
    if (input)
        return gpuarr_array_term(gpuarr_another("input", input->array));
    for (int i = 0; i < GPUARR_COUNT_OF(constants); i++)
        if (gpuarr_token_spells(name, constants[i].name))
            return constants[i].value;
    const gpuarr_dtype dtype = gpuarr_find_dtype(name);
    return dtype == GPUARR_DTYPE_INVALID ? unknown_name(name, inputs) : gpuarr_dtype_term(dtype);
}

/* float32(a) */
static gpuarr_term call_type(gpuarr_workspace *work, gpuarr_dtype dtype, int count,
                             const gpuarr_term *terms)
{
    if (count != 1 || terms->keyword.length > 0)
        return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "%s takes one argument, without a name",
                                gpuarr_dtype_name(dtype));
    return gpuarr_array_term(gpuarr_to_array(work->ctx, terms, dtype));
}

/* Functions have their own names, so an array may be called mean or std. */
static gpuarr_term call(gpuarr_workspace *work, gpuarr_token name, int count,
                        const gpuarr_term *terms)
{
    const gpuarr_function *function = gpuarr_find_function(name);
    if (function)
        return gpuarr_call_function(work, function, count, terms);
    const gpuarr_dtype dtype = gpuarr_find_dtype(name);
    if (dtype != GPUARR_DTYPE_INVALID)
        return call_type(work, dtype, count, terms);
    return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "unknown function '%.*s'", GPUARR_SHOWN(name));
}

static gpuarr_term call_method(gpuarr_workspace *work, gpuarr_token name, int count,
                               const gpuarr_term *terms)
{
    bool gathers = false;
    for (int i = 0; i < GPUARR_COUNT_OF(gathering_methods); i++)
        gathers |= gpuarr_token_spells(name, gathering_methods[i]);
    for (int i = 0; i < count; i++)
        gathers &= terms[i].keyword.length == 0;
    if (!gathers || count <= 2)
        return call(work, name, count, terms);

    gpuarr_term pair[] = {terms[0],
                          gpuarr_items_term(work, GPUARR_TERM_TUPLE, count - 1, terms + 1)};
    pair[1].at = terms[1].at;
    return pair[1].kind == GPUARR_TERM_FAILED ? pair[1] : call(work, name, 2, pair);
}

static gpuarr_term get_attribute(gpuarr_workspace *work, gpuarr_token name, const gpuarr_term *term)
{
    gpuarr_term part;
    if (gpuarr_sparse_attribute(name, term, &part))
        return part;
    for (int i = 0; i < GPUARR_COUNT_OF(attributes); i++)
        if (gpuarr_token_spells(name, attributes[i].name))
            return call(work, gpuarr_token_of(attributes[i].function), 1, term);
    return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "unknown attribute '%.*s'%s", GPUARR_SHOWN(name),
                            gpuarr_find_function(name) ? "; the method needs parentheses" : "");
}

static gpuarr_term watch(gpuarr_workspace *work, gpuarr_token name, const gpuarr_inputs *inputs,
                         gpuarr_open_grads *grads)
{
    gpuarr_input *input = find_input(name, inputs);
    if (input && input->array)
        return gpuarr_begin_grad(grads, work->ctx, input);
    if (look_up(name, inputs).kind == GPUARR_TERM_FAILED)
        return GPUARR_FAILED_TERM;
    return GPUARR_FAIL_TERM(GPUARR_ERROR_TYPE, "grad: '%.*s' is not one of the arrays given",
                            GPUARR_SHOWN(name));
}

static gpuarr_term run_action(gpuarr_workspace *work, const gpuarr_script_action *action,
                              const gpuarr_term *terms, const gpuarr_inputs *inputs,
                              gpuarr_open_grads *grads)
{
    switch (action->kind) {
    case GPUARR_ACTION_LITERAL:
        return action->literal;
    case GPUARR_ACTION_NAME:
        return look_up(action->token, inputs);
    case GPUARR_ACTION_OPERATOR:
        return gpuarr_apply_operator(work, action->op, terms);
    case GPUARR_ACTION_ITEMS:
        return gpuarr_items_term(work, action->container, action->count, terms);
    case GPUARR_ACTION_CALL:
        return call(work, action->token, action->count, terms);
    case GPUARR_ACTION_METHOD:
        return call_method(work, action->token, action->count, terms);
    case GPUARR_ACTION_ATTRIBUTE:
        return get_attribute(work, action->token, terms);
    case GPUARR_ACTION_SUBSCRIPT:
        return gpuarr_subscript(work, &terms[0], &terms[1]);
    case GPUARR_ACTION_WATCH:
        return watch(work, action->token, inputs, grads);
    case GPUARR_ACTION_GRAD:
        return gpuarr_end_grad(grads, work->ctx, &terms[1]);
    case GPUARR_ACTION_KEYWORD:
        break;
    }
    gpuarr_term named = *terms;
    named.keyword = action->token;
    return named;
}

/* The scope would free these too, but until then a long chain would keep every array that was
 * computed along it. */
static void release_operands(const gpuarr_term *terms, int count, const gpuarr *result)
{
    for (int i = 0; i < count; i++)
        if (terms[i].kind == GPUARR_TERM_ARRAY && terms[i].array != result)
            gpuarr_free(terms[i].array);
}

static gpuarr_term run_actions(gpuarr_workspace *work, const gpuarr_script *script,
                               const gpuarr_inputs *inputs, gpuarr_open_grads *grads)
{
    gpuarr_term *top = gpuarr_workspace_take(work, script->peak);
    if (!top)
        return GPUARR_FAILED_TERM;
    for (int i = 0; i < script->actions.count; i++) {
        const gpuarr_script_action *action = &script->actions.items[i];
        gpuarr_term *terms = top - action->count;
        work->at = action->token.text;
        gpuarr_term result = run_action(work, action, terms, inputs, grads);
        if (result.kind == GPUARR_TERM_FAILED)
            return result;
        if (result.kind == GPUARR_TERM_ARRAY)
            release_operands(terms, action->count, result.array);
        const bool starts_earlier = action->count > 0 && (terms->at < action->token.text ||
                                                          action->kind == GPUARR_ACTION_KEYWORD);
        result.at = starts_earlier ? terms->at : action->token.text;
        *terms = result;
        top = terms + 1;
    }
    return top[-1];
}

static gpuarr *final_array(gpuarr_workspace *work, const gpuarr_term *result)
{
    if (result->kind == GPUARR_TERM_FAILED)
        return NULL;
    work->at = result->at;
    for (int i = 0; result->kind == GPUARR_TERM_TUPLE && i < result->count; i++)
        if (result->items[i].kind == GPUARR_TERM_ARRAY)
            return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE,
                                    "the value is a tuple of %d results; pick one, as with [0]",
                                    result->count);
    return gpuarr_to_operand(work->ctx, result);
}

gpuarr *gpuarr_run_script(gpuarr_workspace *work, const gpuarr_script *script,
                          const gpuarr_inputs *inputs)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return NULL;
    gpuarr_open_grads grads = {0};
    const gpuarr_term result = run_actions(work, script, inputs, &grads);
    gpuarr_abandon_grads(&grads);
    return gpuarr_scope_end(scope, final_array(work, &result));
}
