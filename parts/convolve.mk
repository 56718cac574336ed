# Convolution and pooling.

libgpuarr_la_SOURCES += \
	lib/expr/functions/convolve.c \
	lib/expr/functions/words.c \
	lib/expr/functions/words.h \
	lib/host/convolve.c \
	lib/ir/convolution.c \
	lib/ir/convolution.h \
	lib/ir/layer.c \
	lib/opencl/convolve.c \
	lib/ops/convolve.c \
	lib/ops/convolve_fft.c \
	lib/ops/layers.c \
	lib/ops/windows.c \
	lib/ops/windows.h \
	lib/runtime/convolve_work.c \
	lib/runtime/convolve_work.h

LOOP_FILES += \
	lib/host/typed_windows.h \
	lib/host/window_loops.c \
	lib/host/window_loops.h

KERNELS += \
	kernels/filter.cl \
	kernels/filter_cpu.cl \
	kernels/filter_gpu.cl \
	kernels/slide.cl \
	kernels/windows.cl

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

dist_manual_DATA += doc/convolution.md
EXTRA_DIST += tests/conformance/cases/convolve.txt
