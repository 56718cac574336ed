/* A thread's tapes, and what they write down. */
#include "autodiff/tape.h"

#include <stdalign.h>
#include <string.h>

#include "autodiff/node_rules.h"

static _Thread_local gpuarr_tape *tapes;

/* No stamp is used twice, so an old one on a node misleads no tape. */
static int64_t new_stamps(int count)
{
    static _Atomic int64_t next = 1;
    return atomic_fetch_add_explicit(&next, count, memory_order_relaxed);
}

static bool is_recording(const gpuarr_tape *tape)
{
    return tape->pauses == 0 && tape->passes == 0;
}

/* How many values have a lower stamp. */
static int count_before(const gpuarr_tape *tape, int64_t stamp)
{
    int low = 0, high = tape->values.count;
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (tape->values.items[middle].stamp < stamp)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int gpuarr_tape_find(const gpuarr_tape *tape, int64_t stamp)
{
    const int place = stamp ? count_before(tape, stamp) : tape->values.count;
    if (place == tape->values.count || tape->values.items[place].stamp != stamp)
        return -1;
    const int64_t same_as = tape->values.items[place].same_as;
    return same_as ? count_before(tape, same_as) : place;
}

static bool has(const gpuarr_tape *tape, const gpuarr_node *node)
{
    return gpuarr_tape_find(tape, node->stamp) >= 0;
}

/* Entries */

static bool is_transposed(const gpuarr_node *node)
{
    const int64_t *end = node->shape + 2 * (ptrdiff_t)node->rank; /* of a view's strides */
    return node->kind == GPUARR_NODE_VIEW && node->rank >= 2 && end[-2] == 1 && end[-1] > 1;
}

/* An entry that has no rule, keeps nothing, and leads nowhere. */
static gpuarr_entry *new_entry(const gpuarr_event *event)
{
    size_t extents = 0;
    for (int k = 0; k < event->output_count; k++)
        extents += event->outputs[k] ? (size_t)event->outputs[k]->rank : 0;
    const size_t ports = (size_t)event->input_count + (size_t)event->output_count;
    const size_t head =
        sizeof(gpuarr_entry) + ports * sizeof(gpuarr_port) + extents * sizeof(int64_t);
    const size_t details_at = head + -head % alignof(max_align_t);
    const size_t name_at = details_at + event->detail_bytes;
    const size_t name_bytes = event->name ? strlen(event->name) + 1 : 0;
    gpuarr_entry *entry = gpuarr_malloc(name_at + name_bytes);
    if (!entry)
        return NULL;

    *entry = (gpuarr_entry){.input_count = event->input_count, .output_count = event->output_count};
    if (event->detail_bytes > 0)
        entry->details = memcpy((char *)entry + details_at, event->details, event->detail_bytes);
    if (event->name)
        entry->name = memcpy((char *)entry + name_at, event->name, name_bytes);
    memset(entry->ports, 0, ports * sizeof(gpuarr_port));
    int64_t *shape = (int64_t *)(entry->ports + ports);
    for (int k = 0; k < event->output_count; k++) {
        const gpuarr_node *node = event->outputs[k];
        if (!node)
            continue;
        entry->ports[event->input_count + k].form =
            (gpuarr_form){node->dtype, node->rank, shape, is_transposed(node)};
        for (int axis = 0; axis < node->rank; axis++)
            *shape++ = node->shape[axis];
    }
    return entry;
}

static void free_entry(gpuarr_entry *entry)
{
    for (int i = 0; i < entry->input_count + entry->output_count; i++)
        gpuarr_node_release(entry->ports[i].kept);
    free(entry);
}

/* Lists an event's outputs under `stamp` and those after it. NULL and an error on failure. */
static gpuarr_entry *add_entry(gpuarr_tape *tape, const gpuarr_event *event, int64_t stamp)
{
    const int count = event->output_count;
    gpuarr_entry *entry = GPUARR_LIST_RESERVE(tape->values, count) ? new_entry(event) : NULL;
    if (!entry)
        return NULL;
    const int place = count_before(tape, stamp);
    gpuarr_taped *values = tape->values.items + place;
    memmove(values + count, values, (size_t)(tape->values.count - place) * sizeof *values);
    tape->values.count += count;
    for (int k = 0; k < count; k++)
        values[k] = (gpuarr_taped){stamp + k, entry, k, 0};
    return entry;
}

/* Recording */

/* Integers have no gradients. But nothing is known of a routine, which may hold anything. */
static bool carries(const gpuarr_event *event, const gpuarr_node *node)
{
    return node && node->size > 0 &&
           (gpuarr_is_inexact(node->dtype) || event->kind == GPUARR_EVENT_ROUTINE);
}

static bool flows(const gpuarr_tape *tape, const gpuarr_event *event, int input)
{
    return carries(event, event->inputs[input]) && has(tape, event->inputs[input]);
}

static bool concerns(const gpuarr_tape *tape, const gpuarr_event *event)
{
    for (int i = 0; is_recording(tape) && i < event->input_count; i++)
        if (flows(tape, event, i))
            return true;
    return false;
}

/* A reference to a node, if it is needed in one of its `roles`. */
static gpuarr_node *keep_if(unsigned needs, unsigned roles, gpuarr_node *node)
{
    roles |= node && (gpuarr_is_integer(node->dtype) || node->dtype == GPUARR_BOOL)
                 ? GPUARR_NEEDS_INTEGERS
                 : 0;
    return node && needs & roles ? gpuarr_node_retain(node) : NULL;
}

/* Gives an entry its rule, the inputs that the gradient flows to, and what the rule will read. */
static void fill_in(gpuarr_entry *entry, const gpuarr_tape *tape, const gpuarr_event *event)
{
    for (int k = 0; k < event->output_count; k++)
        entry->is_complex |= event->outputs[k] && gpuarr_is_complex(event->outputs[k]->dtype);
    entry->derivative = entry->is_complex ? NULL : gpuarr_derivative_of(event);
    unsigned needs = 0;
    for (int i = 0; i < event->input_count; i++) {
        const unsigned own = entry->derivative ? entry->derivative->needs[gpuarr_least(i, 2)] : 0;
        if (own != GPUARR_IS_FLAT && flows(tape, event, i)) {
            entry->ports[i].stamp = event->inputs[i]->stamp;
            needs |= own;
        }
    }
    gpuarr_port *port = entry->ports;
    for (int i = 0; i < event->input_count; i++)
        port++->kept =
            keep_if(needs, (unsigned)GPUARR_NEEDS_FIRST << gpuarr_least(i, 2), event->inputs[i]);
    for (int k = 0; k < event->output_count; k++)
        port++->kept = keep_if(needs, GPUARR_NEEDS_OUTPUTS, event->outputs[k]);
}

static void record_on_all(const gpuarr_event *event)
{
    int64_t stamp = 0;
    for (gpuarr_tape *tape = tapes; tape; tape = tape->next) {
        if (!concerns(tape, event))
            continue;
        stamp = stamp ? stamp : new_stamps(event->output_count);
        gpuarr_entry *entry = add_entry(tape, event, stamp);
        if (entry)
            fill_in(entry, tape, event);
        tape->has_gaps |= !entry;
    }
    /* This supersedes what was said of a routine as it got its operands. */
    for (int k = 0; k < event->output_count; k++)
        if (carries(event, event->outputs[k]))
            event->outputs[k]->stamp = stamp ? stamp + k : 0;
}

static gpuarr_node_details details_of(const gpuarr_node *node)
{
    if (node->kind == GPUARR_NODE_MAP)
        return (gpuarr_node_details){.op = node->op, .working = node->working};
    return (gpuarr_node_details){
        .reduction = node->reduction, .axes = node->axes, .divisor = node->divisor};
}

static void record(const gpuarr_event *event)
{
    bool carries_any = false;
    for (int k = 0; k < event->output_count; k++)
        carries_any |= carries(event, event->outputs[k]);
    if (!carries_any)
        return;
    gpuarr_event whole = *event;
    gpuarr_node_details details;
    if (event->kind == GPUARR_EVENT_NODE) {
        details = details_of(event->outputs[0]);
        whole.details = &details;
        whole.detail_bytes = sizeof details;
    }
    record_on_all(&whole);
}

static void name_entries(const char *operation)
{
    for (gpuarr_tape *tape = tapes; tape; tape = tape->next) {
        for (; tape->unnamed < tape->values.count; tape->unnamed++) {
            gpuarr_entry *entry = tape->values.items[tape->unnamed].entry;
            entry->name = entry->name ? entry->name : operation;
        }
    }
}

static void lose_event(void)
{
    for (gpuarr_tape *tape = tapes; tape; tape = tape->next)
        tape->has_gaps |= is_recording(tape);
}

static void see_empty(void)
{
    for (gpuarr_tape *tape = tapes; tape; tape = tape->next)
        tape->has_seen_empty |= is_recording(tape);
}

static bool is_followed(const gpuarr_node *node)
{
    for (const gpuarr_tape *tape = tapes; tape; tape = tape->next)
        if (is_recording(tape) && has(tape, node))
            return true;
    return false;
}

int gpuarr_recording_tapes(void)
{
    int count = 0;
    for (const gpuarr_tape *tape = tapes; tape; tape = tape->next)
        count += is_recording(tape);
    return count;
}

/* Watching */

/* Lists a stamped node as a value that comes from no other. */
static bool add_source(gpuarr_tape *tape, gpuarr_node *node)
{
    return add_entry(tape, &(gpuarr_event){.output_count = 1, .outputs = &node}, node->stamp);
}

/* Lets an alias with the newest stamp stand for a node, on each tape that has that. */
static bool add_synonyms(gpuarr_node *alias, const gpuarr_node *node)
{
    for (gpuarr_tape *tape = tapes; tape; tape = tape->next) {
        const int place = gpuarr_tape_find(tape, node->stamp);
        if (place < 0)
            continue;
        if (!add_source(tape, alias))
            return false;
        tape->values.items[tape->values.count - 1].same_as = tape->values.items[place].stamp;
    }
    return true;
}

/* A value that other handles have too is given a node of its own. So two parameters that start
 * alike stay two, and no stamp is written where another thread could read it. To the tapes that
 * have the value already, the two nodes stay one. */
static gpuarr_status watch(gpuarr_tape *tape, gpuarr *a)
{
    gpuarr_node *node = a->node;
    tape->has_seen_empty |= node->size == 0;
    if (node->size == 0 || has(tape, node))
        return GPUARR_OK;
    if (gpuarr_is_stampable(node)) {
        node->stamp = node->stamp ? node->stamp : new_stamps(1);
        return add_source(tape, node) ? GPUARR_OK : gpuarr_failure();
    }
    gpuarr_node *alias = gpuarr_node_alias(node);
    if (!alias)
        return gpuarr_failure();
    alias->stamp = new_stamps(1);
    const bool is_listed = add_synonyms(alias, node) && add_source(tape, alias);
    a->node = is_listed ? alias : node;
    gpuarr_node_release(is_listed ? node : alias);
    return is_listed ? GPUARR_OK : gpuarr_failure();
}

gpuarr_status gpuarr_share_gradient(gpuarr *gradient, const gpuarr *x)
{
    for (gpuarr_tape *tape = tapes; tape; tape = tape->next)
        if (is_recording(tape) && has(tape, x->node))
            GPUARR_TRY(watch(tape, gradient));
    return GPUARR_OK;
}

/* The public calls */

gpuarr_status gpuarr_check_tape(const char *operation, const gpuarr_tape *tape)
{
    if (!tape)
        return gpuarr_pass_error(operation);
    for (const gpuarr_tape *open = tapes; open; open = open->next)
        if (open == tape)
            return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the tape is not open on this thread", operation);
}

static gpuarr_status check_idle(const char *operation, const gpuarr_tape *tape)
{
    GPUARR_TRY(gpuarr_check_tape(operation, tape));
    if (tape->passes > 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: a rule cannot change the tape that runs it",
                           operation);
    return GPUARR_OK;
}

gpuarr_tape *gpuarr_tape_begin(void)
{
    static const gpuarr_recorder recorder = {record, name_entries, lose_event, see_empty,
                                             is_followed};
    gpuarr_tape *tape = gpuarr_malloc(sizeof *tape);
    if (!tape)
        return (gpuarr_blame("tape_begin"), NULL);
    tape->next = tapes;
    tape->pauses = tape->passes = tape->unnamed = 0;
    tape->has_gaps = tape->has_seen_empty = false;
    GPUARR_LIST_INIT(tape->values);
    tapes = tape;
    gpuarr_set_recorder(&recorder);
    return tape;
}

gpuarr_status gpuarr_tape_end(gpuarr_tape *tape)
{
    if (!tape)
        return GPUARR_OK;
    GPUARR_TRY(check_idle("tape_end", tape));
    gpuarr_tape **link = &tapes;
    while (*link != tape)
        link = &(*link)->next;
    *link = tape->next;
    if (!tapes)
        gpuarr_set_recorder(NULL);
    for (int i = 0; i < tape->values.count; i++)
        if (tape->values.items[i].output == 0)
            free_entry(tape->values.items[i].entry);
    GPUARR_LIST_FREE(tape->values);
    free(tape);
    return GPUARR_OK;
}

gpuarr_status gpuarr_tape_watch(gpuarr_tape *tape, gpuarr *a)
{
    const char *operation = "tape_watch";
    if (!a)
        return gpuarr_pass_error(operation);
    GPUARR_TRY(check_idle(operation, tape));
    if (!gpuarr_is_float(a->node->dtype))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                           "%s: only real floating-point arrays have gradients, not one of %s",
                           operation, gpuarr_dtypes[a->node->dtype].name);
    if (a->mapped)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the array is mapped", operation);
    return watch(tape, a) == GPUARR_OK ? GPUARR_OK : gpuarr_blame(operation);
}

gpuarr_status gpuarr_tape_pause(gpuarr_tape *tape)
{
    GPUARR_TRY(gpuarr_check_tape("tape_pause", tape));
    tape->pauses++;
    return GPUARR_OK;
}

gpuarr_status gpuarr_tape_resume(gpuarr_tape *tape)
{
    GPUARR_TRY(gpuarr_check_tape("tape_resume", tape));
    if (tape->pauses == 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "tape_resume: the tape is not paused");
    tape->pauses--;
    return GPUARR_OK;
}
