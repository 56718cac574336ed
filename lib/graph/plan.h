/* The planner: decides which pending nodes are stored, and which kernel computes each. */
#ifndef GPUARR_GRAPH_PLAN_H
#define GPUARR_GRAPH_PLAN_H

#include "graph/walk.h"

/* A map gives, for each point of a kernel's space, a position among a node's elements. It is an
 * index into the plan's list of layouts, or this, for the point's own position. */
enum {
    GPUARR_SAME_PLACE = -1
};

/* What the plan holds for one node of the walk. */
typedef struct gpuarr_visit {
    int kernel;          /* that computes it, or -1 */
    int next, previous;  /* nodes of that kernel, or -1 */
    int operand_maps[3]; /* to the elements of its operands' sources */
    bool is_output;
    uint8_t step;           /* for whoever writes the program */
    int counted_for, drops; /* for whoever counts the references that a kernel drops */

    int reader; /* the first kernel to run that reads it, or -1 */
    int map;    /* through which that does */
    bool is_root;
    bool mixed;   /* that kernel reads it through several maps */
    bool shared;  /* other kernels read it too */
    bool lasts;   /* a handle, or a node that stays pending, may still lead to it afterwards */
    bool new_use; /* something reads it that no earlier evaluation computed */
} gpuarr_visit;

/* One launch: a routine, or a program with its outputs and all that is fused into them. */
typedef struct gpuarr_planned_kernel {
    const gpuarr_node *leader;                    /* its first output, which the others resemble */
    const gpuarr_node *space;                     /* has the shape that it passes over */
    const gpuarr_node *product;                   /* whose epilogue the program is, or NULL */
    uint32_t dtypes;                              /* a bit for each that it uses */
    uint32_t axes;                                /* that it reduces */
    bool folds;                                   /* it reads the results of its own reductions */
    int first, last;                              /* nodes; operands come before what reads them */
    int outputs, inputs, scalars, steps, customs; /* upper bounds */
    int whole_inputs;                             /* that are stored, and as large as its space */
} gpuarr_planned_kernel;

typedef struct gpuarr_plan {
    gpuarr_walk walk;
    GPUARR_LIST(gpuarr_visit, 32) visits;
    GPUARR_LIST(gpuarr_planned_kernel, 8) kernels; /* the last one runs first */
    GPUARR_LIST(gpuarr_layout, 8) maps;
} gpuarr_plan;

static inline bool gpuarr_kernel_reduces(const gpuarr_planned_kernel *kernel)
{
    return kernel->folds || kernel->leader->kind == GPUARR_NODE_REDUCE;
}

/* Plans to store `roots`, which are not views. The context must be locked, and the
 * plan freed even if this fails. */
gpuarr_status gpuarr_plan_init(gpuarr_plan *plan, gpuarr_context *ctx, int count,
                               gpuarr_node *const *roots);

void gpuarr_plan_free(gpuarr_plan *plan);

bool gpuarr_plan_same_map(const gpuarr_plan *plan, int first, int second);

static inline gpuarr_visit *gpuarr_plan_visit(const gpuarr_plan *plan, const gpuarr_node *node)
{
    return &plan->visits.items[gpuarr_walk_place(&plan->walk, node)];
}

#endif
