/* Reading users' sources: files as they are saved, includes, options, and the compiler's errors. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../support/driver.h"
#include "suite.h"

#define FILL "kernel void fill(global int *out) { out[0] = VALUE; }"

static const char *save(const char *folder, const char *name, const char *text)
{
    const char *path = test_path(folder, name);
    test_write_file(path, text, strlen(text));
    return path;
}

static const char *make_folder(const char *parent, const char *name)
{
    const char *path = test_path(parent, name);
    ck_assert_int_eq(mkdir(path, 0700), 0);
    return path;
}

static gpuarr_status fill(gpuarr_source *source, gpuarr *out)
{
    gpuarr_launch *launch = gpuarr_launch_begin(kernel_of(source, "fill"));
    gpuarr_launch_output(launch, out);
    return gpuarr_launch_end(launch, SHAPE(1));
}

/* Runs "fill" in a new context, which has only the disk cache to draw on. */
static void assert_fills(gpuarr_source *source, int expected, bool compiles)
{
    gpuarr_context *ctx = test_caching_context(TEST_CPU_SHAPE);
    gpuarr *out = gpuarr_zeros(ctx, GPUARR_I32, SHAPE(1));
    assert_ok(fill(source, out));
    assert_integers(out, expected);
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), compiles);
    ck_assert_int_eq(gpuarr_counter(ctx, "cache_hits"), !compiles);
    gpuarr_free(out);
    gpuarr_context_free(ctx);
}

START_TEST(an_edited_header_or_another_option_is_a_miss)
{
    setenv("GPUARR_CACHE_DIR", test_temp_dir(), 1);
    const char *folder = test_temp_dir();
    const char *path = save(folder, "fill.cl", "#include \"outer.h\"\n" FILL);
    save(folder, "outer.h", "#include \"inner.h\"\n#define VALUE (BASE + EXTRA)\n");
    save(folder, "inner.h", "#define BASE 10\n");
    gpuarr_source *first = gpuarr_source_load(path, "-DEXTRA=1");
    gpuarr_context *ctx = test_caching_context(TEST_CPU_SHAPE);
    assert_ok(gpuarr_source_build(first, gpuarr_preferred_device(ctx)));
    ck_assert_int_eq(gpuarr_counter(ctx, "kernels_compiled"), 1);
    ck_assert_int_eq(test_driver.launches, 0);
    gpuarr_context_free(ctx);
    assert_fills(gpuarr_source_load(path, " -DEXTRA=1\n"), 11, false);

    save(folder, "inner.h", "#define BASE 20\n");
    assert_fills(gpuarr_source_load(path, "-DEXTRA=1"), 21, true);
    assert_fills(gpuarr_source_load(path, "-DEXTRA=2"), 22, true);
    assert_fills(first, 11, false);
}
END_TEST

START_TEST(files_work_however_they_were_saved)
{
    setenv("GPUARR_CACHE_DIR", test_temp_dir(), 1);
    static const char *const forms[][2] = {
        {"#include <sub/value.h>\n" FILL "\n", "#define VALUE \\\n    7\n"},
        {"\xEF\xBB\xBF#include <sub/value.h>\r\n" FILL "\r\n",
         "\xEF\xBB\xBF#define VALUE \\\r\n    7\r\n"},
        {"#include <sub\\value.h>\r" FILL "\r", "#define VALUE \\\r    7\r"},
    };
    for (int i = 0; i < COUNT_OF(forms); i++) {
        const char *folder = make_folder(test_temp_dir(), "my k\xC3\xA9rnels (it's new)");
        const char *headers = make_folder(folder, "more headers");
        save(make_folder(headers, "sub"), "value.h", forms[i][1]);
        char options[4096];
        snprintf(options, sizeof options, i ? "-I nowhere -I \"%s\"" : "-I\"%s/\"", headers);
        assert_fills(gpuarr_source_load(save(folder, "a fill.cl", forms[i][0]), options), 7,
                     i == 0);
    }
}
END_TEST

