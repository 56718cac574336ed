/* Finding a function, and binding a call's arguments to its parameters. */
#include "expr/call.h"

#include <gpuarr/array.h>
#include <gpuarr/elementwise.h>
#include <limits.h>
#include <stdio.h>

#include "base/arith.h"
#include "expr/convert.h"
#include "expr/lex.h"
#include "expr/sparse.h"
#include "ir/dtype.h"

static const gpuarr_function *const tables[] = {
    gpuarr_elementwise_functions, gpuarr_linalg_functions,   gpuarr_reduce_functions,
    gpuarr_shape_functions,       gpuarr_create_functions,   gpuarr_random_functions,
    gpuarr_summary_functions,     gpuarr_arrange_functions,  gpuarr_index_functions,
    gpuarr_sort_functions,        gpuarr_scan_functions,     gpuarr_sparse_functions,
    gpuarr_decompose_functions,   gpuarr_convolve_functions, gpuarr_fft_functions,
    gpuarr_train_functions,       gpuarr_autodiff_functions,
};

const gpuarr_function *gpuarr_find_function(gpuarr_token name)
{
    for (int i = 0; i < GPUARR_COUNT_OF(tables); i++)
        for (const gpuarr_function *function = tables[i]; function->name; function++)
            if (gpuarr_token_spells(name, function->name))
                return function;
    return NULL;
}

gpuarr_term gpuarr_apply_unary(const gpuarr_call *call)
{
    return gpuarr_array_term(call->function->operation.unary(call->args[0].array));
}

gpuarr_term gpuarr_apply_binary(const gpuarr_call *call)
{
    return gpuarr_array_term(
        call->function->operation.binary(call->args[0].array, call->args[1].array));
}

/* Annotations */

static gpuarr_status as_any(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    arg->term = *term;
    return GPUARR_OK;
}

static gpuarr_status as_number(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    arg->term = gpuarr_to_number(term);
    return arg->term.kind == GPUARR_TERM_FAILED ? gpuarr_failure() : GPUARR_OK;
}

static gpuarr_status as_bool(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    GPUARR_TRY(as_number(term, arg));
    arg->truth = gpuarr_term_real(&arg->term) != 0;
    return GPUARR_OK;
}

static gpuarr_status as_int(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    return gpuarr_to_int64(term, INT64_MAX, &arg->integer);
}

static gpuarr_status as_int_or_none(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    arg->none = term->kind == GPUARR_TERM_NONE;
    return arg->none ? GPUARR_OK : as_int(term, arg);
}

static gpuarr_status as_dtype(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    return gpuarr_to_dtype(term, &arg->dtype);
}

static gpuarr_status to_integers(const gpuarr_term *term, int64_t most, int *count, int64_t *values)
{
    const bool several = gpuarr_term_is_sequence(term);
    *count = several ? term->count : 1;
    if (*count > GPUARR_MAX_DIMS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "an array has at most %d dimensions, not %d",
                           GPUARR_MAX_DIMS, *count);
    for (int i = 0; i < *count; i++)
        GPUARR_TRY(gpuarr_to_int64(several ? &term->items[i] : term, most, &values[i]));
    return GPUARR_OK;
}

static gpuarr_status as_shape(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    return to_integers(term, INT64_MAX, &arg->count, arg->shape);
}

static gpuarr_status as_axes(const gpuarr_term *term, gpuarr_call_argument *arg)
{
    int64_t axes[GPUARR_MAX_DIMS] = {0};
    GPUARR_TRY(to_integers(term, INT_MAX, &arg->count, axes));
    for (int i = 0; i < arg->count; i++)
        arg->axes[i] = (int)axes[i];
    return GPUARR_OK;
}

static const struct {
    const char *name;
    gpuarr_status (*convert)(const gpuarr_term *term, gpuarr_call_argument *arg);
} annotations[] = {
    {"any", as_any},     {"number", as_number}, {"bool", as_bool}, {"int", as_int},
    {"dtype", as_dtype}, {"shape", as_shape},   {"axes", as_axes}, {"int | None", as_int_or_none},
};

/* Parameters */

typedef struct parameter {
    gpuarr_token name, annotation;
    gpuarr_token fallback; /* the text of its default, if any */
    const gpuarr_term *given;
} parameter;

typedef struct signature {
    int count;
    int positional; /* how many can be given without their names */
    parameter parameters[GPUARR_MAX_PARAMETERS];
} signature;

static void read_signature(const gpuarr_function *function, signature *s)
{
    s->count = s->positional = 0;
    bool starred = false;
    for (gpuarr_token rest = gpuarr_token_of(function->parameters); rest.length > 0;) {
        parameter p = {.fallback = gpuarr_token_next(&rest, ',')};
        p.annotation = gpuarr_token_next(&p.fallback, '=');
        p.name = gpuarr_token_next(&p.annotation, ':');
        if (gpuarr_token_spells(p.name, "*")) {
            starred = true;
        } else {
            s->parameters[s->count++] = p;
            s->positional += !starred;
        }
    }
}

static gpuarr_term default_of(const parameter *p)
{
    const bool negative = *p->fallback.text == '-';
    gpuarr_lexer lexer = {.token.text = p->fallback.text + negative};
    if (gpuarr_lexer_advance(&lexer) != GPUARR_OK)
        return GPUARR_FAILED_TERM;
    return negative ? gpuarr_int_term(-lexer.literal.integer) : lexer.literal;
}

