/* Losses, optimisers, checkpoints, and a network that uses them all. */
#include "suite.h"

#include <string.h>

gpuarr *random_array(gpuarr_context *ctx, test_random *random, gpuarr_dtype dtype, double *values,
                     int ndim, const int64_t *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < ndim; axis++)
        size *= shape[axis];
    const number_type *type = &number_types[dtype];
    void *data = test_alloc(size, type->size);
    for (int64_t i = 0; i < size; i++) {
        type->store(data, i, test_random_real(random, -1, 1));
        values[i] = (double)type->load(data, i);
    }
    gpuarr *a = gpuarr_from_host(ctx, data, dtype, ndim, shape);
    free(data);
    ck_assert_msg(a, "%s", gpuarr_last_error());
    return a;
}

void assert_near(const gpuarr *a, const double *expected, double bound)
{
    number *actual = values_of(a);
    ck_assert_int_gt(gpuarr_size(a), 0);
    for (int64_t i = 0; i < gpuarr_size(a); i++)
        if (!(fabsl(actual[i] - expected[i]) <= bound))
            ck_abort_msg("element %lld is %.12Lg, not %.12g", (long long)i, actual[i], expected[i]);
    free(actual);
}

void assert_same_bits(const gpuarr *a, const gpuarr *b)
{
    const size_t bytes = (size_t)gpuarr_nbytes(a);
    ck_assert_int_eq(gpuarr_dtype_of(a), gpuarr_dtype_of(b));
    ck_assert_int_eq(gpuarr_size(a), gpuarr_size(b));
    char *both = test_alloc(2, bytes + 1);
    assert_ok(gpuarr_to_host(a, both, bytes));
    assert_ok(gpuarr_to_host(b, both + bytes, bytes));
    ck_assert(memcmp(both, both + bytes, bytes) == 0);
    free(both);
}

double row_entropy(const double *logits, int classes, int label, double *slopes)
{
    long double total = 0;
    for (int k = 0; k < classes; k++)
        total += expl(logits[k]);
    for (int k = 0; k < classes; k++)
        slopes[k] = (double)(expl(logits[k]) / total) - (k == label);
    return (double)(logl(total) - logits[label]);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("training");
    add_loss_tests(suite);
    add_optimizer_tests(suite);
    add_checkpoint_tests(suite);
    add_network_tests(suite);
    return suite;
}
