# Arrays in files.

libgpuarr_la_SOURCES += \
	lib/io/digits.c \
	lib/io/digits.h \
	lib/io/mtx.c \
	lib/io/mtx_text.c \
	lib/io/mtx_text.h \
	lib/io/npy.c \
	lib/io/npy.h \
	lib/io/npy_header.c \
	lib/io/npy_header.h \
	lib/io/numeral.c \
	lib/io/numeral.h \
	lib/io/print.c
