/* Users' OpenCL C: its options, includes and kernels' signatures. The first line is the options.
 * Nothing is compiled. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

void fuzz_prepare(void)
{
    static const char once[] = "#pragma once\n#include \"loop.h\"\n#define N 4\n";
    static const char loop[] = "#if A\r\n#include <once.h>\r\n#else\r\n#endif";
    static const char *const seeds[] = {
        "\nkernel void k(global const float *restrict a, __global unsigned long int *b, uint n) {}",
        "-DT=int -D 'U=1' -I . -I\"a b\"\n#include \"once.h\"\n__kernel void k(local T *t, half "
        "h);",
        "\n/* x */ kernel __attribute__((a(1))) void k(void) { \"\\\"\"; '\\''; } // y\\\nz",
        "-cl-mad-enable\ntypedef struct { int i; } s;\n#ifdef A\nkernel void k(s v, float4 "
        "w)\n#endif",
        "\n\xef\xbb\xbf# include <loop.h>\nkernel void j(constant char *c) {}\nkernel void k() {}",
    };
    fuzz_write("once.h", once, strlen(once));
    fuzz_write("loop.h", loop, strlen(loop));
    fuzz_seed_texts(COUNT_OF(seeds), seeds);
}

/* Only the two files above are to be included. Options lose their quotes, so any two dots among
 * them could come to name a parent. */
static bool may_leave_folder(const char *input, const char *options)
{
    return strstr(input, "include") &&
           (strpbrk(input, "/\\") || strchr(options, '.') != strrchr(options, '.'));
}

static void read_source(const char *text, const char *options)
{
    gpuarr_source *source = gpuarr_source_new("input", text, options);
    if (!source) {
        REQUIRE(fuzz_require_error("source_new: ") != GPUARR_ERROR_MEMORY);
        return;
    }
    gpuarr_kernel *kernel = gpuarr_kernel_new(source, "k");
    if (!kernel)
        REQUIRE(fuzz_require_error("kernel_new: ") == GPUARR_ERROR_ARGUMENT);
    gpuarr_kernel_free(kernel);
    gpuarr_source_free(source);
}

void fuzz_one(const char *input, size_t size)
{
    (void)size;
    const size_t length = strcspn(input, "\n");
    char *options = strndup(input, length);
    REQUIRE(options);
    if (!may_leave_folder(input, options))
        read_source(input + length + (input[length] != 0), options);
    free(options);
}
