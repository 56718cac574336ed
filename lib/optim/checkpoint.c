/* A checkpoint is one file, so that a rename replaces all of it. It holds these .npy arrays:
 *
 *     int64 (6,)     the heading: see `heading`
 *     float64 (6,)   the hyperparameters, in the order of their enum
 *     the parameters
 *     the moments of the first parameter, those of the second, and so on
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "io/npy.h"
#include "optim/optimizer.h"

static const char SAVE[] = "save_checkpoint";
static const char LOAD[] = "load_checkpoint";

#define SIGNATURE INT64_C(0x6b63727261757067) /* "gpuarrck", if it is little-endian */

enum {
    VERSION = 1,
    HEADING_WORDS = 6,
    PREFACES = 2 /* arrays before the parameters */
};

/* Every version is to begin with the first two. */
typedef struct heading {
    int64_t signature, version;
    int64_t descent, steps;
    int64_t count, moments; /* of parameters, and for each of them */
} heading;

_Static_assert(sizeof(heading) == HEADING_WORDS * sizeof(int64_t), "a heading is an array");

gpuarr_status gpuarr_save_checkpoint(const gpuarr_optimizer *optimizer, int count,
                                     gpuarr *const *parameters, const char *path)
{
    if (!optimizer)
        return gpuarr_pass_error(SAVE);
    GPUARR_TRY(gpuarr_check_parameters(SAVE, count, parameters, false));
    GPUARR_TRY(gpuarr_check_state(SAVE, optimizer, count, parameters));

    const heading head = {SIGNATURE,        VERSION, optimizer->descent,
                          optimizer->steps, count,   optimizer->moments};
    gpuarr_context *ctx = parameters[0]->node->ctx;
    gpuarr *first = gpuarr_from_host(ctx, &head, GPUARR_I64, 1, (const int64_t[]){HEADING_WORDS});
    gpuarr *second = gpuarr_from_host(ctx, optimizer->settings, GPUARR_F64, 1,
                                      (const int64_t[]){GPUARR_HYPERPARAMETER_COUNT});
    const int total = PREFACES + count * (1 + optimizer->moments);
    const gpuarr **arrays = gpuarr_calloc((size_t)total, sizeof(const gpuarr *));
    gpuarr_status status = first && second && arrays ? GPUARR_OK : gpuarr_blame(SAVE);
    if (status == GPUARR_OK) {
        arrays[0] = first;
        arrays[1] = second;
        for (int i = 0; i < total - PREFACES; i++)
            arrays[PREFACES + i] = i < count ? parameters[i] : optimizer->state[i - count];
        status = gpuarr_npy_save(SAVE, path, total, arrays);
    }
    free(arrays);
    gpuarr_free(second);
    gpuarr_free(first);
    return status;
}

/* The arrays that it reads belong to a scope of the caller's. */
typedef struct reader {
    gpuarr_npy_input in;
    gpuarr_context *ctx;
} reader;

static gpuarr_status damaged(const reader *r, const char *part)
{
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: the checkpoint has damaged %s", r->in.subject,
                       part);
}

static gpuarr_status read_heading(reader *r, heading *head)
{
    const gpuarr *words = gpuarr_npy_read(r->ctx, &r->in);
    if (!words)
        return gpuarr_failure();
    const bool are_words = gpuarr_dtype_of(words) == GPUARR_I64 && gpuarr_ndim(words) == 1;
    if (are_words && gpuarr_to_host(gpuarr_slice_axis(words, 0, 0, HEADING_WORDS, 1), head,
                                    sizeof *head) != GPUARR_OK)
        return gpuarr_blame(LOAD);
    if (head->signature != SIGNATURE)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT,
                           "%s: this is an array of %s with shape %s, not a checkpoint",
                           r->in.subject, gpuarr_dtypes[gpuarr_dtype_of(words)].name,
                           GPUARR_SHAPE_OF(words->node));
    if (head->version != VERSION)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT,
                           "%s: the checkpoint is of version %" PRId64 "; gpuarr reads version %d",
                           r->in.subject, head->version, VERSION);
    const bool is_good =
        gpuarr_size(words) == HEADING_WORDS && head->descent >= 0 &&
        head->descent < GPUARR_DESCENT_COUNT && head->steps >= 0 && head->steps < INT64_MAX / 2 &&
        (head->moments == 0 || head->moments == gpuarr_descent_methods[head->descent].moments);
    return is_good ? GPUARR_OK : damaged(r, "numbers in its heading");
}

