/* Kernels of your own, in OpenCL C. They go through gpuarr's cache, and a launch is lazy work like
 * any other. For an element-wise one, gpuarr/operation.h is shorter, and fuses. */
#ifndef GPUARR_KERNEL_H
#define GPUARR_KERNEL_H

#include <gpuarr/device.h>

GPUARR_BEGIN_DECLS

/* OpenCL C with its options, and one kernel in that. Neither belongs to a context. */
typedef struct gpuarr_source gpuarr_source;
typedef struct gpuarr_kernel gpuarr_kernel;

/* A new source, which the caller owns. `name` is for messages. `options` are the compiler's, or "".
 * Included files are read now, from the working folder and then from each -I. Nothing is compiled
 * yet. Fails past 16 MiB, included files and all. */
GPUARR_API gpuarr_source *gpuarr_source_new(const char *name, const char *text,
                                            const char *options);

/* The same for a file. Included files are looked for beside the one that names them first. */
GPUARR_API gpuarr_source *gpuarr_source_load(const char *path, const char *options);

/* Gives up the caller's source, which lives on in its kernels. Does nothing for NULL. */
GPUARR_API void gpuarr_source_free(gpuarr_source *source);

/* Builds every kernel of a source for an OpenCL device, ahead of any launch, and so fills the
 * cache. A GPUARR_ERROR_BUILD has the compiler's log, with the source's own files and lines. */
GPUARR_API gpuarr_status gpuarr_source_build(gpuarr_source *source, gpuarr_device *device);

/* The kernel function called `name`, which the caller owns. If there is none, this fails, or else
 * the first launch does. */
GPUARR_API gpuarr_kernel *gpuarr_kernel_new(gpuarr_source *source, const char *name);

/* Gives up the caller's kernel, which lives on in pending work. Does nothing for NULL. */
GPUARR_API void gpuarr_kernel_free(gpuarr_kernel *kernel);

/* Does the work of a whole launch. Each of `arguments` points to an array's elements, or to a
 * number of its parameter's type; it is NULL for local memory and for an empty array. The function
 * must not write to an input, or call gpuarr. */
typedef void (*gpuarr_host_kernel)(int ndim, const int64_t *global, void *const *arguments,
                                   void *user);

/* Gives a kernel a form for the host, so that it is dispatched like any other work. Without one it
 * runs on a device at any size. `user` must last for as long as work is pending. This and the next
 * fail once the kernel has been launched. */
GPUARR_API gpuarr_status gpuarr_kernel_set_host(gpuarr_kernel *kernel, gpuarr_host_kernel function,
                                                void *user);

/* The class whose thresholds apply: "elementwise" at first. A launch's size is the number of its
 * work-items, or of the elements in its largest array if that is more. */
GPUARR_API gpuarr_status gpuarr_kernel_set_class(gpuarr_kernel *kernel, const char *op_class);

/* A launch that is being given its arguments, one call each, in the order of the parameters. Those
 * calls check nothing, and take NULL: gpuarr_launch_end reports what is wrong. It is then that the
 * handles are read, so they must last until it returns. */
typedef struct gpuarr_launch gpuarr_launch;

GPUARR_API gpuarr_launch *gpuarr_launch_begin(gpuarr_kernel *kernel);

/* An array that the kernel reads. Any array arrives dense, in row-major order. Unless the parameter
 * is const, the kernel gets a copy. */
GPUARR_API void gpuarr_launch_input(gpuarr_launch *launch, const gpuarr *a);

/* An array whose every element the kernel writes. Only its shape and type are used. */
GPUARR_API void gpuarr_launch_output(gpuarr_launch *launch, gpuarr *a);

/* An array that the kernel both reads and writes, or writes in part. That happens in place if
 * nothing else needs the old value. */
GPUARR_API void gpuarr_launch_inout(gpuarr_launch *launch, gpuarr *a);

/* A number, which is converted to its parameter's type. An integer must fit that, and a real needs
 * a floating-point one. */
GPUARR_API void gpuarr_launch_int(gpuarr_launch *launch, int64_t value);
GPUARR_API void gpuarr_launch_uint(gpuarr_launch *launch, uint64_t value);
GPUARR_API void gpuarr_launch_real(gpuarr_launch *launch, double value);

/* Local memory for each work-group. */
GPUARR_API void gpuarr_launch_local(gpuarr_launch *launch, int64_t bytes);

/* Ends a launch over a grid of `global` work-items in 1 to 3 dimensions, and frees it, on failure
 * too. Each handle that it writes gets a new value, as from gpuarr_assign: no other handle and no
 * pending result changes. The kernel runs when one of those values is needed.
 *
 * Fails for the wrong number or type of arguments, or if none is written. A kernel without a host
 * function is built now, so it can fail with GPUARR_ERROR_BUILD too. */
GPUARR_API gpuarr_status gpuarr_launch_end(gpuarr_launch *launch, int ndim, const int64_t *global);

/* The same, in work-groups of `local` work-items, which must divide `global`. */
GPUARR_API gpuarr_status gpuarr_launch_end_in_groups(gpuarr_launch *launch, int ndim,
                                                     const int64_t *global, const int64_t *local);

GPUARR_END_DECLS

#endif
