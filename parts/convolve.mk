# Files of convolve.
libgpuarr_la_SOURCES += lib/host/convolve.c
libgpuarr_la_SOURCES += lib/opencl/convolve.c
libgpuarr_la_SOURCES += lib/ir/convolution.h
libgpuarr_la_SOURCES += lib/expr/functions/convolve.c
