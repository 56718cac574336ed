pkginclude_HEADERS += include/gpuarr/random.h
libgpuarr_la_SOURCES += \
	lib/host/philox.h \
	lib/ops/generator.c \
	lib/ops/generator.h \
	lib/ops/random.c \
	lib/expr/functions/random.c
KERNELS += kernels/philox.cl
dist_manual_DATA += doc/random.md

SUITES += tests/test_random
tests_test_random_SOURCES = \
	tests/drawing/generators.c \
	tests/drawing/model.c \
	tests/drawing/streams.c \
	tests/drawing/suite.h \
	tests/drawing/uses.c \
	tests/support/heap.c \
	tests/support/heap.h \
	tests/test_random.c
tests_test_random_LDADD = $(TEST_LIBS)

TESTS += tests/test_examples.sh
EXTRA_DIST += tests/test_examples.sh
