/* Making, shaping, summarising and printing arrays. */
#include "suite.h"

int64_t index_at(const extents *shape, const int64_t *at)
{
    int64_t index = 0;
    for (int axis = 0; axis < shape->rank; axis++)
        index = index * shape->of[axis] + at[axis];
    return index;
}

const twin *pending(const twin *x)
{
    twin *same = twin_new(x->rig, x->dtype, x->shape.rank, x->shape.of);
    for (int64_t i = 0; i < x->size; i++)
        twin_copy(same, i, x, i);
    gpuarr *yes = gpuarr_scalar_bool(true);
    twin_bind(same, gpuarr_where(yes, x->array, x->array), "pending(%s)", x->text);
    gpuarr_free(yes);
    return same;
}

void for_each_operand(test_backend backend, const extents *shape, void (*check)(const twin *x))
{
    test_rig *rig = rig_open(backend, 1);
    const bool is_host = !test_is_device(backend);
    const int types = rig_is_thorough(rig) ? ALL_DTYPES : 1;
    for (int i = 0; i < types * (is_host ? LAYOUTS : 1); i++) {
        const gpuarr_dtype dtype = (gpuarr_dtype)((GPUARR_F32 + i) % ALL_DTYPES);
        const layout how = (layout)((i / ALL_DTYPES + i % ALL_DTYPES) % LAYOUTS);
        const twin *x = twin_laid_out(rig, dtype, MIX_UNIT, how, shape);
        check(x);
        if (is_host)
            check(pending(x));
        rig_clear(rig);
    }
    rig_close(rig);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("shaping");
    add_arranging_tests(suite);
    add_region_tests(suite);
    add_summary_tests(suite);
    add_language_tests(suite);
    add_printing_tests(suite);
    add_error_tests(suite);
    return suite;
}
