/* What a tape records, what it can be asked, and what it refuses; in C and in the language. */
#include "suite.h"

START_TEST(one_pass_gives_several_gradients)
{
    gpuarr_context *ctx = host();
    gpuarr *a = vector(ctx, LIST(1, 2)), *b = vector(ctx, LIST(3)), *idle = vector(ctx, LIST(4, 5));
    gpuarr_tape *tape = tape_on(a);
    assert_ok(gpuarr_tape_watch(tape, b));
    assert_ok(gpuarr_tape_watch(tape, idle));
    assert_ok(gpuarr_tape_watch(tape, a));
    gpuarr *middle = gpuarr_mul(a, b);
    gpuarr *y = gpuarr_sum(gpuarr_square(middle));
    gpuarr *g[5];
    assert_ok(gpuarr_grad_many(tape, y, HANDLES(b, middle, a, idle, y), g));
    const gpuarr *again = gpuarr_grad(tape, gpuarr_sum(middle), a);
    assert_ok(gpuarr_tape_end(tape));
    assert_elements(g[0], 30);
    assert_elements(g[1], 6, 12);
    assert_elements(g[2], 18, 36);
    assert_elements(g[3], 0, 0);
    assert_elements(g[4], 1);
    assert_elements(again, 3, 3);
}
END_TEST

START_TEST(a_seed_weighs_the_result)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(1, 2, 3)), *g = NULL;
    gpuarr_tape *tape = tape_on(x);
    const gpuarr *y = gpuarr_square(x);
    assert_ok(gpuarr_grad_seeded(tape, y, vector(ctx, LIST(0, 10, -1)), HANDLES(x), &g));
    assert_elements(g, 0, 40, -6);
    assert_ok(gpuarr_grad_seeded(tape, y, gpuarr_scalar_int(2), HANDLES(x), &g));
    assert_elements(g, 4, 8, 12);
    assert_ok(gpuarr_grad_seeded(tape, y, x, HANDLES(x), &g));
    assert_elements(g, 2, 8, 18);
    gpuarr_tape_end(tape);
}
END_TEST

/* Stored nodes forget their operands, and a long chain is stored on the way. */
START_TEST(evaluation_changes_no_gradient)
{
    gpuarr *x = vector(host(), LIST(0.5, -2));
    gpuarr_tape *tape = tape_on(x);
    gpuarr *y = gpuarr_exp(x);
    assert_ok(gpuarr_eval(y));
    for (int i = 0; i < 20000; i++)
        assert_ok(gpuarr_assign(y, gpuarr_add(gpuarr_neg(y), x)));
    const gpuarr *total = gpuarr_sum(gpuarr_add(y, y));
    assert_ok(gpuarr_eval(total));
    assert_elements(gpuarr_grad(tape, total, x), 2 * exp(0.5), 2 * exp(-2));
    gpuarr_tape_end(tape);
}
END_TEST

START_TEST(stopping_and_pausing_make_constants)
{
    gpuarr *x = vector(host(), LIST(2, 3));
    gpuarr_tape *tape = tape_on(x);
    const gpuarr *stopped = gpuarr_flip(gpuarr_flip(gpuarr_stop_gradient(x)));
    assert_ok(gpuarr_tape_pause(tape));
    assert_ok(gpuarr_tape_pause(tape));
    assert_ok(gpuarr_tape_resume(tape));
    const gpuarr *paused = gpuarr_cumsum(x), *view = gpuarr_flip(x);
    assert_ok(gpuarr_tape_resume(tape));
    assert_elements(gpuarr_grad(tape, gpuarr_dot(stopped, x), x), 2, 3);
    assert_elements(gpuarr_grad(tape, gpuarr_dot(paused, x), x), 2, 5);
    assert_elements(gpuarr_grad(tape, gpuarr_dot(gpuarr_flip(view), x), x), 2, 3);
    assert_error(gpuarr_tape_resume(tape), GPUARR_ERROR_ARGUMENT, "tape_resume: ", "not paused");
    gpuarr_tape_end(tape);
}
END_TEST

