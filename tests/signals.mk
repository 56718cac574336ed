# Fourier transforms, convolution and pooling.

FFT_REFERENCE = tests/fft/reference.c tests/fft/reference.h

SUITES += tests/test_fft
tests_test_fft_SOURCES = \
	tests/fft/calls.c \
	tests/fft/lengths.c \
	tests/fft/properties.c \
	tests/fft/suite.h \
	$(FFT_REFERENCE)
tests_test_fft_LDADD = $(TEST_LIBS)

SUITES += tests/test_fft_devices
tests_test_fft_devices_SOURCES = tests/fft/devices.c $(FFT_REFERENCE)
tests_test_fft_devices_LDADD = $(TEST_LIBS)

SUITES += tests/test_fft_limits
tests_test_fft_limits_SOURCES = tests/fft/limits.c $(FFT_REFERENCE)
tests_test_fft_limits_LDADD = $(TEST_LIBS)

SUITES += tests/test_fft_faults
tests_test_fft_faults_SOURCES = tests/fft/faults.c tests/support/heap.c tests/support/heap.h $(FFT_REFERENCE)
tests_test_fft_faults_LDADD = $(TEST_LIBS) -ldl

TESTS += tests/test_filter.sh
EXTRA_DIST += tests/test_filter.sh

SUITES += tests/test_convolving
tests_test_convolving_SOURCES = \
	tests/convolving/calls.c \
	tests/convolving/filters.c \
	tests/convolving/layers.c \
	tests/convolving/pooling.c \
	tests/convolving/reference.c \
	tests/convolving/suite.c \
	tests/convolving/suite.h \
	tests/support/heap.c \
	tests/support/heap.h
tests_test_convolving_LDADD = $(TEST_LIBS) -ldl
