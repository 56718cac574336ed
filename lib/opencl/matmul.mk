# Matrix products on a device.

libgpuarr_la_SOURCES += \
	lib/opencl/clblast.c \
	lib/opencl/clblast.h \
	lib/opencl/matmul.c \
	lib/opencl/matmul_costs.c \
	lib/opencl/matmul_pack.c \
	lib/opencl/matmul_pack.h \
	lib/opencl/matmul_panel.c \
	lib/opencl/matmul_panel.h \
	lib/opencl/matmul_plan.c \
	lib/opencl/matmul_plan.h \
	lib/opencl/matmul_source.c \
	lib/opencl/matmul_source.h \
	lib/opencl/matmul_tiled.c \
	lib/opencl/matmul_tiled.h

KERNELS += \
	kernels/matmul.cl \
	kernels/matmul_cpu.cl \
	kernels/matmul_direct.cl \
	kernels/matmul_gpu.cl \
	kernels/matmul_mma.cl \
	kernels/matmul_pack.cl \
	kernels/matmul_packed.cl \
	kernels/matmul_ptx.cl \
	kernels/matmul_sum.cl \
	kernels/matmul_tensor.cl \
	kernels/matmul_vector.cl \
	kernels/matmul_wgmma.cl
