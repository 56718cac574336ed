/* Timing a class of work over a range of sizes, under each policy. */
#ifndef TOOLS_SWEEP_H
#define TOOLS_SWEEP_H

#include "workloads.h"

enum {
    SMALLEST_SIZE = 10,
    LARGEST_SIZE = 1000000000,
    MOST_SIZES = 17, /* two for each power of ten */
    MOST_INPUTS = 2
};

/* Where data starts or work runs. With ON_EITHER, these are also the policies that are compared. */
enum {
    ON_HOST,
    ON_DEVICE,
    SIDES,
    ON_EITHER = SIDES,
    POLICIES
};

extern const char *const policy_names[POLICIES];

typedef struct timing {
    double seconds; /* the median call's, or 0 if none was timed */
    int side;       /* where the last call ran */
    int64_t moved;  /* the bytes that it copied between the sides */
} timing;

typedef struct point {
    int64_t size; /* the elements of one input */
    timing timings[POLICIES];
} point;

/* The points of one workload, with its inputs starting on one side. */
typedef struct curve {
    int count;
    point points[MOST_SIZES];
} curve;

typedef struct sweep {
    const workload *work;
    curve from[SIDES];
} sweep;

/* What sweeps run on. */
typedef struct testbed {
    gpuarr_context *ctx;
    gpuarr_device *device; /* NULL if there is none */
    int64_t largest;
    float *data[MOST_INPUTS]; /* made when first needed, and lent to each call */
} testbed;

/* Fills in the curves of `result->work`. False, with the library's error, on failure. */
bool run_sweep(testbed *bed, sweep *result);

void free_testbed(testbed *bed);

/* The size from which the device beats the host at every point, or 0 if it ends up behind. */
int64_t find_crossover(const curve *c);

#endif
