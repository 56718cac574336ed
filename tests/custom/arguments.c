/* What a launch takes as arguments and sizes, and what it refuses at the call. */
#include <stdlib.h>
#include <string.h>

#include "../support/driver.h"
#include "suite.h"

/* Begins a launch with an argument for each letter: i, o and b for an input, an output and both,
 * which are the next of `arrays`; n and r for the integer 1 and the real 1.5; l for local memory.
 */
static gpuarr_launch *begin(gpuarr_kernel *kernel, const char *letters, gpuarr *const *arrays)
{
    gpuarr_launch *launch = gpuarr_launch_begin(kernel);
    for (; *letters; letters++) {
        if (*letters == 'i')
            gpuarr_launch_input(launch, *arrays++);
        else if (*letters == 'o')
            gpuarr_launch_output(launch, *arrays++);
        else if (*letters == 'b')
            gpuarr_launch_inout(launch, *arrays++);
        else if (*letters == 'n')
            gpuarr_launch_int(launch, 1);
        else if (*letters == 'r')
            gpuarr_launch_real(launch, 1.5);
        else
            gpuarr_launch_local(launch, 64);
    }
    return launch;
}

#define BEGIN(kernel, letters, ...) begin(kernel, letters, (gpuarr *const[]){__VA_ARGS__})
#define FAILS(kernel, letters, ...) \
    (gpuarr_launch_end(BEGIN(kernel, letters, __VA_ARGS__), SHAPE(4)) != GPUARR_OK)

static void check_refusals(gpuarr_context *ctx, gpuarr_kernel *kernel)
{
    gpuarr *y = integers(ctx, LIST(1, 2, 3, 4));
    gpuarr *floats = gpuarr_ones(ctx, GPUARR_F32, SHAPE(4));
    gpuarr *longs = gpuarr_ones(ctx, GPUARR_I64, SHAPE(4));
    assert_error(FAILS(kernel, "bn", y), GPUARR_ERROR_ARGUMENT,
                 "axpy: expected 3 arguments, not 2");
    assert_error(FAILS(kernel, "bnin", y, y), GPUARR_ERROR_ARGUMENT, "not 4");
    assert_error(FAILS(kernel, "bni", y, floats), GPUARR_ERROR_TYPE,
                 "axpy: argument 3 (global const int *x) cannot be an array of float32");
    assert_error(FAILS(kernel, "oni", longs, y), GPUARR_ERROR_TYPE, "argument 1", "int64");
    assert_error(FAILS(kernel, "bri", y, y), GPUARR_ERROR_TYPE, "(int a) cannot be a real number");
    assert_error(FAILS(kernel, "bii", y, y, y), GPUARR_ERROR_TYPE, "(int a) cannot be an input");
    assert_error(FAILS(kernel, "bnn", y), GPUARR_ERROR_TYPE, "argument 3", "an integer");
    assert_error(FAILS(kernel, "bnl", y), GPUARR_ERROR_TYPE, "argument 3", "local memory");
    assert_error(FAILS(kernel, "ino", y, y), GPUARR_ERROR_TYPE, "argument 3", "an output");
    assert_error(FAILS(kernel, "ini", y, y), GPUARR_ERROR_ARGUMENT, "no argument is an output");
    assert_integers(y, 1, 2, 3, 4);
}

START_TEST(plain_parameters_are_checked_without_a_driver)
{
    check_refusals(test_own(gpuarr_context_new()), shared_kernel("axpy"));
    ck_assert_int_eq(test_driver.discoveries, 0);
}
END_TEST

/* Only a compiler can tell what these kernels take. */
static const char hidden_text[] =
    "typedef ELEMENT number;\n"
    "typedef struct { int first, second; } pair;\n"
    "typedef int4 quad;\n"
    "#define DEFINE(name, op) kernel void name(global number *y, number a, \\\n"
    "    global const number *x) { y[get_global_id(0)] op a * x[get_global_id(0)]; }\n"
    "DEFINE(axpy, +=)\n"
    "#if 0\n"
    "kernel void axpy(global float *y) {}\n"
    "#endif\n"
    "kernel void by_value(global pair *any, global quad *ints, pair p) {}\n";

