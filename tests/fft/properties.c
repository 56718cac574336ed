/* What holds of every transform, tried on random shapes. */
#include "suite.h"

typedef struct sample {
    int rank;
    int64_t shape[3], size;
    gpuarr *x, *y, *real; /* two of complex numbers, and one of real ones */
} sample;

static sample sample_of(gpuarr_context *ctx, bool is_double, int rank, const int64_t *shape)
{
    sample s = {.rank = rank, .size = 1};
    for (int axis = 0; axis < rank; axis++)
        s.size *= s.shape[axis] = shape[axis];
    s.x = noise(ctx, is_double ? GPUARR_C128 : GPUARR_C64, rank, shape);
    s.y = noise(ctx, is_double ? GPUARR_C128 : GPUARR_C64, rank, shape);
    s.real = noise(ctx, is_double ? GPUARR_F64 : GPUARR_F32, rank, shape);
    return s;
}

static const int every_axis[] = {0, 1, 2};

static void check_round_trip(const sample *s)
{
    assert_close(gpuarr_ifftn(gpuarr_fftn(s->x)), s->x);
    for (gpuarr_fft_norm norm = GPUARR_FFT_BACKWARD; norm <= GPUARR_FFT_FORWARD; norm++) {
        const gpuarr *half = gpuarr_rfftn_axes(s->real, s->rank, every_axis, s->shape, norm);
        assert_close(gpuarr_irfftn_axes(half, s->rank, every_axis, s->shape, norm), s->real);
    }
}

static void check_parseval(const sample *s)
{
    const gpuarr *spectrum =
        gpuarr_fftn_axes(s->x, s->rank, every_axis, s->shape, GPUARR_FFT_ORTHO);
    assert_close(gpuarr_sum(gpuarr_square(gpuarr_abs(spectrum))),
                 gpuarr_sum(gpuarr_square(gpuarr_abs(s->x))));
}

static void check_linearity(const sample *s)
{
    const gpuarr *factor = gpuarr_scalar_complex(0.5, -2);
    assert_close(gpuarr_fftn(gpuarr_add(gpuarr_mul(s->x, factor), s->y)),
                 gpuarr_add(gpuarr_mul(gpuarr_fftn(s->x), factor), gpuarr_fftn(s->y)));
}

/* Transforming twice reverses each axis about its first element. */
static void check_reversal(const sample *s)
{
    const gpuarr *reversed =
        gpuarr_roll_axes(gpuarr_flip(s->x), s->rank, every_axis, (const int64_t[]){1, 1, 1});
    assert_close(gpuarr_fftn(gpuarr_fftn(s->x)), gpuarr_mul(reversed, gpuarr_scalar_int(s->size)));
}

static void check_real_half(const sample *s)
{
    const int64_t half = s->shape[s->rank - 1] / 2 + 1;
    assert_close(gpuarr_rfftn(s->real), gpuarr_slice_axis(gpuarr_fftn(s->real), -1, 0, half, 1));
}

static void check_views(const sample *s)
{
    const gpuarr *spectrum = gpuarr_fftn(s->x);
    assert_close(gpuarr_fftn(gpuarr_transpose(s->x)), gpuarr_transpose(spectrum));
    const gpuarr *flat = gpuarr_reshape(s->x, SHAPE(s->size));
    const gpuarr *copies = gpuarr_broadcast_to(flat, SHAPE(9, s->size));
    assert_close(
        gpuarr_slice_at(gpuarr_ifft_axis(copies, 0, GPUARR_NONE, GPUARR_FFT_BACKWARD), 0, 0), flat);
    assert_close(gpuarr_fft(gpuarr_flip(s->x)),
                 gpuarr_fft(gpuarr_add(gpuarr_flip(s->x), gpuarr_scalar(0))));
}

static void (*const properties[])(const sample *s) = {check_round_trip, check_parseval,
                                                      check_linearity,  check_reversal,
                                                      check_real_half,  check_views};

START_TEST(a_property_holds_on_the_host)
{
    static const int64_t longest[] = {5000, 150, 24}; /* by rank */
    gpuarr_context *ctx = context_for_transforms(TEST_HOST);
    test_random random = {5};
    for (int i = 0; i < 24; i++) {
        int64_t shape[3];
        for (int axis = 0; axis < COUNT_OF(shape); axis++)
            shape[axis] = test_random_int(&random, 2, longest[i % 3]);
        const sample s = sample_of(ctx, i % 2, 1 + i % 3, shape);
        properties[_i](&s);
    }
}
END_TEST

/* One shape, since each has kernels of its own. */
START_TEST(the_properties_hold_on_a_device)
{
    gpuarr_context *ctx = context_for_transforms(TEST_GPU_SHAPE);
    const sample s = sample_of(ctx, false, SHAPE(10, 21));
    const test_counters before = test_counters_of(ctx);
    for (int i = 0; i < COUNT_OF(properties); i++)
        properties[i](&s);
    test_assert_ran_on(&before, TEST_GPU_SHAPE);
}
END_TEST

void add_property_tests(Suite *suite)
{
    TCase *tests = test_scoped_case(suite, "properties");
    tcase_add_loop_test(tests, a_property_holds_on_the_host, 0, COUNT_OF(properties));
    if (test_full())
        tcase_add_test(test_scoped_case(suite, "device"), the_properties_hold_on_a_device);
}
