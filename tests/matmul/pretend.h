/* Makes the real device describe itself as another, and stands in for CLBlast's DGEMM. */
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
} pretended_device;

typedef enum pretended_dgemm {
    DGEMM_REAL,
    DGEMM_IDLE, /* succeeds at once, and computes nothing */
    DGEMM_REFUSES
} pretended_dgemm;

extern pretended_device pretend_device;
extern pretended_dgemm pretend_dgemm;
extern int dgemm_calls;

/* The least local memory of any device that has been asked about. */
extern uint64_t least_local_memory;

#endif
