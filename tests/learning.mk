# Gradients, training and the genetic optimiser.

SUITES += tests/test_rules
tests_test_rules_SOURCES = tests/autodiff/rules.c
tests_test_rules_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/autodiff/cases

SUITES += tests/test_tapes
tests_test_tapes_SOURCES = \
	tests/autodiff/costs.c \
	tests/autodiff/suite.c \
	tests/autodiff/suite.h \
	tests/autodiff/tapes.c \
	tests/autodiff/users.c \
	tests/autodiff/values.c \
	tests/support/heap.c \
	tests/support/heap.h
tests_test_tapes_LDADD = $(TEST_LIBS) -ldl

SUITES += tests/test_training
tests_test_training_SOURCES = \
	tests/support/heap.c \
	tests/support/heap.h \
	tests/training/checkpoints.c \
	tests/training/losses.c \
	tests/training/network.c \
	tests/training/optimizers.c \
	tests/training/suite.c \
	tests/training/suite.h
tests_test_training_LDADD = $(TEST_LIBS) -ldl
TESTS += tests/training/examples.sh
EXTRA_DIST += tests/training/against_torch.py tests/training/examples.sh

SUITES += tests/test_genetic
tests_test_genetic_SOURCES = \
	tests/genetic/breeding.c \
	tests/genetic/errors.c \
	tests/genetic/optima.c \
	tests/genetic/runs.c \
	tests/genetic/suite.c \
	tests/genetic/suite.h \
	tests/support/heap.c \
	tests/support/heap.h
tests_test_genetic_LDADD = $(TEST_LIBS)

TESTS += tests/test_optimize.sh
EXTRA_DIST += tests/test_optimize.sh
