# Files of fft.
libgpuarr_la_SOURCES += lib/ir/transform.c lib/ir/transform.h
libgpuarr_la_SOURCES += lib/host/fft.c lib/host/fft_plan.c lib/host/fft_plan.h
LOOP_FILES += lib/host/butterflies.h lib/host/fft32.c lib/host/fft64.c lib/host/point_vectors.h
LOOP_FILES += lib/host/typed_fft.h
libgpuarr_la_SOURCES += lib/opencl/fft.c lib/opencl/fft_plan.c lib/opencl/fft_plan.h
libgpuarr_la_SOURCES += lib/opencl/fft_passes.c lib/opencl/vkfft.c lib/opencl/vkfft.h
KERNELS += kernels/fft_frame.cl kernels/fft_pairs.cl kernels/fft_pass.cl kernels/fft_reform.cl
libgpuarr_la_SOURCES += lib/runtime/fft_work.c lib/runtime/fft_work.h
libgpuarr_la_SOURCES += lib/ops/fft.c lib/ops/frequency.c lib/ops/routine.c lib/ops/routine.h
libgpuarr_la_SOURCES += lib/expr/functions/fft.c

noinst_PROGRAMS += examples/filter
examples_filter_LDADD = libgpuarr.la -lm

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
dist_manual_DATA += doc/fft.md
EXTRA_DIST += tests/conformance/cases/fft.txt
libgpuarr_la_SOURCES += lib/opencl/butterfly.c lib/opencl/butterfly.h
