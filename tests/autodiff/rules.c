/* Checks each line of the lists in cases/, and that no function of the language lacks one.
 *
 * A line is an expression. A name such as a_3x4, b_5 or c_ in it is a float64 input of that shape,
 * with random elements from -1 to 1, or from 0.5 to 1.5 if it starts with p. A result of integers
 * or booleans has no gradient. Any other is checked as differences.h says. A heading sets where:
 *
 *     [host]        only there; so does the start of a list
 *     [device]      on a device too, in a full run
 *     [everywhere]  on a device too, always
 *     [first order] on the host, without second derivatives
 *     [no rule]     for a line `expression => name`: its gradient is an error that has the name.
 *                   Only an operation that gives complex numbers may be without one */
#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../harness/differences.h"

enum {
    LONGEST_NAME = 48
};

typedef enum heading {
    HOST,
    DEVICE,
    EVERYWHERE,
    FIRST_ORDER,
    NO_RULE
} heading;

static const char *const headings[] = {"[host]", "[device]", "[everywhere]", "[first order]",
                                       "[no rule]"};

typedef struct line {
    const char *text, *culprit;
    heading heading;
    test_problem problem;
    char names[TEST_MOST_VARIABLES][LONGEST_NAME];
} line;

/* By hand, the suite runs from the top of the sources, or from a build folder there. */
static glob_t find_files(const char *pattern)
{
    const char *root = getenv("top_srcdir");
    root = root ? root : access("configure.ac", F_OK) == 0 ? "." : "..";
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", root, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    return found;
}

static glob_t lists;

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Lines */

/* Adds an input if `name` is that of a new one. */
static void add_input(line *l, gpuarr_context *ctx, const char *name, size_t length)
{
    if (length < 2 || length >= LONGEST_NAME || name[1] != '_' ||
        strspn(name + 2, "0123456789x") != length - 2)
        return;
    for (int i = 0; i < l->problem.count; i++)
        if (strlen(l->names[i]) == length && memcmp(l->names[i], name, length) == 0)
            return;
    ck_assert_msg(l->problem.count < TEST_MOST_VARIABLES, "%s: too many inputs", l->text);
    memcpy(l->names[l->problem.count], name, length);

    int64_t shape[GPUARR_MAX_DIMS], size = 1;
    int rank = 0;
    for (const char *at = name + 1; at + 1 < name + length; size *= shape[rank++]) {
        char *end = NULL;
        shape[rank] = strtol(at + 1, &end, 10);
        at = end;
    }
    test_random random = {(uint64_t)(*name + 128 * size)};
    double *data = test_random_data(&random, GPUARR_F64, size + 1);
    for (int64_t k = 0; *name == 'p' && k < size; k++)
        data[k] = 1 + data[k] / 2;
    l->problem.inputs[l->problem.count++] = gpuarr_from_host(ctx, data, GPUARR_F64, rank, shape);
    free(data);
}

static const gpuarr *value_of(gpuarr_context *ctx, const gpuarr *const *inputs, const void *user)
{
    const line *l = user;
    const char *names[TEST_MOST_VARIABLES];
    for (int i = 0; i < l->problem.count; i++)
        names[i] = l->names[i];
    return gpuarr_expr(ctx, l->text, l->problem.count, names, inputs);
}

static void pose(line *l, gpuarr_context *ctx)
{
    l->problem = (test_problem){l->text, value_of, .user = l};
    for (const char *at = l->text; *at;) {
        size_t length = 0;
        while (is_in_name(at[length]))
            length++;
        add_input(l, ctx, at, length);
        at += length > 0 ? length : 1;
    }
}

/* Calls `visit` for each line of a list, in a scope. */
static void read_list(const char *path, void (*visit)(line *l, void *user), void *user)
{
    size_t bytes = 0;
    char *text = test_read_file(path, &bytes), *rest = text;
    heading current = HOST;
    for (char *next = NULL; (next = strsep(&rest, "\n"));) {
        int known = 0;
        while (known < COUNT_OF(headings) && strcmp(next, headings[known]) != 0)
            known++;
        current = known < COUNT_OF(headings) ? (heading)known : current;
        if (known < COUNT_OF(headings) || *next == '#' || !*next)
            continue;
        char *arrow = strstr(next, " => ");
        ck_assert_msg(!arrow == (current != NO_RULE), "%s: it is under the wrong heading", next);
        if (arrow)
            *arrow = '\0';
        gpuarr_scope *scope = gpuarr_scope_begin();
        visit(&(line){next, arrow ? arrow + strlen(" => ") : NULL, .heading = current}, user);
        gpuarr_scope_end(scope, NULL);
    }
    free(text);
}

/* Rules */

static void check_refusal(line *l, gpuarr_context *ctx)
{
    ck_assert_msg(l->problem.count > 0, "%s: it has no input", l->text);
    char *text = NULL;
    ck_assert_int_gt(asprintf(&text, "grad(sum(abs(%s)), %s)", l->text, l->names[0]), 0);
    l->text = text;
    char message[128];
    snprintf(message, sizeof message, "grad: %s has no rule", l->culprit);
    assert_error(!value_of(ctx, l->problem.inputs, l), GPUARR_ERROR_TYPE, message,
                 "complex numbers");
    free(text);
}

