/* What all decompositions share: views, steady loops, and errors at the call. The comparison with
 * NumPy covers types, broadcasting and empty arrays. */
#include <math.h>

#include "../harness/backends.h"
#include "matrices.h"

static const char *const on_devices[] = {"svd(a)[0]", "svdvals(a)", "solve(a, a)", "inv(a)",
                                         "cholesky(a)"};

static matrices result_of(const venue *v, const char *text, const gpuarr *a)
{
    const gpuarr *result = GPUARR_EXPR(v->ctx, text, a);
    return matrices_download(result, 1, 1, gpuarr_size(result));
}

/* Matrices that are positive definite from whichever corner they are read. */
static matrices dominant(venue *v, int64_t count, int64_t n)
{
    const matrices a = matrices_random(v, count, n, n);
    for (int64_t line = 0; line < count * n; line++)
        a.elements[line * n + line % n] = (double)(2 * n + line);
    return a;
}

/* The first is read in place from an offset, and the rest are copied by kernels of their own. */
START_TEST(views_give_what_copies_do)
{
    static const char *const views[] = {"whole[1:]", "swapaxes(whole, 1, 2)",
                                        "whole[::-1, ::-1, ::-1]", "whole[:, 1::2, 1::2]",
                                        "broadcast_to(whole[1], (2, 37, 37))"};
    venue v = venue_open(_i);
    const gpuarr *whole = matrices_upload(&v, dominant(&v, 3, 37));
    for (int i = 0; i < (venue_is_thorough(&v) ? COUNT_OF(views) : 1); i++) {
        const gpuarr *view = GPUARR_EXPR(v.ctx, views[i], whole);
        const int64_t *shape = gpuarr_shape(view);
        const gpuarr *copy =
            matrices_upload(&v, matrices_download(view, shape[0], shape[1], shape[2]));
        for (int c = 0; c < COUNT_OF(on_devices); c++)
            assert_close(result_of(&v, on_devices[c], view), result_of(&v, on_devices[c], copy), 0);
    }
    venue_close(&v);
}
END_TEST

/* The pool's buffers hold the last results, and the bits are the same. */
START_TEST(steady_loops)
{
    venue v = venue_open(_i);
    const gpuarr *a = matrices_upload(&v, dominant(&v, 1, 70));
    for (int c = 0; c < COUNT_OF(on_devices); c++) {
        matrices turns[3];
        test_counters before = test_counters_of(v.ctx);
        for (int turn = 0; turn < 3; turn++) {
            before = test_counters_of(v.ctx);
            gpuarr_scope *scope = gpuarr_scope_begin();
            turns[turn] = result_of(&v, on_devices[c], a);
            gpuarr_scope_end(scope, NULL);
            assert_close(turns[turn], turns[0], 0);
        }
        assert_steady(&before);
    }
    venue_close(&v);
}
END_TEST

/* Whole matrices for each thread, with their own scratch, and with a flaw in the last one's. */
START_TEST(threads_share_a_batch)
{
    venue v = venue_open(1);
    const matrices batch = dominant(&v, 401, 12);
    const gpuarr *a = matrices_upload(&v, batch);
    for (int c = 0; c < COUNT_OF(on_devices); c++) {
        assert_ok(gpuarr_set_threads(v.ctx, 1));
        const matrices alone = result_of(&v, on_devices[c], a);
        assert_ok(gpuarr_set_threads(v.ctx, 4));
        assert_close(result_of(&v, on_devices[c], a), alone, 0);
    }
    AT(batch, 399, 0, 0) = AT(batch, 400, 0, 0) = NAN;
    assert_ok(gpuarr_eval(gpuarr_svdvals(matrices_upload(&v, batch))));
    assert_error(gpuarr_sync(v.ctx) != GPUARR_OK, GPUARR_ERROR_ARGUMENT, "matrix 399 of");
}
END_TEST

START_TEST(errors_at_the_call)
{
    static const struct {
        const char *text;
        gpuarr_status status;
        const char *words;
    } cases[] = {
        {"svd(ones(3))", GPUARR_ERROR_SHAPE, "svd: expected matrices, not shape (3,)"},
        {"inv(ones((2, 3)))", GPUARR_ERROR_SHAPE,
         "inv: expected square matrices, not shape (2, 3)"},
        {"cholesky(ones((2, 3)), upper=True)", GPUARR_ERROR_SHAPE, "not shape (2, 3)"},
        {"det(eye(2, dtype=float16))", GPUARR_ERROR_TYPE, "det: float16"},
        {"solve(eye(2), ones(3))", GPUARR_ERROR_SHAPE, "(2, 2) and (3,) do not fit"},
        {"solve(eye(2), 1)", GPUARR_ERROR_SHAPE, "(2, 2) and () do not fit"},
        {"solve(ones((2, 3, 3)), ones((4, 3, 1)))", GPUARR_ERROR_SHAPE, "do not broadcast"},
        {"lstsq(ones((2, 3, 3)), ones(3))", GPUARR_ERROR_SHAPE, "lstsq: it takes no batch"},
        {"lstsq(eye(2), ones(2), 1.5)", GPUARR_ERROR_ARGUMENT, "less than 1, not 1.5"},
        {"svd(ones((2, 3)), True)", GPUARR_ERROR_ARGUMENT, "only the thin form"},
        {"qr(eye(2), 'complete')", GPUARR_ERROR_ARGUMENT, "'reduced' or 'r'"},
        {"svdvals(ones((2**31, 1)))", GPUARR_ERROR_LIMIT, "(2147483648, 1)"},
    };
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_error(!gpuarr_expr(ctx, cases[i].text, 0, NULL, NULL), cases[i].status,
                     cases[i].words);

    const gpuarr *a = gpuarr_eye(ctx, 2, 2, 0, GPUARR_F64);
    gpuarr *u = NULL, *s = NULL;
    assert_error(gpuarr_svd(a, &u, &s, NULL) != GPUARR_OK, GPUARR_ERROR_ARGUMENT, "svd: ", "NULL");
    ck_assert(!u && !s);
    assert_error(!gpuarr_solve(a, gpuarr_reshape(a, SHAPE(3))), GPUARR_ERROR_SHAPE, "reshape");
    assert_error(!gpuarr_inv(NULL), GPUARR_ERROR_ARGUMENT, "inv: ", "NULL");
    const gpuarr *foreign = gpuarr_ones(test_own(test_context(TEST_HOST)), GPUARR_F64, SHAPE(2));
    assert_error(!gpuarr_lstsq(a, foreign), GPUARR_ERROR_ARGUMENT, "lstsq: ", "context");
}
END_TEST

void add_call_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "calls");
    tcase_add_loop_test(tests, views_give_what_copies_do, 0, venues_to_test());
    tcase_add_loop_test(tests, steady_loops, 0, 2);
    tcase_add_loop_test(tests, steady_loops, HOST_VENUES, venues_to_test());
    tcase_add_test(tests, threads_share_a_batch);
    tcase_add_test(tests, errors_at_the_call);
}
