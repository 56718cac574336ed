/* gpuarr cache warm. */
#ifndef TOOLS_WARM_H
#define TOOLS_WARM_H

#include "command.h"

/* The operands are expressions, their inputs, and .cl files. Returns the exit status. */
int warm_cache(const invocation *call, bool shared, const char *compiler_options);

#endif
