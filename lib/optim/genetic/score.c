/* Scoring a generation batch by batch, and counting each device's evaluations and time. */
#include <gpuarr.h>
#include <inttypes.h>

#include "base/system.h"
#include "ops/compose.h"
#include "optim/genetic/evolution.h"
#include "runtime/residence.h"

static gpuarr_status wait_for(gpuarr_device *device)
{
    gpuarr_lock(device->ctx);
    const gpuarr_status status =
        device->hardware ? gpuarr_confirm(device->ctx, device->backend) : GPUARR_OK;
    gpuarr_unlock(device->ctx);
    return status;
}

/* A device's work is not waited for while all of it goes there. Once some has gone elsewhere it is,
 * or the next step would be charged with the wait. */
static gpuarr_status charge(gpuarr_evolution *run, gpuarr_device *device, int64_t evaluations)
{
    gpuarr_genetic_results *results = &run->ga->results;
    int i = 0;
    while (i < results->shares.count && results->shares.items[i].device != device)
        i++;
    if (i == results->shares.count) {
        if (!GPUARR_LIST_RESERVE(results->shares, 1))
            return gpuarr_failure();
        results->shares.items[results->shares.count++] = (gpuarr_genetic_share){.device = device};
    }
    if (results->shares.count > 1)
        GPUARR_TRY(wait_for(device));

    const double now = gpuarr_system_seconds();
    results->shares.items[i].evaluations += evaluations;
    results->shares.items[i].seconds += now - run->charged_until;
    run->charged_until = now;
    return GPUARR_OK;
}

/* Where a computed array is. A constant is nowhere, and counts for the host. */
static gpuarr_device *home_of(const gpuarr_evolution *run, const gpuarr *a)
{
    gpuarr_device *device = gpuarr_device_of(a);
    return device ? device : gpuarr_host_device(run->ga->ctx);
}

gpuarr_status gpuarr_genetic_compute(gpuarr_evolution *run, const gpuarr *a)
{
    GPUARR_TRY(gpuarr_eval(a));
    return charge(run, home_of(run, a), 0);
}

gpuarr_status gpuarr_genetic_stage(gpuarr_evolution *run, const gpuarr *a)
{
    GPUARR_TRY(gpuarr_eval(a));
    GPUARR_TRY(gpuarr_to_host(a, run->staged, (size_t)gpuarr_nbytes(a)));
    return charge(run, home_of(run, a), 0);
}

static const gpuarr *score_each(gpuarr_evolution *run, const gpuarr *batch)
{
    const gpuarr_genetic *ga = run->ga;
    const gpuarr_dtype dtype = run->settings.dtype;
    const int64_t count = gpuarr_shape(batch)[0];
    void *scores = (char *)run->staged + gpuarr_nbytes(batch);
    if (gpuarr_genetic_stage(run, batch) != GPUARR_OK)
        return NULL;
    for (int64_t row = 0; row < count; row++) {
        for (int i = 0; i < ga->width; i++)
            run->individual[i] = gpuarr_load_real(run->staged, dtype, row * ga->width + i);
        gpuarr_store_real(scores, dtype, row,
                          ga->fitness.of_one(run->individual, ga->fitness.user));
    }
    return gpuarr_from_host(ga->ctx, scores, dtype, 1, &count);
}

static const gpuarr *score_together(const gpuarr_evolution *run, const gpuarr *batch)
{
    const gpuarr_genetic *ga = run->ga;
    const int64_t count = gpuarr_shape(batch)[0];
    gpuarr_clear_error();
    const gpuarr *scores = ga->fitness.of_batch(batch, ga->fitness.user);
    if (!scores && gpuarr_last_status() != GPUARR_OK)
        return GPUARR_FAIL_NULL(gpuarr_failure(), "the fitness failed: %s", gpuarr_last_error());
    if (!scores)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the fitness returned NULL");

    const gpuarr_node *node = scores->node;
    if (node->rank == 0 || node->shape[0] != count || node->size != count)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "the fitness has shape %s, not a score for each of %" PRId64
                                " individuals, which lie along axis 0",
                                GPUARR_SHAPE_OF(node), count);
    if (gpuarr_is_complex(node->dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "the fitness is %s, not real",
                                gpuarr_dtype_name(node->dtype));
    if (node->ctx != ga->ctx)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the fitness is of another context");
    return gpuarr_flat(scores);
}

/* The evaluations are those of the device that has the scores, or else of the one that computes
 * them along with the costs. */
static const gpuarr *cost_batch(gpuarr_evolution *run, const gpuarr *batch)
{
    if (!batch)
        return NULL;
    const gpuarr *scores =
        run->ga->fitness.of_one ? score_each(run, batch) : score_together(run, batch);
    const gpuarr *costs = gpuarr_mul(gpuarr_as(scores, run->settings.dtype),
                                     gpuarr_scalar(gpuarr_genetic_sense(run)));
    if (!costs)
        return NULL;
    const gpuarr *computed = gpuarr_device_of(scores) ? scores : costs;
    if (gpuarr_eval(computed) != GPUARR_OK)
        return NULL;
    return charge(run, home_of(run, computed), gpuarr_size(costs)) == GPUARR_OK ? costs : NULL;
}

const gpuarr *gpuarr_genetic_costs(gpuarr_evolution *run, const gpuarr *values)
{
    const int64_t population = run->settings.population;
    const int64_t size = run->settings.batch_size;
    if (size == population)
        return cost_batch(run, values);

    gpuarr *costs = gpuarr_zeros(run->ga->ctx, run->settings.dtype, 1, &population);
    for (int64_t first = 0; costs && first < population; first += size) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        if (!scope)
            return NULL;
        const gpuarr *part = cost_batch(run, gpuarr_slice_axis(values, 0, first, first + size, 1));
        if (gpuarr_set_slice_axis(costs, 0, first, first + size, 1, part) != GPUARR_OK)
            costs = NULL;
        gpuarr_scope_end(scope, NULL);
    }
    return costs;
}
