/* .npy files. They are put together here byte by byte, as NumPy's format describes them. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/support.h"

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"

static const struct {
    gpuarr_dtype dtype;
    const char *code;
} types[] = {
    {GPUARR_BOOL, "b1"}, {GPUARR_I32, "i4"},   {GPUARR_I64, "i8"}, {GPUARR_F32, "f4"},
    {GPUARR_F64, "f8"},  {GPUARR_I8, "i1"},    {GPUARR_I16, "i2"}, {GPUARR_U8, "u1"},
    {GPUARR_U16, "u2"},  {GPUARR_U32, "u4"},   {GPUARR_U64, "u8"}, {GPUARR_F16, "f2"},
    {GPUARR_C64, "c8"},  {GPUARR_C128, "c16"},
};

static const int32_t six[] = {1, 2, 3, 4, 5, 6};
static const char host_order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<';

static gpuarr_context *ctx;
static const char *folder, *path;

static void set_up(void)
{
    ctx = test_own(test_context(TEST_HOST));
    folder = test_temp_dir();
    path = test_path(folder, "an array, 100%s.npy");
}

static void write_npy(int version, const char *header, const void *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    const size_t length = strlen(header) + 1;
    fprintf(file, "\x93NUMPY%c%c", version, 0);
    for (int k = 0; k < (version == 1 ? 2 : 4); k++)
        fputc((int)(length >> 8 * k & 0xff), file);
    fprintf(file, "%s\n", header);
    fwrite(data, 1, bytes, file);
    ck_assert_int_eq(fclose(file), 0);
}

static void assert_array(const gpuarr *a, gpuarr_dtype dtype, int rank, const int64_t *shape,
                         const void *elements)
{
    ck_assert_msg(a, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_dtype_of(a), dtype);
    ck_assert_int_eq(gpuarr_ndim(a), rank);
    for (int axis = 0; axis < rank; axis++)
        ck_assert_int_eq(gpuarr_shape(a)[axis], shape[axis]);
    const size_t bytes = (size_t)gpuarr_nbytes(a);
    void *found = test_alloc(gpuarr_nbytes(a) + 1, 1);
    assert_ok(gpuarr_to_host(a, found, bytes));
    ck_assert(memcmp(found, elements, bytes) == 0);
    free(found);
}

static void send_file(void *write_end)
{
    size_t bytes = 0;
    char *contents = test_read_file(path, &bytes);
    ck_assert_int_eq(write(*(int *)write_end, contents, bytes), (ssize_t)bytes);
    free(contents);
}

/* Loads the file at `path` from a pipe, which has no size. */
static gpuarr *load_piped(void)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    const pid_t sender = test_spawn(send_file, &ends[1]);
    close(ends[1]);
    char name[32];
    snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
    gpuarr *a = gpuarr_load_npy(ctx, name);
    ck_assert_int_eq(test_wait(sender), 0);
    close(ends[0]);
    return a;
}

/* A 2 by 3 by 4 array, in each type, version, byte order and order of axes. */
START_TEST(every_form_loads)
{
    const int type = _i / 12;
    const int version = 1 + _i % 3;
    const char order = "<>"[_i / 3 % 2];
    const bool fortran = _i / 6 % 2;
    const int size = (int)gpuarr_dtype_size(types[type].dtype);
    test_random random = {(uint64_t)_i};
    char *elements = test_random_data(&random, types[type].dtype, 24);

    char stored[24 * 16];
    /* Each part of a complex number has its own bytes reversed. */
    const int mirror = order == host_order ? 0 : size / (*types[type].code == 'c' ? 2 : 1) - 1;
    for (int k = 0; k < 24; k++) {
        const int to = fortran ? k / 12 + k / 4 % 3 * 2 + k % 4 * 6 : k;
        for (int byte = 0; byte < size; byte++)
            stored[to * size + (byte ^ mirror)] = elements[k * size + byte];
    }
    char header[128];
    snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': %s, 'shape': (2, 3, 4), }",
             size == 1 ? '|' : order, types[type].code, fortran ? "True" : "False");
    write_npy(version, header, stored, 24 * (size_t)size);
    assert_array(gpuarr_load_npy(ctx, path), types[type].dtype, SHAPE(2, 3, 4), elements);
    assert_array(load_piped(), types[type].dtype, SHAPE(2, 3, 4), elements);
    free(elements);
}
END_TEST