static void use_hidden_kernels(void *was_stored)
{
    gpuarr_context *ctx = test_own(test_caching_context(TEST_CPU_SHAPE));
    gpuarr_source *source = gpuarr_source_new("hidden.cl", hidden_text, "-D ELEMENT=int");
    gpuarr_kernel *by_value = gpuarr_kernel_new(source, "by_value");
    gpuarr_kernel *missing = gpuarr_kernel_new(source, "axmy");
    gpuarr_kernel *kernel = kernel_of(source, "axpy");
    check_refusals(ctx, kernel);
    gpuarr *y = integers(ctx, LIST(1, 2, 3, 4));
    assert_ok(axpy(kernel, y, 2, y));
    assert_integers(y, 3, 6, 9, 12);

    gpuarr *floats = gpuarr_ones(ctx, GPUARR_F32, SHAPE(4));
    assert_error(FAILS(by_value, "bbn", y, floats), GPUARR_ERROR_TYPE, "global int4 *ints");
    assert_error(FAILS(by_value, "bbn", floats, y), GPUARR_ERROR_TYPE,
                 "argument 3 (pair p) is not a pointer or a number");
    assert_error(FAILS(missing, "b", y), GPUARR_ERROR_ARGUMENT, "hidden.cl has no kernel \"axmy\"",
                 "axpy", "by_value");
    gpuarr_kernel_free(by_value);
    gpuarr_kernel_free(missing);
    ck_assert_int_eq(gpuarr_counter(ctx, "cache_hits"), *(bool *)was_stored);
    ck_assert_int_eq(test_driver.sources == 0, *(bool *)was_stored);
}

START_TEST(hidden_parameters_are_checked_from_the_disk_cache_too)
{
    setenv("GPUARR_CACHE_DIR", test_temp_dir(), 1);
    test_in_process(use_hidden_kernels, &(bool){false});
    test_in_process(use_hidden_kernels, &(bool){true});
}
END_TEST

START_TEST(a_typedef_has_its_kind_and_size)
{
    static const char text[] =
        "typedef const float real;\n"
        "typedef uchar byte;\n"
        "typedef byte octet;\n"
        "kernel void scale(global int *y, real a, octet b) { y[get_global_id(0)] *= 2 * a + b; }\n";
    gpuarr_context *ctx = test_own(test_caching_context(TEST_CPU_SHAPE));
    gpuarr_kernel *kernel = kernel_of(gpuarr_source_new("scale.cl", text, ""), "scale");
    gpuarr *y = integers(ctx, LIST(1, 2, 3, 4));
    assert_error(FAILS(kernel, "brr", y), GPUARR_ERROR_TYPE, "(uchar b) cannot be a real number");
    assert_error(FAILS(kernel, "bin", y, y), GPUARR_ERROR_TYPE, "(float a) cannot be an input");
    ck_assert(!FAILS(kernel, "brn", y));
    assert_integers(y, 4, 8, 12, 16);
}
END_TEST

/* Each looks like a kernel of one float array, and is not. Taking it for one would let the launch
 * through to the host function. */
static const struct {
    const char *text, *options;
} disguises[] = {
    {"#define float int\nkernel void f(global float *y) {}", ""},
    {"kernel void f(global float *y) {}", "-Dfloat=int"},
    {"kernel void f(global float *y) {}", "-D 'y=y, int n'"},
    {"#ifdef OTHER\nkernel void f(global float *y) {}\n#endif", ""},
    {"kernel void f(global float *y\n#ifndef OTHER\n, int n\n#endif\n) {}", ""},
    {"#define f g\nkernel void f(global float *y) {}", ""},
    {"// kernel void f(global float *y) {}\n/* kernel void f(global float *y) {} */", ""},
    {"// joined \\\nkernel void f(global float *y) {}", ""},
    {"constant char name[] = \"\\\" kernel void f(global float *y)\";", ""},
    {"kernel void f(global float *y", ""},
};

