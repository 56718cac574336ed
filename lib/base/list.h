/* An array that grows, and lives in its owner's memory while it is short. */
#ifndef GPUARR_BASE_LIST_H
#define GPUARR_BASE_LIST_H

#include <gpuarr/types.h>
#include <stdlib.h>

#include "base/arith.h"

#define GPUARR_LIST(type, inline_count) \
    struct {                            \
        type *items;                    \
        int count, capacity;            \
        type first[inline_count];       \
    }

#define GPUARR_LIST_ITEM_SIZE(list) sizeof(__typeof__(*(list).items))

#define GPUARR_LIST_INIT(list)                      \
    ((list).items = (list).first, (list).count = 0, \
     (list).capacity = (int)(sizeof(list).first / GPUARR_LIST_ITEM_SIZE(list)))

/* Makes room for `more` items, which may move the others. False and an error if memory runs out. */
#define GPUARR_LIST_RESERVE(list, more)                                              \
    ((list).count + (more) <= (list).capacity ||                                     \
     gpuarr_list_grow(&(list).items, &(list).capacity, (list).items == (list).first, \
                      (list).count + (more), GPUARR_LIST_ITEM_SIZE(list)))

#define GPUARR_LIST_FREE(list) ((list).items == (list).first ? (void)0 : free((list).items))

/* `items` is the address of the list's pointer. */
bool gpuarr_list_grow(void *items, int *capacity, bool is_inline, int needed, size_t size);

#endif
