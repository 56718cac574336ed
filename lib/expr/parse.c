/* The parser, which descends this grammar:
 *
 *     expression  operand (infix operand)*, by precedence
 *     operand     prefix operand | atom trailer* ["**" operand]
 *     atom        literal | "grad" "(" expression "," name ")" | named
 *                 | "(" expressions ")" | "[" expressions "]"
 *     trailer     "." named | "[" indices "]"
 *     named       name ["(" arguments ")"]
 *     argument    [name "="] expression
 *     index       expression | [expression] ":" [expression] [":" [expression]]
 *
 * A plural is a list with commas between its members, and perhaps one after them. */
#include "expr/parse.h"

#include <gpuarr/expr.h>

#include "expr/lex.h"

typedef struct parser {
    gpuarr_lexer lexer;
    gpuarr_script *script;
    int depth, grads;
} parser;

typedef struct list {
    int count;
    bool has_comma;
} list;

static bool sees(const parser *p, const char *symbol)
{
    return gpuarr_token_spells(p->lexer.token, symbol);
}

static gpuarr_status advance(parser *p)
{
    return gpuarr_lexer_advance(&p->lexer);
}

static gpuarr_status expected(const parser *p, const char *what)
{
    if (p->lexer.kind == GPUARR_LEX_END)
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "expected %s, but the expression ends", what);
    return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "expected %s, not '%.*s'%s", what,
                       GPUARR_SHOWN(p->lexer.token), sees(p, "=") ? "; == compares" : "");
}

static gpuarr_status emit(parser *p, gpuarr_action_kind kind, int count, gpuarr_token token)
{
    gpuarr_script *script = p->script;
    if (!GPUARR_LIST_RESERVE(script->actions, 1))
        return gpuarr_failure();
    script->actions.items[script->actions.count++] =
        (gpuarr_script_action){.kind = kind, .count = count, .token = token};
    script->height += 1 - count;
    if (script->height > script->peak)
        script->peak = script->height;
    return GPUARR_OK;
}

static gpuarr_script_action *last_action(const parser *p)
{
    return &p->script->actions.items[p->script->actions.count - 1];
}

static gpuarr_status emit_literal(parser *p, const gpuarr_term *literal)
{
    GPUARR_TRY(emit(p, GPUARR_ACTION_LITERAL, 0, p->lexer.token));
    last_action(p)->literal = *literal;
    return GPUARR_OK;
}

static gpuarr_status emit_items(parser *p, gpuarr_term_kind kind, int count, gpuarr_token token)
{
    GPUARR_TRY(emit(p, GPUARR_ACTION_ITEMS, count, token));
    last_action(p)->container = kind;
    return GPUARR_OK;
}

static gpuarr_status emit_operator(parser *p, const gpuarr_operator *op, gpuarr_token symbol)
{
    GPUARR_TRY(emit(p, GPUARR_ACTION_OPERATOR, gpuarr_operand_count(op), symbol));
    last_action(p)->op = op;
    return GPUARR_OK;
}

/* NOLINTBEGIN(misc-no-recursion): parse_operand bounds the depth. */

static gpuarr_status parse_operand(parser *p);

/* Parses operands and the operators between them that bind at least as tightly as `loosest`. */
static gpuarr_status parse_infix(parser *p, gpuarr_precedence loosest)
{
    GPUARR_TRY(parse_operand(p));
    for (bool compared = false;;) {
        const gpuarr_token symbol = p->lexer.token;
        const gpuarr_operator *op = gpuarr_find_operator(symbol, false);
        if (!op || op->precedence < loosest)
            return GPUARR_OK;
        if (compared)
            return GPUARR_FAIL(GPUARR_ERROR_SYNTAX,
                               "comparisons do not chain; write (a < b) & (b < c), with the "
                               "parentheses");
        compared = op->precedence == GPUARR_BINDS_COMPARISON;
        GPUARR_TRY(advance(p));
        GPUARR_TRY(parse_infix(p, op->precedence + 1));
        GPUARR_TRY(emit_operator(p, op, symbol));
    }
}

