/* NIST's reference data for univariate statistics. Rounding the data to float64 already moves most
 * results, so each must be as near its certified value as NumPy's is, give or take two last places.
 */
#include <math.h>
#include <stdlib.h>

#include "harness/values.h"

enum {
    MOST_VALUES = 1001,
    FIRST_DATA_LINE = 61,
    COLUMNS = 3
};

typedef struct series {
    const char *name;        /* of its file, unless there is a rule: */
    double first, odd, even; /* the first value, and the two that alternate after it */
    int count;
    number certified[2]; /* the mean, and the standard deviation with n - 1 */
    double numpy[2];     /* from version 2.5 */
} series;

static const series made[] = {
    {"NumAcc1", 10000001, 10000003, 10000002, 3, {10000002, 1}, {10000002.0, 1.0}},
    {"NumAcc2", 1.2, 1.1, 1.3, 1001, {1.2L, 0.1L}, {1.2, 0.09999999999999999}},
    {"NumAcc3",
     1000000.2,
     1000000.1,
     1000000.3,
     1001,
     {1000000.2L, 0.1L},
     {1000000.2000000001, 0.10000000003492461}},
    {"NumAcc4",
     10000000.2,
     10000000.1,
     10000000.3,
     1001,
     {10000000.2L, 0.1L},
     {10000000.200000001, 0.10000000055879354}},
};

static const series measured[] = {
    {"nist-strd/Mavro.txt",
     .count = 50,
     {2.001856L, 0.000429123454003053L},
     {2.0018559999999996, 0.0004291234540030854}},
    {"nist-strd/Michelso.txt",
     .count = 100,
     {299.8524L, 0.0790105478190518L},
     {299.8524, 0.07901054781905067}},
};

static void assert_near(const series *s, int statistic, const gpuarr *results)
{
    const number certified = s->certified[statistic];
    const number allowed =
        fabsl(s->numpy[statistic] - certified) + 2 * number_ulp(certified, GPUARR_F64);
    number *values = values_of(results);
    for (int64_t i = 0; i < gpuarr_size(results); i++)
        ck_assert_msg(fabsl(values[i] - certified) <= allowed,
                      "%s: %.17Lg, where NumPy has %.17g for %.17Lg", s->name, values[i],
                      s->numpy[statistic], certified);
    free(values);
}

/* As a vector, and as each column of a matrix. */
static void check(test_backend backend, const series *s, const double *values)
{
    gpuarr_context *ctx = test_own(test_context(backend));
    const test_counters before = test_counters_of(ctx);
    double *matrix = test_alloc(s->count * COLUMNS, sizeof *matrix);
    for (int i = 0; i < s->count * COLUMNS; i++)
        matrix[i] = values[i / COLUMNS];
    const gpuarr *forms[] = {gpuarr_from_host(ctx, values, GPUARR_F64, SHAPE(s->count)),
                             gpuarr_from_host(ctx, matrix, GPUARR_F64, SHAPE(s->count, COLUMNS))};
    free(matrix);
    const int count = test_is_device(backend) && !test_full() ? 1 : COUNT_OF(forms);
    for (int i = 0; i < count; i++) {
        const gpuarr *results[] = {gpuarr_mean_axes(forms[i], AXES(0), false),
                                   gpuarr_std_axes(forms[i], AXES(0), false, 1)};
        assert_ok(gpuarr_eval_many(2, results));
        assert_near(s, 0, results[0]);
        assert_near(s, 1, results[1]);
    }
    test_assert_ran_on(&before, backend);
}

START_TEST(constructed_series)
{
    for (const series *s = made; s < made + COUNT_OF(made); s++) {
        double values[MOST_VALUES] = {s->first};
        for (int i = 1; i < s->count; i++)
            values[i] = i % 2 ? s->odd : s->even;
        check((test_backend)_i, s, values);
    }
}
END_TEST

START_TEST(measured_series)
{
    for (const series *s = measured; s < measured + COUNT_OF(measured); s++) {
        size_t bytes = 0;
        char *text = test_read_file(test_data_path(s->name), &bytes);
        char *next = text;
        for (int line = 1; line < FIRST_DATA_LINE && *next; next++)
            line += *next == '\n';
        double values[MOST_VALUES] = {0};
        for (int i = 0; i < s->count; i++)
            values[i] = strtod(next, &next);
        free(text);
        check((test_backend)_i, s, values);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("certified");
    TCase *values = test_scoped_case(suite, "values");
    tcase_add_loop_test(values, constructed_series, 0, TEST_BACKENDS);
    tcase_add_loop_test(values, measured_series, 0, TEST_BACKENDS);
    return suite;
}
