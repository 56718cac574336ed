/* Operations that give several results through out-parameters: all of them, or none. */
#ifndef GPUARR_OPS_SEVERAL_H
#define GPUARR_OPS_SEVERAL_H

#include "ops/compose.h"

enum {
    GPUARR_MOST_RESULTS = 4
};

/* Fails if an out-parameter is NULL. */
gpuarr_status gpuarr_check_outputs(const char *operation, int count, gpuarr **const *outputs);

/* Puts new handles in the list `outputs`. If one is NULL, this frees the others instead. */
gpuarr_status gpuarr_hand_over(int count, gpuarr *const *handles, gpuarr **outputs);

/* As gpuarr_compose_end, for each result. If one is NULL, the outputs stay as they are. */
gpuarr_status gpuarr_compose_end_all(const char *operation, gpuarr_scope *scope, int count,
                                     const gpuarr *const *results, gpuarr **const *outputs);

#endif
