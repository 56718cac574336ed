# The dispatcher's decisions, on synthetic hardware. The suite links the library's objects, and
# stands in for the four functions through which they find and open OpenCL devices.

SUITES += tests/test_decisions
tests_test_decisions_SOURCES = \
	tests/decisions/calibration.c \
	tests/decisions/machine.c \
	tests/decisions/machine.h \
	tests/decisions/policies.c
tests_test_decisions_CPPFLAGS = $(LIBRARY_CPPFLAGS)
tests_test_decisions_LDFLAGS = -Wl,--wrap=gpuarr_cl_discover,--wrap=gpuarr_cl_device_at \
	-Wl,--wrap=gpuarr_cl_info,--wrap=gpuarr_cl_open
tests_test_decisions_LDADD = $(libgpuarr_la_OBJECTS) tests/libsupport.la $(libgpuarr_la_LIBADD) \
	$(SLEEF_LIBS) -lm $(CHECK_LIBS)
EXTRA_tests_test_decisions_DEPENDENCIES = libgpuarr.la
