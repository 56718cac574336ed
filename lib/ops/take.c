/* Reading an array at indices. */
#include <gpuarr/index.h>

#include <gpuarr/scan.h>

#include "ops/compose.h"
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

gpuarr *gpuarr_read_at(const gpuarr *a, gpuarr_subscripts by)
{
    if (gpuarr_sole_mask_axis(a, by) == 0)
        return gpuarr_named("index", gpuarr_select_mask(a, by.indices[0]));
    gpuarr_selector s;
    return take(&s, gpuarr_select_by(&s, "index", a, by, a));
}

gpuarr *gpuarr_index(const gpuarr *a, int count, const int *axes, const gpuarr *const *indices)
{
    return gpuarr_read_at(a, (gpuarr_subscripts){count, axes, indices, NULL});
}
