/* Handles: their lifetime, what they hold, and getting values out of them. */
#ifndef GPUARR_ARRAY_H
#define GPUARR_ARRAY_H

#include <gpuarr/context.h>
#include <gpuarr/device.h>

GPUARR_BEGIN_DECLS

/* Another handle to the same value, which the caller owns and no scope does. */
GPUARR_API gpuarr *gpuarr_keep(const gpuarr *a);

/* Releases a handle, inside a scope or not. Does nothing for NULL. */
GPUARR_API void gpuarr_free(gpuarr *a);

/* Makes `dst` name the value of `src`, whatever its shape and type. No other handle and no pending
 * result changes. If the value last assigned to `dst` is still pending it is evaluated first, so a
 * loop runs the same kernels in each turn. Fails for arrays of different contexts. */
GPUARR_API gpuarr_status gpuarr_assign(gpuarr *dst, const gpuarr *src);

/* A scope owns the handles that its thread makes until it ends. Scopes nest. */
typedef struct gpuarr_scope gpuarr_scope;

/* Opens a scope on this thread. NULL only if memory runs out. */
GPUARR_API gpuarr_scope *gpuarr_scope_begin(void);

/* Ends a scope and those inside it, and frees their handles, all but `survivor`. That one passes to
 * the next scope out, or to the caller, and is returned. It may be NULL, as after a failed call.
 * Returns NULL, and frees nothing, if `scope` is not open on this thread. */
GPUARR_API gpuarr *gpuarr_scope_end(gpuarr_scope *scope, gpuarr *survivor);

/* Work that this thread builds from now until the scope ends runs under `policy`, or strictly on
 * `device`, which may be the host, whenever it is evaluated. A scope inside starts with the same,
 * and can force something else. Fails unless `scope` is the innermost. A forced device applies to
 * the arrays of its own context. */
GPUARR_API gpuarr_status gpuarr_scope_force_policy(gpuarr_scope *scope, gpuarr_policy policy);
GPUARR_API gpuarr_status gpuarr_scope_force_device(gpuarr_scope *scope, gpuarr_device *device);

/* The same for the precision of matrix products, which is forced apart from their place. */
GPUARR_API gpuarr_status gpuarr_scope_force_precision(gpuarr_scope *scope,
                                                      gpuarr_precision precision);

/* What an array is, without computing it. For NULL these return -1, NULL or GPUARR_DTYPE_INVALID.
 * The shape is the array's, and is valid until the handle is freed or assigned to, or a mapping of
 * it for writing begins or ends. */
GPUARR_API int gpuarr_ndim(const gpuarr *a);
GPUARR_API const int64_t *gpuarr_shape(const gpuarr *a);
GPUARR_API int64_t gpuarr_size(const gpuarr *a);
GPUARR_API int64_t gpuarr_nbytes(const gpuarr *a);
GPUARR_API gpuarr_dtype gpuarr_dtype_of(const gpuarr *a);

/* The context of an array, which is valid for as long as the handle's value is, and is not the
 * caller's to free. Scalars belong to none, so for them this is the default context. */
GPUARR_API gpuarr_context *gpuarr_context_of(const gpuarr *a);

/* Starts computing an array, and may return before that is done. The result stays where it was
 * computed. */
GPUARR_API gpuarr_status gpuarr_eval(const gpuarr *a);

/* The same for several arrays of one context, which are planned together: shared work is done
 * once, and results of one shape come from one kernel. */
GPUARR_API gpuarr_status gpuarr_eval_many(int count, const gpuarr *const *arrays);

/* Computes an array and copies it to `dst` in row-major order. Fails if `bytes`, the room at `dst`,
 * is less than gpuarr_nbytes. The elements keep their type, so ask for another with gpuarr_astype.
 */
GPUARR_API gpuarr_status gpuarr_to_host(const gpuarr *a, void *dst, size_t bytes);

/* Computes an array of one element, and gives that as a double. Fails for a complex one. */
GPUARR_API gpuarr_status gpuarr_item(const gpuarr *a, double *value);

/* The same, exactly, for a boolean or integer array. These fail for any other, and for a value out
 * of range. */
GPUARR_API gpuarr_status gpuarr_item_int(const gpuarr *a, int64_t *value);
GPUARR_API gpuarr_status gpuarr_item_uint(const gpuarr *a, uint64_t *value);

/* The same for an array of any type: its real part, and then its imaginary part. */
GPUARR_API gpuarr_status gpuarr_item_complex(const gpuarr *a, double parts[2]);

GPUARR_END_DECLS

#endif
