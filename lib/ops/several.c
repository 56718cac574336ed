/* Handing several results to the caller. */
#include "ops/several.h"

gpuarr_status gpuarr_check_outputs(const char *operation, int count, gpuarr **const *outputs)
{
    for (int i = 0; i < count; i++)
        if (!outputs[i])
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the place for result %d is NULL",
                               operation, i + 1);
    return GPUARR_OK;
}

gpuarr_status gpuarr_hand_over(int count, gpuarr *const *handles, gpuarr **outputs)
{
    bool is_good = true;
    for (int i = 0; i < count; i++)
        is_good &= handles[i] != NULL;
    for (int i = 0; i < count; i++) {
        if (is_good)
            outputs[i] = handles[i];
        else
            gpuarr_free(handles[i]);
    }
    return is_good ? GPUARR_OK : gpuarr_failure();
}

gpuarr_status gpuarr_compose_end_all(const char *operation, gpuarr_scope *scope, int count,
                                     const gpuarr *const *results, gpuarr **const *outputs)
{
    gpuarr_node *nodes[GPUARR_MOST_RESULTS];
    for (int i = 0; i < count; i++)
        nodes[i] = results[i] ? gpuarr_node_retain(results[i]->node) : NULL;
    gpuarr_scope_end(scope, NULL);

    gpuarr *handles[GPUARR_MOST_RESULTS] = {NULL};
    for (int i = 0; i < count; i++)
        handles[i] = nodes[i] ? gpuarr_result(operation, nodes[i]) : gpuarr_named(operation, NULL);
    GPUARR_TRY(gpuarr_hand_over(count, handles, handles));
    for (int i = 0; i < count; i++)
        *outputs[i] = handles[i];
    return GPUARR_OK;
}