START_TEST(a_declaration_in_doubt_is_left_to_the_compiler)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_set_devices(ctx, "none"));
    for (int i = 0; i < COUNT_OF(disguises); i++) {
        gpuarr_kernel *kernel =
            kernel_of(gpuarr_source_new("f.cl", disguises[i].text, disguises[i].options), "f");
        assert_ok(gpuarr_kernel_set_host(kernel, axpy_on_host, NULL));
        ck_assert_msg(FAILS(kernel, "o", gpuarr_ones(ctx, GPUARR_F32, SHAPE(4))), "case %d", i);
        assert_error(true, GPUARR_ERROR_DEVICE, "only a device's compiler can tell");
    }
}
END_TEST

static gpuarr_launch *begin_numbers(gpuarr *out, const gpuarr *maybe, const int64_t whole[4])
{
    gpuarr_launch *launch = gpuarr_launch_begin(shared_kernel("numbers"));
    gpuarr_launch_output(launch, out);
    gpuarr_launch_input(launch, maybe);
    for (int i = 0; i < 4; i++)
        gpuarr_launch_int(launch, whole[i]);
    return launch;
}

START_TEST(numbers_are_converted_and_an_empty_array_is_null)
{
    gpuarr_context *ctx = test_own(test_caching_context(TEST_CPU_SHAPE));
    gpuarr *out = gpuarr_zeros(ctx, GPUARR_I64, SHAPE(6));
    const int64_t expected[2][6] = {{1, INT8_MIN, UINT16_MAX, UINT32_MAX, INT64_MIN, -9},
                                    {0, INT8_MAX, 0, 0, INT64_MAX, 28}};
    for (int i = 0; i < 2; i++) {
        gpuarr_launch *launch =
            begin_numbers(out, integers(ctx, i, (const int[]){1}), expected[i] + 1);
        if (i == 0)
            gpuarr_launch_real(launch, -2.25);
        else
            gpuarr_launch_int(launch, 7);
        assert_ok(gpuarr_launch_end(launch, SHAPE(6)));
        int64_t got[6];
        assert_ok(gpuarr_to_host(out, got, sizeof got));
        ck_assert_int_eq(memcmp(got, expected[i], sizeof got), 0);
    }

    const int64_t unfit[][4] = {{128},     {-129}, {0, 65536}, {0, -1}, {0, 0, INT64_C(1) << 32},
                                {0, 0, -1}};
    for (int i = 0; i < COUNT_OF(unfit); i++) {
        gpuarr_launch *launch = begin_numbers(out, out, unfit[i]);
        gpuarr_launch_real(launch, 0);
        assert_error(gpuarr_launch_end(launch, SHAPE(6)) != GPUARR_OK, GPUARR_ERROR_ARGUMENT,
                     "cannot hold");
    }

    gpuarr_launch *launch = begin_numbers(out, out, (const int64_t[4]){0});
    gpuarr_launch_real(launch, 0);
    assert_error(gpuarr_launch_end(launch, SHAPE(5)) != GPUARR_OK, GPUARR_ERROR_SHAPE,
                 "requires work-groups of (2, 1, 1)", "global size (5,)");
}
END_TEST

