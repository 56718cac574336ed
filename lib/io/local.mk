# Arrays in files.

libgpuarr_la_SOURCES += \
	lib/io/npy.c \
	lib/io/npy_header.c \
	lib/io/npy_header.h
