/* The user's sources and kernels, and a launch of one as a back end sees it. */
#ifndef GPUARR_IR_KERNEL_H
#define GPUARR_IR_KERNEL_H

#include <gpuarr/kernel.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "ir/signature.h"
#include "ir/user_rule.h"

/* A source's kernels, as the compiler of one device and driver sees them. */
typedef struct gpuarr_description {
    struct gpuarr_description *next;
    gpuarr_hash identity;
    gpuarr_signature *signatures;
} gpuarr_description;

/* Nothing here changes, but for the references and the list of descriptions, which only grows. */
struct gpuarr_source {
    atomic_long references;
    char *name;
    char *text, *options; /* as ir/expand.h leaves them */
    gpuarr_hash hash;     /* of both */

    gpuarr_signature *signatures;               /* if the text makes them plain; */
    _Atomic(gpuarr_description *) descriptions; /* otherwise these */
};

/* Nothing here changes once it has been launched, but for the references. */
struct gpuarr_kernel {
    atomic_long references;
    atomic_bool was_launched;
    gpuarr_source *source;
    int op_class;
    gpuarr_host_kernel on_host; /* or NULL */
    void *user;
    gpuarr_user_rule gradient;
    char name[];
};

enum {
    GPUARR_MAX_ARGUMENTS = 128,
    GPUARR_MAX_GRID_RANK = 3
};

/* An array with both an input and an output starts as a copy of the input, unless the two are the
 * same memory. An empty one has neither. */
typedef struct gpuarr_argument {
    int input, output; /* which of the work's, or -1 */
    size_t bytes;      /* of the array, the local memory or the number */
    union {
        int8_t i8;
        int16_t i16;
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } number;
} gpuarr_argument;

/* A launch whose arguments fit `signature`. */
typedef struct gpuarr_invocation {
    gpuarr_kernel *kernel;
    const gpuarr_signature *signature;
    int rank;
    int64_t global[GPUARR_MAX_GRID_RANK]; /* 1 past the rank */
    int64_t local[GPUARR_MAX_GRID_RANK];  /* likewise; or all 0 if the user gave none */
    gpuarr_argument *arguments;
} gpuarr_invocation;

#endif
