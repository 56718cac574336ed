/* Gradients that differences cannot check: at kinks, ties and zeros, and in narrow types. */
#include "suite.h"

/* The gradients of sum(f) at a point of three elements. */
static const struct {
    const char *f;
    double x[3], expected[3];
} corners[] = {
    {"abs(x)", {0, NAN, -INFINITY}, {0, 0, -1}},
    {"relu(x)", {0, -1, NAN}, {0, 0, 1}},
    {"sign(x) + floor(x) + ceil(x) + trunc(x) + rint(x) + x // 1", {0, 1, 0.5}, {0, 0, 0}},
    {"maximum(x, 1)", {0, 1, NAN}, {0, 0.5, 1}},
    {"minimum(1, x) + minimum(x, x)", {0, 1, 2}, {2, 1.5, 1}},
    {"clip(x, 0, 1)", {0, 1, 2}, {1, 1, 0}},
    {"clip([0, 1, 2], x, 5)", {1, 1, 1}, {1, 0, 0}},
    {"clip([0, 1, 2], x, x)", {1, 1, 1}, {1, 0, 1}},
    {"log(x) + arccosh(x)", {-1.25, 0, -INFINITY}, {-0.8 + 1 / 0.75, NAN, 0}},
    {"sqrt(x) + cbrt(x)", {0, 1, INFINITY}, {INFINITY, 5.0 / 6, 0}},
    {"x**0 + x**1 + x**2 + x**5 + x**1.5", {0, 0, 1}, {1, 1, 9.5}},
    {"x**[0, 1, 2]", {0, 0, 0}, {0, 1, 0}},
    {"x**[0, 0, 0]", {NAN, INFINITY, 2}, {0, 0, 0}},
    {"0**x", {0, 2, -1}, {0, 0, -INFINITY}},
    {"hypot(x, [0, 4e200, 4e-200])", {0, 3e200, 3e-200}, {0, 0.6, 0.6}},
    {"arctan2(x, [0, 1e200, 1e-200])", {0, 1e200, 1e-200}, {0, 5e-201, 5e199}},
    {"arcsinh(x) + arccosh(x)", {1e200, 1, INFINITY}, {2e-200, INFINITY, 0}},
    {"sigmoid(x) + tanh(x) + erf(x) + gelu(x)", {-800, 800, 1e200}, {0, 1, 1}},
    {"where(x > 0, x, 0) / [0, 1, 0]", {-1, 1, 0}, {0, 1, 0}},
    {"max(x)", {3, 1, 3}, {0.5, 0, 0.5}},
    {"min(x)", {NAN, 1, NAN}, {0.5, 0, 0.5}},
    {"prod(x)", {2, 0, 3}, {0, 6, 0}},
    {"prod(x)", {0, 2, 0}, {0, 0, 0}},
    {"grad(prod(x), x) * [1, 10, 100]", {2, 0, 3}, {30, 203, 20}},
    {"grad(prod(x), x) * [1, 10, 100]", {0, 2, 0}, {200, 0, 2}},
    {"cumprod(x)", {2, 0, 3}, {1, 8, 0}},
    {"cumprod(x)", {0, 2, 0}, {3, 0, 0}},
    {"grad(sum(cumprod(x)), x) * [1, 10, 100]", {2, 0, 3}, {40, 204, 20}},
    {"grad(sum(cumprod(x)), x) * [1, 10, 100]", {0, 2, 0}, {210, 1, 2}},
    {"std(x) + var(x)", {2, 2, 2}, {0, 0, 0}},
    {"norm(x) + norm(x, 1) + norm(x, 3) + norm(x, 0.5) + norm(x, inf)", {0, 0, 0}, {0, 0, 0}},
    {"grad(norm(x) + std(x) + norm(x, 3), x)", {0, 0, 0}, {0, 0, 0}},
    {"norm(x, 0)", {0, 1, 4}, {0, 0, 0}},
    {"imag(x)", {0, 1, 4}, {0, 0, 0}},
    {"norm(x, 0.5)", {0, 1, 4}, {0, 3, 1.5}},
    {"norm(x, inf)", {-3, 3, 1}, {-0.5, 0.5, 0}},
    {"softmax(x)[0]", {1e9, 1e9, -INFINITY}, {0.25, -0.25, 0}},
    {"log_softmax(x)[0]", {0, 800, -INFINITY}, {1, -1, 0}},
    {"logsumexp(x)", {1e15, 1e15, -INFINITY}, {0.5, 0.5, 0}},
    {"logsumexp(x)", {1, INFINITY, 2}, {0, NAN, 0}},
    {"nansum(x) + nanmean(x) + nanmax(x)", {1, NAN, 2}, {1.5, 0, 2.5}},
    {"nansum(x) + nanmean(x) + nanmin(x)", {NAN, NAN, NAN}, {0, 0, 0}},
    {"sort(x) * [1, 10, 100]", {5, 2, 5}, {10, 1, 100}},
    {"median(x)", {5, 2, 5}, {1, 0, 0}},
    {"quantile(x, 0.25)", {5, 5, 5}, {0.5, 0.5, 0}},
    {"unique(x)", {5, 2, 5}, {1, 1, 0}},
};