static const struct {
    const char *header;
    int rank;
    int64_t shape[3];
} headers[] = {
    {HEADER("'=i4'", "()"), 0, {0}},
    {HEADER("'=i4'", "(0,)"), 1, {0}},
    {HEADER("'=i4'", "(6,)"), 1, {6}},
    {HEADER("'i4'", "(2L, 3L)"), 2, {2, 3}},
    {"{'descr': 'int32', 'fortran_order': True, 'shape': (3, 0, 2)}", 3, {3, 0, 2}},
    {"{u'descr': u'=i4', u'fortran_order': True, u'shape': ()}", 0, {0}},
    {" {\"shape\":( 3 ,2, ),\r\n\t\"fortran_order\" : False,\"descr\":\"=i4\"}  ", 2, {3, 2}},
};

START_TEST(headers_of_other_writers_and_odd_shapes_load)
{
    write_npy(1, headers[_i].header, six, sizeof six);
    assert_array(gpuarr_load_npy(ctx, path), GPUARR_I32, headers[_i].rank, headers[_i].shape, six);
}
END_TEST

START_TEST(any_byte_but_zero_is_true)
{
    write_npy(1, HEADER("'|b1'", "(4,)"), "\0\1\2\xff", 4);
    assert_array(gpuarr_load_npy(ctx, path), GPUARR_BOOL, SHAPE(4), "\0\1\1\1");
}
END_TEST

START_TEST(a_long_pipe_loads)
{
    enum {
        COUNT = 1000003
    };
    test_random random = {1};
    void *elements = test_random_data(&random, GPUARR_F32, COUNT);
    write_npy(1, HEADER("'=f4'", "(1000003,)"), elements, COUNT * sizeof(float));
    assert_array(load_piped(), GPUARR_F32, SHAPE(COUNT), elements);
    free(elements);
}
END_TEST

#define EIGHT_ONES "1,1,1,1,1,1,1,1,"

static const struct {
    const char *header;
    gpuarr_status status;
    const char *cause;
} bad_headers[] = {
    {HEADER("'>c32'", "(3,)"), GPUARR_ERROR_TYPE, "unsupported type '>c32'"},
    {HEADER("'<u3'", "(6,)"), GPUARR_ERROR_TYPE, "unsupported type '<u3'"},
    {HEADER("'<f16'", "(1,)"), GPUARR_ERROR_TYPE, "longdouble"},
    {HEADER("'|O'", "(6,)"), GPUARR_ERROR_TYPE, "object"},
    {HEADER("'<U3'", "(2,)"), GPUARR_ERROR_TYPE, "str"},
    {HEADER("'<M8[ns]'", "(3,)"), GPUARR_ERROR_TYPE, "datetime64"},
    {HEADER("[('x', '<i4')]", "(6,)"), GPUARR_ERROR_TYPE, "structured"},
    {HEADER("''", "(6,)"), GPUARR_ERROR_TYPE, "unknown"},
    {HEADER("'<i4'", "(4294967296, 4294967296)"), GPUARR_ERROR_LIMIT, "overflows"},
    {HEADER("'<i4'", "(0, 4611686018427387904)"), GPUARR_ERROR_LIMIT, "overflows"},
    {HEADER("'<i4'", "(18446744073709551622,)"), GPUARR_ERROR_LIMIT, "overflows"},
    {HEADER("'<i4'", "(" EIGHT_ONES EIGHT_ONES EIGHT_ONES EIGHT_ONES "1)"), GPUARR_ERROR_LIMIT,
     "more than 32 dimensions"},
    {HEADER("'<i4'", "(1000000000000000,)"), GPUARR_ERROR_FORMAT,
     "truncated: it has 24 of the 4000000000000000 bytes of its data"},
    {HEADER("'<i4'", "(-6,)"), GPUARR_ERROR_FORMAT, "an extent of 0 or more"},
    {HEADER("'<i4'", "(2 3)"), GPUARR_ERROR_FORMAT, "',' or ')'"},
    {HEADER("'<i4'", "6"), GPUARR_ERROR_FORMAT, "a tuple"},
    {HEADER("'<i4'", "(6,)") "x", GPUARR_ERROR_FORMAT, "only padding"},
    {"{'descr': '<i4', 'shape': (6,)}", GPUARR_ERROR_FORMAT, "lacks the key 'fortran_order'"},
    {"{'strides': (4,)}", GPUARR_ERROR_FORMAT, "unknown key 'strides'"},
    {"{'fortran_order': 0}", GPUARR_ERROR_FORMAT, "True or False"},
    {"{'descr", GPUARR_ERROR_FORMAT, "a closing quote"},
    {"", GPUARR_ERROR_FORMAT, "'{'"},
};

