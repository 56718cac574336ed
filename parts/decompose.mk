# Decompositions and linear systems.
libgpuarr_la_SOURCES += \
	lib/ir/decomposition.c \
	lib/ir/decomposition.h \
	lib/host/blas.c \
	lib/host/blas.h \
	lib/host/decompose.c \
	lib/host/lapack.c \
	lib/host/lapack.h \
	lib/host/typed_lapack.h \
	lib/opencl/decompose.c \
	lib/opencl/decompose.h \
	lib/opencl/eliminate.c \
	lib/opencl/svd.c \
	lib/runtime/decompose_work.c \
	lib/runtime/decompose_work.h \
	lib/ops/decompose.c \
	lib/ops/decomposing.c \
	lib/ops/decomposing.h \
	lib/expr/functions/decompose.c

KERNELS += \
	kernels/cholesky_panel.cl \
	kernels/linalg.cl \
	kernels/linalg_survey.cl \
	kernels/linalg_update.cl \
	kernels/lu_load.cl \
	kernels/lu_panel.cl \
	kernels/lu_rows.cl \
	kernels/lu_small.cl \
	kernels/lu_store.cl \
	kernels/svd.cl \
	kernels/svd_load.cl \
	kernels/svd_measure.cl \
	kernels/svd_round.cl \
	kernels/svd_store.cl

DECOMPOSING_MATRICES = tests/decomposing/matrices.c tests/decomposing/matrices.h

SUITES += tests/test_decomposing
tests_test_decomposing_SOURCES = \
	tests/decomposing/calls.c \
	tests/decomposing/host.c \
	tests/decomposing/suite.c \
	tests/decomposing/svd.c \
	tests/decomposing/systems.c \
	$(DECOMPOSING_MATRICES)
tests_test_decomposing_LDADD = $(TEST_LIBS)

SUITES += tests/test_decomposing_limits
tests_test_decomposing_limits_SOURCES = \
	tests/decomposing/limits.c \
	tests/support/heap.c \
	tests/support/heap.h \
	$(DECOMPOSING_MATRICES)
tests_test_decomposing_limits_LDADD = $(TEST_LIBS) -ldl

TESTS += tests/test_pca.sh
EXTRA_DIST += tests/test_pca.sh
noinst_PROGRAMS += examples/pca
examples_pca_LDADD = libgpuarr.la

dist_manual_DATA += doc/decompositions.md
EXTRA_DIST += tests/conformance/cases/decompose.txt
