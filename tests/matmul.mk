# Matrix products: their results on every back end, and the choice of kernel on devices.

MATMUL_PROBLEM = tests/matmul/problem.c tests/matmul/problem.h
MATMUL_CHOICE = \
	tests/matmul/choice.c \
	tests/matmul/choice.h \
	$(MATMUL_PROBLEM)

SUITES += tests/test_matmul
tests_test_matmul_SOURCES = tests/matmul/results.c $(MATMUL_PROBLEM)
tests_test_matmul_LDADD = $(TEST_LIBS)

SUITES += tests/test_matmul_devices
tests_test_matmul_devices_SOURCES = \
	tests/matmul/devices.c \
	tests/matmul/dgemm.c \
	tests/matmul/dgemm.h \
	$(MATMUL_CHOICE)
tests_test_matmul_devices_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS) $(CLBLAST_CFLAGS)
tests_test_matmul_devices_LDADD = $(TEST_LIBS) -ldl

SUITES += tests/test_matmul_precision
tests_test_matmul_precision_SOURCES = tests/matmul/precision.c $(MATMUL_CHOICE)
tests_test_matmul_precision_LDADD = $(TEST_LIBS)
