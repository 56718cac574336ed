/* A program: one pass over an index space that loads, computes, and then stores or reduces. It is
 * what the planner makes, the dispatcher costs, the host interprets and OpenCL renders. */
#ifndef GPUARR_IR_PROGRAM_H
#define GPUARR_IR_PROGRAM_H

#include "base/hash.h"
#include "ir/custom.h"
#include "ir/dtype.h"
#include "ir/op.h"
#include "ir/reduction.h"

enum {
    GPUARR_MAX_AXES = GPUARR_MAX_DIMS + 1, /* an output's, and one that is reduced */
    GPUARR_MAX_INPUTS = 32,
    GPUARR_MAX_SCALARS = 64,
    GPUARR_MAX_STEPS = 255,
    GPUARR_MAX_CUSTOMS = 32,
    GPUARR_MAX_OUTPUTS = 8,
    GPUARR_LONGEST_FOLD = 8192 /* terms of a row, which then fits a cache or a group's registers */
};

/* One value of the program. `args` names earlier steps; for GPUARR_OP_LOAD and GPUARR_OP_INDEX it
 * names an input, for GPUARR_OP_SCALAR a scalar, and for GPUARR_OP_FOLD an output. Unused ones are
 * 0. */
typedef struct gpuarr_step {
    uint8_t op;       /* a gpuarr_op */
    uint8_t dtype;    /* of the result */
    uint8_t operands; /* the type that the operation works in, or a cast's source */
    uint8_t args[3];
    uint8_t custom; /* which of the program's, for an operation of the user's */
} gpuarr_step;

/* Where an input's element is for each point of the space, in elements. */
typedef struct gpuarr_access {
    int64_t offset;
    int64_t strides[GPUARR_MAX_AXES];
} gpuarr_access;

/* A dense, row-major result: over the kept axes if it is reduced, and else over all. */
typedef struct gpuarr_output {
    uint8_t step;
    uint8_t reduction; /* a gpuarr_reduction */
} gpuarr_output;

/* The space has `kept` axes that the outputs have, followed by those that are reduced. It is never
 * empty. Either no output is reduced and no axis is, or all outputs are and some axis is.
 * Each input and each scalar belongs to one step.
 *
 * A program that folds is the exception: it may have outputs of both kinds. Its reduced axes make a
 * row, and each reduced output has a GPUARR_OP_FOLD step, which gives later steps the row's result.
 *
 * A placed program has one output, which is not reduced and not dense. Its last input, the target,
 * belongs to no step and is never read: it says where in the output each point goes. */
typedef struct gpuarr_program {
    int rank, kept;
    bool folds, is_placed;
    int step_count, input_count, scalar_count, output_count, custom_count;
    int64_t shape[GPUARR_MAX_AXES];
    gpuarr_output outputs[GPUARR_MAX_OUTPUTS];
    double divisors[GPUARR_MAX_OUTPUTS]; /* of the outputs whose reduction divides */
    gpuarr_step steps[GPUARR_MAX_STEPS];
    gpuarr_value scalars[GPUARR_MAX_SCALARS];
    const gpuarr_operation *customs[GPUARR_MAX_CUSTOMS];
    gpuarr_access inputs[GPUARR_MAX_INPUTS];
} gpuarr_program;

/* Begins a program without steps. The arrays are large, and are not cleared. */
void gpuarr_program_init(gpuarr_program *program, int rank, int kept, const int64_t *shape);

/* These append a step, and return its index. A load is of a new input. An operation works in the
 * type of step `first`, and gives that; if it has one operand, `second` is 0. */
int gpuarr_program_add(gpuarr_program *program, gpuarr_step step);
int gpuarr_program_add_load(gpuarr_program *program, gpuarr_dtype dtype, gpuarr_access access);
int gpuarr_program_add_op(gpuarr_program *program, gpuarr_op op, int first, int second);

/* Its divisor is 1. */
void gpuarr_program_add_output(gpuarr_program *program, int step, gpuarr_reduction reduction);

/* Makes a program a placed one, once it has all its other inputs. */
void gpuarr_program_add_target(gpuarr_program *program, gpuarr_access target);

/* Copies the part of a program that is in use. */
void gpuarr_program_copy(gpuarr_program *copy, const gpuarr_program *program);

/* Likewise, but axis i of the copy is axis order[i] of the original. */
void gpuarr_program_permute(gpuarr_program *copy, const gpuarr_program *program, const int *order);

/* Drops axes of extent 1, orders the reduced axes for the inputs where the reductions allow it, and
 * merges axes that every input steps through evenly. Back ends take only simplified programs, which
 * have at least one axis, and a reduced one if they reduce. */
void gpuarr_program_simplify(gpuarr_program *program);

static inline bool gpuarr_program_reduces(const gpuarr_program *program)
{
    return program->folds || program->outputs[0].reduction != GPUARR_REDUCE_NONE;
}

static inline const char *gpuarr_program_name(const gpuarr_program *program)
{
    if (program->folds)
        return "rows";
    return gpuarr_program_reduces(program) ? "reduce" : "map";
}

static inline int gpuarr_program_target(const gpuarr_program *program)
{
    return program->input_count - 1;
}

/* How many earlier steps a step reads. */
static inline int gpuarr_step_arity(const gpuarr_program *program, gpuarr_step step)
{
    return gpuarr_op_is_custom(step.op) ? program->customs[step.custom]->arity
                                        : gpuarr_ops[step.op].arity;
}

/* The product of the extents of axes `first` to `end`. */
static inline int64_t gpuarr_program_extent(const gpuarr_program *program, int first, int end)
{
    int64_t extent = 1;
    for (int axis = first; axis < end; axis++)
        extent *= program->shape[axis];
    return extent;
}

static inline int64_t gpuarr_program_size(const gpuarr_program *program)
{
    return gpuarr_program_extent(program, 0, program->rank);
}

/* The axes that an output has are those before this one. */
static inline int gpuarr_output_rank(const gpuarr_program *program, int index)
{
    return program->outputs[index].reduction == GPUARR_REDUCE_NONE ? program->rank : program->kept;
}

/* Whether an input lies closer together along an earlier axis than along the last. */
bool gpuarr_program_transposes(const gpuarr_program *program);

/* Whether the inputs lie closer together along the last kept axis than along the last reduced one,
 * as in the sums of a matrix's columns. */
bool gpuarr_program_favours_columns(const gpuarr_program *program);

/* Whether an input's elements follow one another as the space is walked in row-major order. */
bool gpuarr_input_is_dense(const gpuarr_program *program, int input);

/* The work for one point of the space, in additions. */
int gpuarr_program_cost(const gpuarr_program *program);

bool gpuarr_program_is_transcendental(const gpuarr_program *program);
bool gpuarr_program_uses(const gpuarr_program *program, gpuarr_dtype dtype);
bool gpuarr_program_needs_doubles(const gpuarr_program *program);

/* The type that output `index` is stored as. */
gpuarr_dtype gpuarr_output_dtype(const gpuarr_program *program, int index);

int64_t gpuarr_output_bytes(const gpuarr_program *program, int index);

/* A hash of the steps and outputs: the same for any sizes, strides and scalar values. */
gpuarr_hash gpuarr_program_hash(const gpuarr_program *program);

#endif
