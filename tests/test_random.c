/* Random numbers. The tests are in drawing/. */
#include <stdlib.h>

#include "drawing/suite.h"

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
    const int64_t count = gpuarr_size(a);
    void *elements = test_alloc(count, number_types[dtype].size);
    assert_ok(gpuarr_to_host(a, elements, (size_t)gpuarr_nbytes(a)));
    number *numbers = test_alloc(count, sizeof *numbers);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = number_types[dtype].load(elements, i);
    free(elements);
    return numbers;
}

void add_to_cross_section(TCase *group, const TTest *test)
{
    tcase_add_loop_test(group, test, 0, test_full() ? TEST_GPU_SHAPE : TEST_CPU_SHAPE);
    tcase_add_loop_test(group, test, TEST_GPU_SHAPE, TEST_BACKENDS);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("random");
    add_stream_tests(suite);
    add_use_tests(suite);
    add_generator_tests(suite);
    return suite;
}
