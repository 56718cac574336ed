pkginclude_HEADERS += include/gpuarr/scan.h include/gpuarr/dlpack.h
libgpuarr_la_SOURCES += \
	lib/ir/compaction.h \
	lib/ir/scan.h \
	lib/host/typed_scans.h \
	lib/ops/dlpack.c \
	lib/ops/scan.c \
	lib/host/scan.c \
	lib/host/compact.c \
	lib/opencl/scan.c \
	lib/opencl/compact.c \
	lib/runtime/scan_work.c \
	lib/runtime/scan_work.h \
	lib/ops/select.c \
	lib/expr/functions/scan.c
KERNELS += \
	kernels/compact.cl \
	kernels/meet.cl \
	kernels/scan_columns.cl \
	kernels/scan_fold.cl \
	kernels/scan_ledger.cl \
	kernels/scan_rows.cl \
	kernels/scan_state.cl
dist_manual_DATA += doc/scans.md doc/dlpack.md

SUITES += tests/test_scans
tests_test_scans_SOURCES = tests/scans/totals.c
tests_test_scans_LDADD = $(TEST_LIBS)
SUITES += tests/test_scan_passes
tests_test_scan_passes_SOURCES = tests/scans/passes.c
tests_test_scan_passes_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_scan_passes_LDADD = $(TEST_LIBS) $(OPENCL_LIBS) -ldl
SUITES += tests/test_masks
tests_test_masks_SOURCES = tests/scans/masks.c
tests_test_masks_LDADD = $(TEST_LIBS)
if HAVE_DLPACK
SUITES += tests/test_dlpack
tests_test_dlpack_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_dlpack_LDADD = $(TEST_LIBS) $(OPENCL_LIBS)
endif
