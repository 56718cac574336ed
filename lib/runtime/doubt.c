/* A doubt is either a check, which is an entry in a back end's ledger, or the union of two others.
 * The open ones wait in a list, oldest first, so one pass settles them all after one read of each
 * ledger. A settled doubt has let go of its parents, so a loop builds no chain. */
#include "runtime/doubt.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "runtime/residence.h"

enum {
    MOST_OPEN = 1024, /* doubts, and entries in a ledger */
    LEDGER_BYTES = MOST_OPEN * sizeof(gpuarr_finding)
};

struct gpuarr_doubt {
    atomic_long references;
    int64_t serial;
    bool is_open;

    /* While it is open. */
    gpuarr_doubt *next;
    gpuarr_doubt *parents[2];

    /* Once it is settled: the earliest check behind it that failed, or NULL. That may be itself,
     * and is otherwise a reference. */
    gpuarr_doubt *cause;

    /* Of a check. */
    gpuarr_backend *backend;
    int entry;
    gpuarr_finding finding;
    bool is_lost; /* the ledger could not be read */
    const char *operation;
    gpuarr_decomposition decomposition; /* if it has an operation, the finding is its flaws */
    gpuarr_bound bounds[];
};

static gpuarr_doubt *retain(gpuarr_doubt *doubt)
{
    if (doubt)
        atomic_fetch_add_explicit(&doubt->references, 1, memory_order_relaxed);
    return doubt;
}

/* The list holds those that are open, so only a settled one is ever freed. */
void gpuarr_doubt_release(gpuarr_doubt *doubt)
{
    while (doubt && atomic_fetch_sub_explicit(&doubt->references, 1, memory_order_acq_rel) == 1) {
        gpuarr_doubt *cause = doubt->cause != doubt ? doubt->cause : NULL;
        free(doubt);
        doubt = cause;
    }
}

/* What stands for a doubt from now on, which is NULL if it has been cleared. */
static gpuarr_doubt *standing(gpuarr_doubt *doubt)
{
    return doubt && !doubt->is_open ? doubt->cause : doubt;
}

static gpuarr_doubt *earlier(gpuarr_doubt *a, gpuarr_doubt *b)
{
    return !a || (b && b->serial < a->serial) ? b : a;
}

/* A bad index that was computed from a bad result is not a second error. */
static void settle_first(gpuarr_doubts *all)
{
    gpuarr_doubt *doubt = all->first;
    all->first = doubt->next;
    all->open--;
    doubt->cause = retain(earlier(standing(doubt->parents[0]), standing(doubt->parents[1])));
    doubt->is_open = false;
    if (!doubt->cause && doubt->finding.is_found) {
        doubt->cause = doubt;
        /* What was started on a device before a fork is the parent's work. */
        if (all->unreported_count < GPUARR_COUNT_OF(all->unreported) &&
            !(doubt->is_lost && gpuarr_cl_is_forked()))
            all->unreported[all->unreported_count++] = retain(doubt);
    }
    gpuarr_doubt_release(doubt->parents[0]);
    gpuarr_doubt_release(doubt->parents[1]);
    gpuarr_doubt_release(doubt);
}

/* This is the library's own bookkeeping, and does not count as a transfer. A failure may be the
 * driver's way to report earlier work, so there is a second try once that has been dealt with. */
static bool fetch_findings(gpuarr_context *ctx, gpuarr_backend *backend, gpuarr_finding *findings)
{
    if (backend != ctx->host.backend && gpuarr_cl_is_forked())
        return false;
    const gpuarr_ledger *ledger = &backend->ledger;
    const size_t bytes = (size_t)ledger->used * sizeof *findings;
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_status status = backend->ops->read(backend, ledger->memory, 0, findings, bytes);
    if (status != GPUARR_OK) {
        gpuarr_check_after_failure(ctx, backend);
        status = backend->ops->read(backend, ledger->memory, 0, findings, bytes);
    }
    gpuarr_restore_error(&before);
    return status == GPUARR_OK;
}

static void read_ledger(gpuarr_context *ctx, gpuarr_backend *backend)
{
    gpuarr_finding findings[MOST_OPEN];
    const bool is_read = fetch_findings(ctx, backend, findings);
    for (gpuarr_doubt *doubt = ctx->doubts.first; doubt; doubt = doubt->next) {
        if (doubt->backend == backend) {
            doubt->backend = NULL;
            doubt->is_lost = !is_read;
            doubt->finding = is_read ? findings[doubt->entry] : (gpuarr_finding){.is_found = true};
            backend->ledger.is_blank &= !doubt->finding.is_found;
        }
    }
    backend->ledger.used = 0;
}

