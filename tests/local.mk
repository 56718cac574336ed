# The tests. Each Check suite is a program of its own, so that `make -j check` runs them side by
# side. To add one, define test_suite() in tests/test_NAME.c (see support/support.h) and write:
#
#     SUITES += tests/test_NAME
#     tests_test_NAME_LDADD = $(TEST_LIBS)
#
# A suite of several files has a folder, and lists them in tests_test_NAME_SOURCES.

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
	tests/harness/backends.c \
	tests/harness/backends.h \
	tests/harness/complex.c \
	tests/harness/complex.def \
	tests/harness/countdown.c \
	tests/harness/countdown.h \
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

# This replaces malloc, so it stays out of the library that all suites link.
HEAP = tests/support/heap.c tests/support/heap.h

# Kernels are kept between runs, since building them takes most of the time.
AM_TESTS_ENVIRONMENT = \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)'; \
	export MPIEXEC='$(MPIEXEC)'; \
	export GPUARR_TEST_CACHE="$${GPUARR_TEST_CACHE:-$(abs_top_builddir)/tests/cache}";

clean-local:
	rm -rf tests/cache

# These take minutes, so scripts/test runs them apart from the rest.
SWEEPS = tests/test_elementwise$(EXEEXT) tests/test_kernels$(EXEEXT) tests/test_reductions$(EXEEXT)

# Arrays, and their element-wise operations and reductions

SUITES += tests/test_elementwise
tests_test_elementwise_LDADD = $(TEST_LIBS)

SUITES += tests/test_reductions
tests_test_reductions_LDADD = $(TEST_LIBS)

SUITES += tests/test_arrays
tests_test_arrays_LDADD = $(TEST_LIBS)

SUITES += tests/test_views
tests_test_views_LDADD = $(TEST_LIBS)

SUITES += tests/test_types
tests_test_types_LDADD = $(TEST_LIBS)

SUITES += tests/test_handles
tests_test_handles_LDADD = $(TEST_LIBS)

SUITES += tests/test_shortcuts
tests_test_shortcuts_LDADD = $(TEST_LIBS)

SUITES += tests/test_certified
tests_test_certified_LDADD = $(TEST_LIBS)

# Planning and kernels

SUITES += tests/test_graphs
tests_test_graphs_LDADD = $(TEST_LIBS)

SUITES += tests/test_fusion
tests_test_fusion_LDADD = $(TEST_LIBS)

SUITES += tests/test_epilogues
tests_test_epilogues_LDADD = $(TEST_LIBS)

SUITES += tests/test_skeletons
tests_test_skeletons_LDADD = $(TEST_LIBS)

SUITES += tests/test_kernels
tests_test_kernels_LDADD = $(TEST_LIBS)

SUITES += tests/test_cache
tests_test_cache_SOURCES = \
	tests/caching/calls.c \
	tests/caching/claims.c \
	tests/caching/entries.c \
	tests/caching/folders.c \
	tests/caching/limits.c \
	tests/caching/suite.c \
	tests/caching/suite.h
tests_test_cache_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_cache_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)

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
tests_test_custom_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)

# Dispatch, settings and the process

SUITES += tests/test_dispatch
tests_test_dispatch_LDADD = $(TEST_LIBS)

# This one runs on synthetic hardware. It links the library's objects, and stands in for the four
# functions through which they find and open OpenCL devices.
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

SUITES += tests/test_settings
tests_test_settings_LDADD = $(TEST_LIBS)

SUITES += tests/test_observe
tests_test_observe_LDADD = $(TEST_LIBS)

SUITES += tests/test_log
tests_test_log_LDADD = $(TEST_LIBS)

SUITES += tests/test_process
tests_test_process_LDADD = $(TEST_LIBS)

# Memory

SUITES += tests/test_memory
tests_test_memory_LDADD = $(TEST_LIBS)

SUITES += tests/test_streaming
tests_test_streaming_LDADD = $(TEST_LIBS)

SUITES += tests/test_updates
tests_test_updates_LDADD = $(TEST_LIBS)

SUITES += tests/test_mapping
tests_test_mapping_LDADD = $(TEST_LIBS)

SUITES += tests/test_transfers
tests_test_transfers_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_transfers_LDADD = $(TEST_LIBS)

SUITES += tests/test_faults
tests_test_faults_SOURCES = tests/test_faults.c $(HEAP)
tests_test_faults_LDADD = $(TEST_LIBS)

SUITES += tests/test_soak
tests_test_soak_SOURCES = tests/test_soak.c $(HEAP)
tests_test_soak_LDADD = $(TEST_LIBS)