START_TEST(a_bad_header_is_named)
{
    write_npy(1, bad_headers[_i].header, six, sizeof six);
    assert_error(!gpuarr_load_npy(ctx, path), bad_headers[_i].status, path, bad_headers[_i].cause);
    assert_error(!load_piped(), bad_headers[_i].status, bad_headers[_i].cause);
    ck_assert_int_eq(gpuarr_device_memory_pooled(gpuarr_host_device(ctx)), 0);
}
END_TEST

#define BYTES(string) string, sizeof(string) - 1

static const struct {
    const char *contents;
    size_t bytes;
    gpuarr_status status;
    const char *cause;
} other_files[] = {
    {BYTES(""), GPUARR_ERROR_FORMAT, "empty"},
    {BYTES("1,2,3\n4,5,6\n"), GPUARR_ERROR_FORMAT, "not an .npy file"},
    {BYTES("PK\3\4-\0\0\0"), GPUARR_ERROR_FORMAT, ".npz"},
    {BYTES("\x1f\x8b\x08\0\0\0"), GPUARR_ERROR_FORMAT, "gunzip"},
    {BYTES("\x93NUMPY\4\0\0\0"), GPUARR_ERROR_FORMAT, "version 4.0"},
    {BYTES("\x93NUMPY\2\0\0\0\1\0"), GPUARR_ERROR_LIMIT, "65536 bytes"},
    {BYTES("\x93NUMPY\2\0\xff\xff\xff\xff"), GPUARR_ERROR_LIMIT, "4294967295 bytes"},
};

START_TEST(another_kind_of_file_is_named)
{
    test_write_file(path, other_files[_i].contents, other_files[_i].bytes);
    assert_error(!gpuarr_load_npy(ctx, path), other_files[_i].status, path, other_files[_i].cause);
}
END_TEST

START_TEST(the_longest_header_loads)
{
    static char header[GPUARR_NPY_MAX_HEADER];
    snprintf(header, sizeof header, "%-*s", GPUARR_NPY_MAX_HEADER - 1, HEADER("'=i4'", "(6,)"));
    write_npy(2, header, six, sizeof six);
    assert_array(gpuarr_load_npy(ctx, path), GPUARR_I32, SHAPE(6), six);
}
END_TEST

START_TEST(a_cut_anywhere_is_reported)
{
    write_npy(2, HEADER("'=i4'", "(6,)"), six, sizeof six);
    struct stat whole;
    ck_assert_int_eq(stat(path, &whole), 0);
    for (off_t length = whole.st_size - 1; length > 0; length--) {
        ck_assert_int_eq(truncate(path, length), 0);
        assert_error(!gpuarr_load_npy(ctx, path), GPUARR_ERROR_FORMAT, "truncated");
        assert_error(!load_piped(), GPUARR_ERROR_FORMAT, "truncated");
    }
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(ctx)), 0);
}
END_TEST

START_TEST(bad_paths_and_arguments_are_named)
{
    const gpuarr *a = gpuarr_scalar(1);
    assert_error(!gpuarr_load_npy(ctx, path), GPUARR_ERROR_IO, path, "No such file");
    assert_error(!gpuarr_load_npy(ctx, folder), GPUARR_ERROR_IO, "Is a directory");
    assert_error(!gpuarr_load_npy(ctx, NULL), GPUARR_ERROR_ARGUMENT, "path");
    assert_error(!gpuarr_load_npy(NULL, path), GPUARR_ERROR_ARGUMENT, "NULL");
    assert_error(gpuarr_save_npy(a, folder), GPUARR_ERROR_IO, "Is a directory");
    assert_error(gpuarr_save_npy(a, test_path(path, "x")), GPUARR_ERROR_IO, "No such file");
    assert_error(gpuarr_save_npy(a, "/dev/full"), GPUARR_ERROR_IO, "No space");
    assert_error(gpuarr_save_npy(a, ""), GPUARR_ERROR_ARGUMENT, "path");
    assert_error(gpuarr_save_npy(gpuarr_reshape(a, SHAPE(2)), path), GPUARR_ERROR_SHAPE, "reshape");
    ck_assert_int_ne(access(path, F_OK), 0);
}
END_TEST

