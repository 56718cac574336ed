libgpuarr_la_SOURCES += \
	lib/ir/half.h \
	lib/ir/value.c \
	lib/ops/complex.c

SUITES += tests/test_types
tests_test_types_LDADD = $(TEST_LIBS)
