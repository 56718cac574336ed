/* The backward pass. It computes nothing: it goes back along a tape, and each rule builds lazy
 * nodes on the gradients of its outputs. */
#include "autodiff/node_rules.h"
#include "autodiff/tape.h"
#include "ops/several.h"

/* What a pass knows of one of the tape's values. */
typedef struct tally {
    gpuarr_node *sum; /* of its gradient so far, in any shape with as many elements; or NULL */
    bool is_asked;
    bool matters; /* it is asked for, or follows from a value that is */
} tally;

typedef struct pass {
    gpuarr_tape *tape;
    gpuarr_context *ctx;
    tally *tallies; /* one for each value */
} pass;

/* Gradients in their inputs' forms */

/* Undoes a broadcast from `form`. The sum is taken in the wider of the two types. */
static const gpuarr *sum_to(const gpuarr *g, const gpuarr_form *form, gpuarr_dtype dtype)
{
    const gpuarr_node *node = g->node;
    const int added = node->rank - form->rank;
    int axes[GPUARR_MAX_DIMS];
    int count = 0;
    for (int axis = 0; axis < node->rank; axis++)
        if (node->shape[axis] != (axis < added ? 1 : form->shape[axis - added]))
            axes[count++] = axis;
    if (count > 0)
        g = gpuarr_sum_axes(gpuarr_as(g, gpuarr_promote(node->dtype, dtype)), count, axes, false);
    return gpuarr_as(gpuarr_shaped_as(g, form), dtype);
}

/* What a rule gave, as the gradient of an input. A user's rule may give anything. */
static const gpuarr *conform(const pass *p, const gpuarr *g, const gpuarr_form *form)
{
    const gpuarr_node *node = g->node;
    const gpuarr_dtype dtype = gpuarr_computing_dtype(form->dtype);
    if (node->ctx && node->ctx != p->ctx)
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "its gradient belongs to another context");
    if (gpuarr_is_complex(node->dtype))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_TYPE, "its gradient is of %s, which is not real",
                                gpuarr_dtypes[node->dtype].name);
    if (gpuarr_shape_broadcasts_to(form->rank, form->shape, node->rank, node->shape))
        return sum_to(g, form, dtype);
    if (gpuarr_shape_broadcasts_to(node->rank, node->shape, form->rank, form->shape))
        return gpuarr_broadcast_to(gpuarr_as(g, dtype), form->rank, form->shape);
    return GPUARR_FAIL_NULL(GPUARR_ERROR_SHAPE, "it has shape %s, but its gradient has %s",
                            GPUARR_SHAPE_OF(form), GPUARR_SHAPE_OF(node));
}

static gpuarr_status set_sum(tally *value, const gpuarr *sum)
{
    if (!sum)
        return gpuarr_failure();
    gpuarr_node *old = value->sum;
    value->sum = gpuarr_node_retain(sum->node);
    gpuarr_node_release(old);
    return GPUARR_OK;
}

/* A new handle, or NULL for NULL. */
static gpuarr *handle_to(gpuarr_node *node)
{
    return node ? gpuarr_result("grad", gpuarr_node_retain(node)) : NULL;
}

/* The gradient of a value that has one. */
static const gpuarr *sum_at(const pass *p, int place)
{
    return gpuarr_shaped_as(handle_to(p->tallies[place].sum), gpuarr_tape_form(p->tape, place));
}

static gpuarr_status add_gradient(const pass *p, int place, const gpuarr *g)
{
    g = conform(p, g, gpuarr_tape_form(p->tape, place));
    tally *value = &p->tallies[place];
    return set_sum(value, value->sum ? gpuarr_add(sum_at(p, place), g) : g);
}

/* One entry */

/* Finds where each input whose gradient is wanted is, or else -1. Returns whether there are any. */
static bool find_wanted(const pass *p, const gpuarr_entry *entry, int *places)
{
    bool any = false;
    for (int i = 0; i < entry->input_count; i++) {
        const int place = gpuarr_tape_find(p->tape, entry->ports[i].stamp);
        places[i] = place >= 0 && p->tallies[place].matters ? place : -1;
        any |= places[i] >= 0;
    }
    return any;
}

