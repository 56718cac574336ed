# Files of sparse.
libgpuarr_la_SOURCES += lib/host/sparse.c
libgpuarr_la_SOURCES += lib/opencl/sparse.c
libgpuarr_la_SOURCES += lib/ir/sparse_product.h
libgpuarr_la_SOURCES += lib/expr/functions/sparse.c
