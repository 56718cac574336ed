/* Stands between gpuarr and the allocator. Calls from drivers and other libraries pass by. */
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include <gpuarr.h>

/* From now on, gpuarr's blocks are counted, and `fails` is asked before each is allocated. */
void test_watch_heap(bool (*fails)(const char *call));

/* How many of those blocks have not been freed. */
int test_heap_blocks(void);

/* Reads the number that `make` gives in a new context on the host, again and again, while each
 * allocation fails in turn. That must be reported, or leave the `answer` right, and leak nothing.
 */
void test_fail_each_allocation(gpuarr *(*make)(gpuarr_context *ctx, const char *text),
                               const char *text, double answer);

/* The same for an expression without inputs. */
void test_fail_each_allocation_of(const char *expression, double answer);

#endif