/* Operations fold constants, and join views of views. Neither may lose a watched one. */
START_TEST(any_real_array_can_be_watched)
{
    gpuarr_context *ctx = host();
    gpuarr *twos = gpuarr_full(ctx, 2, GPUARR_F64, SHAPE(2));
    gpuarr *whole = vector(ctx, LIST(1, 2, 3));
    gpuarr *part = gpuarr_slice_axis(whole, 0, 1, 3, 1);
    gpuarr *none = gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0, 2));
    gpuarr_tape *tape = tape_on(twos);
    assert_ok(gpuarr_tape_watch(tape, part));
    assert_ok(gpuarr_tape_watch(tape, none));
    const gpuarr *y = gpuarr_add(gpuarr_sum(gpuarr_pow(gpuarr_flip(part), gpuarr_flip(twos))),
                                 gpuarr_add(gpuarr_sum(whole), gpuarr_sum(none)));
    assert_elements(gpuarr_grad(tape, y, twos), 4 * log(2), 9 * log(3));
    assert_elements(gpuarr_grad(tape, y, part), 4, 6);
    ck_assert_int_eq(gpuarr_shape(gpuarr_grad(tape, y, none))[1], 2);

    gpuarr *number = gpuarr_scalar(3);
    assert_ok(gpuarr_tape_watch(tape, number));
    assert_elements(gpuarr_grad(tape, gpuarr_mul(number, number), number), 6);
    gpuarr_tape_end(tape);
}
END_TEST

START_TEST(handles_that_start_alike_stay_apart)
{
    gpuarr *a = vector(host(), LIST(1, 2));
    for (int turn = 0; turn < 2; turn++) {
        gpuarr *b = gpuarr_scalar(0), *frozen = gpuarr_scalar(0), *g[2];
        assert_ok(gpuarr_assign(b, a));
        assert_ok(gpuarr_assign(frozen, a));
        gpuarr_tape *tape = tape_on(a);
        assert_ok(gpuarr_tape_watch(tape, b));
        const gpuarr *y = gpuarr_dot(gpuarr_add(a, gpuarr_add(b, b)), frozen);
        assert_ok(gpuarr_grad_many(tape, y, HANDLES(a, b), g));
        gpuarr_tape_end(tape);
        assert_elements(g[0], 1, 2);
        assert_elements(g[1], 2, 4);
    }
}
END_TEST

START_TEST(a_write_leaves_the_old_value_on_the_tape)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(1, 2, 3));
    gpuarr_tape *tape = tape_on(x);
    gpuarr *first = gpuarr_keep(x);
    const gpuarr *cubes = gpuarr_mul(gpuarr_square(x), x);
    assert_ok(gpuarr_set_slice_axis(x, 0, 0, 1, 1, gpuarr_scalar(7)));
    assert_ok(gpuarr_eval(x));
    const gpuarr *y = gpuarr_sum(gpuarr_add(cubes, x));
    assert_elements(gpuarr_grad(tape, y, first), 3, 13, 28);
    assert_elements(gpuarr_grad(tape, y, x), 1, 1, 1);
    assert_ok(gpuarr_assign(x, gpuarr_neg(x)));
    assert_error(!gpuarr_grad(tape, y, x), GPUARR_ERROR_ARGUMENT,
                 "grad: array 1 was written after the result");
    gpuarr_tape_end(tape);
    gpuarr_free(first);
}
END_TEST

START_TEST(nested_tapes_give_higher_derivatives)
{
    gpuarr *x = vector(host(), LIST(3));
    gpuarr_tape *tapes[5];
    for (int i = 0; i < COUNT_OF(tapes); i++)
        tapes[i] = tape_on(x);
    const gpuarr *y = gpuarr_mul(gpuarr_square(x), x);
    const double expected[] = {27, 18, 6, 0, 0};
    for (int i = 0; i < COUNT_OF(tapes); i++) {
        gpuarr_tape *tape = tapes[i * 2 % COUNT_OF(tapes)];
        y = gpuarr_grad(tape, y, x);
        assert_ok(gpuarr_tape_end(tape));
        assert_elements(y, expected[i]);
    }
}
END_TEST

/* To the inner tape, the factor x is a constant, though the outer one follows it. */
START_TEST(nested_tapes_keep_their_variables_apart)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(2)), *y = vector(ctx, LIST(5));
    assert_elements(GPUARR_EXPR(ctx, "grad(x * grad(x + y, y), x)", x, y), 1);
    assert_elements(GPUARR_EXPR(ctx, "grad(x * grad(x * y * y, y), x)", x, y), 40);
    assert_elements(GPUARR_EXPR(ctx, "grad(grad(x**3 * y, x), x) + grad(x * y, y)", x, y), 62);
    gpuarr_tape *tape = tape_on(x);
    assert_elements(gpuarr_grad(tape, GPUARR_EXPR(ctx, "x * grad(x**3, x)", x), x), 36);
    gpuarr_tape_end(tape);
}
END_TEST

