/* conv2d and its derivatives, whole and in chunks. */
#include "../harness/backends.h"
#include "suite.h"

static gpuarr *conv2d(const gpuarr *pixels, const gpuarr *weights, const void *how)
{
    const problem *p = how;
    return gpuarr_conv2d(pixels, weights, (const int64_t[]){p->y.stride, p->x.stride},
                         (const int64_t[]){p->y.padding, p->x.padding},
                         (const int64_t[]){p->y.dilation, p->x.dilation}, p->groups);
}

static void count_windows(axis *a)
{
    for (int64_t last = (a->taps - 1) * a->dilation; last < a->pixels + 2 * a->padding;
         last += a->stride)
        a->windows++;
}

void check_layer(gpuarr_dtype dtype, problem p, int order)
{
    count_windows(&p.y);
    count_windows(&p.x);
    check_bilinear(
        &p, conv2d, &p, sample_of(dtype, SHAPE(p.images, p.channels, p.y.pixels, p.x.pixels)),
        sample_of(dtype, SHAPE(p.filters, p.channels / p.groups, p.y.taps, p.x.taps)), order, 0);
}

/* Images, channels, filters and groups; and for each axis, pixels, taps, stride, padding, dilation.
 */
static const problem layers[] = {
    {3, 5, 6, 1, {9, 3, 1, 1, 1, 0}, {11, 3, 1, 1, 1, 0}},
    {2, 3, 4, 1, {12, 2, 3, 4, 2, 0}, {13, 4, 2, 0, 3, 0}},
    {2, 6, 4, 2, {30, 3, 1, 0, 1, 0}, {31, 2, 1, 1, 1, 0}}, /* a product for each image */
    {2, 4, 6, 2, {24, 1, 1, 0, 1, 0}, {25, 1, 1, 0, 1, 0}}, /* of the pixels as they are */
    {3, 4, 2, 1, {5, 1, 1, 0, 1, 0}, {4, 1, 1, 0, 1, 0}},
    {1, 3, 2, 1, {8, 1, 2, 0, 1, 0}, {7, 1, 2, 0, 1, 0}},
    {2, 5, 5, 5, {9, 3, 2, 1, 1, 0}, {10, 3, 2, 1, 1, 0}}, /* a filter for each channel */
    {1, 1, 1, 1, {3, 3, 1, 0, 1, 0}, {5000, 9, 1, 5, 2, 0}},
    {2, 3, 3, 3, {19, 3, 1, 0, 1, 0}, {70, 4, 1, 5, 1, 0}},
    {2, 2, 2, 2, {1, 1, 1, 0, 1, 0}, {1700, 5, 1, 1, 1, 0}},
    {2, 2, 1, 1, {4, 4, 1, 0, 1, 0}, {3, 5, 1, 1, 1, 0}},
    {2, 2, 3, 1, {4, 2, INT32_MAX, INT32_MAX, 1, 0}, {3, 2, 1, 0, 1, 0}}, /* 64-bit indices */
};

START_TEST(layers_have_two_derivatives)
{
    const bool is_brief = test_is_device((test_backend)_i) && !test_full();
    if (_i == TEST_GPU_SHAPE)
        only_in_full(TEST_GPU_SHAPE);
    begin_on((test_backend)_i);
    for (int i = 0; i < (is_brief ? 6 : COUNT_OF(layers)); i++)
        check_layer(GPUARR_F32, layers[i], 2);
    end_test();
}
END_TEST

START_TEST(layers_of_each_working_type)
{
    only_in_full((test_backend)_i);
    begin_on((test_backend)_i);
    for (int i = 1; i <= 6; i += 5) {
        check_layer(GPUARR_F64, layers[i], 1);
        check_layer(GPUARR_I32, layers[i], 0);
        check_layer(GPUARR_I64, layers[i], 0);
    }
    end_test();
}
END_TEST

/* Each would unfold to over 4 MiB. They are cut between images, rows and columns. */
static const problem large_layers[] = {
    {7, 8, 2, 1, {32, 5, 1, 2, 1, 0}, {30, 5, 1, 2, 1, 0}},
    {2, 8, 2, 1, {151, 5, 2, 3, 2, 0}, {90, 5, 1, 2, 1, 0}},
    {1, 8, 2, 1, {2, 5, 1, 2, 1, 0}, {11003, 5, 2, 1, 1, 0}},
};

START_TEST(large_layers_go_in_chunks)
{
    if (_i == TEST_GPU_SHAPE)
        only_in_full(TEST_GPU_SHAPE);
    gpuarr_context *ctx = begin_on((test_backend)_i);
    if (test_is_device((test_backend)_i))
        assert_ok(gpuarr_set_memory_limit(ctx, 4 << 20));
    for (int i = 0; i < COUNT_OF(large_layers); i++) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        check_layer(GPUARR_F32, large_layers[i], 1);
        gpuarr_scope_end(scope, NULL);
    }
    end_test();
}
END_TEST

START_TEST(a_steady_loop_takes_nothing_new)
{
    gpuarr_context *ctx = begin_on(TEST_CPU_SHAPE);
    const sample pixels = sample_of(GPUARR_F32, SHAPE(3, 5, 9, 11));
    const sample weights = sample_of(GPUARR_F32, SHAPE(6, 5, 3, 3));
    test_counters before = {0};
    for (int turn = 0; turn < 3; turn++) {
        before = test_counters_of(ctx);
        gpuarr *results = conv2d(pixels.array, weights.array, &layers[0]);
        assert_ok(gpuarr_eval(results));
        gpuarr_free(results);
    }
    assert_delta(&before, "device_launches", 1);
    assert_steady(&before);
    end_test();
}
END_TEST

void add_layer_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "layers");
    tcase_add_loop_test(tests, layers_have_two_derivatives, 0, TEST_BACKENDS);
    tcase_add_test(tests, a_steady_loop_takes_nothing_new);
    tcase_add_loop_test(test_scoped_case(suite, "layer types"), layers_of_each_working_type,
                        TEST_HOST, TEST_BACKENDS);
    tcase_add_loop_test(test_scoped_case(suite, "chunks"), large_layers_go_in_chunks, TEST_HOST,
                        TEST_BACKENDS);
}
