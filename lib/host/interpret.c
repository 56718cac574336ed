/* Each step is a tight loop over a block. Dense inputs and outputs are used in place, and a
 * register is reused as soon as its value is dead, so the working set stays small. */
#include "host/interpret.h"

#include <string.h>

#include "base/arith.h"
#include "host/macros.h"

enum {
    STREAMING_POINTS = 1 << 22,
    BLOCKS_AHEAD = 4,    /* that are prefetched */
    LEAST_PREFETCH = 128 /* points at a time */
};

static bool stands_still(const gpuarr_program *program, int input)
{
    for (int axis = 0; axis < program->rank; axis++)
        if (program->inputs[input].strides[axis] != 0)
            return false;
    return true;
}

static gpuarr_action action_of(const gpuarr_program *program, gpuarr_step step)
{
    switch (step.op) {
    case GPUARR_OP_SCALAR:
        return GPUARR_ACTION_REPEAT;
    case GPUARR_OP_INDEX:
        return GPUARR_ACTION_INDEX;
    case GPUARR_OP_LOAD:
        if (gpuarr_input_is_dense(program, step.args[0]))
            return GPUARR_ACTION_POINT;
        return stands_still(program, step.args[0]) ? GPUARR_ACTION_REPEAT : GPUARR_ACTION_GATHER;
    default:
        return gpuarr_op_is_custom(step.op) ? GPUARR_ACTION_CUSTOM : GPUARR_ACTION_LOOP;
    }
}

static gpuarr_loop loop_of(const gpuarr_interpreter *interpreter, gpuarr_step step)
{
    const gpuarr_typed_loops *typed = interpreter->loops->of[step.operands];
    if (step.op == GPUARR_OP_FLOOR_DIVIDE && typed->divide_alike &&
        interpreter->code[step.args[1]].action == GPUARR_ACTION_REPEAT)
        return typed->divide_alike;
    return step.op == GPUARR_OP_CAST ? typed->casts[step.dtype] : typed->ops[step.op];
}

static bool needs_register(const gpuarr_instruction *instruction)
{
    return instruction->action != GPUARR_ACTION_POINT && instruction->output < 0;
}

/* Goes backwards, so a value gets its register at its last use, and gives it up where it is made.
 * That happens after its operands have got theirs, so no loop writes over what it reads. */
static int assign_registers(gpuarr_interpreter *interpreter)
{
    const gpuarr_program *program = interpreter->program;
    gpuarr_instruction *code = interpreter->code;
    bool placed[GPUARR_MAX_STEPS];
    uint8_t spare[GPUARR_MAX_STEPS];
    int spare_count = 0;
    int used = 0;

    for (int i = 0; i < program->step_count; i++) {
        bool lasts =
            code[i].action == GPUARR_ACTION_REPEAT || program->steps[i].op == GPUARR_OP_FOLD;
        for (int k = 0; k < program->output_count; k++)
            lasts |= program->outputs[k].step == i;
        placed[i] = lasts || !needs_register(&code[i]);
        code[i].slot = lasts && needs_register(&code[i]) ? (uint8_t)used++ : 0;
    }
    for (int i = program->step_count - 1; i >= 0; i--) {
        const gpuarr_step step = program->steps[i];
        for (int k = 0; k < gpuarr_ops[step.op].arity; k++) {
            if (!placed[step.args[k]])
                code[step.args[k]].slot = spare_count ? spare[--spare_count] : (uint8_t)used++;
            placed[step.args[k]] = true;
        }
        if (needs_register(&code[i]) && code[i].action != GPUARR_ACTION_REPEAT)
            spare[spare_count++] = code[i].slot;
    }
    return used;
}

static bool works_in_place(const gpuarr_program *program, void *const *inputs, void *const *outputs)
{
    for (int k = 0; k < program->output_count; k++)
        for (int i = 0; i < program->input_count - program->is_placed; i++)
            if (inputs[i] == outputs[k])
                return true;
    return false;
}

