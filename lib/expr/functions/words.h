/* Arguments that are one of a few words, such as mode='same'. */
#ifndef GPUARR_EXPR_FUNCTIONS_WORDS_H
#define GPUARR_EXPR_FUNCTIONS_WORDS_H

#include "expr/call.h"

/* Which of `words`, which ends with NULL, the argument called `name` is. -1 and an error if none.
 */
int gpuarr_choose(const gpuarr_call *call, int index, const char *name, const char *const *words);

#endif
