# Users' own kernels, operations and OpenCL objects.

SUITES += tests/test_custom
tests_test_custom_SOURCES = \
	tests/custom/arguments.c \
	tests/custom/interop.c \
	tests/custom/launches.c \
	tests/custom/operations.c \
	tests/custom/sources.c \
	tests/custom/suite.c \
	tests/custom/suite.h
tests_test_custom_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_custom_LDADD = $(TEST_LIBS) $(OPENCL_LIBS) -ldl
