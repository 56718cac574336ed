/* Stands between gpuarr and the allocator. Calls from drivers and other libraries pass by. */
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include <stdbool.h>

/* From now on, gpuarr's blocks are counted, and `fails` is asked before each is allocated. */
void test_watch_heap(bool (*fails)(const char *call));

/* How many of those blocks have not been freed. */
int test_heap_blocks(void);

#endif
