pkginclude_HEADERS += include/gpuarr/scan.h include/gpuarr/dlpack.h
libgpuarr_la_SOURCES += \
	lib/ir/compaction.h \
	lib/ir/scan.h \
	lib/host/typed_scans.h \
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