/* The place of a complex input of an entry that the gradient would flow to, or -1. */
static int complex_input(const pass *p, const gpuarr_entry *entry)
{
    int places[GPUARR_MOST_RECORDED];
    find_wanted(p, entry, places);
    for (int i = 0; i < entry->input_count; i++)
        if (places[i] >= 0 && gpuarr_is_complex(gpuarr_tape_form(p->tape, places[i])->dtype))
            return places[i];
    return -1;
}

/* No rule takes complex numbers. The operation to name is the one that brought them in. */
static gpuarr_status check_rule(const pass *p, const gpuarr_entry *entry)
{
    const gpuarr_entry *culprit = entry;
    for (int place = complex_input(p, entry); place >= 0; place = complex_input(p, culprit))
        culprit = p->tape->values.items[place].entry;
    if (culprit->derivative)
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "%s has no rule for its gradient%s", culprit->name,
                       culprit->is_complex ? ", as it gives complex numbers" : "");
}

/* Runs the rule of the entry whose outputs begin at `first`. Leaves handles in the scope. */
static gpuarr_status apply(const pass *p, int first, const int *places)
{
    const gpuarr_entry *entry = p->tape->values.items[first].entry;
    const gpuarr *kept[2 * GPUARR_MOST_RECORDED];
    const gpuarr *seeds[GPUARR_MOST_RECORDED];
    const gpuarr *gradients[GPUARR_MOST_RECORDED];
    const gpuarr_form *wanted[GPUARR_MOST_RECORDED];
    const bool adds = entry->derivative == &gpuarr_view_derivative;
    bool has_failed = false;
    for (int i = 0; i < entry->input_count + entry->output_count; i++) {
        kept[i] = handle_to(entry->ports[i].kept);
        has_failed |= entry->ports[i].kept && !kept[i];
    }
    for (int k = 0; k < entry->output_count; k++) {
        seeds[k] = p->tallies[first + k].sum ? sum_at(p, first + k) : NULL;
        has_failed |= p->tallies[first + k].sum && !seeds[k];
    }
    for (int i = 0; i < entry->input_count; i++) {
        wanted[i] = places[i] >= 0 ? gpuarr_tape_form(p->tape, places[i]) : NULL;
        gpuarr_node *so_far = adds ? p->tallies[places[i]].sum : NULL;
        gradients[i] = handle_to(so_far);
        has_failed |= so_far && !gradients[i];
    }
    if (has_failed)
        return gpuarr_failure();

    const gpuarr_backward step = {p->ctx,
                                  entry->details,
                                  entry->input_count,
                                  entry->output_count,
                                  kept,
                                  kept + entry->input_count,
                                  seeds,
                                  wanted};
    entry->derivative->apply(&step, gradients);
    for (int i = 0; i < entry->input_count; i++) {
        if (places[i] < 0)
            continue;
        const gpuarr_status status = !gradients[i] ? gpuarr_failure()
                                     : adds        ? set_sum(&p->tallies[places[i]], gradients[i])
                                                   : add_gradient(p, places[i], gradients[i]);
        if (status != GPUARR_OK)
            return GPUARR_FAIL(status, "input %d of %s: %s", i + 1, entry->name,
                               gpuarr_last_error());
    }
    return GPUARR_OK;
}

/* Passes the gradients of an entry's outputs on to its inputs, and lets go of them. */
static gpuarr_status pass_back(const pass *p, int first)
{
    const gpuarr_entry *entry = p->tape->values.items[first].entry;
    tally *outputs = p->tallies + first;
    bool is_reached = false;
    for (int k = 0; k < entry->output_count; k++)
        is_reached |= outputs[k].sum != NULL;
    int places[GPUARR_MOST_RECORDED];
    if (!is_reached || !find_wanted(p, entry, places))
        return GPUARR_OK;
    GPUARR_TRY(check_rule(p, entry));

    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return gpuarr_failure();
    const gpuarr_status status = apply(p, first, places);
    gpuarr_scope_end(scope, NULL);
    for (int k = 0; k < entry->output_count; k++) {
        if (!outputs[k].is_asked) {
            gpuarr_node_release(outputs[k].sum);
            outputs[k].sum = NULL;
        }
    }
    return status;
}