/* The outer tape has one value, and the inner one has two variables and a constant. */
START_TEST(an_inner_tape_parts_handles_that_an_outer_one_joins)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(2)), *g[2];
    gpuarr_tape *outer = tape_on(x);
    const gpuarr *early = gpuarr_square(x);
    gpuarr *y = gpuarr_keep(x), *frozen = gpuarr_keep(x);
    assert_elements(GPUARR_EXPR(ctx, "grad(x * y, x)", x, y), 2);

    assert_ok(gpuarr_tape_pause(outer));
    gpuarr_tape *inner = tape_on(x);
    assert_ok(gpuarr_tape_watch(inner, y));
    assert_ok(gpuarr_tape_resume(outer));
    const gpuarr *f = GPUARR_EXPR(ctx, "x * y**2 * frozen", x, y, frozen);
    assert_ok(gpuarr_grad_many(inner, f, HANDLES(x, y), g));
    gpuarr_tape_end(inner);
    assert_elements(g[0], 8);
    assert_elements(g[1], 16);
    assert_elements(gpuarr_grad(outer, gpuarr_add(early, g[0]), x), 4 + 12);
    assert_elements(gpuarr_grad(outer, f, frozen), 32);
    gpuarr_tape_end(outer);
    gpuarr_free(frozen);
    gpuarr_free(y);
}
END_TEST

static const char *const vacuous[] = {
    "sum(x[x > 9])",
    "sum(zeros((0, 2)) @ x)",
    "sum(take(x, zeros(0, int64)))",
    "sum(diff(x, 2))",
    "sum(repeat(x, 0))",
    "sum(x**0)",
    "trace(outer(x, x), 7)",
    "cross_entropy(zeros((0, 2)) + x, zeros(0, int32))",
};

START_TEST(a_result_of_no_terms_has_a_gradient_of_zero)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(0, 2));
    gpuarr_tape *tape = tape_on(x);
    assert_elements(gpuarr_grad(tape, GPUARR_EXPR(ctx, vacuous[_i], x), x), 0, 0);
    gpuarr_tape_end(tape);
}
END_TEST

static void differentiate_shared(int index, void *shared)
{
    for (int turn = 0; turn < 200; turn++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        gpuarr *w = gpuarr_keep(shared);
        gpuarr_tape *tape = gpuarr_tape_begin();
        gpuarr_tape_watch(tape, w);
        const gpuarr *y = gpuarr_mul(gpuarr_dot(w, shared), gpuarr_scalar(index));
        double sum = 0;
        if (gpuarr_item(gpuarr_sum(gpuarr_grad(tape, y, w)), &sum) != GPUARR_OK || sum != 3 * index)
            ck_abort_msg("thread %d has %g: %s", index, sum, gpuarr_last_error());
        gpuarr_tape_end(tape);
        gpuarr_free(w);
        gpuarr_scope_end(scope, NULL);
    }
}

static void use_foreign_tape(int index, void *tape)
{
    (void)index;
    assert_error(gpuarr_tape_end(tape), GPUARR_ERROR_ARGUMENT, "not open on this thread");
}

START_TEST(each_thread_has_its_own_tapes)
{
    gpuarr *w = vector(host(), LIST(1, 2));
    gpuarr_tape *tape = tape_on(w);
    test_in_threads(4, 0, differentiate_shared, w);
    test_in_threads(1, 0, use_foreign_tape, tape);
    assert_ok(gpuarr_tape_end(tape));
}
END_TEST

