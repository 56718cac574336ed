/* A call is gpuarr's if it returns to gpuarr's code. That cannot be said of free, which is often a
 * tail call, so the blocks are listed. */
#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <gpuarr.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "../harness/countdown.h"
#include "support.h"

/* A sanitizer allocates before it is ready to check anything. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

#define CALLER ((uintptr_t)__builtin_return_address(0))

#define FIND(function) \
    (real.function = __extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

enum {
    BUCKETS = 1 << 12,
    PLACES = 16 /* in each */
};

/* The functions that these replace. */
static struct {
    __typeof__(malloc) *malloc;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(posix_memalign) *posix_memalign;
    __typeof__(free) *free;
} real;

static uintptr_t library_start, library_end;
static bool (*should_fail)(const char *call);
static void *_Atomic blocks[BUCKETS][PLACES];
static atomic_int block_count;

static int find_library(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    uintptr_t end = 0;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD)
            end = object->dlpi_addr + part->p_vaddr + part->p_memsz;
    const uintptr_t inside = (uintptr_t)gpuarr_version();
    if (inside < object->dlpi_addr || inside >= end)
        return 0;
    library_start = object->dlpi_addr;
    library_end = end;
    return 1;
}

void test_watch_heap(bool (*fails)(const char *call))
{
    should_fail = fails;
    dl_iterate_phdr(find_library, NULL);
}

int test_heap_blocks(void)
{
    return block_count;
}

void test_fail_each_allocation(gpuarr *(*make)(gpuarr_context *ctx, const char *text),
                               const char *text, double answer)
{
    test_watch_heap(countdown_strikes);
    for (int target = 0, has_struck = true; has_struck; target++) {
        const int before = block_count;
        gpuarr_context *ctx = test_context(TEST_HOST);
        assert_ok(gpuarr_set_threads(ctx, 2));
        countdown_start(target);
        gpuarr *result = make(ctx, text);
        double got = 0;
        const gpuarr_status status = gpuarr_item(result, &got);
        has_struck = countdown_stop();
        ck_assert_msg(status == GPUARR_OK ? got == answer
                                          : has_struck && status == GPUARR_ERROR_MEMORY,
                      "allocation %d: got %g: %s", target, got, gpuarr_last_error());
        ck_assert(has_struck || target > 0);
        gpuarr_clear_error();
        gpuarr_free(result);
        gpuarr_context_free(ctx);
        ck_assert_int_eq(block_count, before);
    }
}

static gpuarr *evaluate(gpuarr_context *ctx, const char *text)
{
    return gpuarr_expr(ctx, text, 0, NULL, NULL);
}

void test_fail_each_allocation_of(const char *expression, double answer)
{
    test_fail_each_allocation(evaluate, expression, answer);
}

/* All at once, since dlsym may call free for what an earlier call allocated. */
UNCHECKED static void find_real(void)
{
    if (real.free)
        return;
    FIND(free);
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(posix_memalign);
}

UNCHECKED static bool is_watched(uintptr_t caller)
{
    return caller >= library_start && caller < library_end;
}

UNCHECKED static bool refuses(uintptr_t caller, const char *call)
{
    if (!is_watched(caller) || !should_fail(call))
        return false;
    errno = ENOMEM;
    return true;
}

/* Puts `wanted` in the place of `found`, in a block's bucket. */
UNCHECKED static bool replace(const void *block, void *found, void *wanted)
{
    const uint64_t mixed = (uintptr_t)block * UINT64_C(0x9e3779b97f4a7c15);
    void *_Atomic *bucket = blocks[(mixed >> 32) % BUCKETS];
    for (int i = 0; i < PLACES; i++) {
        void *expected = found;
        if (bucket[i] == found && atomic_compare_exchange_strong(&bucket[i], &expected, wanted))
            return true;
    }
    return false;
}

UNCHECKED static void *listed(uintptr_t caller, void *block)
{
    if (block && is_watched(caller))
        block_count += replace(block, NULL, block);
    return block;
}

UNCHECKED static void unlist(void *block)
{
    if (block && block_count > 0)
        block_count -= replace(block, block, NULL);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

UNCHECKED void *malloc(size_t bytes)
{
    find_real();
    return refuses(CALLER, __func__) ? NULL : listed(CALLER, real.malloc(bytes));
}

UNCHECKED void *calloc(size_t count, size_t size)
{
    find_real();
    return refuses(CALLER, __func__) ? NULL : listed(CALLER, real.calloc(count, size));
}

UNCHECKED void *realloc(void *block, size_t bytes)
{
    find_real();
    if (refuses(CALLER, __func__))
        return NULL;
    unlist(block);
    return listed(CALLER, real.realloc(block, bytes));
}

UNCHECKED int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    find_real();
    const int code =
        refuses(CALLER, __func__) ? ENOMEM : real.posix_memalign(block, alignment, bytes);
    if (code == 0)
        listed(CALLER, *block);
    return code;
}

UNCHECKED void free(void *block)
{
    find_real();
    unlist(block);
    real.free(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
