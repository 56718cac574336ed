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
	tests/harness/complex.c \
	tests/harness/complex.def \
	tests/harness/differences.c \
	tests/harness/differences.h \
	tests/harness/harness.h \
	tests/harness/number.c \
	tests/harness/number.h \
	tests/harness/operations.c \
	tests/harness/operations.def \
	tests/harness/reductions.c \
	tests/harness/rig.c \
	tests/harness/twin.c \
	tests/harness/values.c \
	tests/harness/values.h \
	tests/harness/views.c \
	tests/support/backend.c \
	tests/support/driver.c \
	tests/support/driver.h \
	tests/support/files.c \
	tests/support/main.c \
	tests/support/process.c \
	tests/support/random.c \
	tests/support/selection.c \
	tests/support/selection.h \
	tests/support/support.h
tests_libsupport_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_libsupport_la_LIBADD = -ldl

# Kernels are kept between runs, since building them takes most of the time.
AM_TESTS_ENVIRONMENT = \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)'; \
	export GPUARR_TEST_CACHE="$${GPUARR_TEST_CACHE:-$(abs_top_builddir)/tests/cache}";

EXTRA_DIST += tests/sanitize

EXTRA_DIST += tests/support/settings.sh

clean-local:
	rm -rf tests/cache

# These take minutes, so scripts/test runs them apart from the rest.
SWEEPS = tests/test_elementwise$(EXEEXT) tests/test_reductions$(EXEEXT)
SUITES += tests/test_elementwise
tests_test_elementwise_LDADD = $(TEST_LIBS)
SUITES += tests/test_reductions
tests_test_reductions_LDADD = $(TEST_LIBS)

# On PoCL the other suites cover these kernels, so only scripts/drivers runs this one.
TOUR = tests/test_kernels$(EXEEXT)
SUITES += tests/test_kernels
tests_test_kernels_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_kernels_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)

SUITES += tests/test_graphs
tests_test_graphs_LDADD = $(TEST_LIBS)
SUITES += tests/test_fusion
tests_test_fusion_LDADD = $(TEST_LIBS)
SUITES += tests/test_epilogues
tests_test_epilogues_LDADD = $(TEST_LIBS)
SUITES += tests/test_skeletons
tests_test_skeletons_LDADD = $(TEST_LIBS)
SUITES += tests/test_cache
tests_test_cache_SOURCES = \
	tests/caching/calls.c \
	tests/caching/claims.c \
	tests/caching/entries.c \
	tests/caching/folders.c \
	tests/caching/limits.c \
	tests/caching/suite.h \
	tests/test_cache.c
tests_test_cache_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_cache_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)
SUITES += tests/test_dispatch
tests_test_dispatch_LDADD = $(TEST_LIBS)
SUITES += tests/test_memory
tests_test_memory_LDADD = $(TEST_LIBS)
SUITES += tests/test_process
tests_test_process_LDADD = $(TEST_LIBS)
SUITES += tests/test_soak
tests_test_soak_SOURCES = tests/test_soak.c tests/support/heap.c tests/support/heap.h
tests_test_soak_LDADD = $(TEST_LIBS) -ldl
SUITES += tests/test_arrays
tests_test_arrays_LDADD = $(TEST_LIBS)
SUITES += tests/test_views
tests_test_views_LDADD = $(TEST_LIBS)
SUITES += tests/test_handles
tests_test_handles_LDADD = $(TEST_LIBS)
SUITES += tests/test_settings
tests_test_settings_LDADD = $(TEST_LIBS)
SUITES += tests/test_observe
tests_test_observe_LDADD = $(TEST_LIBS)

SUITES += tests/test_shortcuts
tests_test_shortcuts_LDADD = $(TEST_LIBS)
SUITES += tests/test_log
tests_test_log_LDADD = $(TEST_LIBS)

TESTS += tests/test_manual.sh
EXTRA_DIST += \
	tests/manual/context.h \
	tests/manual/extract.awk \
	tests/manual/links.awk \
	tests/manual/rows.h \
	tests/test_manual.sh

include tests/custom.mk
include tests/dispatch.mk
include tests/front.mk
include tests/fuzz/local.mk
include tests/learning.mk
include tests/library.mk
include tests/matmul.mk
include tests/matrices.mk
include tests/memory.mk
include tests/signals.mk
