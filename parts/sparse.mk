# Sparse matrices.

libgpuarr_la_SOURCES += \
	lib/expr/functions/sparse.c \
	lib/expr/sparse.c \
	lib/expr/sparse.h \
	lib/host/sparse.c \
	lib/host/typed_sparse.h \
	lib/io/mtx.c \
	lib/io/mtx_text.c \
	lib/io/mtx_text.h \
	lib/ir/sparse_product.h \
	lib/opencl/sparse.c \
	lib/ops/sparse.c \
	lib/ops/sparse.h \
	lib/ops/sparse_create.c \
	lib/ops/sparse_matmul.c \
	lib/ops/sparsity.c \
	lib/ops/sparsity.h \
	lib/runtime/sparse_work.c \
	lib/runtime/sparse_work.h

KERNELS += \
	kernels/sparse_carries.cl \
	kernels/sparse_path.cl \
	kernels/sparse_strips.cl \
	kernels/sparse_tiles.cl

SPARSE_REFERENCE = tests/sparse/reference.c tests/sparse/suite.h

SUITES += tests/test_sparse
tests_test_sparse_SOURCES = \
	tests/sparse/files.c \
	tests/sparse/making.c \
	tests/sparse/products.c \
	$(SPARSE_REFERENCE)
tests_test_sparse_LDADD = $(TEST_LIBS)

SUITES += tests/test_sparse_limits
tests_test_sparse_limits_SOURCES = \
	tests/sparse/limits.c \
	tests/support/heap.c \
	tests/support/heap.h \
	$(SPARSE_REFERENCE)
tests_test_sparse_limits_LDADD = $(TEST_LIBS) -ldl

TESTS += tests/test_sparse.sh
EXTRA_DIST += tests/conformance/cases/sparse.txt tests/test_sparse.sh

noinst_PROGRAMS += examples/poisson
examples_poisson_LDADD = libgpuarr.la

dist_manual_DATA += doc/sparse.md