START_TEST(bad_requests_change_nothing)
{
    gpuarr_context *ctx = host();
    gpuarr *x = vector(ctx, LIST(1, 2)), *other = vector(ctx, LIST(1, 2, 3));
    const gpuarr *early = gpuarr_sum(x);
    gpuarr_tape *tape = tape_on(x);
    const gpuarr *y = gpuarr_sum(x);
    gpuarr *g[2] = {NULL, NULL};
    assert_error(!gpuarr_grad(tape, early, x), GPUARR_ERROR_ARGUMENT, "grad: the result is not on");
    assert_error(gpuarr_grad_many(tape, y, HANDLES(x, other), g), GPUARR_ERROR_ARGUMENT,
                 "grad: array 2, of shape (3,), is not on the tape");
    assert_error(!gpuarr_grad(tape, x, x), GPUARR_ERROR_SHAPE, "grad: ", "(2,)", "seed");
    assert_error(!gpuarr_grad(tape, gpuarr_argmax(x), x), GPUARR_ERROR_TYPE, "result", "int64");
    assert_error(!gpuarr_grad(tape, y, gpuarr_argmax(x)), GPUARR_ERROR_TYPE, "array 1", "int64");
    assert_error(gpuarr_grad_seeded(tape, x, other, HANDLES(x), g), GPUARR_ERROR_SHAPE, "(3,)",
                 "(2,)");
    assert_error(gpuarr_grad_seeded(tape, x, gpuarr_scalar_complex(0, 1), HANDLES(x), g),
                 GPUARR_ERROR_TYPE, "seed", "complex128");
    assert_error(gpuarr_grad_many(tape, y, -1, NULL, g), GPUARR_ERROR_ARGUMENT, "-1");
    assert_error(gpuarr_grad_many(tape, y, 1, NULL, g), GPUARR_ERROR_ARGUMENT, "NULL");
    assert_error(gpuarr_grad_many(tape, y, HANDLES(x), NULL), GPUARR_ERROR_ARGUMENT, "NULL");
    assert_error(!gpuarr_grad(tape, y, vector(host(), LIST(1))), GPUARR_ERROR_ARGUMENT, "contexts");
    assert_error(!gpuarr_grad(tape, gpuarr_add(x, other), x), GPUARR_ERROR_SHAPE, "add: ");
    assert_error(gpuarr_grad_seeded(tape, x, gpuarr_add(x, other), HANDLES(x), g),
                 GPUARR_ERROR_SHAPE, "add: ");
    assert_error(!gpuarr_grad(NULL, y, x), GPUARR_ERROR_ARGUMENT, "grad: an argument is NULL");
    assert_error(!gpuarr_stop_gradient(NULL), GPUARR_ERROR_ARGUMENT, "stop_gradient: ");
    assert_error(gpuarr_tape_watch(tape, gpuarr_scalar_int(1)), GPUARR_ERROR_TYPE, "int64");
    assert_error(gpuarr_tape_watch(tape, gpuarr_scalar_complex(0, 1)), GPUARR_ERROR_TYPE,
                 "complex");
    ck_assert(gpuarr_map(other));
    assert_error(gpuarr_tape_watch(tape, other), GPUARR_ERROR_ARGUMENT, "tape_watch: ", "mapped");
    assert_error(!gpuarr_map_writable(x), GPUARR_ERROR_ARGUMENT, "map_writable: ", "on a tape");
    ck_assert(!g[0] && !g[1]);
    assert_elements(gpuarr_grad(tape, y, x), 1, 1);
    assert_ok(gpuarr_tape_end(tape));
    assert_ok(gpuarr_tape_end(NULL));
}
END_TEST

START_TEST(a_missing_rule_matters_only_on_the_way)
{
    gpuarr_context *ctx = host();
    gpuarr *a = vector(ctx, LIST(3)), *b = vector(ctx, LIST(2));
    gpuarr_tape *tape = tape_on(a);
    assert_ok(gpuarr_tape_watch(tape, b));
    const gpuarr *y = GPUARR_EXPR(ctx, "abs(complex(a, 4) * 2) * b", a, b);
    assert_error(!gpuarr_grad(tape, y, a), GPUARR_ERROR_TYPE,
                 "grad: complex has no rule for its gradient, as it gives complex numbers");
    assert_elements(gpuarr_grad(tape, y, b), 10);
    gpuarr_tape_end(tape);
}
END_TEST

