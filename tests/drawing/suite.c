/* The suite of random numbers, and its helpers. */
#include "suite.h"

gpuarr_generator *generator_like(gpuarr_context *ctx, model like)
{
    gpuarr_generator *generator = gpuarr_generator_new(ctx, like.seed, like.stream);
    assert_ok(gpuarr_generator_set_position(generator, (int64_t)like.position));
    return generator;
}

number *numbers_of(const gpuarr *a, gpuarr_dtype dtype)
{
    ck_assert_msg(a, "%s", gpuarr_last_error());
    ck_assert_int_eq(gpuarr_dtype_of(a), dtype);
    return values_of(a);
}

void add_to_cross_section(TCase *group, const TTest *test)
{
    tcase_add_loop_test(group, test, TEST_HOST_BASELINE, TEST_HOST);
    add_for_host_and_gpu(group, test);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("random");
    add_stream_tests(suite);
    add_use_tests(suite);
    add_generator_tests(suite);
    return suite;
}
