/* Interpreting a program over a block of its space, a step at a time. */
#ifndef GPUARR_HOST_INTERPRET_H
#define GPUARR_HOST_INTERPRET_H

#include "host/loops.h"

typedef enum gpuarr_action {
    GPUARR_ACTION_LOOP,
    GPUARR_ACTION_CUSTOM,
    GPUARR_ACTION_POINT,  /* at an input that is dense */
    GPUARR_ACTION_GATHER, /* an input that is not */
    GPUARR_ACTION_INDEX,
    GPUARR_ACTION_REPEAT /* one value, which is the same for every block */
} gpuarr_action;

typedef struct gpuarr_instruction {
    gpuarr_loop loop;
    uint8_t action; /* a gpuarr_action */
    uint8_t size;   /* of an element of the result */
    uint8_t slot;   /* the register for the result */
    int8_t output;  /* that the result is written straight to, or -1 */
} gpuarr_instruction;

/* What all threads share. */
typedef struct gpuarr_interpreter {
    const gpuarr_program *program;
    const gpuarr_loops *loops;
    void *const *inputs, *const *outputs;
    int block;             /* the most points at a time */
    size_t slot_bytes;     /* of a register */
    size_t register_bytes; /* that a thread needs */
    bool streams;          /* the arrays are too large for the caches */
    bool streams_out;      /* and the outputs are not in them, as they are if they replace inputs */
    int share;             /* of a block, that is prefetched before a loop */
    int64_t pitch; /* points from one block to the next, if that is not where it ends; or 0 */
    int dense_count;
    uint8_t dense_steps[GPUARR_MAX_INPUTS]; /* that load dense inputs */
    gpuarr_instruction code[GPUARR_MAX_STEPS];
} gpuarr_interpreter;

/* One thread's own: its registers, and where each step's values are for the latest block. */
typedef struct gpuarr_frame {
    char *registers;
    const void *values[GPUARR_MAX_STEPS];
} gpuarr_frame;

/* With `outputs` NULL, results are left in the frame. */
void gpuarr_interpreter_init(gpuarr_interpreter *interpreter, const gpuarr_backend *backend,
                             const gpuarr_program *program, void *const *inputs,
                             void *const *outputs);

void gpuarr_frame_init(gpuarr_frame *frame, const gpuarr_interpreter *interpreter, char *registers);

/* Computes `count` points, at most a block, from row-major position `start`. */
void gpuarr_interpret(const gpuarr_interpreter *interpreter, gpuarr_frame *frame, int64_t start,
                      int count);

/* The parts of that, for a program that folds: any step but a fold, and the stores at the end. */
void gpuarr_interpret_step(const gpuarr_interpreter *interpreter, gpuarr_frame *frame, int step,
                           int64_t start, int count);
void gpuarr_store_block(const gpuarr_interpreter *interpreter, const gpuarr_frame *frame,
                        int64_t start, int count);

/* Asks for some points of the dense inputs, which may be past their end. */
void gpuarr_prefetch(const gpuarr_interpreter *interpreter, int64_t start, int count);

/* Where a step writes its values: a register, or an output. */
static inline void *gpuarr_place_of_step(const gpuarr_interpreter *interpreter,
                                         const gpuarr_frame *frame, int step, int64_t start)
{
    const gpuarr_instruction *instruction = &interpreter->code[step];
    return instruction->output < 0
               ? frame->registers + instruction->slot * interpreter->slot_bytes
               : (char *)interpreter->outputs[instruction->output] + start * instruction->size;
}

/* Sets up `how` for a reduced output, and returns its reducer. */
const gpuarr_reducer *gpuarr_reducing_init(gpuarr_reducing *how, const gpuarr_loops *loops,
                                           const gpuarr_program *program, int output,
                                           const int64_t *rows);

#endif