void gpuarr_interpreter_init(gpuarr_interpreter *interpreter, const gpuarr_backend *backend,
                             const gpuarr_program *program, void *const *inputs,
                             void *const *outputs)
{
    interpreter->program = program;
    interpreter->loops = gpuarr_loops_of(backend);
    interpreter->inputs = inputs;
    interpreter->outputs = outputs;
    interpreter->streams = gpuarr_program_size(program) >= STREAMING_POINTS;
    interpreter->pitch = 0;
    interpreter->dense_count = 0;
    int loops = 0;
    int widest = 1;
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        widest = (int)gpuarr_most(widest, gpuarr_dtypes[step.dtype].size);
        interpreter->code[i] = (gpuarr_instruction){
            .loop = loop_of(interpreter, step),
            .action = (uint8_t)action_of(program, step),
            .size = (uint8_t)gpuarr_dtypes[step.dtype].size,
            .output = -1,
        };
        loops += interpreter->code[i].action == GPUARR_ACTION_LOOP;
        if (interpreter->code[i].action == GPUARR_ACTION_POINT)
            interpreter->dense_steps[interpreter->dense_count++] = (uint8_t)i;
    }
    interpreter->share = (int)gpuarr_most(GPUARR_BLOCK / (loops + 1), LEAST_PREFETCH);
    /* An input that one output replaces may still be needed for another. */
    const bool in_place = outputs && works_in_place(program, inputs, outputs);
    interpreter->streams_out = interpreter->streams && !in_place;
    const bool direct = outputs && !program->is_placed &&
                        (in_place ? program->output_count == 1 : !interpreter->streams);
    for (int k = 0; direct && k < program->output_count; k++) {
        gpuarr_instruction *last = &interpreter->code[program->outputs[k].step];
        if (last->action != GPUARR_ACTION_POINT && last->action != GPUARR_ACTION_REPEAT &&
            program->outputs[k].reduction == GPUARR_REDUCE_NONE)
            last->output = (int8_t)k;
    }
    const int64_t row =
        program->folds ? gpuarr_program_extent(program, program->kept, program->rank) : 1;
    const int blocks = (int)gpuarr_div_up(row, GPUARR_BLOCK);
    interpreter->block = blocks * GPUARR_BLOCK;
    interpreter->slot_bytes = (size_t)interpreter->block * (size_t)widest;
    interpreter->register_bytes = (size_t)assign_registers(interpreter) * interpreter->slot_bytes;
}

/* The element of a load's input that is at `position`. */
static const char *element_at(const gpuarr_interpreter *interpreter, int step, int64_t position)
{
    const char *first = interpreter->inputs[interpreter->program->steps[step].args[0]];
    return first + position * interpreter->code[step].size;
}

void gpuarr_frame_init(gpuarr_frame *frame, const gpuarr_interpreter *interpreter, char *registers)
{
    const gpuarr_program *program = interpreter->program;
    const int count = (int)gpuarr_least(gpuarr_program_size(program), interpreter->block);
    frame->registers = registers;
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        char *slot = registers + interpreter->code[i].slot * interpreter->slot_bytes;
        frame->values[i] = slot;
        if (interpreter->code[i].action != GPUARR_ACTION_REPEAT)
            continue;
        const void *value = step.op == GPUARR_OP_SCALAR
                                ? (const void *)&program->scalars[step.args[0]]
                                : element_at(interpreter, i, program->inputs[step.args[0]].offset);
        interpreter->loops->of[step.dtype]->gather(slot, value, 1, 0, count, 0);
    }
}

/* A rectangle of the space's last two axes, as one input sees it. */
typedef struct patch {
    int64_t position, row_stride, stride;
    int rows, length;
} patch;