START_TEST(includes_behave_as_the_compilers_own)
{
    const char *folder = test_temp_dir();
    save(folder, "once.h", "#pragma once\n#include \"guarded.h\"\nconstant int once = 1;");
    save(folder, "guarded.h",
         "#ifndef GUARDED\n#define GUARDED\n#include \"once.h\"\nconstant int guarded = 20;\n"
         "#endif // no line end");
    save(folder, "term.h", "+ 100");
    char options[4096];
    snprintf(options, sizeof options, "-I '%s'", folder);
    gpuarr_source *source = gpuarr_source_new("a \"string\"?\?/\n",
                                              "  #  include \"once.h\" /* a comment\n */\n"
                                              "#include \"guarded.h\"\n"
                                              "#include \"once.h\"\n"
                                              "/*\n#include \"term.h\"\n*/\n"
                                              "#ifdef __CUDACC__\n#include <cuda.h>\n#endif\n"
                                              "enum { MORE = 0\n"
                                              "#include \"term.h\"\n#include \"term.h\"\n};\n"
                                              "#define VALUE once + guarded + MORE\n" FILL,
                                              options);
    gpuarr *out =
        gpuarr_zeros(test_own(test_caching_context(TEST_CPU_SHAPE)), GPUARR_I32, SHAPE(1));
    assert_ok(fill(source, out));
    assert_integers(out, 221);
}
END_TEST

START_TEST(a_build_error_has_the_users_files_and_lines)
{
    const char *folder = test_temp_dir();
    save(folder, "long.h", "\n\n\n\n\n\n\n\n\n\n");
    save(folder, "my header.h", "\xEF\xBB\xBF#pragma once\r\n\r\nconstant int one = uno;\r\n");
    const char *path = save(folder, "broken.cl",
                            "#include \"my header.h\"\n"
                            "constant int two = dos;\n"
                            "#if 0\n#include \"long.h\"\n#else\n"
                            "constant int six = seis;\n"
                            "#endif\n" FILL);
    gpuarr_context *ctx = test_own(test_caching_context(TEST_CPU_SHAPE));
    gpuarr *out = integers(ctx, LIST(5));
    assert_error(fill(gpuarr_source_load(path, ""), out) != GPUARR_OK, GPUARR_ERROR_BUILD,
                 "fill: ", "my header.h:3:", "uno", "broken.cl:2:", "broken.cl:6:", "broken.cl:8:");
    assert_error(
        fill(gpuarr_source_new("lost", "\n#include \"absent.h\"\n#include NAME\n" FILL, ""), out) !=
            GPUARR_OK,
        GPUARR_ERROR_BUILD, "lost:2:", "cannot find the included file \"absent.h\"", "lost:3:");
    assert_integers(out, 5);
}
END_TEST

/* If set, the log is that of a compiler which ignores #line, and objects to this word. */
static const char *culprit;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *value, size_t *needed)
{
    if (!culprit)
        return (__extension__(__typeof__(clGetProgramBuildInfo) *)
                    dlsym(RTLD_NEXT, __func__))(program, device, name, room, value, needed);
    char source[4096] = "";
    clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL);
    int line = 1;
    for (const char *at = source; *at && strncmp(at, culprit, strlen(culprit)) != 0; at++)
        line += *at == '\n';
    const int length = snprintf(value, room, "<kernel>:%d:20: error\n<kernel>:999:1: note", line);
    if (needed)
        *needed = (size_t)length + 1;
    return CL_SUCCESS;
}

START_TEST(a_log_that_counts_the_whole_text_is_translated)
{
    const char *folder = test_temp_dir();
    save(folder, "one.h", "\n\nconstant int one = uno;\n");
    gpuarr_source *source = gpuarr_source_load(
        save(folder, "why?.cl", "#include \"one.h\"\nconstant int two = dos;\n" FILL), "");
    gpuarr_context *ctx = test_own(test_caching_context(TEST_CPU_SHAPE));
    test_driver.build_error = DRIVER_BUILD_FAILURE;
    for (int i = 0; i < 2; i++) {
        culprit = i ? "dos" : "uno";
        assert_error(gpuarr_source_build(source, gpuarr_preferred_device(ctx)) != GPUARR_OK,
                     GPUARR_ERROR_BUILD, i ? "\nwhy?.cl:2:20: error\n" : "\none.h:3:20: error\n",
                     "<kernel>:999:1: note");
    }
    gpuarr_source_free(source);
}
END_TEST