START_TEST(corners_have_their_documented_values)
{
    gpuarr_context *ctx = host();
    for (int i = 0; i < COUNT_OF(corners); i++) {
        gpuarr *x = vector(ctx, 3, corners[i].x);
        gpuarr_tape *tape = tape_on(x);
        const gpuarr *y = gpuarr_sum(GPUARR_EXPR(ctx, corners[i].f, x));
        check_elements(__FILE__, __LINE__, corners[i].f, gpuarr_grad(tape, y, x), 3,
                       corners[i].expected);
        gpuarr_tape_end(tape);
    }
}
END_TEST

/* Views */

enum {
    MOST_ELEMENTS = 4096
};

/* One of the views that an array has. It depends only on the shape and on `random`. */
static const gpuarr *some_view(const gpuarr *a, test_random *random)
{
    const int rank = gpuarr_ndim(a);
    const int64_t size = gpuarr_size(a);
    if (rank == 0 || size == 0)
        return a;
    const int axis = (int)test_random_int(random, 0, rank - 1);
    const int other = (int)test_random_int(random, 0, rank - 1);
    const int64_t number = test_random_int(random, 1, 3);
    const int64_t start = test_random_int(random, 0, gpuarr_shape(a)[axis] - 1);
    switch (test_random_int(random, 0, 6)) {
    case 0:
        return gpuarr_slice_axis(a, axis, start, GPUARR_NONE, number);
    case 1:
        return gpuarr_slice_axis(a, axis, start, GPUARR_NONE, -number);
    case 2:
        return gpuarr_swapaxes(a, axis, other);
    case 3:
        return axis == other ? gpuarr_slice_at(a, axis, start)
                             : gpuarr_diagonal(a, number - 2, axis, other);
    case 4:
        return size % (number + 1) == 0 ? gpuarr_reshape(a, SHAPE(number + 1, -1)) : a;
    case 5:
        return size * number <= MOST_ELEMENTS ? gpuarr_repeat(a, number, axis) : a;
    default:
        return gpuarr_expand_dims(a, axis);
    }
}

/* The same views of a range say where each element came from. Several views share each gradient. */
START_TEST(random_views_return_each_seed_to_its_element)
{
    gpuarr_context *ctx = host();
    test_random random = {6};
    for (int trial = 0; trial < 2000; trial++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        double expected[120] = {0}, found[120];
        gpuarr *x = gpuarr_reshape(gpuarr_arange(ctx, 0, 120, 1, GPUARR_F64), SHAPE(4, 5, 6));
        gpuarr_tape *tape = tape_on(x);
        const gpuarr *y = gpuarr_scalar(0);
        for (int term = 0; term <= trial % 3; term++) {
            const gpuarr *view = x;
            for (int64_t steps = test_random_int(&random, 1, 4); steps > 0; steps--)
                view = some_view(view, &random);
            static double places[MOST_ELEMENTS];
            const int64_t size = gpuarr_size(view);
            if (gpuarr_to_host(view, places, sizeof places) != GPUARR_OK)
                ck_abort_msg("trial %d: %s", trial, gpuarr_last_error());
            for (int64_t k = 0; k < size; k++)
                expected[(int)places[k]] += (double)k + 1;
            y = gpuarr_add(y, gpuarr_dot(gpuarr_reshape(view, SHAPE(size)),
                                         gpuarr_arange_int(ctx, 1, size + 1, 1, GPUARR_I64)));
        }
        y = gpuarr_add(y, gpuarr_sum(gpuarr_sign(x)));
        if (gpuarr_to_host(gpuarr_grad(tape, y, x), found, sizeof found) != GPUARR_OK)
            ck_abort_msg("trial %d: %s", trial, gpuarr_last_error());
        for (int k = 0; k < COUNT_OF(found); k++)
            if (found[k] != expected[k])
                ck_abort_msg("trial %d: element %d is %g, not %g", trial, k, found[k], expected[k]);
        gpuarr_tape_end(tape);
        gpuarr_scope_end(scope, NULL);
    }
}
END_TEST

