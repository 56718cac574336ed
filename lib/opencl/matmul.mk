# Matrix products on a device.

libgpuarr_la_SOURCES += \
	lib/opencl/clblast.c \
	lib/opencl/clblast.h \
	lib/opencl/matmul.c \
	lib/opencl/matmul_plan.c \
	lib/opencl/matmul_plan.h \
	lib/opencl/matmul_tiled.c \
	lib/opencl/matmul_tiled.h

KERNELS += \
	kernels/matmul.cl \
	kernels/matmul_cpu.cl \
	kernels/matmul_gpu.cl
