/* Reading an array at indices. */
#include <gpuarr/index.h>

#include "ops/selection.h"

/* Ends a selector, which is complete unless `has_failed`. */
static gpuarr *take(gpuarr_selector *selector, bool has_failed)
{
    gpuarr_node *node = has_failed ? NULL : gpuarr_take_node(selector);
    gpuarr_selector_release(selector);
    return has_failed ? NULL : gpuarr_result(selector->selection.operation, node);
}

gpuarr *gpuarr_take(const gpuarr *a, const gpuarr *indices)
{
    gpuarr_selector s;
    return take(&s, gpuarr_selector_init(&s, "take", 2, (const gpuarr *[]){a, indices}) ||
                        gpuarr_select_flat(&s, indices->node));
}

gpuarr *gpuarr_take_axis(const gpuarr *a, const gpuarr *indices, int axis)
{
    gpuarr_selector s;
    return take(&s, gpuarr_selector_init(&s, "take", 2, (const gpuarr *[]){a, indices}) ||
                        gpuarr_select_on_axis(&s, indices->node, axis));
}

gpuarr *gpuarr_take_along_axis(const gpuarr *a, const gpuarr *indices, int axis)
{
    gpuarr_selector s;
    return take(&s,
                gpuarr_selector_init(&s, "take_along_axis", 2, (const gpuarr *[]){a, indices}) ||
                    gpuarr_select_along_axis(&s, indices->node, axis));
}