/* The largest rectangle of at most `count` points that begins at `start`. */
static patch patch_at(const gpuarr_program *program, int input, int64_t start, int count)
{
    const gpuarr_access *access = &program->inputs[input];
    const int last = program->rank - 1;
    patch found = {.position = access->offset, .stride = access->strides[last], .rows = 1};
    int64_t column = 0;
    int64_t row = 0;
    for (int axis = last; axis >= 0; axis--) {
        const int64_t index = axis > 0 ? start % program->shape[axis] : start;
        start = axis > 0 ? start / program->shape[axis] : 0;
        found.position += index * access->strides[axis];
        column = axis == last ? index : column;
        row = axis == last - 1 ? index : row;
    }
    found.length = (int)gpuarr_least(count, program->shape[last] - column);
    if (last > 0 && column == 0 && count >= 2 * found.length) {
        found.rows = (int)gpuarr_least(count / found.length, program->shape[last - 1] - row);
        found.row_stride = access->strides[last - 1];
    }
    return found;
}

static void prefetch_bytes(const char *first, int bytes)
{
    /* GCC would find that this function has no effect, and drop its calls. */
    __asm__ volatile("");
    for (int line = 0; line < bytes; line += GPUARR_CACHE_LINE)
        __builtin_prefetch(first + line);
}

/* Where blocks go down a strip of columns, the processor does not foresee the next. */
static void prefetch_below(const gpuarr_interpreter *interpreter, int step, const char *from,
                           int count)
{
    const gpuarr_program *program = interpreter->program;
    const int size = interpreter->code[step].size;
    const int64_t row = program->inputs[program->steps[step].args[0]].strides[program->rank - 2];
    prefetch_bytes(from + BLOCKS_AHEAD * row * size, count * size);
}

/* Returns `to`, or where the elements already lie in a row. */
static const void *gather(const gpuarr_interpreter *interpreter, int step, char *to, int64_t start,
                          int count)
{
    const gpuarr_step load = interpreter->program->steps[step];
    for (int done = 0; done < count;) {
        const patch part = patch_at(interpreter->program, load.args[0], start + done, count - done);
        const char *from = element_at(interpreter, step, part.position);
        if (part.length == count && part.stride == 1) {
            if (interpreter->streams && interpreter->pitch)
                prefetch_below(interpreter, step, from, count);
            return from;
        }
        interpreter->loops->of[load.dtype]->gather(to + done * interpreter->code[step].size, from,
                                                   part.rows, part.row_stride, part.length,
                                                   part.stride);
        done += part.rows * part.length;
    }
    return to;
}

static void enumerate(const gpuarr_interpreter *interpreter, int input, int64_t *to, int64_t start,
                      int count)
{
    for (int done = 0; done < count;) {
        const patch part = patch_at(interpreter->program, input, start + done, count - done);
        for (int row = 0; row < part.rows; row++, done += part.length)
            interpreter->loops->ramp(to + done, part.length, part.position + row * part.row_stride,
                                     part.stride);
    }
}

/* A constant size makes each copy one instruction. */
INLINE void spread(char *to, const char *from, patch part, int64_t size)
{
    for (int row = 0; row < part.rows; row++)
        for (int i = 0; i < part.length; i++, from += size)
            memmove(to + (row * part.row_stride + i * part.stride) * size, from, (size_t)size);
}

/* Stores a block of a placed program. */
static void scatter(const gpuarr_interpreter *interpreter, const char *from, int64_t start,
                    int count)
{
    const gpuarr_program *program = interpreter->program;
    const int64_t size = interpreter->code[program->outputs[0].step].size;
    for (int done = 0; done < count;) {
        patch part = patch_at(program, gpuarr_program_target(program), start + done, count - done);
        char *to = (char *)interpreter->outputs[0] + part.position * size;
        if (part.stride == 1 && part.length * size >= GPUARR_CACHE_LINE) {
            part.rows = 1;
            if (interpreter->streams_out)
                interpreter->loops->stream(to, from + done * size, (size_t)(part.length * size));
            else
                memmove(to, from + done * size, (size_t)(part.length * size));
        } else if (size == sizeof(float)) {
            spread(to, from + done * size, part, sizeof(float));
        } else if (size == sizeof(double)) {
            spread(to, from + done * size, part, sizeof(double));
        } else {
            spread(to, from + done * size, part, size);
        }
        done += part.rows * part.length;
    }
}

