# Files of matmul.

libgpuarr_la_SOURCES += \
	lib/ir/widen.c \
	lib/ir/widen.h \
	lib/opencl/matmul_costs.c \
	lib/opencl/matmul_pack.c \
	lib/opencl/matmul_pack.h \
	lib/opencl/matmul_panel.c \
	lib/opencl/matmul_panel.h \
	lib/opencl/matmul_source.c \
	lib/opencl/matmul_source.h

KERNELS += \
	kernels/matmul_direct.cl \
	kernels/matmul_mma.cl \
	kernels/matmul_pack.cl \
	kernels/matmul_packed.cl \
	kernels/matmul_ptx.cl \
	kernels/matmul_sum.cl \
	kernels/matmul_tensor.cl \
	kernels/matmul_vector.cl \
	kernels/matmul_wgmma.cl
