# Files of autodiff.
libgpuarr_la_SOURCES += \
	lib/autodiff/backward.c \
	lib/autodiff/convolve.c \
	lib/autodiff/decompose.c \
	lib/autodiff/index.c \
	lib/autodiff/map.c \
	lib/autodiff/map.def \
	lib/autodiff/node_rules.h \
	lib/autodiff/product.c \
	lib/autodiff/reduce.c \
	lib/autodiff/rule.c \
	lib/autodiff/rule.h \
	lib/autodiff/scan.c \
	lib/autodiff/sparse.c \
	lib/autodiff/tape.c \
	lib/autodiff/tape.h \
	lib/autodiff/user.c \
	lib/autodiff/view.c \
	lib/expr/functions/autodiff.c \
	lib/expr/grad.c \
	lib/expr/grad.h \
	lib/graph/record.c \
	lib/graph/record.h \
	lib/ir/user_rule.h

dist_manual_DATA += doc/autodiff.md

tests_libsupport_la_SOURCES += \
	tests/harness/differences.c \
	tests/harness/differences.h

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