/* Mixed precision */

/* In float16, these gradients would be 0 on their way, and their sum would stop at 2048 terms. */
START_TEST(gradients_of_float16_are_carried_in_float32)
{
    gpuarr_context *ctx = host();
    gpuarr *w = gpuarr_full(ctx, 3, GPUARR_F32, SHAPE(1, 1));
    gpuarr_tape *tape = tape_on(w);
    gpuarr *half = gpuarr_astype(w, GPUARR_F16);
    const gpuarr *x = gpuarr_full(ctx, 0x1p-12, GPUARR_F16, SHAPE(4097, 1));
    const gpuarr *hidden = gpuarr_add(gpuarr_matmul(x, half), gpuarr_mul(x, half));
    const gpuarr *y = gpuarr_sum(gpuarr_mul(gpuarr_mul(gpuarr_relu(hidden), x), x));
    ck_assert_int_eq(gpuarr_dtype_of(y), GPUARR_F16);
    gpuarr *g[2];
    assert_ok(gpuarr_grad_many(tape, y, HANDLES(w, half), g));
    gpuarr_tape_end(tape);
    ck_assert_int_eq(gpuarr_dtype_of(g[0]), GPUARR_F32);
    ck_assert_int_eq(gpuarr_dtype_of(g[1]), GPUARR_F16);
    assert_elements(g[0], 2 * 4097 * 0x1p-36);
}
END_TEST

/* No float32 holds the sum of the two gradients. */
START_TEST(a_parameter_accumulates_in_its_own_type)
{
    gpuarr_context *ctx = host();
    const gpuarr *w = vector(ctx, LIST(1, 2));
    const gpuarr *g = GPUARR_EXPR(ctx, "grad(sum(float32(w) * 3 + float32(w) * 2**-40), w)", w);
    ck_assert_int_eq(gpuarr_dtype_of(g), GPUARR_F64);
    assert_elements(g, 3 + 0x1p-40, 3 + 0x1p-40);
}
END_TEST

/* Each kind of rule, against what float64 gives at the same point. */
START_TEST(float16_has_every_rule)
{
    static const char *const functions[] = {
        "tanh(x) * x**3 / exp(x) + x**2.5 + clip(x, 0.5, 1)",
        "softmax(x, axis=0) * x + log_softmax(x) / 4 + logsumexp(x)",
        "std(x) + norm(x) + norm(x[0], 3) + max(x) + prod(x) + mean(x)",
        "cumsum(x) * cumprod(x) / 4 + sort(x, axis=None) * arange(6, dtype=x.dtype)",
        "x[[1, 1], ::2] @ x[:, 1:].T + add_at(x, [0, 0], x)[:, :2] + x[x > 1][0]",
        "concatenate([x, set_slice(x, 0, x[1])])**2 + dot(x[0], x[1]) / 4",
    };
    gpuarr_context *ctx = host();
    const gpuarr *point =
        gpuarr_reshape(vector(ctx, LIST(0.75, 1.25, 0.25, 1.5, 0.625, 1.125)), SHAPE(2, 3));
    for (int i = 0; i < COUNT_OF(functions); i++) {
        const gpuarr *g[2];
        for (int is_wide = 0; is_wide < 2; is_wide++) {
            gpuarr *x = gpuarr_astype(point, is_wide ? GPUARR_F64 : GPUARR_F16);
            gpuarr_tape *tape = tape_on(x);
            g[is_wide] = gpuarr_grad(tape, gpuarr_sum(GPUARR_EXPR(ctx, functions[i], x)), x);
            gpuarr_tape_end(tape);
        }
        double error = 0;
        assert_ok(gpuarr_item(gpuarr_div(gpuarr_norm(gpuarr_sub(g[0], g[1])), gpuarr_norm(g[1])),
                              &error));
        ck_assert_msg(error < 0x1p-8, "%s errs by %g", functions[i], error);
        ck_assert_int_eq(gpuarr_dtype_of(g[0]), GPUARR_F16);
    }
}
END_TEST

void add_value_tests(Suite *suite)
{
    TCase *values = test_scoped_case(suite, "values");
    tcase_add_test(values, corners_have_their_documented_values);
    tcase_add_test(values, random_views_return_each_seed_to_its_element);
    tcase_add_test(values, gradients_of_float16_are_carried_in_float32);
    tcase_add_test(values, a_parameter_accumulates_in_its_own_type);
    tcase_add_test(values, float16_has_every_rule);
}