/* Settles those up to `last`, or all for NULL, and any more that need no other ledger. */
static void settle(gpuarr_context *ctx, const gpuarr_doubt *last)
{
    gpuarr_doubts *all = &ctx->doubts;
    while (all->first && (!all->first->backend || !last || last->is_open)) {
        if (all->first->backend)
            read_ledger(ctx, all->first->backend);
        settle_first(all);
    }
}

/* The list has the only reference. NULL and an error if memory runs out. */
static gpuarr_doubt *open_doubt(gpuarr_doubts *all, gpuarr_doubt *a, gpuarr_doubt *b, int bounds)
{
    gpuarr_doubt *doubt = gpuarr_malloc(sizeof *doubt + (size_t)bounds * sizeof(gpuarr_bound));
    if (!doubt)
        return NULL;
    *doubt = (gpuarr_doubt){
        .references = 1, .serial = all->made++, .is_open = true, .parents = {retain(a), retain(b)}};
    *(all->first ? &all->last->next : &all->first) = doubt;
    all->last = doubt;
    all->open++;
    return doubt;
}

static bool covers(const gpuarr_doubt *a, const gpuarr_doubt *b)
{
    return !b || a == b || (a && a->is_open && (a->parents[0] == b || a->parents[1] == b));
}

/* The union of the doubts about some of the inputs, a bit for each. It is not a new reference. */
static gpuarr_status unite(gpuarr_doubts *all, const gpuarr_work *work, uint32_t inputs,
                           gpuarr_doubt **united)
{
    gpuarr_doubt *a = NULL;
    for (int i = 0; i < work->input_count; i++) {
        gpuarr_doubt *b =
            inputs >> i & 1 && work->inputs[i] ? standing(work->inputs[i]->doubt) : NULL;
        if (covers(b, a))
            a = b;
        else if (!covers(a, b) && !(a = open_doubt(all, a, b, 0)))
            return gpuarr_failure();
    }
    *united = a;
    return GPUARR_OK;
}

/* Unrelated results may share a kernel, and must not share their doubts. */
static uint32_t inputs_behind(const gpuarr_program *program, int output)
{
    uint32_t behind[GPUARR_MAX_STEPS] = {0};
    const int last = program->outputs[output].step;
    for (int i = 0; i <= last; i++) {
        const gpuarr_step step = program->steps[i];
        behind[i] = step.op == GPUARR_OP_LOAD ? UINT32_C(1) << step.args[0] : 0;
        if (step.op == GPUARR_OP_FOLD)
            behind[i] = behind[program->outputs[step.args[0]].step];
        for (int k = 0; k < gpuarr_step_arity(program, step); k++)
            behind[i] |= behind[step.args[k]];
    }
    return behind[last];
}

/* A ledger lasts until its back end is trimmed, and is no part of what arrays hold in the pool. */
static gpuarr_status prepare_ledger(gpuarr_backend *backend)
{
    static const gpuarr_finding blanks[MOST_OPEN];
    gpuarr_ledger *ledger = &backend->ledger;
    if (!ledger->memory)
        ledger->memory = backend->pool.allocate(backend->pool.owner, LEDGER_BYTES);
    if (!ledger->memory)
        return gpuarr_failure();
    if (!ledger->is_blank)
        GPUARR_TRY(backend->ops->write(backend, ledger->memory, blanks, LEDGER_BYTES));
    ledger->is_blank = true;
    return GPUARR_OK;
}

static gpuarr_status add_check(gpuarr_device *device, const gpuarr_work *work, gpuarr_doubt **doubt)
{
    const int bounds = work->indexing ? work->indexing->count : 0;
    gpuarr_backend *backend = device->backend;
    GPUARR_TRY(prepare_ledger(backend));
    gpuarr_doubt *check = *doubt = open_doubt(&device->ctx->doubts, *doubt, NULL, bounds);
    if (!check)
        return gpuarr_failure();
    check->backend = backend;
    check->entry = backend->ledger.used++;
    check->operation = work->name;
    for (int k = 0; k < bounds; k++)
        check->bounds[k] = work->indexing->indexers[k].bound;
    if (work->decomposition)
        check->decomposition = *work->decomposition;
    return GPUARR_OK;
}

