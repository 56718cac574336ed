/* Array expressions as text, in Python's syntax and with NumPy's names. */
#ifndef GPUARR_EXPR_H
#define GPUARR_EXPR_H

#include <gpuarr/sparse.h>

/* The most bytes in an expression, and the most brackets, signs and powers around one operand. */
#define GPUARR_EXPR_MAX_LENGTH 1048576
#define GPUARR_EXPR_MAX_DEPTH 200

GPUARR_BEGIN_DECLS

/* The value of `text`, in which names[i] stands for arrays[i]; neither is read if `count` is 0. The
 * result is as lazy as the calls that it stands for, and new arrays belong to `ctx`. Fails with
 * GPUARR_ERROR_SYNTAX for a malformed expression or an unknown name, and otherwise as those calls
 * do. The message gives the column, and shows the place in two further lines. */
GPUARR_API gpuarr *gpuarr_expr(gpuarr_context *ctx, const char *text, int count,
                               const char *const *names, const gpuarr *const *arrays);

/* The same, with the names in one string, such as "a, b, c", and an array for each. */
GPUARR_API gpuarr *gpuarr_expr_list(gpuarr_context *ctx, const char *text, const char *names,
                                    const gpuarr *const *arrays);

/* As gpuarr_expr, where matrix_names[i] also stands for matrices[i]. The value must be an array. */
GPUARR_API gpuarr *gpuarr_expr_sparse(gpuarr_context *ctx, const char *text, int count,
                                      const char *const *names, const gpuarr *const *arrays,
                                      int matrix_count, const char *const *matrix_names,
                                      const gpuarr_sparse *const *matrices);

GPUARR_END_DECLS

/* The same, with one or more variables that go by their own names:
 *
 *     gpuarr *y = GPUARR_EXPR(ctx, "(a*b + c) / d", a, b, c, d);
 */
#ifdef __cplusplus
extern "C++" {
#include <initializer_list>
}
#define GPUARR_EXPR(ctx, text, ...)           \
    gpuarr_expr_list(ctx, text, #__VA_ARGS__, \
                     std::initializer_list<const gpuarr *>{__VA_ARGS__}.begin())
#else
#define GPUARR_EXPR(ctx, text, ...) \
    gpuarr_expr_list(ctx, text, #__VA_ARGS__, (const gpuarr *const[]){__VA_ARGS__})
#endif

#endif
