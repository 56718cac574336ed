/* gpuarr: NumPy-style arrays that are computed wherever that is fastest.
 *
 * These rules hold for every function, so the comments in gpuarr/ leave them out:
 *
 * - An operation borrows its arguments and returns a new handle, which the caller owns. Release
 *   it with gpuarr_free, or let a scope do so.
 * - Operations check shapes and types at once, and compute when a result is needed.
 * - A failed call returns NULL or a status other than GPUARR_OK, changes nothing, and leaves a
 *   message in gpuarr_last_error. Given a NULL array or context it fails and keeps the earlier
 *   message, so one check at the end of an expression is enough.
 * - Any thread may make any call. Only assigning to or freeing a handle that another thread is
 *   using needs a lock of the caller's. */
#ifndef GPUARR_H
#define GPUARR_H

#include <gpuarr/arrange.h>
#include <gpuarr/array.h>
#include <gpuarr/autodiff.h>
#include <gpuarr/cache.h>
#include <gpuarr/context.h>
#include <gpuarr/convolve.h>
#include <gpuarr/create.h>
#include <gpuarr/decompose.h>
#include <gpuarr/device.h>
#include <gpuarr/dispatch.h>
#include <gpuarr/dlpack.h>
#include <gpuarr/elementwise.h>
#include <gpuarr/error.h>
#include <gpuarr/expr.h>
#include <gpuarr/fft.h>
#include <gpuarr/genetic.h>
#include <gpuarr/index.h>
#include <gpuarr/kernel.h>
#include <gpuarr/linalg.h>
#include <gpuarr/log.h>
#include <gpuarr/memory.h>
#include <gpuarr/npy.h>
#include <gpuarr/observe.h>
#include <gpuarr/operation.h>
#include <gpuarr/print.h>
#include <gpuarr/random.h>
#include <gpuarr/reduce.h>
#include <gpuarr/scan.h>
#include <gpuarr/shape.h>
#include <gpuarr/sort.h>
#include <gpuarr/sparse.h>
#include <gpuarr/summary.h>
#include <gpuarr/train.h>
#include <gpuarr/types.h>

#endif
