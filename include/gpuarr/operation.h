/* Element-wise operations of your own, which broadcast, fuse and are cached as the built-in ones
 * are. */
#ifndef GPUARR_OPERATION_H
#define GPUARR_OPERATION_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

/* It belongs to no context. */
typedef struct gpuarr_operation gpuarr_operation;

/* How the type T, which all operands are cast to, follows from their common type. float16 is given
 * as float32, and the result rounded. A complex T is a float2 or a double2. */
typedef enum gpuarr_typing {
    GPUARR_TYPING_NUMBER = 0, /* it is that type, but booleans become int8. The result is a T */
    GPUARR_TYPING_REAL = 1,   /* as for gpuarr_sqrt, it is floating-point. The result is a T */
    GPUARR_TYPING_TEST = 2    /* it is that type, and the result is boolean */
} gpuarr_typing;

/* A new operation on 1 to 3 operands, which the caller owns. `snippet` is OpenCL C in the single
 * elements a, b and c, of type T: an expression, or statements that return the result, which is 0
 * if they end without doing so. It is compiled when first used, and an error in it is then a
 * GPUARR_ERROR_BUILD that has its line. `name` is for messages. Fails for an empty name or snippet,
 * or a snippet over 1 MiB. */
GPUARR_API gpuarr_operation *gpuarr_operation_new(const char *name, int arity, gpuarr_typing typing,
                                                  const char *snippet);

/* Gives up the caller's operation, which lives on in pending work. Does nothing for NULL. */
GPUARR_API void gpuarr_operation_free(gpuarr_operation *operation);

/* Computes result[i] from operands[0][i], operands[1][i]... for i below `count`. The operands are
 * of type `dtype`, and the result may be one of them. It is called from several threads at once,
 * and must not call gpuarr. */
typedef void (*gpuarr_host_loop)(int64_t count, gpuarr_dtype dtype, void *result,
                                 const void *const *operands, void *user);

/* Gives an operation a form for the host, so that it is dispatched like any other. Without one it
 * runs on a device at any size. `user` must last for as long as work is pending. This and the next
 * fail once the operation has been applied. */
GPUARR_API gpuarr_status gpuarr_operation_set_host(gpuarr_operation *operation,
                                                   gpuarr_host_loop loop, void *user);

/* The class whose thresholds apply to work that has this operation in it: "elementwise" at first.
 */
GPUARR_API gpuarr_status gpuarr_operation_set_class(gpuarr_operation *operation,
                                                    const char *op_class);

/* The operation's result for `count` operands. Fails as gpuarr_add does, or for the wrong count. */
GPUARR_API gpuarr *gpuarr_apply(gpuarr_operation *operation, int count,
                                const gpuarr *const *operands);

GPUARR_END_DECLS

#endif