gpuarr_status gpuarr_raise_doubts(gpuarr_device *device, const gpuarr_work *work)
{
    const bool checks =
        work->decomposition || (work->indexing && !gpuarr_indexing_has_bins(work->indexing));
    gpuarr_withdraw_doubts(work);
    if (device->ctx->doubts.open >= MOST_OPEN)
        settle(device->ctx, NULL);
    for (int k = 0; k < work->output_count; k++) {
        const uint32_t inputs =
            work->program && work->output_count > 1 ? inputs_behind(work->program, k) : UINT32_MAX;
        gpuarr_doubt *doubt = NULL;
        if (unite(&device->ctx->doubts, work, inputs, &doubt) != GPUARR_OK ||
            (checks && add_check(device, work, &doubt) != GPUARR_OK)) {
            gpuarr_withdraw_doubts(work);
            return gpuarr_failure();
        }
        work->outputs[k]->doubt = retain(doubt);
    }
    return GPUARR_OK;
}

void gpuarr_withdraw_doubts(const gpuarr_work *work)
{
    for (int k = 0; k < work->output_count; k++) {
        gpuarr_doubt_release(work->outputs[k]->doubt);
        work->outputs[k]->doubt = NULL;
    }
}

static gpuarr_status explain_flaws(const gpuarr_doubt *check)
{
    gpuarr_flaws flaws;
    _Static_assert(sizeof flaws == sizeof check->finding, "both are entries of a ledger");
    memcpy(&flaws, &check->finding, sizeof flaws);
    return gpuarr_explain_flaws(&check->decomposition, &flaws);
}

static gpuarr_status explain(const gpuarr_doubt *check)
{
    const bool has_flaws = check->decomposition.operation != NULL;
    if (check->is_lost)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "%s: the %s went unchecked, since %s",
                           check->operation, has_flaws ? "matrices" : "indices",
                           gpuarr_cl_is_forked() ? "their device cannot be used after a fork"
                                                 : "their device failed");
    if (has_flaws)
        return explain_flaws(check);
    const gpuarr_bound *bound = &check->bounds[check->finding.indexer];
    const uint64_t bits = (uint64_t)check->finding.high << 32 | check->finding.low;
    const bool is_negative = gpuarr_dtypes[bound->dtype].kind == GPUARR_KIND_SIGNED && bits >> 63;
    char axis[32] = "an array of size";
    if (bound->axis >= 0)
        snprintf(axis, sizeof axis, "axis %d, of extent", bound->axis);
    return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                       "%s: index %s%" PRIu64 " is out of range for %s %" PRId64, check->operation,
                       is_negative ? "-" : "", is_negative ? -bits : bits, axis, bound->extent);
}

/* Drops a check from those that are yet to be reported, or all of them for NULL. */
static void strike_off(gpuarr_doubts *all, const gpuarr_doubt *check)
{
    int kept = 0;
    for (int i = 0; i < all->unreported_count; i++) {
        if (check && all->unreported[i] != check)
            all->unreported[kept++] = all->unreported[i];
        else
            gpuarr_doubt_release(all->unreported[i]);
    }
    all->unreported_count = kept;
}

gpuarr_status gpuarr_vouch_for(gpuarr_context *ctx, const gpuarr_storage *storage)
{
    const gpuarr_doubt *doubt = storage->doubt;
    if (!doubt || storage->absence)
        return GPUARR_OK;
    if (doubt->is_open)
        settle(ctx, doubt);
    if (!doubt->cause || storage->absence)
        return GPUARR_OK;
    const gpuarr_status status = explain(doubt->cause);
    strike_off(&ctx->doubts, doubt->cause);
    return status;
}

gpuarr_status gpuarr_report_doubts(gpuarr_context *ctx)
{
    settle(ctx, NULL);
    gpuarr_doubts *all = &ctx->doubts;
    const gpuarr_status status = all->unreported_count ? explain(all->unreported[0]) : GPUARR_OK;
    strike_off(all, NULL);
    return status;
}

static void close_ledger(gpuarr_backend *backend)
{
    if (backend && backend->ledger.memory) {
        backend->pool.release(backend->ledger.memory);
        backend->ledger = (gpuarr_ledger){0};
    }
}

void gpuarr_trim_ledger(gpuarr_context *ctx, gpuarr_backend *backend)
{
    if (backend->ledger.used > 0)
        settle(ctx, NULL);
    close_ledger(backend);
}

void gpuarr_forget_doubts(gpuarr_context *ctx)
{
    while (ctx->doubts.first)
        settle_first(&ctx->doubts);
    strike_off(&ctx->doubts, NULL);
    for (int i = 0; i < ctx->device_count; i++)
        close_ledger(ctx->devices[i].backend);
    close_ledger(ctx->host.backend);
}
