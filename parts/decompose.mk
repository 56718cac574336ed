# Files of decompose.
libgpuarr_la_SOURCES += lib/host/decompose.c
libgpuarr_la_SOURCES += lib/opencl/decompose.c
libgpuarr_la_SOURCES += lib/ir/decomposition.h
libgpuarr_la_SOURCES += lib/expr/functions/decompose.c
libgpuarr_la_SOURCES += lib/host/blas.c lib/host/blas.h lib/ir/decomposition.c