START_TEST(a_saved_file_has_numpys_bytes)
{
    const gpuarr *a = gpuarr_from_host(ctx, six, GPUARR_I32, SHAPE(2, 3));
    assert_ok(gpuarr_save_npy(gpuarr_neg(gpuarr_transpose(a)), path));

    char header[128];
    snprintf(header, sizeof header, "%-117s\n", HEADER("'?i4'", "(3, 2)"));
    *strchr(header, '?') = host_order;
    size_t bytes = 0;
    char *contents = test_read_file(path, &bytes);
    ck_assert_uint_eq(bytes, 128 + sizeof six);
    ck_assert_mem_eq(contents, "\x93NUMPY\1\0\x76\0", 10);
    ck_assert_mem_eq(contents + 10, header, 118);
    ck_assert_mem_eq(contents + 128, ((int32_t[]){-1, -4, -2, -5, -3, -6}), sizeof six);
    free(contents);
}
END_TEST

START_TEST(what_is_saved_loads)
{
    const gpuarr_dtype dtype = types[_i].dtype;
    test_random random = {2};
    void *elements = test_random_data(&random, dtype, 3);
    int64_t shape[GPUARR_MAX_DIMS];
    for (int first = 0; first <= 3; first += 3) {
        for (int rank = 0; rank <= GPUARR_MAX_DIMS; rank += 1 + rank / 2) {
            for (int axis = 0; axis < rank; axis++)
                shape[axis] = axis == 0 ? first : 1;
            const gpuarr *a = gpuarr_from_host(ctx, elements, dtype, rank, shape);
            assert_ok(gpuarr_save_npy(a, path));
            assert_array(gpuarr_load_npy(ctx, path), dtype, rank, shape, elements);
            struct stat file;
            ck_assert_int_eq(stat(path, &file), 0);
            ck_assert_int_eq((file.st_size - gpuarr_nbytes(a)) % 64, 0);
        }
    }
    free(elements);
}
END_TEST

START_TEST(a_failed_save_leaves_the_old_file)
{
    assert_ok(gpuarr_save_npy(gpuarr_from_host(ctx, six, GPUARR_I32, SHAPE(6)), path));
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20}), 0);
    assert_error(gpuarr_save_npy(gpuarr_ones(ctx, GPUARR_F64, SHAPE(1 << 20)), path),
                 GPUARR_ERROR_IO, path, "too large");
    assert_array(gpuarr_load_npy(ctx, path), GPUARR_I32, SHAPE(6), six);
    ck_assert_int_eq(unlink(path), 0);
    ck_assert_msg(rmdir(folder) == 0, "a temporary file is left");
}
END_TEST

START_TEST(a_file_from_numpy_loads)
{
    const gpuarr *pixels = gpuarr_load_npy(ctx, test_data_path("digits/pixels.npy"));
    double total = 0;
    assert_ok(gpuarr_item(gpuarr_sum(pixels), &total));
    ck_assert_double_eq(total, 561718);
    ck_assert_int_eq(gpuarr_shape(pixels)[0], 1797);
}
END_TEST

/* Element i of these is i - ij. */
START_TEST(complex_files_from_numpy_load)
{
    char name[96];
    snprintf(name, sizeof name, "npy/ndarray-npy/example_c64_%s_endian_%s.npy",
             _i % 2 ? "big" : "little", _i / 2 ? "fortran" : "standard");
    double parts[24][2];
    for (int i = 0; i < 24; i++) {
        parts[i][0] = i;
        parts[i][1] = -i;
    }
    assert_array(gpuarr_load_npy(ctx, test_data_path(name)), GPUARR_C128, SHAPE(2, 3, 4), parts);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("npy");
    TCase *files = test_scoped_case(suite, "files");
    tcase_add_checked_fixture(files, set_up, NULL);
    tcase_add_loop_test(files, every_form_loads, 0, 12 * COUNT_OF(types));
    tcase_add_loop_test(files, headers_of_other_writers_and_odd_shapes_load, 0, COUNT_OF(headers));
    tcase_add_test(files, any_byte_but_zero_is_true);
    tcase_add_test(files, a_long_pipe_loads);
    tcase_add_loop_test(files, a_bad_header_is_named, 0, COUNT_OF(bad_headers));
    tcase_add_loop_test(files, another_kind_of_file_is_named, 0, COUNT_OF(other_files));
    tcase_add_test(files, the_longest_header_loads);
    tcase_add_test(files, a_cut_anywhere_is_reported);
    tcase_add_test(files, bad_paths_and_arguments_are_named);
    tcase_add_test(files, a_saved_file_has_numpys_bytes);
    tcase_add_loop_test(files, what_is_saved_loads, 0, COUNT_OF(types));
    tcase_add_test(files, a_failed_save_leaves_the_old_file);
    tcase_add_test(files, a_file_from_numpy_loads);
    tcase_add_loop_test(files, complex_files_from_numpy_load, 0, 4);
    return suite;
}