static void call_user(const gpuarr_program *program, gpuarr_step step, int count, void *to,
                      const void *const *values)
{
    const gpuarr_operation *custom = program->customs[step.custom];
    const void *const operands[] = {values[step.args[0]], values[step.args[1]],
                                    values[step.args[2]]};
    custom->on_host(count, step.operands, to, operands, custom->user);
    if (step.dtype == GPUARR_BOOL)
        gpuarr_copy_booleans(to, to, (size_t)count);
}

void gpuarr_prefetch(const gpuarr_interpreter *interpreter, int64_t start, int count)
{
    for (int i = 0; i < interpreter->dense_count; i++) {
        const int step = interpreter->dense_steps[i];
        const int input = interpreter->program->steps[step].args[0];
        const char *first =
            element_at(interpreter, step, interpreter->program->inputs[input].offset + start);
        prefetch_bytes(first, count * interpreter->code[step].size);
    }
}

INLINE void run_step(const gpuarr_interpreter *interpreter, gpuarr_frame *frame, int i,
                     int64_t start, int count)
{
    const gpuarr_program *program = interpreter->program;
    const gpuarr_instruction *instruction = &interpreter->code[i];
    const uint8_t *args = program->steps[i].args;
    const void **values = frame->values;
    void *to = gpuarr_place_of_step(interpreter, frame, i, start);
    switch (instruction->action) {
    case GPUARR_ACTION_LOOP:
        instruction->loop(count, to, values[args[0]], values[args[1]], values[args[2]]);
        values[i] = to;
        break;
    case GPUARR_ACTION_CUSTOM:
        call_user(program, program->steps[i], count, to, values);
        values[i] = to;
        break;
    case GPUARR_ACTION_POINT:
        values[i] = element_at(interpreter, i, program->inputs[args[0]].offset + start);
        break;
    case GPUARR_ACTION_GATHER:
        values[i] = gather(interpreter, i, to, start, count);
        break;
    case GPUARR_ACTION_INDEX:
        enumerate(interpreter, args[0], to, start, count);
        values[i] = to;
        break;
    default:
        break;
    }
}

void gpuarr_interpret_step(const gpuarr_interpreter *interpreter, gpuarr_frame *frame, int step,
                           int64_t start, int count)
{
    run_step(interpreter, frame, step, start, count);
}

void gpuarr_store_block(const gpuarr_interpreter *interpreter, const gpuarr_frame *frame,
                        int64_t start, int count)
{
    const gpuarr_program *program = interpreter->program;
    for (int k = 0; k < program->output_count; k++) {
        const int step = program->outputs[k].step;
        if (program->outputs[k].reduction != GPUARR_REDUCE_NONE)
            continue;
        const char *from = frame->values[step];
        char *to = (char *)interpreter->outputs[k] + start * interpreter->code[step].size;
        const size_t bytes = (size_t)count * interpreter->code[step].size;
        if (program->is_placed)
            scatter(interpreter, from, start, count);
        else if (interpreter->streams_out)
            interpreter->loops->stream(to, from, bytes);
        else if (from != to)
            memcpy(to, from, bytes);
    }
}

void gpuarr_interpret(const gpuarr_interpreter *interpreter, gpuarr_frame *frame, int64_t start,
                      int count)
{
    /* A step reads one or two inputs, and later ones none. Asking for a share of a later block
     * between the loops keeps memory busy all the while. */
    const int64_t ahead = start + BLOCKS_AHEAD * (interpreter->pitch ? interpreter->pitch : count);
    int asked = interpreter->streams ? 0 : count;
    for (int i = 0; i < interpreter->program->step_count; i++) {
        if (asked < count && interpreter->code[i].action == GPUARR_ACTION_LOOP) {
            const int share = (int)gpuarr_least(interpreter->share, count - asked);
            gpuarr_prefetch(interpreter, ahead + asked, share);
            asked += share;
        }
        run_step(interpreter, frame, i, start, count);
    }
    if (asked < count)
        gpuarr_prefetch(interpreter, ahead + asked, count - asked);
    if (interpreter->outputs)
        gpuarr_store_block(interpreter, frame, start, count);
}