/* The whole pass */

typedef struct request {
    const gpuarr *y, *seed; /* which is NULL for 1 */
    int count;
    const gpuarr *const *xs;
} request;

static gpuarr_status check_result(const request *r)
{
    const gpuarr_node *y = r->y->node, *seed = r->seed ? r->seed->node : NULL;
    if (!gpuarr_is_float(y->dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "the result must be real floating-point, not %s",
                           gpuarr_dtypes[y->dtype].name);
    if (!seed && y->size != 1)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "the result must have one element, but has shape %s; sum it, or give a "
                           "seed",
                           GPUARR_SHAPE_OF(y));
    if (seed && gpuarr_is_complex(seed->dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "the seed must be real, not %s",
                           gpuarr_dtypes[seed->dtype].name);
    if (seed && !gpuarr_shape_broadcasts_to(seed->rank, seed->shape, y->rank, y->shape))
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE,
                           "a seed of shape %s does not broadcast to the result's, %s",
                           GPUARR_SHAPE_OF(seed), GPUARR_SHAPE_OF(y));
    return GPUARR_OK;
}

/* Marks the values that are asked for, and finds the first. An empty array is on no tape. */
static gpuarr_status mark_asked(const pass *p, const request *r, int *first)
{
    *first = p->tape->values.count;
    for (int i = 0; i < r->count; i++) {
        const gpuarr_node *x = r->xs[i]->node;
        const int place = gpuarr_tape_find(p->tape, x->stamp);
        if (!gpuarr_is_float(x->dtype))
            return GPUARR_FAIL(GPUARR_ERROR_TYPE, "array %d must be real floating-point, not %s",
                               i + 1, gpuarr_dtypes[x->dtype].name);
        if (x->size == 0)
            continue;
        if (place < 0)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "array %d, of shape %s, is not on the tape; watch it before it is "
                               "used",
                               i + 1, GPUARR_SHAPE_OF(x));
        p->tallies[place].is_asked = p->tallies[place].matters = true;
        *first = (int)gpuarr_least(*first, place);
    }
    return GPUARR_OK;
}

/* A handle that was written after the result is meant for its old value, whose gradient is not the
 * 0 that the new one has. */
static gpuarr_status check_unwritten(const pass *p, const request *r, int last)
{
    const gpuarr_taped *values = p->tape->values.items;
    for (int i = 0; i < r->count; i++) {
        const int place = gpuarr_tape_find(p->tape, r->xs[i]->node->stamp);
        if (place > last && r->xs[i]->was_assigned && values[place].entry->input_count > 0 &&
            values[place].entry != values[last].entry)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "array %d was written after the result was computed; ask about a "
                               "gpuarr_keep of it from before the write",
                               i + 1);
    }
    return GPUARR_OK;
}

static gpuarr_status sow(const pass *p, const request *r, int place)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return gpuarr_failure();
    const gpuarr_form *form = gpuarr_tape_form(p->tape, place);
    const gpuarr *seed =
        r->seed ? r->seed
                : gpuarr_ones(p->ctx, gpuarr_computing_dtype(form->dtype), form->rank, form->shape);
    const gpuarr_status status = seed ? add_gradient(p, place, seed) : gpuarr_failure();
    gpuarr_scope_end(scope, NULL);
    return status;
}

static gpuarr_status go_back(const pass *p, const request *r)
{
    int first = 0;
    GPUARR_TRY(mark_asked(p, r, &first));
    if (first == p->tape->values.count || r->y->node->size == 0)
        return GPUARR_OK;
    const int last = gpuarr_tape_find(p->tape, r->y->node->stamp);
    /* The data may have cut the way to the result, as a mask does that selects nothing. */
    if (last < 0 && p->tape->has_seen_empty)
        return GPUARR_OK;
    if (last < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "the result is not on the tape: it does not depend on a watched array, "
                           "or was computed before the watch or during a pause");
    GPUARR_TRY(check_unwritten(p, r, last));
    const gpuarr_taped *values = p->tape->values.items;
    int places[GPUARR_MOST_RECORDED];
    for (int i = first; i <= last; i++)
        p->tallies[i].matters |= find_wanted(p, values[i].entry, places);
    GPUARR_TRY(sow(p, r, last));
    for (int i = last; i > first; i--)
        if (values[i].output == 0)
            GPUARR_TRY(pass_back(p, i));
    return GPUARR_OK;
}