START_TEST(a_build_error_never_falls_back)
{
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    assert_ok(gpuarr_configure(ctx, "threshold", "1"));
    gpuarr_kernel *kernel = kernel_of(
        gpuarr_source_new(
            "typo", "kernel void axpy(global int *y, int a, global const int *x)\n{ z; }", ""),
        "axpy");
    int calls = 0;
    assert_ok(gpuarr_kernel_set_host(kernel, axpy_on_host, &calls));
    gpuarr *y = integers(ctx, LIST(1, 2));
    assert_ok(axpy(kernel, y, 1, y));
    assert_error(gpuarr_eval(y) != GPUARR_OK, GPUARR_ERROR_BUILD, "typo:2:");
    ck_assert_int_eq(calls, 0);

    gpuarr_source *source = gpuarr_source_new("fill", FILL, "-DVALUE=1 -cl-no-such-option");
    assert_error(gpuarr_source_build(source, gpuarr_preferred_device(ctx)) != GPUARR_OK,
                 GPUARR_ERROR_BUILD, "-cl-no-such-option");
    assert_error(gpuarr_source_build(source, gpuarr_host_device(ctx)) != GPUARR_OK,
                 GPUARR_ERROR_ARGUMENT, "the host is not");
    assert_error(!gpuarr_kernel_new(source, "full"), GPUARR_ERROR_ARGUMENT,
                 "fill has no kernel \"full\", only fill");
    gpuarr_source_free(source);
}
END_TEST

START_TEST(what_is_not_a_source_is_refused)
{
    const char *folder = test_temp_dir();
    assert_error(!gpuarr_source_load(test_path(folder, "absent.cl"), ""), GPUARR_ERROR_IO,
                 "source_load: cannot open", "absent.cl", "No such file");
    assert_error(!gpuarr_source_load(folder, ""), GPUARR_ERROR_IO, "Is a directory");
    test_write_file(test_path(folder, "wide.cl"), "\xFF\xFEk\0e\0", 6);
    assert_error(!gpuarr_source_load(test_path(folder, "wide.cl"), ""), GPUARR_ERROR_FORMAT,
                 "wide.cl", "save it as UTF-8");

    assert_error(!gpuarr_source_new("f", FILL, NULL), GPUARR_ERROR_ARGUMENT, "options are NULL");
    assert_error(!gpuarr_source_new("f", NULL, ""), GPUARR_ERROR_ARGUMENT, "text is missing");
    assert_error(!gpuarr_source_new("", FILL, ""), GPUARR_ERROR_ARGUMENT, "name is missing");
    assert_error(!gpuarr_source_new("f", FILL, "-I \"a b"), GPUARR_ERROR_ARGUMENT, "quote");
    assert_error(!gpuarr_source_new("f", FILL, "-DA -I"), GPUARR_ERROR_ARGUMENT, "no folder");
    assert_error(!gpuarr_source_new("f", FILL, "-include a.h"), GPUARR_ERROR_ARGUMENT, "-include");
}
END_TEST

START_TEST(sources_past_the_limits_are_refused)
{
    const size_t limit = 16 << 20;
    const char *folder = test_temp_dir();
    char *blanks = memset(test_alloc((int64_t)limit + 2, 1), ' ', limit + 1);
    assert_error(!gpuarr_source_new("f", blanks, ""), GPUARR_ERROR_LIMIT, "16 MiB");
    test_write_file(test_path(folder, "half.h"), blanks, limit / 2 + 1);
    memset(blanks, ',', limit / 2);
    snprintf(blanks + limit / 2, 2, ")");
    blanks[sprintf(blanks, "kernel void f(")] = ',';
    assert_error(!gpuarr_source_new("f", blanks, ""), GPUARR_ERROR_LIMIT, "4096 parameters");
    free(blanks);
    assert_error(
        !gpuarr_source_load(save(folder, "f.cl", "#include \"half.h\"\n#include \"half.h\""), ""),
        GPUARR_ERROR_LIMIT, "f.cl is longer than 16 MiB");

    /* Each includes the next twice, which makes 2^40 of the last. */
    for (int i = 0; i < 40; i++) {
        char name[16];
        char text[64];
        snprintf(name, sizeof name, "%d.h", i);
        snprintf(text, sizeof text, "#include \"%d.h\"\n#include \"%d.h\"\n", i + 1, i + 1);
        save(folder, name, text);
    }
    assert_error(!gpuarr_source_load(test_path(folder, "0.h"), ""), GPUARR_ERROR_LIMIT,
                 "10000 times");
}
END_TEST

void add_source_tests(Suite *suite)
{
    TCase *tcase = test_scoped_case(suite, "sources");
    tcase_add_test(tcase, an_edited_header_or_another_option_is_a_miss);
    tcase_add_test(tcase, files_work_however_they_were_saved);
    tcase_add_test(tcase, includes_behave_as_the_compilers_own);
    tcase_add_test(tcase, a_build_error_has_the_users_files_and_lines);
    tcase_add_test(tcase, a_log_that_counts_the_whole_text_is_translated);
    tcase_add_test(tcase, a_build_error_never_falls_back);
    tcase_add_test(tcase, what_is_not_a_source_is_refused);
    tcase_add_test(tcase, sources_past_the_limits_are_refused);
}