# Shaping, indexing, scans, sorting and random numbers

SUITES += tests/test_shaping
tests_test_shaping_SOURCES = \
	tests/shaping/arranging.c \
	tests/shaping/errors.c \
	tests/shaping/language.c \
	tests/shaping/printing.c \
	tests/shaping/regions.c \
	tests/shaping/suite.c \
	tests/shaping/suite.h \
	tests/shaping/summaries.c \
	$(HEAP)
tests_test_shaping_LDADD = $(TEST_LIBS)

SUITES += tests/test_indexing
tests_test_indexing_SOURCES = \
	tests/indexing/bins.c \
	tests/indexing/errors.c \
	tests/indexing/reads.c \
	tests/indexing/suite.c \
	tests/indexing/suite.h \
	tests/indexing/writes.c
tests_test_indexing_LDADD = $(TEST_LIBS)

SUITES += tests/test_scans
tests_test_scans_SOURCES = tests/scans/totals.c
tests_test_scans_LDADD = $(TEST_LIBS)

SUITES += tests/test_scan_passes
tests_test_scan_passes_SOURCES = tests/scans/passes.c
tests_test_scan_passes_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_scan_passes_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)

SUITES += tests/test_masks
tests_test_masks_SOURCES = tests/scans/masks.c
tests_test_masks_LDADD = $(TEST_LIBS)

SORTING_REFERENCE = tests/sorting/reference.c tests/sorting/reference.h

SUITES += tests/test_sorting
tests_test_sorting_SOURCES = \
	tests/sorting/calls.c \
	tests/sorting/derived.c \
	tests/sorting/order.c \
	tests/sorting/suite.h \
	$(SORTING_REFERENCE)
tests_test_sorting_LDADD = $(TEST_LIBS)

SUITES += tests/test_sorting_devices
tests_test_sorting_devices_SOURCES = tests/sorting/devices.c $(SORTING_REFERENCE)
tests_test_sorting_devices_LDADD = $(TEST_LIBS)

SUITES += tests/test_sorting_faults
tests_test_sorting_faults_SOURCES = tests/sorting/faults.c $(HEAP)
tests_test_sorting_faults_LDADD = $(TEST_LIBS)

SUITES += tests/test_random
tests_test_random_SOURCES = \
	tests/drawing/generators.c \
	tests/drawing/model.c \
	tests/drawing/streams.c \
	tests/drawing/suite.c \
	tests/drawing/suite.h \
	tests/drawing/uses.c \
	$(HEAP)
tests_test_random_LDADD = $(TEST_LIBS)

# Matrix products, decompositions and sparse matrices

MATMUL_PROBLEM = tests/matmul/problem.c tests/matmul/problem.h
MATMUL_CHOICE = tests/matmul/choice.c tests/matmul/choice.h $(MATMUL_PROBLEM)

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
tests_test_matmul_devices_LDADD = $(TEST_LIBS)

SUITES += tests/test_matmul_precision
tests_test_matmul_precision_SOURCES = tests/matmul/precision.c $(MATMUL_CHOICE)
tests_test_matmul_precision_LDADD = $(TEST_LIBS)

DECOMPOSING_MATRICES = tests/decomposing/matrices.c tests/decomposing/matrices.h

SUITES += tests/test_decomposing
tests_test_decomposing_SOURCES = \
	tests/decomposing/calls.c \
	tests/decomposing/host.c \
	tests/decomposing/suite.c \
	tests/decomposing/svd.c \
	tests/decomposing/systems.c \
	$(DECOMPOSING_MATRICES)
tests_test_decomposing_LDADD = $(TEST_LIBS)

SUITES += tests/test_decomposing_limits
tests_test_decomposing_limits_SOURCES = tests/decomposing/limits.c $(DECOMPOSING_MATRICES) $(HEAP)
tests_test_decomposing_limits_LDADD = $(TEST_LIBS)

SPARSE_REFERENCE = tests/sparse/reference.c tests/sparse/suite.h

SUITES += tests/test_sparse
tests_test_sparse_SOURCES = \
	tests/sparse/files.c \
	tests/sparse/making.c \
	tests/sparse/products.c \
	$(SPARSE_REFERENCE)
tests_test_sparse_LDADD = $(TEST_LIBS)

SUITES += tests/test_sparse_limits
tests_test_sparse_limits_SOURCES = tests/sparse/limits.c $(SPARSE_REFERENCE) $(HEAP)
tests_test_sparse_limits_LDADD = $(TEST_LIBS)

# Fourier transforms, convolution and pooling

FFT_REFERENCE = tests/fft/reference.c tests/fft/reference.h

