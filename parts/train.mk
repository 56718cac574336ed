# Losses, optimisers and checkpoints.
libgpuarr_la_SOURCES += \
	lib/expr/functions/train.c \
	lib/io/npy.h \
	lib/optim/checkpoint.c \
	lib/optim/loss.c \
	lib/optim/methods.c \
	lib/optim/optimizer.c \
	lib/optim/optimizer.h \
	lib/optim/step.c
EXTRA_DIST += tests/conformance/cases/train.txt
dist_manual_DATA += doc/training.md

noinst_PROGRAMS += examples/classifier examples/regression
examples_classifier_SOURCES = examples/classifier.c examples/network.c examples/network.h
examples_classifier_LDADD = libgpuarr.la -lm
examples_regression_LDADD = libgpuarr.la -lm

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
