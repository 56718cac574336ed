# Decompositions and sparse matrices.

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
EXTRA_DIST += tests/test_sparse.sh
