/* Splitting text into Python's literals, names and symbols. */
#ifndef GPUARR_EXPR_LEX_H
#define GPUARR_EXPR_LEX_H

#include <string.h>

#include "expr/term.h"

typedef enum gpuarr_token_kind {
    GPUARR_LEX_END,
    GPUARR_LEX_LITERAL, /* a number, a string, True, False, None or ... */
    GPUARR_LEX_NAME,
    GPUARR_LEX_SYMBOL
} gpuarr_token_kind;

/* A lexer looks at one token. Start it as {.token.text = text}, and advance to the first. */
typedef struct gpuarr_lexer {
    gpuarr_token token;
    gpuarr_token_kind kind;
    gpuarr_term literal;
} gpuarr_lexer;

/* Fails, naming `operation`, for text that is NULL or too long. Moves past a byte order mark. */
gpuarr_status gpuarr_open_text(const char *operation, const char **text);

/* Moves to the next token. On failure, token.text is the place of the fault. */
gpuarr_status gpuarr_lexer_advance(gpuarr_lexer *lexer);

/* The first character after the token that is not blank or in a comment. */
const char *gpuarr_lexer_rest(const gpuarr_lexer *lexer);

/* Whether an expression would read all of `token` as one name. */
bool gpuarr_is_name(gpuarr_token token);

static inline bool gpuarr_same_token(gpuarr_token a, gpuarr_token b)
{
    return a.length == b.length && memcmp(a.text, b.text, (size_t)a.length) == 0;
}

/* The arguments of "%.*s" for a token, cut short so that the rest of a message still fits. */
#define GPUARR_SHOWN(token) ((token).length < 64 ? (token).length : 64), (token).text

#endif