/* Matches the argument at `position` to its parameter. */
static gpuarr_status match(signature *s, const gpuarr_term *terms, int position)
{
    const gpuarr_token keyword = terms[position].keyword;
    int index = position;
    if (keyword.length > 0) {
        for (index = 0; index < s->count; index++)
            if (gpuarr_same_token(keyword, s->parameters[index].name))
                break;
        if (index == s->count)
            return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "there is no parameter '%.*s'",
                               GPUARR_SHOWN(keyword));
    } else if (position > 0 && terms[position - 1].keyword.length > 0) {
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "an argument without a name follows a named one");
    } else if (position >= s->positional) {
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "too many arguments");
    }
    if (s->parameters[index].given)
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "'%.*s' is given twice", GPUARR_SHOWN(keyword));
    s->parameters[index].given = &terms[position];
    return GPUARR_OK;
}

static gpuarr_status match_all(gpuarr_workspace *work, signature *s, int count,
                               const gpuarr_term *terms)
{
    for (int i = 0; i < count; i++) {
        if (match(s, terms, i) != GPUARR_OK) {
            work->at = terms[i].keyword.length ? terms[i].keyword.text : terms[i].at;
            return gpuarr_failure();
        }
    }
    for (const parameter *p = s->parameters; p < s->parameters + s->count; p++)
        if (!p->given && p->fallback.length == 0)
            return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "'%.*s' is missing", GPUARR_SHOWN(p->name));
    return GPUARR_OK;
}

/* Adds to the error how the function is called. */
static gpuarr_term show_usage(const gpuarr_function *function, const signature *s)
{
    char list[GPUARR_MESSAGE_SIZE / 4] = "";
    for (int i = 0; i < s->count; i++) {
        const parameter *p = &s->parameters[i];
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s%.*s%s%.*s", i ? ", " : "",
                 i == s->positional ? "*, " : "", GPUARR_SHOWN(p->name),
                 p->fallback.length ? "=" : "", GPUARR_SHOWN(p->fallback));
    }
    return GPUARR_FAIL_TERM(GPUARR_ERROR_SYNTAX, "%s: %s; it is %s(%s)", function->name,
                            gpuarr_last_error(), function->name, list);
}

/* What a number meets among a call's operands, which decides what it becomes. */
typedef struct company {
    bool arrays, floats;
} company;

static company company_of(const signature *s)
{
    company found = {false, false};
    for (const parameter *p = s->parameters; p < s->parameters + s->count; p++) {
        const gpuarr_term *term = p->given;
        if (!term || !gpuarr_token_spells(p->annotation, "operand"))
            continue;
        found.arrays |= !gpuarr_term_is_scalar(term);
        found.floats |=
            term->kind == GPUARR_TERM_FLOAT || term->kind == GPUARR_TERM_COMPLEX ||
            (term->kind == GPUARR_TERM_ARRAY && gpuarr_is_inexact(gpuarr_dtype_of(term->array)));
    }
    return found;
}

/* As in NumPy, a number is weak only beside an array, and may pass int64's range beside a float. */
static gpuarr *operand(gpuarr_context *ctx, gpuarr_term term, company others)
{
    if (term.kind == GPUARR_TERM_INT && !gpuarr_fits_int64(term.integer) && others.floats)
        term = gpuarr_float_term(gpuarr_term_real(&term));
    gpuarr *array = gpuarr_to_operand(ctx, &term);
    return others.arrays || !array ? array : gpuarr_astype(array, gpuarr_dtype_of(array));
}

static gpuarr_status convert(gpuarr_context *ctx, const parameter *p, company others,
                             gpuarr_call_argument *arg)
{
    const gpuarr_term term = p->given ? *p->given : default_of(p);
    if (term.kind == GPUARR_TERM_FAILED)
        return gpuarr_failure();
    arg->dtype = GPUARR_DTYPE_INVALID;
    arg->none = term.kind == GPUARR_TERM_NONE && gpuarr_token_spells(p->fallback, "None");
    if (arg->none)
        return GPUARR_OK;
    for (int i = 0; i < GPUARR_COUNT_OF(annotations); i++)
        if (gpuarr_token_spells(p->annotation, annotations[i].name))
            return annotations[i].convert(&term, arg);
    arg->array = gpuarr_token_spells(p->annotation, "operand")
                     ? operand(ctx, term, others)
                     : gpuarr_to_array(ctx, &term, GPUARR_DTYPE_INVALID);
    return arg->array ? GPUARR_OK : gpuarr_failure();
}

gpuarr_term gpuarr_call_function(gpuarr_workspace *work, const gpuarr_function *function, int count,
                                 const gpuarr_term *terms)
{
    signature s;
    read_signature(function, &s);
    if (match_all(work, &s, count, terms) != GPUARR_OK)
        return show_usage(function, &s);

    gpuarr_term result;
    if (gpuarr_call_sparse(work, function, count, terms, &result))
        return result;

    gpuarr_call call;
    call.work = work;
    call.function = function;
    const company others = company_of(&s);
    for (int i = 0; i < s.count; i++) {
        const parameter *p = &s.parameters[i];
        const gpuarr_status status = convert(work->ctx, p, others, &call.args[i]);
        if (status != GPUARR_OK) {
            work->at = p->given && p->given->at ? p->given->at : work->at;
            return GPUARR_FAIL_TERM(status, "%s: %.*s: %s", function->name, GPUARR_SHOWN(p->name),
                                    gpuarr_last_error());
        }
    }
    return function->apply(&call);
}
