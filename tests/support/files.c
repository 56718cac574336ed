/* Memory, temporary folders, whole files and outside data. */
#include "support.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct kept_path {
    struct kept_path *next;
    char text[];
} kept_path;

/* Reachable until the process ends, so that no test frees a path and no leak checker minds. */
static kept_path *kept_paths;

void *test_alloc(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory) {
        fprintf(stderr, "no memory for %lld elements of %zu bytes\n", (long long)count, size);
        abort();
    }
    return memory;
}

static char *join(const char *folder, const char *name)
{
    const size_t size = strlen(folder) + strlen(name) + 2;
    kept_path *path = test_alloc(1, sizeof *path + size);
    snprintf(path->text, size, "%s/%s", folder, name);
    path->next = kept_paths;
    kept_paths = path;
    return path->text;
}

const char *test_path(const char *folder, const char *name)
{
    return join(folder, name);
}

const char *test_temp_dir(void)
{
    const char *scratch = getenv("TMPDIR");
    ck_assert_msg(scratch, "the runner's TMPDIR is gone");
    char *path = join(scratch, "XXXXXX");
    ck_assert_msg(mkdtemp(path), "%s: %s", path, strerror(errno));
    return path;
}

const char *test_data_path(const char *name)
{
    const char *folder = getenv("GPUARR_TEST_DATA");
    const char *path = join(folder ? folder : ".", name);
    if (!folder || access(path, R_OK) != 0) {
        char reason[512];
        snprintf(reason, sizeof reason, "needs %s; set GPUARR_TEST_DATA to its folder", name);
        test_skip(reason);
    }
    return path;
}

void test_write_file(const char *path, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    const size_t written = fwrite(data, 1, bytes, file);
    const int closed = fclose(file);
    ck_assert_msg(closed == 0 && written == bytes, "%s: %s", path, strerror(errno));
}

char *test_read_file(const char *path, size_t *bytes)
{
    struct stat info;
    ck_assert_msg(stat(path, &info) == 0, "%s: %s", path, strerror(errno));
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "%s: %s", path, strerror(errno));
    char *data = test_alloc(info.st_size + 1, 1);
    *bytes = fread(data, 1, (size_t)info.st_size, file);
    fclose(file);
    return data;
}
