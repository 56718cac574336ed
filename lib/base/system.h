/* What the operating system says and gives: processors, memory, time and the environment. */
#ifndef GPUARR_BASE_SYSTEM_H
#define GPUARR_BASE_SYSTEM_H

#include <gpuarr/types.h>

/* How many CPUs this process may use, by its affinity and its control group's quota. */
int gpuarr_system_cpus(void);

/* The bytes of physical memory. */
int64_t gpuarr_system_memory(void);

/* Copies a field of the processor's description, such as "model name", or else `otherwise`. */
void gpuarr_system_cpu_field(const char *field, const char *otherwise, char *value, size_t size);

/* Memory that is aligned for any vector, which `free` releases. NULL and an error on failure. */
void *gpuarr_system_allocate(size_t bytes);

/* Seconds on a clock that only goes forward. */
double gpuarr_system_seconds(void);

/* An environment variable. NULL if it is not set, or the program has privileges that its user
 * lacks. */
const char *gpuarr_system_variable(const char *name);

#endif
