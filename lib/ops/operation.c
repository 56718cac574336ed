/* The user's element-wise operations. A node of one always has three operands: those that the
 * operation does not take repeat the first. */
#include <gpuarr/operation.h>

#include <stdlib.h>
#include <string.h>

#include "graph/record.h"
#include "ir/expand.h"
#include "ir/lexeme.h"
#include "ops/map.h"

enum {
    LONGEST_SNIPPET = 1 << 20
};

/* Sees that a snippet is an expression, or statements with a return among them. */
static gpuarr_status classify(const char *name, const char *text, bool *returns)
{
    bool has_code = false;
    bool has_ended = false;
    bool has_statements = false;
    *returns = false;
    for (gpuarr_lexeme at = gpuarr_first_lexeme(text); at.length > 0; at = gpuarr_next_lexeme(at)) {
        if (gpuarr_lexeme_is_directive(at)) {
            at = gpuarr_last_of_line(at);
        } else if (gpuarr_lexeme_is(at, ";")) {
            has_ended = true;
        } else {
            has_code = true;
            has_statements |= has_ended;
            *returns |= gpuarr_lexeme_is(at, "return");
        }
    }
    if (!has_code || (has_statements && !*returns))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "the snippet of %s %s", name,
                           has_code ? "has several statements, and no return" : "is empty");
    return GPUARR_OK;
}

/* A kernel holds other snippets and our own code, which a snippet's macros must not reach. */
static void write_for_macros(gpuarr_text *body, const char *text, const char *pragma)
{
    for (gpuarr_lexeme at = gpuarr_first_lexeme(text); at.length > 0; at = gpuarr_next_lexeme(at)) {
        if (!gpuarr_lexeme_is_directive(at))
            continue;
        const gpuarr_lexeme word = gpuarr_next_lexeme(at);
        const gpuarr_lexeme name = gpuarr_next_lexeme(word);
        if (gpuarr_lexeme_is(word, "define") && gpuarr_lexeme_is_word(name))
            gpuarr_text_printf(body, "#pragma %s(\"%.*s\")\n", pragma, name.length, name.text);
    }
}

static char *make_body(const char *name, const char *snippet)
{
    gpuarr_expansion expansion;
    gpuarr_text body = {0};
    bool returns = false;
    const bool is_good = gpuarr_expand_text(&expansion, name, snippet, "") == GPUARR_OK &&
                         classify(name, expansion.text, &returns) == GPUARR_OK;
    if (is_good) {
        write_for_macros(&body, expansion.text, "push_macro");
        gpuarr_text_printf(&body, "%s%s;\n", returns ? "" : "return\n", expansion.text);
        write_for_macros(&body, expansion.text, "pop_macro");
        /* Compilers only warn of a path without a return, and then do as they like. */
        gpuarr_text_put(&body, "return 0;");
    }
    free(expansion.text);
    free(expansion.options);
    return is_good ? gpuarr_text_finish(&body) : NULL;
}

static void release(void *details)
{
    gpuarr_operation *operation = details;
    if (operation && atomic_fetch_sub(&operation->references, 1) == 1) {
        free(operation->name);
        free(operation->body);
        free(operation);
    }
}

static gpuarr_status check_definition(const char *name, int arity, gpuarr_typing typing,
                                      const char *snippet)
{
    if (gpuarr_token_of(name).length == 0 || !snippet)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "operation_new: the %s is missing",
                           snippet ? "name" : "snippet");
    if (strnlen(snippet, LONGEST_SNIPPET + 1) > LONGEST_SNIPPET)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "operation_new: the snippet of %s is longer than 1 MiB", name);
    if (arity < 1 || arity > 3)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "operation_new: %s can take 1 to 3 operands, not %d", name, arity);
    if ((unsigned)typing > GPUARR_TYPING_TEST)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "operation_new: %d is not a typing", (int)typing);
    return GPUARR_OK;
}

gpuarr_operation *gpuarr_operation_new(const char *name, int arity, gpuarr_typing typing,
                                       const char *snippet)
{
    if (check_definition(name, arity, typing, snippet) != GPUARR_OK)
        return NULL;
    gpuarr_operation *operation = gpuarr_calloc(1, sizeof *operation);
    if (operation) {
        operation->references = 1;
        operation->name = gpuarr_strdup(name);
        operation->body = make_body(name, snippet);
    }
    if (!operation || !operation->name || !operation->body) {
        release(operation);
        return (gpuarr_blame("operation_new"), NULL);
    }
    operation->op = GPUARR_OP_CUSTOM_NUMBER + typing;
    operation->arity = arity;
    operation->op_class = GPUARR_CLASS_ELEMENTWISE;
    operation->hash = gpuarr_hash_string(gpuarr_hash_bytes(&arity, sizeof arity), operation->body);
    return operation;
}

void gpuarr_operation_free(gpuarr_operation *operation)
{
    release(operation);
}

static gpuarr_status check_unused(const char *call, const gpuarr_operation *operation)
{
    if (!operation)
        return gpuarr_pass_error(call);
    if (operation->was_applied)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s has been applied, and cannot change",
                           call, operation->name);
    return GPUARR_OK;
}

gpuarr_status gpuarr_operation_set_host(gpuarr_operation *operation, gpuarr_host_loop loop,
                                        void *user)
{
    GPUARR_TRY(check_unused("operation_set_host", operation));
    if (!loop)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "operation_set_host: the function is NULL");
    operation->on_host = loop;
    operation->user = user;
    return GPUARR_OK;
}

gpuarr_status gpuarr_operation_set_class(gpuarr_operation *operation, const char *op_class)
{
    GPUARR_TRY(check_unused("operation_set_class", operation));
    gpuarr_class named = GPUARR_CLASS_ELEMENTWISE;
    GPUARR_TRY(gpuarr_class_from_name("operation_set_class", op_class, false, &named));
    operation->op_class = (int)named;
    return GPUARR_OK;
}

gpuarr_status gpuarr_operation_set_gradient(gpuarr_operation *operation, gpuarr_gradient_rule rule,
                                            void *user)
{
    GPUARR_TRY(check_unused("operation_set_gradient", operation));
    if (!rule)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "operation_set_gradient: the rule is NULL");
    operation->gradient = (gpuarr_user_rule){rule, user};
    return GPUARR_OK;
}

gpuarr *gpuarr_apply(gpuarr_operation *operation, int count, const gpuarr *const *operands)
{
    if (!operation)
        return GPUARR_PASS_NULL("apply");
    if (count != operation->arity)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: expected %d operands, not %d",
                                operation->name, operation->arity, count);
    if (!operands)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "%s: the list of operands is NULL",
                                operation->name);
    const gpuarr *three[] = {operands[0], operands[count > 1], operands[count > 2 ? 2 : 0]};
    gpuarr_map_call map;
    if (gpuarr_map_init(&map, operation->name, operation->op, false, three) != GPUARR_OK ||
        !(map.ctx = gpuarr_context_or_default(map.ctx)))
        return NULL;
    const gpuarr_primitive primitive = {operation->name, count, operands,
                                        .user_rule = &operation->gradient};
    gpuarr_primitive_begin();
    gpuarr_node *node = gpuarr_map_node(&map);
    if (node) {
        operation->was_applied = true;
        operation->references++;
        /* For float16, the node only rounds the operation's result. */
        const bool rounds = node->kind == GPUARR_NODE_MAP && node->op == GPUARR_OP_CAST;
        gpuarr_node *own = rounds ? node->operands[0] : node;
        own->details = operation;
        own->release_details = release;
    }
    return gpuarr_primitive_end(&primitive, gpuarr_result(operation->name, node));
}