static gpuarr_optimizer *read_settings(reader *r, const heading *head)
{
    double settings[GPUARR_HYPERPARAMETER_COUNT];
    const gpuarr *values = gpuarr_npy_read(r->ctx, &r->in);
    if (!values)
        return NULL;
    if (gpuarr_dtype_of(values) != GPUARR_F64 || gpuarr_nbytes(values) != sizeof settings) {
        damaged(r, "hyperparameters");
        return NULL;
    }
    if (gpuarr_to_host(values, settings, sizeof settings) != GPUARR_OK) {
        gpuarr_blame(LOAD);
        return NULL;
    }
    gpuarr_optimizer *optimizer =
        gpuarr_optimizer_new(r->in.subject, (gpuarr_descent)head->descent, settings);
    if (optimizer)
        optimizer->steps = head->steps;
    else if (gpuarr_failure() == GPUARR_ERROR_ARGUMENT)
        gpuarr_set_error(GPUARR_ERROR_FORMAT, "%s", gpuarr_last_error());
    return optimizer;
}

/* The next array, which is to replace `old`: parameter `i`, or some part of it. */
static const gpuarr *read_like(reader *r, const gpuarr *old, const char *part, int i)
{
    const gpuarr *saved = gpuarr_npy_read(r->ctx, &r->in);
    if (!saved)
        return NULL;
    const gpuarr_node *a = saved->node;
    const gpuarr_node *b = old->node;
    const bool fits = gpuarr_shape_equal(a->rank, a->shape, b->rank, b->shape);
    if (fits && a->dtype == b->dtype)
        return saved;
    return GPUARR_FAIL_NULL(fits ? GPUARR_ERROR_TYPE : GPUARR_ERROR_SHAPE,
                            "%s: %sparameter %d was saved as %s of shape %s, not %s of shape %s",
                            r->in.subject, part, i, gpuarr_dtypes[a->dtype].name,
                            GPUARR_SHAPE_OF(a), gpuarr_dtypes[b->dtype].name, GPUARR_SHAPE_OF(b));
}

static gpuarr_status read_moments(reader *r, gpuarr_optimizer *optimizer, int count,
                                  gpuarr *const *parameters)
{
    GPUARR_TRY(gpuarr_optimizer_start(LOAD, optimizer, count, parameters));
    for (int i = 0; i < count * optimizer->moments; i++) {
        const gpuarr *saved =
            read_like(r, optimizer->state[i], "a moment of ", i / optimizer->moments);
        if (!saved)
            return gpuarr_failure();
        gpuarr_write_handle(optimizer->state[i], saved->node);
    }
    return GPUARR_OK;
}

/* A heading that had lost its count of moments would otherwise resume without them. */
static gpuarr_status read_end(const reader *r)
{
    char next = 0;
    if (gpuarr_file_read(r->in.fd, &next, sizeof next) <= 0)
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT,
                       "%s: the checkpoint is damaged: it holds more than its heading says",
                       r->in.subject);
}

/* Leaves the saved parameters in `values`. */
static gpuarr_optimizer *read_checkpoint(reader *r, int count, gpuarr *const *parameters,
                                         const gpuarr **values)
{
    heading head = {0};
    if (read_heading(r, &head) != GPUARR_OK)
        return NULL;
    if (head.count != count)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE,
                                "%s: the checkpoint has %" PRId64 " parameters, not %d",
                                r->in.subject, head.count, count);
    gpuarr_optimizer *optimizer = read_settings(r, &head);
    bool is_good = optimizer != NULL;
    for (int i = 0; is_good && i < count; i++)
        is_good = (values[i] = read_like(r, parameters[i], "", i)) != NULL;
    if (is_good && head.moments > 0)
        is_good = read_moments(r, optimizer, count, parameters) == GPUARR_OK;
    if (is_good && read_end(r) == GPUARR_OK)
        return optimizer;
    gpuarr_optimizer_free(optimizer);
    return NULL;
}

gpuarr_optimizer *gpuarr_load_checkpoint(int count, gpuarr *const *parameters, const char *path)
{
    reader r;
    if (gpuarr_check_parameters(LOAD, count, parameters, true) != GPUARR_OK ||
        gpuarr_npy_open(&r.in, LOAD, path) != GPUARR_OK)
        return NULL;
    r.ctx = parameters[0]->node->ctx;

    const gpuarr **values = gpuarr_calloc((size_t)count, sizeof(const gpuarr *));
    gpuarr_scope *scope = values ? gpuarr_scope_begin() : NULL;
    gpuarr_optimizer *optimizer = scope ? read_checkpoint(&r, count, parameters, values) : NULL;
    for (int i = 0; optimizer && i < count; i++)
        gpuarr_write_handle(parameters[i], values[i]->node);
    if (scope)
        gpuarr_scope_end(scope, NULL);
    else
        gpuarr_blame(LOAD);
    free(values);
    close(r.in.fd);
    return optimizer;
}
