# Arrays in files.

libgpuarr_la_SOURCES += \
	lib/io/digits.c \
	lib/io/digits.h \
	lib/io/npy.c \
	lib/io/npy_header.c \
	lib/io/npy_header.h \
	lib/io/numeral.c \
	lib/io/numeral.h \
	lib/io/print.c
