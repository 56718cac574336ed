/* The operands of `gpuarr optimize` that name something: x=-1:1, n=1..9, w[8]=0:1, metal=tin,zinc
 * and data=data.npy. */
#ifndef TOOLS_RANGES_H
#define TOOLS_RANGES_H

#include "command.h"

typedef enum binding_kind {
    BINDING_FLOAT,
    BINDING_INTEGER,
    BINDING_LABEL,
    BINDING_FILE
} binding_kind;

typedef struct binding {
    const char *name;
    char *text; /* after the equals sign */
    bool is_vector;
    int length;
    binding_kind kind;
} binding;

/* Whether an operand is one, and not an expression. If so it is cut up, and `found` has all but its
 * kind. */
bool split_binding(char *operand, binding *found);

/* Sets its kind, and adds it to the optimiser unless it is a file. Returns the exit status. */
int add_binding(const invocation *call, gpuarr_genetic *ga, binding *b);

#endif
