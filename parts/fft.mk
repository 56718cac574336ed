# Files of fft.
libgpuarr_la_SOURCES += lib/host/fft.c
libgpuarr_la_SOURCES += lib/opencl/fft.c
libgpuarr_la_SOURCES += lib/ir/transform.h
libgpuarr_la_SOURCES += lib/expr/functions/fft.c
