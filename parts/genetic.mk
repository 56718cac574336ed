# Files of genetic.
libgpuarr_la_SOURCES += \
	lib/expr/fitness.c \
	lib/optim/genetic/breed.c \
	lib/optim/genetic/evolution.h \
	lib/optim/genetic/genome.c \
	lib/optim/genetic/optimiser.c \
	lib/optim/genetic/optimiser.h \
	lib/optim/genetic/parameters.c \
	lib/optim/genetic/results.c \
	lib/optim/genetic/run.c \
	lib/optim/genetic/score.c

tools_gpuarr_SOURCES += \
	tools/optimize.c \
	tools/optimum.c \
	tools/optimum.h \
	tools/ranges.c \
	tools/ranges.h \
	tools/typed.c \
	tools/typed.h

noinst_PROGRAMS += examples/can
examples_can_LDADD = libgpuarr.la -lm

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

dist_manual_DATA += doc/genetic.md
