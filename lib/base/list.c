/* Growing a list. */
#include "base/list.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"

bool gpuarr_list_grow(void *items, int *capacity, bool is_inline, int needed, size_t size)
{
    if (needed > INT_MAX / 4) {
        gpuarr_set_error(GPUARR_ERROR_LIMIT, "%d items are more than a list can hold", needed);
        return false;
    }
    void *grown = gpuarr_malloc(2 * (size_t)needed * size);
    if (!grown)
        return false;
    void *old = NULL;
    memcpy(&old, items, sizeof old);
    memcpy(grown, old, (size_t)*capacity * size);
    if (!is_inline)
        free(old);
    memcpy(items, &grown, sizeof grown);
    *capacity = 2 * needed;
    return true;
}
