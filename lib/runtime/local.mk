# Contexts, their devices and settings, storage, and the dispatcher.

libgpuarr_la_SOURCES += \
	lib/runtime/cache_api.c \
	lib/runtime/cache_api.h \
	lib/runtime/chunk.c \
	lib/runtime/chunk.h \
	lib/runtime/class.c \
	lib/runtime/class.h \
	lib/runtime/context.c \
	lib/runtime/context.h \
	lib/runtime/counters.c \
	lib/runtime/device_api.c \
	lib/runtime/devices.c \
	lib/runtime/devices.h \
	lib/runtime/dispatch.c \
	lib/runtime/dispatch.h \
	lib/runtime/execute.c \
	lib/runtime/execute.h \
	lib/runtime/memory_api.c \
	lib/runtime/observe.c \
	lib/runtime/observe.h \
	lib/runtime/residence.c \
	lib/runtime/residence.h \
	lib/runtime/settings.c \
	lib/runtime/settings.h \
	lib/runtime/statistics.c \
	lib/runtime/storage.c \
	lib/runtime/storage.h \
	lib/runtime/stream.c \
	lib/runtime/stream.h \
	lib/runtime/work.c \
	lib/runtime/work.h
