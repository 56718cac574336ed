# Files of decompose.
libgpuarr_la_SOURCES += lib/host/decompose.c
libgpuarr_la_SOURCES += lib/opencl/decompose.c
libgpuarr_la_SOURCES += lib/ir/decomposition.h
libgpuarr_la_SOURCES += lib/expr/functions/decompose.c
