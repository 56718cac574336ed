/* .npy files. A file and a pipe give the same outcome, an array is no larger than its file, and
 * saving it and loading it again changes nothing. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

enum {
    PIPE_ROOM = 4096
};

static void seed(int version, const char *header, size_t data_bytes)
{
    char file[512] = "\x93NUMPY";
    const size_t start = version == 1 ? 10 : 12;
    file[6] = (char)version;
    file[8] = (char)snprintf(file + start, 128, "%s\n", header);
    const size_t end = start + (size_t)file[8];
    for (size_t i = 0; i < data_bytes; i++)
        file[end + i] = (char)(37 * i);
    fuzz_seed(file, end + data_bytes);
}

void fuzz_prepare(void)
{
    seed(1, "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }", 24);
    seed(2, "{'descr': '>c16', 'fortran_order': True, 'shape': (2, 1, 2), }  ", 64);
    seed(3, "{\"shape\": (), \"descr\": \"|b1\", \"fortran_order\": False}", 1);
    seed(1, "{u'descr': u'=u2', u'fortran_order': False, u'shape': (5L,)}", 10);
    seed(1, "{'descr': 'int64', 'fortran_order': True, 'shape': (4294967296, 0, 7)}", 0);
    seed(1, "{'descr': '>f2', 'fortran_order': False, 'shape': (99999999999,)}", 8);
    seed(1, "{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (1,)}", 8);
}

static const char *name_of(int fd)
{
    static char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", fd);
    return name;
}

static gpuarr *through_pipe(const char *input, size_t size)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && write(ends[1], input, size) == (ssize_t)size);
    close(ends[1]);
    gpuarr *a = gpuarr_load_npy(fuzz_context, name_of(ends[0]));
    close(ends[0]);
    return a;
}

static gpuarr *saved_and_loaded(const gpuarr *a)
{
    const int fd = memfd_create("array", 0);
    REQUIRE(gpuarr_save_npy(a, name_of(fd)) == GPUARR_OK && lseek(fd, 0, SEEK_SET) == 0);
    gpuarr *again = gpuarr_load_npy(fuzz_context, name_of(fd));
    close(fd);
    return again;
}

void fuzz_one(const char *input, size_t size)
{
    size = size < PIPE_ROOM ? size : PIPE_ROOM;
    const gpuarr *a = gpuarr_load_npy(fuzz_context, fuzz_write("input", input, size));
    if (a) {
        REQUIRE(gpuarr_nbytes(a) < (int64_t)size);
        REQUIRE(fuzz_are_same(a, through_pipe(input, size)));
        REQUIRE(fuzz_are_same(a, saved_and_loaded(a)));
        return;
    }
    const gpuarr_status status = fuzz_require_error("load_npy: input: ");
    REQUIRE(status != GPUARR_ERROR_MEMORY);
    REQUIRE(!through_pipe(input, size) && fuzz_require_error("load_npy: ") == status);
}
