/* A median of recent samples follows a lasting change, and ignores a call that was interrupted. */
#include "runtime/estimate.h"

#include <string.h>

#include "base/arith.h"

float gpuarr_median_of(float *values, int count)
{
    for (int next = 1; next < count; next++) {
        const float value = values[next];
        int at = next;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
    return values[(count - 1) / 2];
}

gpuarr_estimate *gpuarr_estimate_for(gpuarr_estimates *estimates, int row, int64_t size)
{
    const int band = gpuarr_top_bit(gpuarr_most(size, 1)) / 2;
    return &estimates->of[row][gpuarr_least(band, GPUARR_SIZE_BANDS - 1)];
}

void gpuarr_estimate_add(gpuarr_estimate *estimate, double ratio)
{
    estimate->ratios[estimate->samples++ % GPUARR_SAMPLES] = (float)ratio;
    float sorted[GPUARR_SAMPLES];
    memcpy(sorted, estimate->ratios, sizeof sorted);
    estimate->median =
        gpuarr_median_of(sorted, (int)gpuarr_least(estimate->samples, GPUARR_SAMPLES));
}
