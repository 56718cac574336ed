# The Check suites. Each is a program of its own, so that `make -j check` runs them side by side.
#
# To add one, define test_suite() in tests/test_NAME.c (see support/support.h) and write:
#
#     SUITES += tests/test_NAME
#     tests_test_NAME_LDADD = $(TEST_LIBS)
#
# A suite of several files lists them in tests_test_NAME_SOURCES.

SUITES =
TEST_LIBS = tests/libsupport.la libgpuarr.la $(CHECK_LIBS) -lm
AM_CPPFLAGS += $(CHECK_CFLAGS)

if HAVE_CHECK
check_LTLIBRARIES += tests/libsupport.la
check_PROGRAMS += $(SUITES)
TESTS += $(SUITES)
else
check-local:
	@echo "The tests need Check. On Debian and Ubuntu, install check and run configure again." >&2
	@false
endif

tests_libsupport_la_SOURCES = \
	tests/support/backend.c \
	tests/support/files.c \
	tests/support/main.c \
	tests/support/random.c \
	tests/support/support.h

# Kernels are kept between runs, since building them takes most of the time.
AM_TESTS_ENVIRONMENT = \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)'; \
	export GPUARR_TEST_CACHE="$${GPUARR_TEST_CACHE:-$(abs_top_builddir)/tests/cache}";

clean-local:
	rm -rf tests/cache

include tests/front.mk
include tests/matmul.mk
