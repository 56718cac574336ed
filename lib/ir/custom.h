/* An element-wise operation of the user's, as a program sees it. */
#ifndef GPUARR_IR_CUSTOM_H
#define GPUARR_IR_CUSTOM_H

#include <gpuarr/operation.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "ir/op.h"
#include "ir/user_rule.h"

/* Nothing here changes once it has been applied, but for the references. */
struct gpuarr_operation {
    atomic_long references;
    atomic_bool was_applied;
    char *name;
    char *body; /* statements of OpenCL C, in a, b, c and their type T */
    gpuarr_hash hash;
    gpuarr_op op;
    int arity;
    int op_class;
    gpuarr_host_loop on_host; /* or NULL */
    void *user;
    gpuarr_user_rule gradient;
};

#endif
