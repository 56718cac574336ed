/* Element-wise work that is fused into a matrix product. The factors are small integers, so every
 * kernel's products are exact. */
#include <math.h>
#include <stdlib.h>

#include "harness/values.h"
#include "support/driver.h"

enum {
    BATCH = 2,
    M = 37,
    K = 20,
    WHOLE_N = 48, /* a length of rows that vectors fit, and one that they do not */
    ODD_N = 45
};

static const test_backend backends[] = {TEST_HOST, TEST_GPU_SHAPE, TEST_CPU_SHAPE};

/* The arrays a, b, a row v and a matrix w of the product's shape, and the same as plain numbers. */
typedef struct layer {
    gpuarr_context *ctx;
    int64_t k, n;
    const gpuarr *arrays[4];
    int32_t *a, *b, *v, *w;
} layer;

static const gpuarr *draw(layer *l, test_random *random, int32_t **data, int ndim,
                          const int64_t *shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < ndim; axis++)
        count *= shape[axis];
    *data = test_random_data(random, GPUARR_I32, count);
    float *reals = test_alloc(count, sizeof *reals);
    for (int64_t i = 0; i < count; i++)
        reals[i] = (float)(*data)[i];
    const gpuarr *array = gpuarr_from_host(l->ctx, reals, GPUARR_F32, ndim, shape);
    free(reals);
    return array;
}

static layer make_layer(test_backend backend, int64_t k, int64_t n)
{
    test_random random = {7};
    layer l = {.ctx = test_own(test_context(backend)), .k = k, .n = n};
    l.arrays[0] = draw(&l, &random, &l.a, SHAPE(BATCH, M, k));
    l.arrays[1] = draw(&l, &random, &l.b, SHAPE(BATCH, k, n));
    l.arrays[2] = draw(&l, &random, &l.v, SHAPE(n));
    l.arrays[3] = draw(&l, &random, &l.w, SHAPE(BATCH, M, n));
    return l;
}

static void free_layer(const layer *l)
{
    free(l->a);
    free(l->b);
    free(l->v);
    free(l->w);
}

static gpuarr *build(const layer *l, const char *text)
{
    return gpuarr_expr(l->ctx, text, 4, (const char *const[]){"a", "b", "v", "w"}, l->arrays);
}

/* These give element `i` of a result. */
typedef double (*formula)(const layer *l, int64_t i);

static double product(const layer *l, int64_t i)
{
    const int64_t row = i / l->n, matrix = row / M;
    double sum = 0;
    for (int64_t k = 0; k < l->k; k++)
        sum += l->a[row * l->k + k] * l->b[(matrix * l->k + k) * l->n + i % l->n];
    return sum;
}

static double activated(const layer *l, int64_t i)
{
    return fmax(product(l, i) + l->v[i % l->n], 0);
}

static double stepped(const layer *l, int64_t i)
{
    return l->w[i] - 0.25 * product(l, i);
}

static double compared(const layer *l, int64_t i)
{
    return product(l, i) > l->w[i - i % (M * l->n) + i % l->n];
}

static double in_thirds(const layer *l, int64_t i)
{
    return product(l, i) + l->v[i % (l->n / 3)];
}

static double straddled(const layer *l, int64_t i)
{
    return product(l, i) + l->v[i % M];
}

static double costly(const layer *l, int64_t i)
{
    return rint(64 * tanh(product(l, i) / 4096) * exp(sin(l->w[i] * 0.0)));
}

static double by_vector(const layer *l, int64_t i)
{
    double sum = 0;
    for (int64_t k = 0; k < l->n; k++)
        sum += l->w[i * l->n + k] * l->v[k];
    return sum + 1;
}

static double doubled(const layer *l, int64_t i)
{
    return 2 * product(l, i);
}

static void assert_follows(const layer *l, const gpuarr *result, formula expected)
{
    assert_ok(gpuarr_eval(result));
    const int64_t count = gpuarr_size(result);
    ck_assert_int_ge(count, BATCH * M);
    number *actual = values_of(result);
    for (int64_t i = 0; i < count; i++)
        if (actual[i] != expected(l, i))
            ck_abort_msg("element %d is %Lg, not %g", (int)i, actual[i], expected(l, i));
    free(actual);
}

static const struct {
    const char *text;
    formula expected;
    int64_t n;
    int launches;       /* as gpuarr counts them */
    bool is_one_kernel; /* on a GPU */
    bool is_routine;    /* it runs on a device without GPUARR_TEST_FULL */
} cases[] = {
    {"relu(a @ b + v)", activated, WHOLE_N, 1, true, true},
    {"relu(a @ b + v)", activated, ODD_N, 1, true, true},
    {"w - 0.25 * (a @ b)", stepped, WHOLE_N, 1, true, false},
    {"a @ b > w[:, :1]", compared, WHOLE_N, 1, true, true},
    {"reshape(a @ b, (-1, 16)) + v[:16]", in_thirds, WHOLE_N, 1, true, false},
    {"reshape(a @ b, (-1, 37)) + v[:37]", straddled, WHOLE_N, 1, false, false},
    {"rint(64 * tanh((a @ b) / 4096) * exp(sin(w * 0)))", costly, WHOLE_N, 1, true, false},
    {"w @ v + 1", by_vector, WHOLE_N, 1, true, false},
    {"2 * astype(a @ b, float64)", doubled, WHOLE_N, 2, false, false},
};

