/* The rule that a user has given for the gradient of a kernel, an operation or a function. */
#ifndef GPUARR_IR_USER_RULE_H
#define GPUARR_IR_USER_RULE_H

#include <gpuarr/autodiff.h>

typedef struct gpuarr_user_rule {
    gpuarr_gradient_rule apply; /* or NULL */
    void *user;
} gpuarr_user_rule;

#endif
