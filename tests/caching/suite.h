/* What the tests of the kernel cache share. Most uses of the cache are a process of their own. */
#ifndef TESTS_CACHING_SUITE_H
#define TESTS_CACHING_SUITE_H

#include "../harness/values.h"
#include "../support/driver.h"

void add_entry_tests(Suite *suite);
void add_folder_tests(Suite *suite);
void add_claim_tests(Suite *suite);
void add_limit_tests(Suite *suite);
void add_call_tests(Suite *suite);

/* Runs the suite's one kernel in a context. */
void run_affine(gpuarr_context *ctx);

/* Runs it in a new context, and expects `*compiles`, an int, of 0 or 1. */
void run_kernel(void *compiles);

/* The same in a new process, which must compile the kernel or load it. */
void expect_miss(void);
void expect_hit(void);

/* A miss, in which the driver is not shown the stored binary. */
void expect_unseen(void);

/* Points GPUARR_CACHE_DIR at a new folder, and returns that. */
const char *use_empty_cache(void);

int count_files(const char *folder, const char *pattern);
const char *only_entry(const char *folder);

/* A file's permissions. */
unsigned mode_of(const char *path);

/* Has permissions bind this thread, and the processes that it starts, even if it is root's. */
void obey_permissions(void);

/* Kills this process. */
void die(void);

#endif