static gpuarr *gradient_of(const pass *p, const gpuarr *x)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return NULL;
    const gpuarr_node *node = x->node;
    const int place = gpuarr_tape_find(p->tape, node->stamp);
    const gpuarr *g = place >= 0 && p->tallies[place].sum
                          ? gpuarr_as(sum_at(p, place), node->dtype)
                          : gpuarr_zeros(p->ctx, node->dtype, node->rank, node->shape);
    gpuarr *own = g ? handle_to(g->node) : NULL;
    return gpuarr_scope_end(scope, own && gpuarr_share_gradient(own, x) == GPUARR_OK ? own : NULL);
}

static gpuarr_status hand_over(const pass *p, const request *r, gpuarr **gradients)
{
    GPUARR_LIST(gpuarr *, 16) made;
    GPUARR_LIST_INIT(made);
    if (!GPUARR_LIST_RESERVE(made, r->count))
        return gpuarr_failure();
    for (int i = 0; i < r->count; i++)
        made.items[i] = gradient_of(p, r->xs[i]);
    const gpuarr_status status = gpuarr_hand_over(r->count, made.items, gradients);
    GPUARR_LIST_FREE(made);
    return status;
}

static gpuarr_status check_request(pass *p, const request *r, gpuarr *const *gradients)
{
    GPUARR_TRY(gpuarr_check_tape("grad", p->tape));
    if (r->count < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "grad: the count, %d, is negative", r->count);
    if (r->count > 0 && (!r->xs || !gradients))
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "grad: the list %s is NULL",
                           r->xs ? "for the gradients" : "of arrays");
    const gpuarr *three[] = {r->y, r->seed ? r->seed : r->y, r->y};
    for (int i = 0; i == 0 || i < r->count; i++) {
        three[2] = i < r->count ? r->xs[i] : r->y;
        GPUARR_TRY(gpuarr_common_context("grad", 3, three, &p->ctx));
    }
    if (p->tape->has_gaps)
        return GPUARR_FAIL(GPUARR_ERROR_MEMORY, "grad: the tape ran out of memory as it recorded");
    if (check_result(r) != GPUARR_OK || !(p->ctx = gpuarr_context_or_default(p->ctx)))
        return gpuarr_blame("grad");
    return GPUARR_OK;
}

static gpuarr_status grad(gpuarr_tape *tape, const request *r, gpuarr **gradients)
{
    pass p = {.tape = tape};
    GPUARR_TRY(check_request(&p, r, gradients));
    if (!(p.tallies = gpuarr_calloc((size_t)tape->values.count + 1, sizeof *p.tallies)))
        return gpuarr_blame("grad");
    tape->passes++;
    const bool is_good = go_back(&p, r) == GPUARR_OK && hand_over(&p, r, gradients) == GPUARR_OK;
    tape->passes--;
    for (int i = 0; i < tape->values.count; i++)
        gpuarr_node_release(p.tallies[i].sum);
    free(p.tallies);
    return is_good ? GPUARR_OK : gpuarr_blame("grad");
}

gpuarr *gpuarr_grad(gpuarr_tape *tape, const gpuarr *y, const gpuarr *x)
{
    gpuarr *gradient = NULL;
    grad(tape, &(request){y, NULL, 1, &x}, &gradient);
    return gradient;
}

gpuarr_status gpuarr_grad_many(gpuarr_tape *tape, const gpuarr *y, int count, gpuarr *const *xs,
                               gpuarr **gradients)
{
    return grad(tape, &(request){y, NULL, count, (const gpuarr *const *)xs}, gradients);
}

gpuarr_status gpuarr_grad_seeded(gpuarr_tape *tape, const gpuarr *y, const gpuarr *seed, int count,
                                 gpuarr *const *xs, gpuarr **gradients)
{
    const request r = {y, seed, count, (const gpuarr *const *)xs};
    return seed ? grad(tape, &r, gradients) : gpuarr_pass_error("grad");
}