START_TEST(work_after_a_product_shares_its_launch)
{
    const test_backend backend = backends[_i];
    for (int i = 0; i < COUNT_OF(cases); i++) {
        if (test_is_device(backend) && !test_full() &&
            (!cases[i].is_routine || (backend == TEST_CPU_SHAPE && i > 0)))
            continue;
        const layer l = make_layer(backend, K, cases[i].n);
        const test_counters before = test_counters_of(l.ctx);
        assert_follows(&l, build(&l, cases[i].text), cases[i].expected);
        test_assert_ran_on(&before, backend);
        ck_assert_msg(test_launches(&before) == cases[i].launches, "%s", cases[i].text);

        /* The first use of a kernel may launch it to prime it. */
        const int kernels = test_driver.launches;
        assert_follows(&l, build(&l, cases[i].text), cases[i].expected);
        if (backend == TEST_GPU_SHAPE && cases[i].is_one_kernel)
            ck_assert_msg(test_driver.launches == kernels + 1, "%s", cases[i].text);
        free_layer(&l);
    }
}
END_TEST

START_TEST(a_product_in_slices_gets_its_epilogue_once)
{
    const layer l = make_layer(backends[_i], 4000, WHOLE_N);
    const test_counters before = test_counters_of(l.ctx);
    assert_follows(&l, build(&l, "relu(a @ b + v)"), activated);
    test_assert_ran_on(&before, backends[_i]);
    free_layer(&l);
}
END_TEST

START_TEST(a_product_that_a_handle_names_is_computed_once)
{
    const layer l = make_layer(backends[_i], K, WHOLE_N);
    const gpuarr *c = build(&l, "a @ b");
    const test_counters before = test_counters_of(l.ctx);
    assert_follows(&l, gpuarr_mul(c, gpuarr_scalar(2)), doubled);
    assert_follows(&l, c, product);
    test_assert_ran_on(&before, backends[_i]);
    ck_assert_int_eq(test_launches(&before), 1);
    free_layer(&l);
}
END_TEST

START_TEST(an_epilogue_may_read_a_factor_that_it_replaces)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    gpuarr *x = gpuarr_from_host(ctx, (const float[]){1, 2, 3, 4}, GPUARR_F32, SHAPE(2, 2));
    gpuarr *next = GPUARR_EXPR(ctx, "x - x @ x", x);
    gpuarr_free(x);
    float data[4];
    assert_ok(gpuarr_to_host(next, data, sizeof data));
    ck_assert(data[0] == -6 && data[1] == -8 && data[2] == -12 && data[3] == -18);
}
END_TEST

START_TEST(an_epilogue_takes_no_buffer_for_the_product)
{
    const layer l = make_layer(TEST_HOST, K, WHOLE_N);
    const test_counters before = test_counters_of(l.ctx);
    assert_ok(gpuarr_eval(build(&l, "relu(a @ b + v)")));
    ck_assert_int_eq(
        test_delta(&before, "host_pool_hits") + test_delta(&before, "host_pool_misses"), 1);
    free_layer(&l);
}
END_TEST

/* The limit has room for three of the four matrices. */
START_TEST(what_does_not_fit_together_runs_apart)
{
    enum {
        SIDE = 256
    };
    gpuarr_context *ctx = test_own(test_context(TEST_GPU_SHAPE));
    assert_ok(gpuarr_set_memory_limit(ctx, SIDE * SIDE * sizeof(float) * 7 / 2));
    static float data[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        data[i] = 2;
    const gpuarr *a = gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(SIDE, SIDE));
    const gpuarr *b = gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(SIDE, SIDE));
    const gpuarr *c = gpuarr_from_host(ctx, data, GPUARR_F32, SHAPE(SIDE, SIDE));
    const test_counters before = test_counters_of(ctx);
    assert_ok(gpuarr_to_host(GPUARR_EXPR(ctx, "a @ b + c", a, b, c), data, sizeof data));
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
    ck_assert_int_eq(test_launches(&before), 2);
    ck_assert_int_eq(gpuarr_last_status(), GPUARR_OK);
    for (int i = 0; i < SIDE * SIDE; i++)
        if (data[i] != 4 * SIDE + 2)
            ck_abort_msg("element %d is %g", i, data[i]);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("epilogues");
    TCase *group = test_scoped_case(suite, "epilogues");
    tcase_add_loop_test(group, work_after_a_product_shares_its_launch, 0, COUNT_OF(backends));
    tcase_add_loop_test(group, a_product_in_slices_gets_its_epilogue_once, 0, 2);
    tcase_add_loop_test(group, a_product_that_a_handle_names_is_computed_once, 0, 2);
    tcase_add_test(group, an_epilogue_may_read_a_factor_that_it_replaces);
    tcase_add_test(group, an_epilogue_takes_no_buffer_for_the_product);
    tcase_add_test(test_scoped_case(suite, "memory"), what_does_not_fit_together_runs_apart);
    return suite;
}
