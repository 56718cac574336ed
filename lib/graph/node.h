/* Nodes: values that are stored, or that know how to be computed from other nodes. */
#ifndef GPUARR_GRAPH_NODE_H
#define GPUARR_GRAPH_NODE_H

#include "ir/layout.h"
#include "ir/region.h"
#include "runtime/storage.h"

typedef enum gpuarr_node_kind {
    GPUARR_NODE_DATA,     /* stored from the start */
    GPUARR_NODE_CONSTANT, /* one value everywhere. Every empty array is one */
    GPUARR_NODE_INDEX,    /* each element's position. It is only ever an operand of a map */
    GPUARR_NODE_VIEW,     /* some of its operand's elements. That is never a view or a constant */
    GPUARR_NODE_MAP,
    GPUARR_NODE_REDUCE,
    GPUARR_NODE_PLACE, /* its second operand, which is no view, with the first in a region */
    GPUARR_NODE_ROUTINE
} gpuarr_node_kind;

typedef struct gpuarr_node gpuarr_node;

/* Stores a node whose operands, or what they view, are stored. The context is locked. */
typedef gpuarr_status (*gpuarr_routine)(gpuarr_node *node);

struct gpuarr_node {
    atomic_long references;

    /* These never change once the node has a handle. */
    gpuarr_context *ctx; /* NULL for a constant made of scalars alone */
    gpuarr_node_kind kind;
    gpuarr_dtype dtype;
    gpuarr_dtype working; /* that a map or a reduction computes in */
    bool weak;
    bool runs_once; /* it is a kernel of the user's, and is not repeated if a device fails */
    gpuarr_force force;
    int rank;
    int64_t size;
    int64_t stamp; /* by which tapes know it, or 0. A sole owner may still set it */
    union {
        gpuarr_value value;
        int64_t offset; /* of a view, whose strides follow its shape */
        gpuarr_op op;
        struct {
            gpuarr_reduction reduction;
            uint32_t axes; /* a bit for each of the operand's */
            double divisor;
        };
        gpuarr_routine routine;
    };

    void *details; /* of a routine or an operation of the user's; a gpuarr_placing; or NULL */
    void (*release_details)(void *details);

    /* Upper bounds on what evaluating it involves, which a new node reads without the lock. */
    atomic_int depth;
    _Atomic int64_t pinned, largest; /* bytes that pending work holds: in all, and in one array */

    /* Under the context's lock. A stored node is dense, and has let go of its operands. */
    gpuarr_storage storage;
    int operand_count;
    gpuarr_node **operands; /* which follow the shape */
    bool was_computed;      /* in passing, by an evaluation that did not store it */
    union {
        int64_t mark;           /* of the last walk that reached it */
        gpuarr_node *next_dead; /* while it is being freed */
    };

    int64_t shape[];
};

/* A node with one reference, whose particulars the caller fills in. NULL and an error if memory
 * runs out, or the shape is too large for the type. */
gpuarr_node *gpuarr_node_new(gpuarr_context *ctx, gpuarr_node_kind kind, gpuarr_dtype dtype,
                             int rank, const int64_t *shape);

/* The same for a routine, with room for `operands`. */
gpuarr_node *gpuarr_node_routine(gpuarr_context *ctx, gpuarr_routine routine, int operands,
                                 gpuarr_dtype dtype, int rank, const int64_t *shape);

gpuarr_node *gpuarr_node_constant(gpuarr_context *ctx, gpuarr_value value, gpuarr_dtype dtype,
                                  int rank, const int64_t *shape);

/* A map that casts `operand`, which may be to its own type, into a dense array of `ctx`. */
gpuarr_node *gpuarr_node_cast(gpuarr_context *ctx, gpuarr_node *operand, gpuarr_dtype dtype);

/* The elements of `node` at the row-major positions that `layout` gives. */
gpuarr_node *gpuarr_node_view(gpuarr_node *node, const gpuarr_layout *layout);

/* `base`, but for the elements of a region, which are those of `value`, cast. `value` has the
 * region's shape. With `is_blank`, the rest is left undefined, for further calls to fill, and
 * `base` is a constant. */
gpuarr_node *gpuarr_node_place(gpuarr_node *base, const gpuarr_region *region, gpuarr_node *value,
                               bool is_blank);

/* Takes a reference to the operand. */
void gpuarr_node_add_operand(gpuarr_node *node, gpuarr_node *operand);

static inline gpuarr_node *gpuarr_node_retain(gpuarr_node *node)
{
    atomic_fetch_add_explicit(&node->references, 1, memory_order_relaxed);
    return node;
}

/* Does nothing for NULL. */
void gpuarr_node_release(gpuarr_node *node);

/* For a node that has just been stored: lets go of its operands. */
void gpuarr_node_settle(gpuarr_node *node);

static inline bool gpuarr_node_is_stored(const gpuarr_node *node)
{
    return node->storage.copies || node->storage.absence;
}

/* The node that has a node's elements: what it views, or else itself. */
static inline gpuarr_node *gpuarr_node_source(gpuarr_node *node)
{
    return node->kind == GPUARR_NODE_VIEW ? node->operands[0] : node;
}

/* Whether a node holds the only reference to an operand, and through it to its source. */
static inline bool gpuarr_node_is_last_reader(const gpuarr_node *node, int operand)
{
    return node->operands[operand]->references == 1 &&
           gpuarr_node_source(node->operands[operand])->references == 1;
}

/* The type that a map or a reduction takes an operand in. */
static inline gpuarr_dtype gpuarr_operand_dtype(const gpuarr_node *node, int operand)
{
    return node->kind == GPUARR_NODE_MAP ? gpuarr_op_operand_dtype(node->op, node->working, operand)
                                         : node->working;
}

/* Where a node's elements are among those of its source. */
void gpuarr_node_layout(const gpuarr_node *node, gpuarr_layout *layout);

/* Whether they follow one another there in row-major order, from any offset. */
bool gpuarr_node_is_dense(const gpuarr_node *node);

#endif
