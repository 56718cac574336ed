/* libFuzzer's entry points, and the folder, context and checks that all targets use. */
#include "fuzz.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_WORK = 1 << 14,
    LARGEST_SEED = 1 << 12
};

int LLVMFuzzerInitialize(const int *count, char **const *arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* libFuzzer puts the C++ library before the sanitizer's, which does no harm to a program in C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0:allocator_may_return_null=1";
}

gpuarr_context *fuzz_context;
static gpuarr_device *own_host, *foreign_host;
static char scratch[PATH_MAX];
static int corpus = -1;

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s does not hold; the last error is \"%s\"\n", file, line, condition,
            gpuarr_last_error());
    abort();
}

gpuarr_status fuzz_require_error(const char *start)
{
    const gpuarr_status status = gpuarr_last_status();
    REQUIRE(status != GPUARR_OK);
    REQUIRE(strncmp(gpuarr_last_error(), start, strlen(start)) == 0);
    gpuarr_clear_error();
    return status;
}

bool fuzz_are_same(const gpuarr *a, const gpuarr *b)
{
    if (gpuarr_dtype_of(a) != gpuarr_dtype_of(b) || gpuarr_ndim(a) != gpuarr_ndim(b))
        return false;
    for (int axis = 0; axis < gpuarr_ndim(a); axis++)
        if (gpuarr_shape(a)[axis] != gpuarr_shape(b)[axis])
            return false;
    const size_t bytes = (size_t)gpuarr_nbytes(a);
    char *both = malloc(2 * bytes + 1);
    REQUIRE(both && gpuarr_to_host(a, both, bytes) == GPUARR_OK &&
            gpuarr_to_host(b, both + bytes, bytes) == GPUARR_OK);
    const bool are_same = memcmp(both, both + bytes, bytes) == 0;
    free(both);
    return are_same;
}

/* A file that is emptied and written again would be flushed to the disk each time. */
static void write_in(int folder, const char *path, const void *data, size_t size)
{
    const int fd = openat(folder, path, O_WRONLY | O_CREAT, 0600);
    REQUIRE(fd >= 0 && write(fd, data, size) == (ssize_t)size && ftruncate(fd, (off_t)size) == 0);
    close(fd);
}

const char *fuzz_write(const char *path, const void *data, size_t size)
{
    write_in(AT_FDCWD, path, data, size);
    return path;
}

void fuzz_seed(const void *data, size_t size)
{
    static int count;
    char name[32];
    snprintf(name, sizeof name, "seed-%d", ++count);
    if (corpus >= 0)
        write_in(corpus, name, data, size);
}

void fuzz_seed_texts(int count, const char *const *texts)
{
    for (int i = 0; i < count; i++)
        fuzz_seed(texts[i], strlen(texts[i]));
}

void fuzz_seed_file(const char *path)
{
    char data[LARGEST_SEED];
    const int fd = open(path, O_RDONLY);
    const ssize_t size = read(fd, data, sizeof data);
    REQUIRE(size > 0 && size < LARGEST_SEED);
    close(fd);
    fuzz_seed(data, (size_t)size);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Choosing a device of another context is an error, and so the way to refuse. */
static gpuarr_device *refuse_large_work(const gpuarr_request *request, void *unused)
{
    (void)unused;
    return gpuarr_request_size(request) > LARGEST_WORK ? foreign_host : own_host;
}

int LLVMFuzzerInitialize(const int *count, char **const *arguments)
{
    corpus = open((*arguments)[*count - 1], O_RDONLY | O_DIRECTORY);
    const char *tmp = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/gpuarr-fuzz-XXXXXX", tmp && *tmp == '/' ? tmp : "/tmp");
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0 && atexit(remove_scratch) == 0);
    setenv("GPUARR_CACHE_DIR", scratch, 1);
    setenv("GPUARR_DEVICE", "none", 1);
    setenv("GPUARR_THREADS", "1", 1);

    fuzz_context = gpuarr_context_new();
    own_host = gpuarr_host_device(fuzz_context);
    foreign_host = gpuarr_host_device(gpuarr_default_context());
    REQUIRE(gpuarr_set_policy_callback(fuzz_context, refuse_large_work, NULL) == GPUARR_OK);
    fuzz_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *input = calloc(size + 1, 1);
    gpuarr_scope *scope = gpuarr_scope_begin();
    REQUIRE(input && scope);
    gpuarr_clear_error();
    fuzz_one(memcpy(input, data, size), size);
    gpuarr_scope_end(scope, NULL);
    free(input);
    return 0;
}
