/* Each form of a transform on values worked out by hand, and what is refused. */
#include <math.h>

#include "suite.h"

static gpuarr_context *host(void)
{
    return test_own(test_context(TEST_HOST));
}

START_TEST(the_short_forms_pick_their_axes)
{
    gpuarr_context *ctx = host();
    const gpuarr *cube = gpuarr_reshape(ramp(ctx, GPUARR_F32, 8), SHAPE(2, 2, 2));
    for (int i = 0; i < 2; i++) {
        assert_complex((i ? gpuarr_rfft : gpuarr_fft)(cube), 1, -1, 5, -1, 9, -1, 13, -1);
        assert_complex((i ? gpuarr_rfft2 : gpuarr_fft2)(cube), 6, -2, -4, 0, 22, -2, -4, 0);
        assert_complex((i ? gpuarr_rfftn : gpuarr_fftn)(cube), 28, -4, -8, 0, -16, 0, 0, 0);
        assert_complex((i ? gpuarr_irfft : gpuarr_ifft)(cube), .5, -.5, 2.5, -.5, 4.5, -.5, 6.5,
                       -.5);
        assert_complex((i ? gpuarr_irfft2 : gpuarr_ifft2)(cube), 1.5, -.5, -1, 0, 5.5, -.5, -1, 0);
        assert_complex((i ? gpuarr_irfftn : gpuarr_ifftn)(cube), 3.5, -.5, -1, 0, -2, 0, 0, 0);
    }
}
END_TEST

START_TEST(a_length_cuts_or_pads)
{
    gpuarr_context *ctx = host();
    const gpuarr *a = VECTOR(ctx, GPUARR_F64, 1, 2, 3);
    assert_complex(gpuarr_fft_axis(a, 0, 4, GPUARR_FFT_BACKWARD), 6, -2 - 2 * I, 2, -2 + 2 * I);
    assert_complex(gpuarr_rfft_axis(a, 0, 4, GPUARR_FFT_ORTHO), 3, -1 - I, 1);
    assert_complex(gpuarr_ifft_axis(a, -1, 2, GPUARR_FFT_FORWARD), 3, -1);
    assert_complex(gpuarr_fft_axis(a, 0, 1, GPUARR_FFT_ORTHO), 1);
    assert_complex(gpuarr_irfft(a), 2, -.5, 0, -.5);
    assert_complex(gpuarr_irfft_axis(gpuarr_full_complex(ctx, 4, 1, GPUARR_C64, SHAPE(1)), 0, 4,
                                     GPUARR_FFT_BACKWARD),
                   1, 1, 1, 1);
    assert_complex(gpuarr_fft_axis(gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0)), 0, 2, GPUARR_FFT_ORTHO),
                   0, 0);
    assert_shape(gpuarr_rfft(gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0, 10))), 0, 6);
    assert_complex(gpuarr_fft(gpuarr_ones(ctx, GPUARR_BOOL, SHAPE(4))), 4, 0, 0, 0);
}
END_TEST

START_TEST(types_are_numpys)
{
    static const gpuarr_dtype rows[][3] = {
        {GPUARR_BOOL, GPUARR_C128, GPUARR_F64}, {GPUARR_I8, GPUARR_C128, GPUARR_F64},
        {GPUARR_F16, GPUARR_C64, GPUARR_F16},   {GPUARR_F32, GPUARR_C64, GPUARR_F32},
        {GPUARR_C64, GPUARR_C64, GPUARR_F32},   {GPUARR_C128, GPUARR_C128, GPUARR_F64}};
    gpuarr_context *ctx = host();
    for (int i = 0; i < COUNT_OF(rows); i++) {
        const gpuarr *a = gpuarr_ones(ctx, rows[i][0], SHAPE(3));
        ck_assert_int_eq(gpuarr_dtype_of(gpuarr_fft(a)), rows[i][1]);
        ck_assert_int_eq(gpuarr_dtype_of(gpuarr_irfft(a)), rows[i][2]);
    }
}
END_TEST

START_TEST(a_nan_spoils_only_its_line)
{
    static const int64_t lengths[] = {6, 15, 211, 2048};
    gpuarr_context *ctx = host();
    for (int i = 0; i < COUNT_OF(lengths); i++)
        for (kind which = FFT; which < KINDS; which++) {
            gpuarr *a = noise(ctx, GPUARR_F32, SHAPE(3, lengths[i]));
            assert_ok(gpuarr_set_slice(a, SHAPE(1, 0), (int64_t[]){2, 1}, (int64_t[]){1, 1},
                                       gpuarr_scalar(NAN)));
            const gpuarr *is_nan =
                gpuarr_isnan(transformed(a, which, 1, lengths[i], GPUARR_FFT_ORTHO));
            assert_values(gpuarr_any_axes(is_nan, AXES(1), false), 0, 1, 0);
        }
}
END_TEST

