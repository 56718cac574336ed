/* Makes the real device describe itself as another and refuse sources, and stands in
 * for CLBlast's DGEMM. */
#ifndef TESTS_MATMUL_PRETEND_H
#define TESTS_MATMUL_PRETEND_H

#include <stdbool.h>
#include <stdint.h>

/* Set these before the first device call. Those left at 0 keep the driver's answer. */
typedef struct pretended_device {
    bool gpu;
    const char *nvidia_name;
    uint32_t units, vector_floats;
    uint64_t local_memory, largest_group;
    uint32_t capability, most_capability; /* NVIDIA's, such as 90: in its place, or a cap on it */
    const char *refused_word;             /* a source that holds it does not build */
} pretended_device;

typedef enum pretended_dgemm {
    DGEMM_REAL,
    DGEMM_IDLE, /* succeeds at once, and computes nothing */
    DGEMM_REFUSES
} pretended_dgemm;

extern pretended_device pretend_device;
extern pretended_dgemm pretend_dgemm;
extern int dgemm_calls;

/* What is true of the devices that have been asked about. */
typedef struct real_devices {
    uint64_t least_local_memory;
    uint32_t capability; /* the highest, or 0 */
    bool has_subnormals; /* all of them, in floats */
} real_devices;

extern real_devices real_device;

#endif
