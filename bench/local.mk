# The benchmarks: see README.md in this folder.

noinst_PROGRAMS += bench/gpuarr-bench
bench_gpuarr_bench_SOURCES = \
	bench/program/bench.h \
	bench/program/blas_jobs.c \
	bench/program/genetic_job.c \
	bench/program/gpuarr_jobs.c \
	bench/program/main.c \
	bench/program/opencl_jobs.c \
	bench/program/protocol.c \
	bench/program/train_job.c \
	bench/program/transfer_jobs.c
bench_gpuarr_bench_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS) $(CLBLAST_CFLAGS) $(OPENBLAS_CFLAGS) \
	$(LAPACKE_CFLAGS)
bench_gpuarr_bench_LDADD = libgpuarr.la $(CLBLAST_LIBS) $(OPENCL_LIBS) $(LAPACKE_LIBS) $(OPENBLAS_LIBS)

EXTRA_DIST += \
	bench/README.md \
	bench/adhoc.py \
	bench/chart.py \
	bench/choices.py \
	bench/cliffs.txt \
	bench/compare.py \
	bench/genetic.py \
	bench/inputs.py \
	bench/memory.py \
	bench/peers.py \
	bench/reference.py \
	bench/report.py \
	bench/rows.py \
	bench/run.py \
	bench/runtime.py \
	bench/session.py \
	bench/sparse.py \
	bench/timing.py \
	bench/train.py \
	bench/worker.py

.PHONY: bench
bench: bench/gpuarr-bench$(EXEEXT) tools/gpuarr$(EXEEXT)
	"$${PYTHON:-python3}" -B $(srcdir)/bench/run.py $(BENCH) \
		--program bench/gpuarr-bench$(EXEEXT) --command tools/gpuarr$(EXEEXT)
