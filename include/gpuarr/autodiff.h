/* Gradients, by reverse-mode differentiation on a tape:
 *
 *     gpuarr_tape *tape = gpuarr_tape_begin();
 *     gpuarr_tape_watch(tape, w);
 *     gpuarr *slope = gpuarr_grad(tape, gpuarr_sum(gpuarr_tanh(gpuarr_matmul(x, w))), w);
 *     gpuarr_tape_end(tape);
 *
 * A gradient is a lazy array like any other, and outlives its tape. */
#ifndef GPUARR_AUTODIFF_H
#define GPUARR_AUTODIFF_H

#include <gpuarr/kernel.h>
#include <gpuarr/operation.h>

GPUARR_BEGIN_DECLS

/* A record of what one thread computes from the arrays that are watched. It belongs to no context
 * and no scope. Every call that takes one fails unless it is open on the calling thread. */
typedef struct gpuarr_tape gpuarr_tape;

/* Opens a tape, which the caller must end. Several can be open, and each records the gradients that
 * the others give: that is the way to second derivatives. NULL only if memory runs out. */
GPUARR_API gpuarr_tape *gpuarr_tape_begin(void);

/* Frees a tape, and lets go of the arrays that it kept for its rules. End it before an update is
 * evaluated, so that can happen in place. Tapes end in any order. Does nothing for NULL. */
GPUARR_API gpuarr_status gpuarr_tape_end(gpuarr_tape *tape);

/* Records from now on what is computed from `a`. This counts as a write to the handle: the elements
 * stay, but other handles that have the same value so far are not watched. A scalar becomes a 0-d
 * array of the default context. Fails unless `a` is real floating-point, or if it is mapped. */
GPUARR_API gpuarr_status gpuarr_tape_watch(gpuarr_tape *tape, gpuarr *a);

/* What is computed between these two is a constant to the tape. Pauses nest. Resuming fails if the
 * tape is not paused. */
GPUARR_API gpuarr_status gpuarr_tape_pause(gpuarr_tape *tape);
GPUARR_API gpuarr_status gpuarr_tape_resume(gpuarr_tape *tape);

/* The gradient of `y`, which has one element, with respect to `x`, which is watched or was computed
 * on the tape. It is a new handle with the shape and type of `x`, and is 0 where `y` does not
 * depend on that. A tape can be asked any number of times.
 *
 * Fails if `x` is not on the tape or was written after `y` was computed, or if an operation between
 * them has no rule. It fails too if `y` is not on the tape, unless that has seen an empty array. */
GPUARR_API gpuarr *gpuarr_grad(gpuarr_tape *tape, const gpuarr *y, const gpuarr *x);

/* The same for each of `count` arrays, in one pass. `gradients` gets all of them, or none. The
 * arrays do not change: their list has the type of the one that an optimiser takes. */
GPUARR_API gpuarr_status gpuarr_grad_many(gpuarr_tape *tape, const gpuarr *y, int count,
                                          gpuarr *const *xs, gpuarr **gradients);

/* The same for a `y` of any shape: the gradients of sum(y * seed), with `seed` held constant. Fails
 * too if that is complex, or does not broadcast to the shape of `y`. */
GPUARR_API gpuarr_status gpuarr_grad_seeded(gpuarr_tape *tape, const gpuarr *y, const gpuarr *seed,
                                            int count, gpuarr *const *xs, gpuarr **gradients);

/* A new handle to the elements of `a`, which is a constant to every tape. Nothing is copied. */
GPUARR_API gpuarr *gpuarr_stop_gradient(const gpuarr *a);

/* A rule of your own. seeds[k] is the gradient with respect to outputs[k], and has its shape and
 * type, but float32 for float16. The rule sets gradients[i] to that with respect to inputs[i], in
 * any real type, and in a shape that broadcasts to the input's, or that the input was broadcast to.
 *
 * It runs in a scope of its own, so it frees nothing, and what is not wanted is never computed. A
 * gradient that is wanted and is NULL is an error: that of the call which failed, if one did. A
 * rule that is written with gpuarr's operations can be differentiated in its turn. */
typedef void (*gpuarr_gradient_rule)(const gpuarr *const *inputs, const gpuarr *const *outputs,
                                     const gpuarr *const *seeds, const gpuarr **gradients,
                                     void *user);

/* A new handle to the elements of `value`, which tapes take for a function of 1 to 128 `inputs`
 * alone, with `rule`. Its one output is that handle's value. `name` is for messages. Here and
 * below, `user` must last for as long as the tapes that record the call. */
GPUARR_API gpuarr *gpuarr_custom_gradient(const char *name, const gpuarr *value, int count,
                                          const gpuarr *const *inputs, gpuarr_gradient_rule rule,
                                          void *user);

/* Gives an element-wise operation its rule, whose inputs are the operands. Fails once the operation
 * has been applied. */
GPUARR_API gpuarr_status gpuarr_operation_set_gradient(gpuarr_operation *operation,
                                                       gpuarr_gradient_rule rule, void *user);

/* Gives a kernel its rule, whose four lists have an entry for each of the kernel's parameters. The
 * inputs are the arrays that it read, and its numbers as scalars. The outputs are the arrays that
 * it wrote. Other entries are NULL. Fails once the kernel has been launched. */
GPUARR_API gpuarr_status gpuarr_kernel_set_gradient(gpuarr_kernel *kernel,
                                                    gpuarr_gradient_rule rule, void *user);

GPUARR_END_DECLS

#endif
