pkginclude_HEADERS += include/gpuarr/scan.h include/gpuarr/dlpack.h
libgpuarr_la_SOURCES += \
	lib/ir/compaction.h \
	lib/host/scan.c \
	lib/host/compact.c \
	lib/opencl/scan.c \
	lib/opencl/compact.c \
	lib/runtime/scan_work.c \
	lib/runtime/scan_work.h \
	lib/ops/select.c \
	lib/expr/functions/scan.c
KERNELS += kernels/compact.cl