START_TEST(the_language_has_grad)
{
    gpuarr_context *ctx = host();
    const gpuarr *x = vector(ctx, LIST(1, 2)), *same = x, *grad = x, *s = gpuarr_scalar(3);
    const gpuarr *n = gpuarr_arange_int(ctx, 0, 3, 1, GPUARR_I32);
    assert_elements(GPUARR_EXPR(ctx, "x - 0.25 * grad (sum(x * x), x,)", x), 0.5, 1);
    assert_elements(GPUARR_EXPR(ctx, "grad(x @ same, x)[::-1]", x, same), 2, 1);
    assert_elements(GPUARR_EXPR(ctx, "grad(sum(grad**2), grad) + grad", grad), 3, 6);
    assert_elements(GPUARR_EXPR(ctx, "grad(sum(x * stop_gradient(x)), x)", x), 1, 2);
    assert_elements(GPUARR_EXPR(ctx, "grad(2, x) + grad(sum(x > 1), x) + grad(s, x)", x, s), 0, 0);
    assert_elements(GPUARR_EXPR(ctx, "grad(sum(s * s * x), s)", x, s), 18);
    assert_elements(GPUARR_EXPR(ctx, "grad(sum(n**3), n) + x[n[1]]", n, x), 2, 5, 14);
}
END_TEST

static const struct {
    const char *text;
    gpuarr_status status;
    const char *words;
} refusals[] = {
    {"grad(x, x)", GPUARR_ERROR_SHAPE, "column 1: grad: the expression must be a scalar"},
    {"grad(sum(x))", GPUARR_ERROR_SYNTAX, "an expression and the name of an input"},
    {"grad()", GPUARR_ERROR_SYNTAX, "an expression and the name of an input"},
    {"grad(sum(x), 2 * x)", GPUARR_ERROR_SYNTAX, "the name of an input"},
    {"grad(f=sum(x), x)", GPUARR_ERROR_SYNTAX, "the name of an input"},
    {"grad(sum(x), y)", GPUARR_ERROR_SYNTAX, "column 14: unknown name 'y'"},
    {"grad(sum(x), pi)", GPUARR_ERROR_TYPE, "'pi' is not one of the arrays"},
    {"grad(grad(sum(x + nothing), x), x)", GPUARR_ERROR_SYNTAX, "unknown name 'nothing'"},
    {"grad(sum(x) * 1j, x)", GPUARR_ERROR_TYPE, "grad: expected real numbers"},
    {"grad(None, x)", GPUARR_ERROR_TYPE, "grad: "},
    {"grad(float(x[0]), x)", GPUARR_ERROR_TYPE, "plain number"},
    {"grad(sum(linspace(0, x[0], 3)), x)", GPUARR_ERROR_TYPE, "plain number"},
    {"grad(grad(grad(grad(grad(grad(grad(grad(grad(x,x),x),x),x),x),x),x),x),x)",
     GPUARR_ERROR_LIMIT, "more than 8 levels"},
};

START_TEST(the_language_refuses_other_uses)
{
    gpuarr_context *ctx = host();
    const gpuarr *x = vector(ctx, LIST(1, 2));
    assert_error(!GPUARR_EXPR(ctx, refusals[_i].text, x), refusals[_i].status, refusals[_i].words);
    assert_elements(GPUARR_EXPR(ctx, "float(x[1]) * grad(sum(x), x)", x), 2, 2);
}
END_TEST

void add_tape_tests(Suite *suite)
{
    TCase *tapes = test_scoped_case(suite, "tapes");
    tcase_add_test(tapes, one_pass_gives_several_gradients);
    tcase_add_test(tapes, a_seed_weighs_the_result);
    tcase_add_test(tapes, evaluation_changes_no_gradient);
    tcase_add_test(tapes, stopping_and_pausing_make_constants);
    tcase_add_test(tapes, any_real_array_can_be_watched);
    tcase_add_test(tapes, handles_that_start_alike_stay_apart);
    tcase_add_test(tapes, a_write_leaves_the_old_value_on_the_tape);
    tcase_add_test(tapes, nested_tapes_give_higher_derivatives);
    tcase_add_test(tapes, nested_tapes_keep_their_variables_apart);
    tcase_add_test(tapes, an_inner_tape_parts_handles_that_an_outer_one_joins);
    tcase_add_loop_test(tapes, a_result_of_no_terms_has_a_gradient_of_zero, 0, COUNT_OF(vacuous));
    tcase_add_test(tapes, each_thread_has_its_own_tapes);
    tcase_add_test(tapes, bad_requests_change_nothing);
    tcase_add_test(tapes, a_missing_rule_matters_only_on_the_way);

    TCase *language = test_scoped_case(suite, "language");
    tcase_add_test(language, the_language_has_grad);
    tcase_add_loop_test(language, the_language_refuses_other_uses, 0, COUNT_OF(refusals));
}
