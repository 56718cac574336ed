/* The work that stands for each class, when the policies are raced. */
#ifndef TOOLS_WORKLOADS_H
#define TOOLS_WORKLOADS_H

#include <gpuarr.h>

typedef struct operands {
    const gpuarr *a, *b;
    const gpuarr_sparse *pattern; /* the places of a sparse matrix, which all calls share */
} operands;

/* Its functions are called in a scope. */
typedef struct workload {
    const char *name; /* the class's */
    const char *text; /* the work, for people */
    int inputs;
    int ndim; /* 1 for vectors, or 2 for square matrices */
    gpuarr *(*build)(const operands *x);
    gpuarr_sparse *(*make_pattern)(gpuarr_context *ctx, int64_t size); /* or NULL */
} workload;

extern const workload workloads[];
extern const int workload_count;

/* The library that this build would need to run the work on both sides, or NULL. */
const char *library_missing_for(const workload *work);

#endif