static gpuarr_status parse_expression(parser *p)
{
    return parse_infix(p, GPUARR_BINDS_COMPARISON);
}

/* Parses from an opening bracket to just past its partner. */
static gpuarr_status parse_list(parser *p, gpuarr_status (*parse_member)(parser *), list *found)
{
    const gpuarr_token opening = p->lexer.token;
    const bool round = sees(p, "(");
    const char *closing = round ? ")" : "]";
    *found = (list){0};
    GPUARR_TRY(advance(p));
    while (!sees(p, closing)) {
        if (p->lexer.kind == GPUARR_LEX_END) {
            p->lexer.token = opening;
            return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "this '%c' is never closed", *opening.text);
        }
        GPUARR_TRY(parse_member(p));
        found->count++;
        if (sees(p, ",")) {
            found->has_comma = true;
            GPUARR_TRY(advance(p));
        } else if (!sees(p, closing) && p->lexer.kind != GPUARR_LEX_END) {
            return expected(p, round ? "an operator, ',' or ')'" : "an operator, ',' or ']'");
        }
    }
    return advance(p);
}

static gpuarr_status parse_argument(parser *p)
{
    const gpuarr_token name = p->lexer.token;
    const char *rest = gpuarr_lexer_rest(&p->lexer);
    if (p->lexer.kind != GPUARR_LEX_NAME || rest[0] != '=' || rest[1] == '=')
        return parse_expression(p);
    GPUARR_TRY(advance(p));
    GPUARR_TRY(advance(p));
    GPUARR_TRY(parse_expression(p));
    return emit(p, GPUARR_ACTION_KEYWORD, 1, name);
}

/* Parses a name, and its arguments if it has any. `receivers` is 1 after a dot, and 0 elsewhere. */
static gpuarr_status parse_name(parser *p, int receivers)
{
    const gpuarr_token name = p->lexer.token;
    GPUARR_TRY(advance(p));
    if (!sees(p, "("))
        return emit(p, receivers ? GPUARR_ACTION_ATTRIBUTE : GPUARR_ACTION_NAME, receivers, name);
    list arguments;
    GPUARR_TRY(parse_list(p, parse_argument, &arguments));
    return emit(p, receivers ? GPUARR_ACTION_METHOD : GPUARR_ACTION_CALL,
                receivers + arguments.count, name);
}

/* The input comes last, but has to be watched first. */
static gpuarr_status parse_grad(parser *p)
{
    if (p->grads++ == GPUARR_MOST_NESTED_GRADS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "grad nests more than %d levels deep",
                           GPUARR_MOST_NESTED_GRADS);
    const gpuarr_token grad = p->lexer.token;
    const int watch = p->script->actions.count;
    GPUARR_TRY(emit(p, GPUARR_ACTION_WATCH, 0, grad));
    GPUARR_TRY(advance(p));
    list arguments;
    GPUARR_TRY(parse_list(p, parse_argument, &arguments));
    const gpuarr_script_action *input = last_action(p);
    if (arguments.count != 2 || input->kind != GPUARR_ACTION_NAME ||
        input[-1].kind == GPUARR_ACTION_KEYWORD) {
        p->lexer.token = grad;
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX,
                           "grad takes an expression and the name of an input, as in "
                           "grad(sum(x * x), x)");
    }
    p->script->actions.items[watch].token = input->token;
    p->script->actions.count--;
    p->script->height--;
    p->grads--;
    return emit(p, GPUARR_ACTION_GRAD, 2, grad);
}

static gpuarr_status parse_bound(parser *p)
{
    static const gpuarr_term none = {.kind = GPUARR_TERM_NONE};
    const bool omitted =
        sees(p, ":") || sees(p, ",") || sees(p, "]") || p->lexer.kind == GPUARR_LEX_END;
    return omitted ? emit_literal(p, &none) : parse_expression(p);
}

