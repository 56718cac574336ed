/* Parsing an expression into actions, in postfix order. Each action takes terms off a stack and
 * puts one back, so running them needs no recursion, however long the expression. */
#ifndef GPUARR_EXPR_PARSE_H
#define GPUARR_EXPR_PARSE_H

#include "base/list.h"
#include "expr/operator.h"

enum {
    GPUARR_MOST_NESTED_GRADS = 8 /* each multiplies the work of those inside it */
};

typedef enum gpuarr_action_kind {
    GPUARR_ACTION_LITERAL,
    GPUARR_ACTION_NAME,
    GPUARR_ACTION_OPERATOR,
    GPUARR_ACTION_ITEMS,     /* makes a tuple, list or slice */
    GPUARR_ACTION_KEYWORD,   /* names an argument */
    GPUARR_ACTION_CALL,      /* takes the arguments */
    GPUARR_ACTION_METHOD,    /* takes an array, then the arguments */
    GPUARR_ACTION_ATTRIBUTE, /* takes an array */
    GPUARR_ACTION_SUBSCRIPT, /* takes an array, then the index */
    GPUARR_ACTION_WATCH,     /* opens a tape, and gives the input that it names */
    GPUARR_ACTION_GRAD       /* takes that, then the expression, and ends the tape */
} gpuarr_action_kind;

typedef struct gpuarr_script_action {
    gpuarr_action_kind kind;
    int count;          /* of the terms that it takes */
    gpuarr_token token; /* its name, symbol or opening bracket */
    union {
        gpuarr_term literal;
        const gpuarr_operator *op;
        gpuarr_term_kind container;
    };
} gpuarr_script_action;

typedef struct gpuarr_script {
    GPUARR_LIST(gpuarr_script_action, 32) actions;
    int height, peak; /* of the stack, after the last action and at most */
} gpuarr_script;

/* The actions point into `text`, and the caller frees their list, after a failure too. Then `*at`
 * is the place of the fault. */
gpuarr_status gpuarr_parse_script(const char *text, gpuarr_script *script, const char **at);

#endif
