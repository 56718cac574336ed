# The tests of files, expressions and the command.

SUITES += tests/test_expr tests/test_npy
tests_test_expr_SOURCES = \
	tests/expr/calls.c \
	tests/expr/errors.c \
	tests/expr/suite.h \
	tests/expr/values.c
tests_test_expr_LDADD = $(TEST_LIBS)
tests_test_npy_LDADD = $(TEST_LIBS)

TESTS += tests/test_command.sh
EXTRA_DIST += tests/test_command.sh

TESTS += tests/test_help.sh
EXTRA_DIST += tests/test_help.sh

TESTS += tests/training/mpi.sh
EXTRA_DIST += tests/training/mpi.sh
AM_TESTS_ENVIRONMENT += export MPIEXEC='$(MPIEXEC)';