static gpuarr_status parse_index(parser *p)
{
    GPUARR_TRY(sees(p, ":") ? parse_bound(p) : parse_expression(p));
    if (!sees(p, ":"))
        return GPUARR_OK;
    const gpuarr_token colon = p->lexer.token;
    int bounds = 1;
    for (; bounds < 3 && sees(p, ":"); bounds++) {
        GPUARR_TRY(advance(p));
        GPUARR_TRY(parse_bound(p));
    }
    return emit_items(p, GPUARR_TERM_SLICE, bounds, colon);
}

static gpuarr_status parse_subscript(parser *p)
{
    const gpuarr_token bracket = p->lexer.token;
    if (*gpuarr_lexer_rest(&p->lexer) == ']') {
        GPUARR_TRY(advance(p));
        return expected(p, "an index");
    }
    list indices;
    GPUARR_TRY(parse_list(p, parse_index, &indices));
    if (indices.has_comma)
        GPUARR_TRY(emit_items(p, GPUARR_TERM_TUPLE, indices.count, bracket));
    return emit(p, GPUARR_ACTION_SUBSCRIPT, 2, bracket);
}

static gpuarr_status parse_atom(parser *p)
{
    if (sees(p, "grad") && *gpuarr_lexer_rest(&p->lexer) == '(')
        return parse_grad(p);
    if (p->lexer.kind == GPUARR_LEX_NAME)
        return parse_name(p, 0);
    if (p->lexer.kind == GPUARR_LEX_LITERAL) {
        GPUARR_TRY(emit_literal(p, &p->lexer.literal));
        return advance(p);
    }
    const gpuarr_token bracket = p->lexer.token;
    const bool square = sees(p, "[");
    if (!square && !sees(p, "("))
        return expected(p, "a value");
    list members;
    GPUARR_TRY(parse_list(p, parse_expression, &members));
    if (!square && members.count == 1 && !members.has_comma)
        return GPUARR_OK;
    return emit_items(p, square ? GPUARR_TERM_LIST : GPUARR_TERM_TUPLE, members.count, bracket);
}

static gpuarr_status parse_trailers(parser *p)
{
    for (;;) {
        if (sees(p, "[")) {
            GPUARR_TRY(parse_subscript(p));
        } else if (sees(p, ".")) {
            GPUARR_TRY(advance(p));
            GPUARR_TRY(p->lexer.kind == GPUARR_LEX_NAME ? parse_name(p, 1) : expected(p, "a name"));
        } else {
            return GPUARR_OK;
        }
    }
}

static gpuarr_status parse_operand(parser *p)
{
    if (p->depth++ > GPUARR_EXPR_MAX_DEPTH)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "the expression nests more than %d levels deep",
                           GPUARR_EXPR_MAX_DEPTH);
    const gpuarr_operator *op = gpuarr_find_operator(p->lexer.token, true);
    if (!op) {
        GPUARR_TRY(parse_atom(p));
        GPUARR_TRY(parse_trailers(p));
        op = sees(p, "**") ? gpuarr_find_operator(p->lexer.token, false) : NULL;
    }
    if (op) {
        const gpuarr_token symbol = p->lexer.token;
        GPUARR_TRY(advance(p));
        GPUARR_TRY(parse_operand(p));
        GPUARR_TRY(emit_operator(p, op, symbol));
    }
    p->depth--;
    return GPUARR_OK;
}

/* NOLINTEND(misc-no-recursion) */

static gpuarr_status parse_whole(parser *p)
{
    GPUARR_TRY(advance(p));
    GPUARR_TRY(parse_expression(p));
    if (sees(p, ")") || sees(p, "]"))
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "this '%c' closes nothing", *p->lexer.token.text);
    return p->lexer.kind == GPUARR_LEX_END ? GPUARR_OK : expected(p, "an operator");
}

gpuarr_status gpuarr_parse_script(const char *text, gpuarr_script *script, const char **at)
{
    GPUARR_LIST_INIT(script->actions);
    script->height = script->peak = 0;
    parser p = {.lexer.token.text = text, .script = script};
    const gpuarr_status status = parse_whole(&p);
    *at = p.lexer.token.text;
    return status;
}
