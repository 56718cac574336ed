/* The entry to the expression language: checks the caller's names, and shows where errors are. */
#include <gpuarr/expr.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "expr/lex.h"
#include "expr/run.h"

enum {
    MARGIN = 36 /* the characters shown on each side of a fault */
};

/* A tab or an undecodable byte would put the caret under the wrong character. */
static char shown_character(char c)
{
    return (char)(c >= ' ' && c <= '~' ? c : c == '\t' ? ' ' : '?');
}

static bool continues_character(char c)
{
    return (c & 0xc0) == 0x80;
}

/* Rewrites the error as its line, column and cause, over the text around `at` and a caret. */
static void point_at(const char *text, const char *at)
{
    int line = 1;
    int column = 1;
    for (const char *c = text; c < at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + !continues_character(*c);
    }
    char place[64];
    if (line > 1)
        snprintf(place, sizeof place, "line %d, column %d", line, column);
    else
        snprintf(place, sizeof place, "column %d", column);

    const int before = column > MARGIN ? MARGIN : column - 1;
    const char *next = at;
    for (int passed = 0; passed < before;)
        passed += !continues_character(*--next);
    char excerpt[2 * MARGIN + 1];
    int length = 0;
    for (; *next && *next != '\r' && *next != '\n' && length < before + MARGIN; next++)
        if (!continues_character(*next) || next == at)
            excerpt[length++] = shown_character(*next);

    const char *lead = before < column - 1 ? "..." : "";
    const char *tail = *next && *next != '\r' && *next != '\n' ? "..." : "";
    gpuarr_set_error(gpuarr_failure(), "expr: %s: %s\n    %s%.*s%s\n    %*s", place,
                     gpuarr_last_error(), lead, length, excerpt, tail,
                     (int)strlen(lead) + before + 1, "^");
}

static gpuarr_status sort_inputs(gpuarr_inputs *inputs)
{
    gpuarr_input *items = inputs->items;
    qsort(items, (size_t)inputs->count, sizeof *items, gpuarr_compare_inputs);
    for (int i = 1; i < inputs->count; i++)
        if (gpuarr_same_token(items[i - 1].name, items[i].name))
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "expr: two arrays have the name '%.*s'",
                               GPUARR_SHOWN(items[i].name));
    return GPUARR_OK;
}

/* What the caller's names stand for: first `count` arrays, and then any matrices. */
typedef struct operands {
    int count;
    const gpuarr *const *arrays;
    const gpuarr_sparse *const *matrices;
} operands;

/* Gives the named inputs their values. Names come first, since a macro's argument with a comma in
 * it makes more names than there are arrays. */
static gpuarr_status bind_inputs(gpuarr_inputs *inputs, operands given)
{
    for (int i = 0; i < inputs->count; i++)
        if (!gpuarr_is_name(inputs->items[i].name))
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "expr: '%.*s' cannot name an array: a name is letters, digits and "
                               "underscores, and is not a number or a keyword",
                               GPUARR_SHOWN(inputs->items[i].name));
    for (int i = 0; i < inputs->count; i++) {
        gpuarr_input *input = &inputs->items[i];
        if (i < given.count && given.arrays)
            input->array = given.arrays[i];
        else if (i >= given.count && given.matrices)
            input->matrix = given.matrices[i - given.count];
        if (!input->array && !input->matrix)
            return gpuarr_pass_error("expr");
    }
    return sort_inputs(inputs);
}

static gpuarr *evaluate(gpuarr_context *ctx, const char *text, const gpuarr_inputs *inputs)
{
    gpuarr_workspace work = {.ctx = ctx};
    gpuarr_script script;
    gpuarr *result = NULL;
    if (gpuarr_parse_script(text, &script, &work.at) == GPUARR_OK)
        result = gpuarr_run_script(&work, &script, inputs);
    if (!result)
        point_at(text, work.at);
    gpuarr_workspace_release(&work);
    GPUARR_LIST_FREE(script.actions);
    return result;
}

static gpuarr_status check_names(int count, bool has_names)
{
    if (count < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "expr: the count, %d, is negative", count);
    return has_names ? GPUARR_OK : GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "expr: the names are NULL");
}

static gpuarr_status check_call(gpuarr_context *ctx, const char **text, int count, bool has_names)
{
    if (!ctx)
        return gpuarr_pass_error("expr");
    GPUARR_TRY(gpuarr_open_text("expr", text));
    return check_names(count, has_names);
}

static gpuarr_status make_inputs(int64_t count, gpuarr_inputs *inputs)
{
    if (count > INT_MAX)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "expr: there are more than %d names", INT_MAX);
    *inputs = (gpuarr_inputs){(int)count, gpuarr_calloc((size_t)count + 1, sizeof(gpuarr_input))};
    return inputs->items ? GPUARR_OK : gpuarr_failure();
}

static gpuarr *finish(gpuarr_context *ctx, const char *text, gpuarr_inputs *inputs, operands given)
{
    gpuarr *result = bind_inputs(inputs, given) == GPUARR_OK ? evaluate(ctx, text, inputs) : NULL;
    free(inputs->items);
    return result;
}

gpuarr *gpuarr_expr_sparse(gpuarr_context *ctx, const char *text, int count,
                           const char *const *names, const gpuarr *const *arrays, int matrix_count,
                           const char *const *matrix_names, const gpuarr_sparse *const *matrices)
{
    gpuarr_inputs inputs;
    if (check_call(ctx, &text, count, names || count == 0) ||
        check_names(matrix_count, matrix_names || matrix_count == 0) ||
        make_inputs((int64_t)count + matrix_count, &inputs))
        return NULL;
    for (int i = 0; i < count; i++)
        inputs.items[i].name = gpuarr_token_of(names[i]);
    for (int i = 0; i < matrix_count; i++)
        inputs.items[count + i].name = gpuarr_token_of(matrix_names[i]);
    return finish(ctx, text, &inputs, (operands){count, arrays, matrices});
}

gpuarr *gpuarr_expr(gpuarr_context *ctx, const char *text, int count, const char *const *names,
                    const gpuarr *const *arrays)
{
    return gpuarr_expr_sparse(ctx, text, count, names, arrays, 0, NULL, NULL);
}

gpuarr *gpuarr_expr_list(gpuarr_context *ctx, const char *text, const char *names,
                         const gpuarr *const *arrays)
{
    gpuarr_token list = gpuarr_token_of(names);
    int count = 0;
    for (gpuarr_token rest = list; rest.length > 0; count++)
        gpuarr_token_next(&rest, ',');

    gpuarr_inputs inputs;
    if (check_call(ctx, &text, count, names != NULL) || make_inputs(count, &inputs))
        return NULL;
    for (int i = 0; i < count; i++)
        inputs.items[i].name = gpuarr_token_next(&list, ',');
    return finish(ctx, text, &inputs, (operands){count, arrays, NULL});
}
