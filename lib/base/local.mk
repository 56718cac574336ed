# Errors, the log, files, hashing, pools and threads.

libgpuarr_la_SOURCES += \
	lib/base/arith.h \
	lib/base/error.c \
	lib/base/error.h \
	lib/base/file.c \
	lib/base/file.h \
	lib/base/fork.c \
	lib/base/fork.h \
	lib/base/hash.c \
	lib/base/hash.h \
	lib/base/list.c \
	lib/base/list.h \
	lib/base/log.c \
	lib/base/log.h \
	lib/base/parse.c \
	lib/base/parse.h \
	lib/base/pool.c \
	lib/base/pool.h \
	lib/base/system.c \
	lib/base/system.h \
	lib/base/text.c \
	lib/base/text.h \
	lib/base/trace.c \
	lib/base/trace.h \
	lib/base/version.c \
	lib/base/workers.c \
	lib/base/workers.h
