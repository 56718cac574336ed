/* Where the points of a request to index lie, a block at a time. */
#ifndef GPUARR_HOST_LOCATE_H
#define GPUARR_HOST_LOCATE_H

#include <stdatomic.h>

#include "ir/backend.h"
#include "ir/indexing.h"

enum {
    GPUARR_SPOTS = 512,
    GPUARR_NOWHERE = -1
};

/* If a request has lanes, its last axis is a run that needs locating only once. A spot is where
 * such a run starts, or else a single point. */
typedef struct gpuarr_locator {
    const gpuarr_indexing *request;
    void *const *inputs;
    int rank;      /* of the space of spots */
    int64_t count; /* of spots */
    int64_t run, array_step, value_step;
    atomic_bool has_strayed;
} gpuarr_locator;

typedef struct gpuarr_spots {
    int count;
    int64_t array[GPUARR_SPOTS]; /* or GPUARR_NOWHERE */
    int64_t values[GPUARR_SPOTS];
} gpuarr_spots;

void gpuarr_locator_init(gpuarr_locator *locator, const gpuarr_indexing *request,
                         void *const *inputs);

/* On any thread: finds as many spots from `first` up to `end` as there is room for. */
void gpuarr_locate(gpuarr_locator *locator, int64_t first, int64_t end, gpuarr_spots *spots);

/* Once all are located: notes the first index that was out of range, if one was, in the ledger. */
void gpuarr_locator_report(const gpuarr_locator *locator, gpuarr_backend *backend);

#endif