static void check_on_host(line *l, void *ctx)
{
    pose(l, ctx);
    const gpuarr *y = value_of(ctx, l->problem.inputs, l);
    ck_assert_msg(y, "%s", gpuarr_last_error());
    const gpuarr_dtype dtype = gpuarr_dtype_of(y);
    if (l->heading == NO_RULE) {
        check_refusal(l, ctx);
    } else if (!strstr(gpuarr_dtype_name(dtype), "int") && dtype != GPUARR_BOOL) {
        test_check_gradients(ctx, &l->problem);
        test_check_narrow_gradients(ctx, &l->problem);
        if (l->heading != FIRST_ORDER)
            test_check_second_gradients(ctx, &l->problem);
    }
}

/* Differences are always taken on the host. */
static const char *list_to_check(int index)
{
    if (strstr(lists.gl_pathv[index], "/decompose.txt"))
        test_need_lapack();
    return lists.gl_pathv[index];
}

START_TEST(the_host_agrees_with_differences)
{
    read_list(list_to_check(_i), check_on_host, test_own(test_context(TEST_HOST)));
}
END_TEST

typedef struct places {
    gpuarr_context *host, *device;
    int checked; /* lines */
} places;

static void check_on_device(line *l, void *user)
{
    places *at = user;
    if (l->heading != EVERYWHERE && (l->heading != DEVICE || !test_full()))
        return;
    pose(l, at->host);
    const test_counters before = test_counters_of(at->device);
    test_check_gradients(at->device, &l->problem);
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
    at->checked++;
}

/* Rules build ordinary nodes, so one shape of kernel is enough: the device's own. */
START_TEST(a_device_agrees_with_differences)
{
    places at = {test_own(test_context(TEST_HOST)), test_own(test_context(TEST_GPU_SHAPE)), 0};
    assert_ok(gpuarr_configure(at.device, "kernel_shape", "auto"));
    read_list(list_to_check(_i), check_on_device, &at);
    if (at.checked == 0)
        test_skip("this run takes no line of the list to a device");
}
END_TEST

/* Completeness */

static void add_text(line *l, void *stream)
{
    fprintf(stream, " %s\n", l->text);
}

static bool calls(const char *lines, const char *name)
{
    for (const char *at = strstr(lines, name); at; at = strstr(at + 1, name))
        if (!is_in_name(at[-1]) && at[strlen(name)] == '(')
            return true;
    return false;
}

/* Lists the functions in a source's tables that no line calls, and returns how many it has. */
static int list_omissions(const char *path, const char *lines, FILE *omissions)
{
    size_t bytes = 0;
    char *source = test_read_file(path, &bytes);
    int count = 0;
    for (const char *at = source; (at = strstr(at, "\nconst gpuarr_function "));) {
        for (const char *end = strstr(at, "\n};"); at < end; at++) {
            char name[LONGEST_NAME];
            if (sscanf(at, "{ \"%47[a-zA-Z0-9_]\"", name) != 1 &&
                sscanf(at, "{ .name = \"%47[a-zA-Z0-9_]\"", name) != 1)
                continue;
            count++;
            if (!calls(lines, name))
                fprintf(omissions, " %s", name);
        }
    }
    free(source);
    return count;
}

/* The language reaches every operation, so a new one cannot go without its rule unnoticed. */
START_TEST(every_function_has_a_line)
{
    char *lines = NULL, *omissions = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&lines, &bytes);
    for (size_t i = 0; i < lists.gl_pathc; i++)
        read_list(lists.gl_pathv[i], add_text, stream);
    fclose(stream);

    glob_t sources = find_files("lib/expr/functions/*.c");
    int functions = 0;
    stream = open_memstream(&omissions, &bytes);
    for (size_t i = 0; i < sources.gl_pathc; i++)
        functions += list_omissions(sources.gl_pathv[i], lines, stream);
    fclose(stream);
    ck_assert_int_gt(functions, 200);
    ck_assert_msg(!*omissions, "no line in tests/autodiff/cases calls:%s", omissions);
    globfree(&sources);
    free(omissions);
    free(lines);
}
END_TEST

/* Each list is a group, with the name of its file. */
Suite *test_suite(void)
{
    lists = find_files("tests/autodiff/cases/*.txt");
    Suite *suite = suite_create("rules");
    for (int i = 0; i < (int)lists.gl_pathc; i++) {
        TCase *list = test_scoped_case(suite, strrchr(lists.gl_pathv[i], '/') + 1);
        tcase_set_tags(list, "host");
        tcase_add_loop_test(list, the_host_agrees_with_differences, i, i + 1);
        list = test_scoped_case(suite, strrchr(lists.gl_pathv[i], '/') + 1);
        tcase_set_tags(list, "device");
        tcase_add_loop_test(list, a_device_agrees_with_differences, i, i + 1);
    }
    tcase_add_test(test_case(suite, "completeness"), every_function_has_a_line);
    return suite;
}
