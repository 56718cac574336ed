/* The parts of the suite. */
#ifndef TESTS_SORTING_SUITE_H
#define TESTS_SORTING_SUITE_H

#include "../harness/values.h"
#include "reference.h"

/* Whether to try a type: a device takes one or two of each suite's choosing, unless asked for all.
 */
static inline bool tries(const test_rig *rig, gpuarr_dtype dtype, gpuarr_dtype on_cpu_shape,
                         gpuarr_dtype on_gpu_shape)
{
    return rig_is_thorough(rig) ||
           dtype == (rig->backend == TEST_CPU_SHAPE ? on_cpu_shape : on_gpu_shape);
}

void add_order_tests(Suite *suite);
void add_derived_tests(Suite *suite);

#endif