START_TEST(bad_sizes_are_refused)
{
    gpuarr_context *ctx = test_own(test_caching_context(TEST_CPU_SHAPE));
    gpuarr_kernel *kernel = shared_kernel("mirror_tiles");
    gpuarr *y = integers(ctx, LIST(1, 2, 3, 4));
    static const struct {
        int ndim;
        int64_t global[4], local[4];
        gpuarr_status status;
        const char *cause;
    } grids[] = {
        {0, {4}, {1}, GPUARR_ERROR_SHAPE, "1 to 3 dimensions, not 0"},
        {4, {1, 1, 1, 1}, {1, 1, 1, 1}, GPUARR_ERROR_SHAPE, "not 4"},
        {2, {4, -1}, {1, 1}, GPUARR_ERROR_SHAPE, "(4, -1) is negative"},
        {2, {INT64_MAX, INT64_MAX}, {1, 1}, GPUARR_ERROR_LIMIT, "work-items"},
        {1, {4}, {3}, GPUARR_ERROR_SHAPE, "local size (3,) does not divide global size (4,)"},
        {1, {4}, {0}, GPUARR_ERROR_SHAPE, "does not divide"},
        {2, {1024, 1024}, {1024, 1024}, GPUARR_ERROR_LIMIT, "has 1048576 work-items"},
    };
    for (int i = 0; i < COUNT_OF(grids); i++)
        assert_error(gpuarr_launch_end_in_groups(BEGIN(kernel, "oil", y, y), grids[i].ndim,
                                                 grids[i].global, grids[i].local) != GPUARR_OK,
                     grids[i].status, "mirror_tiles: ", grids[i].cause);
    assert_error(gpuarr_launch_end(BEGIN(kernel, "oil", y, y), 1, NULL) != GPUARR_OK,
                 GPUARR_ERROR_ARGUMENT, "global size is NULL");
    assert_error(gpuarr_launch_end_in_groups(BEGIN(kernel, "oil", y, y), SHAPE(4), NULL) !=
                     GPUARR_OK,
                 GPUARR_ERROR_ARGUMENT, "local size is NULL");
    for (int is_large = 0; is_large < 2; is_large++) {
        gpuarr_launch *launch = BEGIN(kernel, "oi", y, y);
        gpuarr_launch_local(launch, is_large ? 1 << 30 : 0);
        assert_error(gpuarr_launch_end(launch, SHAPE(4)) != GPUARR_OK,
                     is_large ? GPUARR_ERROR_LIMIT : GPUARR_ERROR_ARGUMENT,
                     is_large ? "1073741824 bytes of local memory" : "cannot have 0 bytes");
    }

    assert_ok(gpuarr_launch_end(BEGIN(kernel, "oil", y, y), SHAPE(4, 0)));
    assert_integers(y, 1, 2, 3, 4);
    ck_assert_int_eq(test_driver.launches, 0);
}
END_TEST

START_TEST(bad_handles_are_refused)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    gpuarr_kernel *kernel = shared_kernel("axpy");
    gpuarr *y = integers(ctx, LIST(1, 2, 3, 4));
    gpuarr *foreign = integers(test_own(gpuarr_context_new()), LIST(1, 2, 3, 4));
    assert_error(FAILS(kernel, "bni", y, foreign), GPUARR_ERROR_ARGUMENT, "different contexts");
    assert_error(FAILS(shared_kernel("split"), "iboo", y, y, y, y), GPUARR_ERROR_ARGUMENT,
                 "argument 3", "the same handle as argument 2");
    ck_assert(gpuarr_map(y));
    assert_error(FAILS(kernel, "bni", y, y), GPUARR_ERROR_ARGUMENT, "while it is mapped");
    assert_ok(gpuarr_unmap(y));

    assert_error(FAILS(kernel, "bni", y, gpuarr_reshape(y, SHAPE(3))), GPUARR_ERROR_SHAPE,
                 "reshape: ");
    assert_error(FAILS(gpuarr_kernel_new(gpuarr_source_load("", ""), "axpy"), "bni", y, y),
                 GPUARR_ERROR_ARGUMENT, "source_load: the path is missing");

    char many[1000] = "b";
    memset(many + 1, 'n', sizeof many - 2);
    assert_error(FAILS(kernel, many, y), GPUARR_ERROR_LIMIT, "128 arguments");
}
END_TEST

void add_argument_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "arguments");
    tcase_add_test(tcase, plain_parameters_are_checked_without_a_driver);
    tcase_add_test(tcase, hidden_parameters_are_checked_from_the_disk_cache_too);
    tcase_add_test(tcase, a_typedef_has_its_kind_and_size);
    tcase_add_test(tcase, a_declaration_in_doubt_is_left_to_the_compiler);
    tcase_add_test(tcase, numbers_are_converted_and_an_empty_array_is_null);
    tcase_add_test(tcase, bad_sizes_are_refused);
    tcase_add_test(tcase, bad_handles_are_refused);
}