SUITES += tests/test_fft
tests_test_fft_SOURCES = \
	tests/fft/calls.c \
	tests/fft/lengths.c \
	tests/fft/properties.c \
	tests/fft/suite.h \
	$(FFT_REFERENCE)
tests_test_fft_LDADD = $(TEST_LIBS)

SUITES += tests/test_fft_devices
tests_test_fft_devices_SOURCES = tests/fft/devices.c $(FFT_REFERENCE)
tests_test_fft_devices_LDADD = $(TEST_LIBS)

SUITES += tests/test_fft_limits
tests_test_fft_limits_SOURCES = tests/fft/limits.c $(FFT_REFERENCE)
tests_test_fft_limits_LDADD = $(TEST_LIBS)

SUITES += tests/test_fft_faults
tests_test_fft_faults_SOURCES = tests/fft/faults.c $(FFT_REFERENCE) $(HEAP)
tests_test_fft_faults_LDADD = $(TEST_LIBS)

SUITES += tests/test_convolving
tests_test_convolving_SOURCES = \
	tests/convolving/calls.c \
	tests/convolving/filters.c \
	tests/convolving/layers.c \
	tests/convolving/pooling.c \
	tests/convolving/reference.c \
	tests/convolving/suite.c \
	tests/convolving/suite.h \
	$(HEAP)
tests_test_convolving_LDADD = $(TEST_LIBS)

# Gradients, training and the genetic optimiser

SUITES += tests/test_rules
tests_test_rules_SOURCES = tests/autodiff/rules.c
tests_test_rules_LDADD = $(TEST_LIBS)

SUITES += tests/test_tapes
tests_test_tapes_SOURCES = \
	tests/autodiff/costs.c \
	tests/autodiff/suite.c \
	tests/autodiff/suite.h \
	tests/autodiff/tapes.c \
	tests/autodiff/users.c \
	tests/autodiff/values.c \
	$(HEAP)
tests_test_tapes_LDADD = $(TEST_LIBS)

SUITES += tests/test_training
tests_test_training_SOURCES = \
	tests/training/checkpoints.c \
	tests/training/losses.c \
	tests/training/network.c \
	tests/training/optimizers.c \
	tests/training/suite.c \
	tests/training/suite.h \
	$(HEAP)
tests_test_training_LDADD = $(TEST_LIBS)

SUITES += tests/test_genetic
tests_test_genetic_SOURCES = \
	tests/genetic/breeding.c \
	tests/genetic/errors.c \
	tests/genetic/optima.c \
	tests/genetic/runs.c \
	tests/genetic/suite.c \
	tests/genetic/suite.h \
	$(HEAP)
tests_test_genetic_LDADD = $(TEST_LIBS)

# Expressions, files and tensors

SUITES += tests/test_expr
tests_test_expr_SOURCES = \
	tests/expr/calls.c \
	tests/expr/errors.c \
	tests/expr/suite.h \
	tests/expr/values.c
tests_test_expr_LDADD = $(TEST_LIBS)

SUITES += tests/test_npy
tests_test_npy_LDADD = $(TEST_LIBS)

if HAVE_DLPACK
SUITES += tests/test_dlpack
tests_test_dlpack_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_dlpack_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)
endif

# The command, the examples and the manual. These are scripts; see harness/script.sh.

SCRIPTED_SUITES = \
	tests/test_command.sh \
	tests/test_examples.sh \
	tests/test_help.sh \
	tests/test_manual.sh \
	tests/test_optimize.sh \
	tests/test_pca.sh \
	tests/test_sparse.sh \
	tests/training/examples.sh \
	tests/training/mpi.sh
TESTS += $(SCRIPTED_SUITES)

EXTRA_DIST += \
	$(SCRIPTED_SUITES) \
	tests/autodiff/cases \
	tests/conformance/README.md \
	tests/conformance/arrays.py \
	tests/conformance/audit.py \
	tests/conformance/cases \
	tests/conformance/cases.py \
	tests/conformance/command.py \
	tests/conformance/judge.py \
	tests/conformance/main.py \
	tests/conformance/names/__init__.py \
	tests/conformance/names/autodiff.py \
	tests/conformance/names/convolve.py \
	tests/conformance/names/decompose.py \
	tests/conformance/names/sparse.py \
	tests/conformance/names/train.py \
	tests/conformance/namespace.py \
	tests/harness/script.sh \
	tests/installed \
	tests/manual/context.h \
	tests/manual/extract.awk \
	tests/manual/links.awk \
	tests/manual/rows.h \
	tests/sanitize \
	tests/training/against_torch.py

include tests/fuzz/local.mk
