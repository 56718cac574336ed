/* Which back ends a test takes, and what it may ask of them afterwards. */
#ifndef TESTS_HARNESS_BACKENDS_H
#define TESTS_HARNESS_BACKENDS_H

#include "../support/support.h"

/* These add a test that takes a back end in _i. A full run takes both shapes of kernel as well. */
void add_for_host(TCase *group, const TTest *test);
void add_for_host_and_gpu(TCase *group, const TTest *test);

/* Where a back end's work runs: the host, or the preferred device. */
gpuarr_device *device_for(gpuarr_context *ctx, test_backend backend);

/* Fails if a kernel was built or loaded since `before`, a buffer made, or anything uploaded. */
#define assert_steady(before) check_steady(__FILE__, __LINE__, before)
void check_steady(const char *file, int line, const test_counters *before);

#endif
