/* What policy `adaptive` learns of one place: by how much its predictions are out. */
#ifndef GPUARR_RUNTIME_ESTIMATE_H
#define GPUARR_RUNTIME_ESTIMATE_H

#include "runtime/class.h"

enum {
    GPUARR_SAMPLES = 9,
    GPUARR_FEWEST_SAMPLES = 3, /* that can outvote one outlier */
    GPUARR_SIZE_BANDS = 16
};

/* Starts zeroed. */
typedef struct gpuarr_estimate {
    int64_t calls, samples;
    float ratios[GPUARR_SAMPLES]; /* the latest measured times over the predicted ones */
    float median;
} gpuarr_estimate;

/* For each class and then for copies, in bands of sizes that span a factor of four. */
typedef struct gpuarr_estimates {
    gpuarr_estimate of[GPUARR_CLASS_COUNT + 1][GPUARR_SIZE_BANDS];
} gpuarr_estimates;

enum {
    GPUARR_ESTIMATE_OF_COPIES = GPUARR_CLASS_COUNT
};

gpuarr_estimate *gpuarr_estimate_for(gpuarr_estimates *estimates, int row, int64_t size);

void gpuarr_estimate_add(gpuarr_estimate *estimate, double ratio);

static inline bool gpuarr_estimate_is_known(const gpuarr_estimate *estimate)
{
    return estimate->samples >= GPUARR_FEWEST_SAMPLES;
}

/* What to multiply a prediction by. */
static inline double gpuarr_estimate_factor(const gpuarr_estimate *estimate)
{
    return gpuarr_estimate_is_known(estimate) ? estimate->median : 1;
}

/* Sorts one or more values, and returns the middle one, or the lower of two. */
float gpuarr_median_of(float *values, int count);

#endif
