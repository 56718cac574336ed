# Contexts, their devices and settings, storage, and the dispatcher.

libgpuarr_la_SOURCES += \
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
	lib/runtime/settings.c \
	lib/runtime/settings.h \
	lib/runtime/storage.c \
	lib/runtime/storage.h
