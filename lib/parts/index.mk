pkginclude_HEADERS += include/gpuarr/index.h
libgpuarr_la_SOURCES += \
	lib/ir/indexing.c \
	lib/ir/indexing.h \
	lib/host/gather.c \
	lib/host/locate.c \
	lib/host/locate.h \
	lib/host/scatter.c \
	lib/opencl/gather.c \
	lib/opencl/locate.c \
	lib/opencl/locate.h \
	lib/opencl/scatter.c \
	lib/runtime/doubt.c \
	lib/runtime/doubt.h \
	lib/ops/histogram.c \
	lib/ops/put.c \
	lib/ops/selection.c \
	lib/ops/selection.h \
	lib/ops/selection_nodes.c \
	lib/ops/take.c \
	lib/expr/functions/index.c
KERNELS += \
	kernels/add_sorted.cl \
	kernels/adding.cl \
	kernels/gather.cl \
	kernels/locate.cl \
	kernels/scatter.cl \
	kernels/tally.cl
SUITES += tests/test_indexing
tests_test_indexing_SOURCES = \
	tests/indexing/bins.c \
	tests/indexing/errors.c \
	tests/indexing/reads.c \
	tests/indexing/suite.c \
	tests/indexing/suite.h \
	tests/indexing/writes.c
tests_test_indexing_LDADD = $(TEST_LIBS)
dist_manual_DATA += doc/indexing.md
