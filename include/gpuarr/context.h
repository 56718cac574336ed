/* Contexts, their settings and their counters. A setting applies to work that starts after it. */
#ifndef GPUARR_CONTEXT_H
#define GPUARR_CONTEXT_H

#include <gpuarr/types.h>

GPUARR_BEGIN_DECLS

typedef enum gpuarr_policy {
    GPUARR_POLICY_INVALID = -1,
    GPUARR_POLICY_AUTO = 0,     /* by size thresholds, falling back to the host */
    GPUARR_POLICY_HOST = 1,     /* always on the host */
    GPUARR_POLICY_DEVICE = 2,   /* on the preferred device: what cannot run there is an error */
    GPUARR_POLICY_RESIDENT = 3, /* where most of its inputs are */
    GPUARR_POLICY_COST = 4,     /* where it is predicted to take the least time */
    GPUARR_POLICY_ADAPTIVE = 5, /* the same, corrected by timing real calls */
    GPUARR_POLICY_CALLBACK = 6  /* where gpuarr_set_policy_callback's says; else as `auto` */
} gpuarr_policy;

/* Which kernels multiply floating-point matrices on a device. */
typedef enum gpuarr_matmul_kernel {
    GPUARR_MATMUL_AUTO = 0,    /* gpuarr's, until CLBlast would repay its slow first call */
    GPUARR_MATMUL_BUILTIN = 1, /* always gpuarr's */
    GPUARR_MATMUL_CLBLAST = 2, /* always CLBlast's */
    GPUARR_MATMUL_PORTABLE = 3 /* those of gpuarr's that are standard OpenCL: no tensor cores */
} gpuarr_matmul_kernel;

/* The arithmetic that a product of float32 matrices may use. A place that has nothing faster than
 * float32 operations uses those, whatever this says. */
typedef enum gpuarr_precision {
    GPUARR_PRECISION_INVALID = -1,
    GPUARR_PRECISION_FULL = 0,  /* any that is as accurate as float32, over its whole range */
    GPUARR_PRECISION_PLAIN = 1, /* only float32 operations */
    GPUARR_PRECISION_TF32 = 2   /* operands may be rounded to 11 significant bits */
} gpuarr_precision;

/* The process's own context, made at the first call and never freed. NULL if a GPUARR_*
 * environment variable cannot be read. */
GPUARR_API gpuarr_context *gpuarr_default_context(void);

/* A new context with the environment's settings, which the caller owns. It starts no driver.
 * NULL if a GPUARR_* environment variable cannot be read. */
GPUARR_API gpuarr_context *gpuarr_context_new(void);

/* Gives up the caller's context, which lives on until its last array is freed. Does nothing for
 * NULL or the default context. */
GPUARR_API void gpuarr_context_free(gpuarr_context *ctx);

/* Waits for all work that has been started. Reports a device's failure in it, or else the first
 * index that was out of range, unless reading a result has reported that already. */
GPUARR_API gpuarr_status gpuarr_sync(gpuarr_context *ctx);

/* Changes a setting from text, exactly as its environment variable would. `name` is the variable's,
 * in any case, with or without "GPUARR_". An empty value restores the default. */
GPUARR_API gpuarr_status gpuarr_configure(gpuarr_context *ctx, const char *name, const char *value);

/* Where work runs (GPUARR_POLICY). The getter returns GPUARR_POLICY_INVALID for NULL. */
GPUARR_API gpuarr_status gpuarr_set_policy(gpuarr_context *ctx, gpuarr_policy policy);
GPUARR_API gpuarr_policy gpuarr_get_policy(gpuarr_context *ctx);

/* The devices to use, preferred one first (GPUARR_DEVICE): a comma-separated list of indices,
 * "gpu", "cpu" or parts of names; "none" to leave OpenCL alone; "" for all, best GPU first. This
 * starts no driver, so a list that matches nothing is reported when a device is first needed. */
GPUARR_API gpuarr_status gpuarr_set_devices(gpuarr_context *ctx, const char *list);

/* How many threads compute on the host (GPUARR_THREADS): 1 to 1024, or 0 for every CPU that the
 * process may use. The getter returns the number in force, or -1 for NULL. */
GPUARR_API gpuarr_status gpuarr_set_threads(gpuarr_context *ctx, int threads);
GPUARR_API int gpuarr_get_threads(gpuarr_context *ctx);

/* The folder of the kernel cache (GPUARR_CACHE_DIR), or "" for the default one. */
GPUARR_API gpuarr_status gpuarr_set_cache_dir(gpuarr_context *ctx, const char *path);

/* The most bytes of kernels to keep there (GPUARR_CACHE_LIMIT), or 0 for no disk cache. */
GPUARR_API gpuarr_status gpuarr_set_cache_limit(gpuarr_context *ctx, int64_t bytes);

/* Whether a device that shares the host's memory uses it in place (GPUARR_ZERO_COPY). */
GPUARR_API gpuarr_status gpuarr_set_zero_copy(gpuarr_context *ctx, bool on);

/* The most bytes to hold on each device, idle buffers included (GPUARR_MEMORY_LIMIT), or 0 for
 * all that it has. Arrays that pass it move to the host. */
GPUARR_API gpuarr_status gpuarr_set_memory_limit(gpuarr_context *ctx, int64_t bytes);

/* Chooses between CLBlast and gpuarr's own matmul kernels (GPUARR_MATMUL). */
GPUARR_API gpuarr_status gpuarr_set_matmul_kernel(gpuarr_context *ctx, gpuarr_matmul_kernel kernel);

/* The precision of the products that are computed from now on (GPUARR_PRECISION), unless a scope
 * forced another when they were built. The getter returns GPUARR_PRECISION_INVALID for NULL. */
GPUARR_API gpuarr_status gpuarr_set_precision(gpuarr_context *ctx, gpuarr_precision precision);
GPUARR_API gpuarr_precision gpuarr_get_precision(gpuarr_context *ctx);

/* Returns every idle buffer, the host's too, to the system. */
GPUARR_API gpuarr_status gpuarr_trim(gpuarr_context *ctx);

/* A counter's value since the context was made, or -1 and an error for an unknown name. */
GPUARR_API int64_t gpuarr_counter(gpuarr_context *ctx, const char *name);

/* The static name of counter `index`, counting from 0; NULL, without an error, past the last. */
GPUARR_API const char *gpuarr_counter_name(int index);

GPUARR_END_DECLS

#endif
