/* Telling a thread's tapes what is being built. A value that is on a tape has a stamp, so work on
 * others costs one test.
 *
 * Element-wise nodes, reductions, views and regions report themselves, and so does whatever is
 * composed of them. An operation that builds a routine, or has a better rule than its steps give,
 * is reported whole, as a primitive:
 *
 *     const gpuarr_primitive primitive = {"solve", 2, .inputs = (const gpuarr *[]){a, b}};
 *     gpuarr_primitive_begin();
 *     return gpuarr_primitive_end(&primitive, solve(a, b));
 *
 * Its name picks its rule from the tables of lib/autodiff. A gradient through a primitive that has
 * none, or through a routine that is part of no primitive, is an error that names the operation. */
#ifndef GPUARR_GRAPH_RECORD_H
#define GPUARR_GRAPH_RECORD_H

#include "graph/node.h"
#include "ir/user_rule.h"

enum {
    GPUARR_MOST_RECORDED = 128 /* inputs, and outputs */
};

/* What an operation says of itself */

typedef struct gpuarr_primitive {
    const char *name;
    int count;
    const gpuarr *const *inputs; /* of which any may be NULL, or of a type without gradients */
    const void *details;         /* that the rule needs. They are copied, as plain bytes */
    size_t detail_bytes;
    const gpuarr_user_rule *user_rule; /* if the operation is the user's */
} gpuarr_primitive;

/* Nothing that is built between this and the matching end is reported. Primitives nest. */
void gpuarr_primitive_begin(void);

/* Reports the outermost primitive, and returns `result`, which is a new handle or NULL. */
gpuarr *gpuarr_primitive_end(const gpuarr_primitive *primitive, gpuarr *result);

/* The same for several handles, of which any may be NULL. After a failure, give it none. */
void gpuarr_primitive_end_all(const gpuarr_primitive *primitive, int count, gpuarr *const *results);

/* Whether a tape would record what is made of an array now. */
bool gpuarr_is_followed(const gpuarr *a);

/* What the tapes hear */

typedef enum gpuarr_event_kind {
    GPUARR_EVENT_NODE,      /* a map or a reduction */
    GPUARR_EVENT_VIEW,      /* whose details are a gpuarr_layout over the input's positions */
    GPUARR_EVENT_PLACE,     /* of input 0 in input 1; the details are a gpuarr_region */
    GPUARR_EVENT_PAINT,     /* likewise, where no earlier region of input 1 is covered */
    GPUARR_EVENT_ROUTINE,   /* of which nothing is known */
    GPUARR_EVENT_PRIMITIVE, /* with a name */
    GPUARR_EVENT_USER       /* with a name; the details are a gpuarr_user_rule */
} gpuarr_event_kind;

/* Any input or output may be NULL. No other thread can reach the outputs, which get stamps. */
typedef struct gpuarr_event {
    gpuarr_event_kind kind;
    const char *name;
    int input_count, output_count;
    gpuarr_node *const *inputs, *const *outputs;
    const void *details;
    size_t detail_bytes;
} gpuarr_event;

/* A tape that cannot take an event remembers that, so none of these fails. */
typedef struct gpuarr_recorder {
    void (*record)(const gpuarr_event *event);
    void (*name)(const char *operation); /* the one, static, that the latest events are part of */
    void (*lose)(void);                  /* memory ran out before an event could be reported */
    void (*see_empty)(void); /* an empty array was made, perhaps of one that is followed */
    bool (*follows)(const gpuarr_node *node);
} gpuarr_recorder;

/* For this thread. NULL while it has no tape. */
void gpuarr_set_recorder(const gpuarr_recorder *recorder);

void gpuarr_report(const gpuarr_event *event);
void gpuarr_report_name(const char *operation);
void gpuarr_report_empty(void);

/* Reports a node, which may be NULL, as a function of its operands, and returns it. */
static inline gpuarr_node *gpuarr_reported(gpuarr_node *node, gpuarr_event_kind kind,
                                           const char *name, const void *details,
                                           size_t detail_bytes)
{
    int64_t stamps = 0;
    for (int i = 0; node && i < node->operand_count; i++)
        stamps |= node->operands[i]->stamp;
    if (stamps)
        gpuarr_report(&(gpuarr_event){kind, name, node->operand_count, 1, node->operands, &node,
                                      details, detail_bytes});
    return node;
}

/* A new node with the same elements, which is not a constant, and which no tape hears of. `node`
 * is not empty. NULL and an error on failure. */
gpuarr_node *gpuarr_node_alias(gpuarr_node *node);

/* Whether a node may take a stamp: it has one owner, and is not a constant. */
static inline bool gpuarr_is_stampable(const gpuarr_node *node)
{
    return node->kind != GPUARR_NODE_CONSTANT && node->references == 1;
}

#endif
