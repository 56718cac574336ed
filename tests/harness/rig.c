/* Evaluating twins, and comparing them with what they should hold. */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GUARD_BYTES = 64,
    GUARD = 0xa5
};

test_rig *rig_open(test_backend backend, uint64_t seed)
{
    if (!test_is_device(backend))
        test_sample_host();
    test_rig *rig = test_alloc(1, sizeof *rig);
    rig->backend = backend;
    rig->ctx = test_context(backend);
    rig->opened = test_counters_of(rig->ctx);
    rig->random.state = seed;
    return rig;
}

bool rig_is_thorough(const test_rig *rig)
{
    return !test_is_device(rig->backend) || test_full();
}

/* The real part, or with `is_imag` the imaginary one. */
static void check_part(const twin *result, int64_t index, bool is_imag, number got)
{
    const number wanted = (is_imag ? result->imag : result->values)[index];
    const number slack = result->slack ? result->slack[index] : 0;
    if ((result->imag && isinf(slack)) || number_matches(got, wanted, slack, result->dtype))
        return;
    /* C leaves a function free to give either sign to the part beside a NaN. */
    if (result->imag && slack != 0 && isunordered(result->values[index], result->imag[index]) &&
        number_matches(-got, wanted, slack, result->dtype))
        return;
    char operands[256] = "";
    for (int i = 0, used = 0; i < COUNT_OF(result->operands) && result->operands[i]; i++) {
        const twin *operand = result->operands[i];
        const int64_t place = twin_place(operand, &result->shape, index);
        used += snprintf(operands + used, sizeof operands - (size_t)used, "%s%.20Lg",
                         i ? ", " : ", from ", operand->values[place]);
        if (operand->imag)
            used += snprintf(operands + used, sizeof operands - (size_t)used, "%+.20Lgj",
                             operand->imag[place]);
    }
    ck_abort_msg("%s%s: %s: %selement %lld of %lld is %.20Lg, not %.20Lg give or take %.3Lg%s",
                 test_backend_name(result->rig->backend), result->rig->note, result->text,
                 is_imag ? "the imaginary part of " : "", (long long)index, (long long)result->size,
                 got, wanted, slack, operands);
}

static void fail_with_error(const twin *result)
{
    ck_abort_msg("%s%s: %s: %s", test_backend_name(result->rig->backend), result->rig->note,
                 result->text, gpuarr_last_error());
}

const twin *twin_check(const twin *result)
{
    const number_type *type = &number_types[result->dtype];
    const size_t bytes = (size_t)result->size * type->size;
    uint8_t *data = test_alloc((int64_t)bytes + GUARD_BYTES, 1);
    for (size_t i = 0; i < bytes + GUARD_BYTES; i++)
        data[i] = GUARD;
    if (gpuarr_to_host(result->array, data, bytes) != GPUARR_OK)
        fail_with_error(result);

    for (int64_t i = 0; i < result->size; i++) {
        check_part(result, i, false, type->load(data, i));
        if (result->imag)
            check_part(result, i, true,
                       number_types[part_type(result->dtype)].load(data, 2 * i + 1));
    }
    for (size_t i = bytes; i < bytes + GUARD_BYTES; i++)
        if (data[i] != GUARD)
            ck_abort_msg("%s: to_host wrote past the end", result->text);
    free(data);
    return result;
}

void rig_expect(test_rig *rig, const twin *result)
{
    if (rig->expected_count == MOST_EXPECTED)
        rig_check(rig);
    rig->expected[rig->expected_count++] = result;
}

void rig_check(test_rig *rig)
{
    const int count = rig->expected_count;
    if (count == 0)
        return;
    const gpuarr *arrays[MOST_EXPECTED] = {0};
    for (int i = 0; i < count; i++)
        arrays[i] = rig->expected[i]->array;
    if (gpuarr_eval_many(count, arrays) != GPUARR_OK)
        fail_with_error(rig->expected[0]);
    for (int i = 0; i < count; i++)
        twin_check(rig->expected[i]);
    rig->expected_count = 0;
}

void rig_clear(test_rig *rig)
{
    rig_check(rig);
    while (rig->newest) {
        twin *gone = rig->newest;
        rig->newest = gone->older;
        gpuarr_free(gone->array);
        free(gone->values);
        free(gone->imag);
        free(gone->slack);
        free(gone);
    }
}

void rig_close(test_rig *rig)
{
    rig_clear(rig);
    assert_ok(gpuarr_sync(rig->ctx));
    test_assert_ran_on(&rig->opened, rig->backend);
    ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_host_device(rig->ctx)), 0);
    if (test_is_device(rig->backend))
        ck_assert_int_eq(gpuarr_device_memory_used(gpuarr_preferred_device(rig->ctx)), 0);
    gpuarr_context_free(rig->ctx);
    free(rig);
}
