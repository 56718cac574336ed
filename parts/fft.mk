# Files of fft.
libgpuarr_la_SOURCES += lib/ir/transform.c lib/ir/transform.h
libgpuarr_la_SOURCES += lib/host/fft.c lib/host/fft_plan.c lib/host/fft_plan.h
LOOP_FILES += lib/host/butterflies.h lib/host/fft32.c lib/host/fft64.c lib/host/point_vectors.h
LOOP_FILES += lib/host/typed_fft.h
libgpuarr_la_SOURCES += lib/opencl/fft.c
libgpuarr_la_SOURCES += lib/runtime/fft_work.c lib/runtime/fft_work.h
libgpuarr_la_SOURCES += lib/ops/fft.c lib/ops/frequency.c lib/ops/routine.c lib/ops/routine.h
libgpuarr_la_SOURCES += lib/expr/functions/fft.c
