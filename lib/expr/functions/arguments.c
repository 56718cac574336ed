/* Matching an argument to a list of words, which an error spells out. */
#include "expr/functions/arguments.h"

#include <stdio.h>

#include "expr/lex.h"

int gpuarr_choose(const gpuarr_call *call, int index, const char *name, const char *const *words)
{
    if (call->args[index].none)
        return 0;
    const gpuarr_term *term = &call->args[index].term;
    for (int i = 0; term->kind == GPUARR_TERM_STRING && words[i]; i++)
        if (gpuarr_token_spells(term->string, words[i]))
            return i;
    char list[80] = "";
    for (int i = 0, used = 0; words[i]; i++)
        used += snprintf(list + used, sizeof list - (size_t)used, "%s'%s'",
                         i == 0         ? ""
                         : words[i + 1] ? ", "
                                        : " or ",
                         words[i]);
    if (term->kind == GPUARR_TERM_STRING)
        gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "%s: %s: expected %s, not '%.*s'",
                         call->function->name, name, list, GPUARR_SHOWN(term->string));
    else
        gpuarr_set_error(GPUARR_ERROR_TYPE, "%s: %s: expected %s, not %s", call->function->name,
                         name, list, gpuarr_term_describe(term));
    return -1;
}