START_TEST(frequencies_and_shifts)
{
    gpuarr_context *ctx = host();
    assert_values(gpuarr_fftfreq(ctx, 4, 0.5, GPUARR_F32), 0, .5, -1, -.5);
    assert_values(gpuarr_rfftfreq(ctx, 4, 0.5, GPUARR_F16), 0, .5, 1);
    const gpuarr *odd = gpuarr_fftfreq(ctx, 5, 0.2, GPUARR_F64);
    assert_values(odd, 0, 1, 2, -2, -1);
    assert_values(gpuarr_fftshift(odd), -2, -1, 0, 1, 2);
    assert_values(gpuarr_ifftshift(gpuarr_fftshift(odd)), 0, 1, 2, -2, -1);
    const gpuarr *matrix = gpuarr_reshape(ramp(ctx, GPUARR_I32, 6), SHAPE(2, 3));
    assert_values(gpuarr_fftshift(matrix), 5, 3, 4, 2, 0, 1);
    assert_values(gpuarr_fftshift_axes(matrix, AXES(0)), 3, 4, 5, 0, 1, 2);
    assert_values(gpuarr_ifftshift_axes(matrix, AXES(-1)), 1, 2, 0, 4, 5, 3);
}
END_TEST

static bool is_fast(int64_t length)
{
    for (int64_t factor = 2, rest = length; factor <= 7; factor++)
        for (; rest % factor == 0; rest /= factor)
            if (rest == factor)
                return length % 2 == 0;
    return length == 1;
}

START_TEST(the_fast_length_is_the_next)
{
    for (int64_t length = 0, next = 1; length < 20000; length++) {
        while (next < length || !is_fast(next))
            next++;
        if (gpuarr_fft_fast_length(length) != next)
            ck_abort_msg("for %lld, expected %lld", (long long)length, (long long)next);
    }
    const int64_t most = INT64_C(1) << 60;
    ck_assert_int_eq(gpuarr_fft_fast_length(most - 1), most);
    assert_error(gpuarr_fft_fast_length(most + 1) == -1, GPUARR_ERROR_ARGUMENT,
                 "fft_fast_length: ");
    assert_error(gpuarr_fft_fast_length(-1) == -1, GPUARR_ERROR_ARGUMENT, "2^60", "-1");
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    gpuarr_context *ctx = host();
    const gpuarr *a = gpuarr_ones(ctx, GPUARR_C64, SHAPE(3, 1));
    const gpuarr_fft_norm norm = GPUARR_FFT_BACKWARD;
    assert_error(!gpuarr_fft_axis(a, 2, 4, norm), GPUARR_ERROR_SHAPE, "fft: axis 2", "(3, 1)");
    assert_error(!gpuarr_ifft_axis(a, 0, 0, norm), GPUARR_ERROR_ARGUMENT, "ifft: the length", "0");
    assert_error(!gpuarr_fft_axis(a, 0, INT64_MAX, norm), GPUARR_ERROR_ARGUMENT, "2^60");
    assert_error(!gpuarr_fft_axis(a, 1, INT64_C(1) << 60, norm), GPUARR_ERROR_LIMIT, "too large");
    assert_error(!gpuarr_fft_axis(a, 0, 4, (gpuarr_fft_norm)3), GPUARR_ERROR_ARGUMENT, "norm 3");
    assert_error(!gpuarr_rfft2(a), GPUARR_ERROR_TYPE, "rfft2: ", "complex64");
    assert_error(!gpuarr_irfft(a), GPUARR_ERROR_SHAPE, "irfft: axis 1", "too short");
    assert_error(!gpuarr_fft(gpuarr_zeros(ctx, GPUARR_F32, SHAPE(0))), GPUARR_ERROR_SHAPE, "(0,)");
    assert_error(!gpuarr_fft(gpuarr_scalar(1)), GPUARR_ERROR_SHAPE, "fft: axis -1", "()");
    assert_error(!gpuarr_irfftn_axes(a, 0, NULL, NULL, norm), GPUARR_ERROR_ARGUMENT, "axes, not 0");
    assert_error(!gpuarr_fftn_axes(a, -1, NULL, NULL, norm), GPUARR_ERROR_ARGUMENT, "not -1");
    assert_error(!gpuarr_fftn_axes(a, AXES(0), NULL, norm), GPUARR_ERROR_ARGUMENT,
                 "lengths are NULL");
    assert_error(!gpuarr_fftfreq(ctx, 0, 1, GPUARR_F32), GPUARR_ERROR_ARGUMENT,
                 "fftfreq: the length");
    assert_error(!gpuarr_rfftfreq(ctx, 4, 0, GPUARR_F32), GPUARR_ERROR_ARGUMENT, "spacing is 0");
    assert_error(!gpuarr_fftfreq(ctx, 4, 1, GPUARR_I32), GPUARR_ERROR_TYPE, "int32");
    assert_error(!gpuarr_fftshift_axes(a, AXES(5)), GPUARR_ERROR_SHAPE, "fftshift: axis 5");
    assert_error(!gpuarr_ifftshift_axes(a, 1, NULL), GPUARR_ERROR_ARGUMENT, "axes are NULL");
    assert_error(!gpuarr_fftshift(gpuarr_irfftn(gpuarr_fft2(gpuarr_reshape(a, SHAPE(5))))),
                 GPUARR_ERROR_SHAPE, "reshape: ");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fft");
    TCase *calls = test_scoped_case(suite, "calls");
    tcase_add_test(calls, the_short_forms_pick_their_axes);
    tcase_add_test(calls, a_length_cuts_or_pads);
    tcase_add_test(calls, types_are_numpys);
    tcase_add_test(calls, a_nan_spoils_only_its_line);
    tcase_add_test(calls, frequencies_and_shifts);
    tcase_add_test(calls, the_fast_length_is_the_next);
    tcase_add_test(calls, bad_arguments_are_refused);
    add_length_tests(suite);
    add_property_tests(suite);
    return suite;
}
