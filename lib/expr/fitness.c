/* An expression as the fitness of a genetic optimiser. */
#include <gpuarr.h>
#include <stdio.h>

#include "base/text.h"
#include "expr/lex.h"
#include "optim/genetic/genetic.h"

typedef struct formula {
    const gpuarr_genetic *ga;
    char *text;
    int count; /* of the caller's arrays */
    char **names;
    gpuarr **arrays;
} formula;

/* Labels. The language has no arrays of strings, so in metal == 'tin' the label gives way to its
 * index before the text is parsed. */

static bool is_string(const gpuarr_lexer *word)
{
    return word->kind == GPUARR_LEX_LITERAL && word->literal.kind == GPUARR_TERM_STRING;
}

static gpuarr_status find_label(const gpuarr_genetic_parameter *parameter, gpuarr_token label,
                                int *index)
{
    for (*index = 0; *index < parameter->option_count; ++*index)
        if (gpuarr_token_spells(label, parameter->labels[*index]))
            return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "'%s' has no label '%.*s'", parameter->name,
                       GPUARR_SHOWN(label));
}

/* If three words compare a category with a label, copies the text from `*rest` to the label, and
 * then the index. That is padded, so that errors have the columns of the text as it was given. */
static gpuarr_status replace_label(const gpuarr_genetic *ga, const gpuarr_lexer words[3],
                                   const char **rest, gpuarr_text *text)
{
    const gpuarr_lexer *label = &words[is_string(&words[0]) ? 0 : 2];
    const gpuarr_lexer *name = &words[is_string(&words[0]) ? 2 : 0];
    if (!is_string(label) || label->token.text < *rest || name->kind != GPUARR_LEX_NAME ||
        !(gpuarr_token_spells(words[1].token, "==") || gpuarr_token_spells(words[1].token, "!=")))
        return GPUARR_OK;
    const gpuarr_genetic_parameter *parameter =
        gpuarr_genetic_find(ga, name->token.text, (size_t)name->token.length);
    if (!parameter || !parameter->labels)
        return GPUARR_OK;

    int index = 0;
    GPUARR_TRY(find_label(parameter, label->literal.string, &index));
    gpuarr_text_append(text, *rest, (size_t)(label->token.text - *rest));
    gpuarr_text_printf(text, "%*d", label->token.length, index);
    *rest = label->token.text + label->token.length;
    return GPUARR_OK;
}

/* The caller frees the result. What the lexer cannot read is left for the parser to report. */
static char *without_labels(const gpuarr_genetic *ga, const char *rest)
{
    if (!strpbrk(rest, "'\""))
        return gpuarr_strdup(rest);
    gpuarr_text text = {0};
    gpuarr_lexer words[3] = {[2].token.text = rest};
    while (gpuarr_lexer_advance(&words[2]) == GPUARR_OK && words[2].kind != GPUARR_LEX_END) {
        if (replace_label(ga, words, &rest, &text) != GPUARR_OK) {
            free(text.data);
            return NULL;
        }
        memmove(words, words + 1, 2 * sizeof *words);
    }
    gpuarr_text_put(&text, rest);
    return gpuarr_text_finish(&text);
}

/* Scoring */

static const gpuarr *values_of(const gpuarr_genetic_parameter *parameter, const gpuarr *individuals)
{
    const int first = parameter->first;
    const gpuarr *values = parameter->is_vector ? gpuarr_slice_axis(individuals, 1, first,
                                                                    first + parameter->length, 1)
                                                : gpuarr_slice_at(individuals, 1, first);
    const bool is_whole =
        parameter->kind == GPUARR_GENE_INTEGER || parameter->kind == GPUARR_GENE_CATEGORY;
    return is_whole ? gpuarr_astype(values, GPUARR_I64) : values;
}

static const gpuarr *score(const gpuarr *individuals, void *user)
{
    const formula *f = user;
    const gpuarr_genetic *ga = f->ga;
    const int count = f->count + ga->parameters.count;
    char *text = without_labels(ga, f->text);
    const char **names = text ? gpuarr_calloc((size_t)count, sizeof *names) : NULL;
    const gpuarr **arrays = names ? gpuarr_calloc((size_t)count, sizeof(gpuarr *)) : NULL;
    for (int i = 0; arrays && i < count; i++) {
        const gpuarr_genetic_parameter *parameter =
            i < f->count ? NULL : &ga->parameters.items[i - f->count];
        names[i] = parameter ? parameter->name : f->names[i];
        arrays[i] = parameter ? values_of(parameter, individuals) : f->arrays[i];
    }
    const gpuarr *scores = arrays ? gpuarr_expr(ga->ctx, text, count, names, arrays) : NULL;
    free(arrays);
    free(names);
    free(text);
    return scores;
}

/* Keeping the arguments */

static void release(void *user)
{
    formula *f = user;
    for (int i = 0; i < f->count; i++) {
        free(f->names[i]);
        gpuarr_free(f->arrays[i]);
    }
    free(f->names);
    free(f->arrays);
    free(f->text);
    free(f);
}

static bool copy(formula *f, const char *text, int count, const char *const *names,
                 const gpuarr *const *arrays)
{
    f->text = gpuarr_strdup(text);
    f->names = gpuarr_calloc((size_t)count + 1, sizeof *f->names);
    f->arrays = gpuarr_calloc((size_t)count + 1, sizeof(gpuarr *));
    bool is_whole = f->text && f->names && f->arrays;
    for (; is_whole && f->count < count; f->count++) {
        f->names[f->count] = gpuarr_strdup(names[f->count]);
        f->arrays[f->count] = gpuarr_keep(arrays[f->count]);
        is_whole = f->names[f->count] && f->arrays[f->count];
    }
    return is_whole;
}

static gpuarr_status check_arrays(const char *operation, int count, const char *const *names,
                                  const gpuarr *const *arrays)
{
    if (count < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the count, %d, is negative", operation,
                           count);
    for (int i = 0; i < count; i++) {
        if (!arrays || !arrays[i])
            return gpuarr_pass_error(operation);
        if (!names || !names[i])
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: name %d is NULL", operation, i);
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_genetic_set_fitness_expr(gpuarr_genetic *ga, const char *text, int count,
                                              const char *const *names, const gpuarr *const *arrays)
{
    const char *operation = "genetic_set_fitness_expr";
    GPUARR_TRY(gpuarr_genetic_check_idle(operation, ga));
    GPUARR_TRY(gpuarr_open_text(operation, &text));
    GPUARR_TRY(check_arrays(operation, count, names, arrays));
    formula *f = gpuarr_calloc(1, sizeof *f);
    if (!f)
        return gpuarr_blame(operation);
    f->ga = ga;
    if (!copy(f, text, count, names, arrays)) {
        release(f);
        return gpuarr_blame(operation);
    }
    gpuarr_genetic_replace_fitness(
        ga, (gpuarr_genetic_fitness){.of_batch = score, .user = f, .release = release});
    return GPUARR_OK;
}
