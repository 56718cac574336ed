# The manual.

dist_doc_DATA = LICENSE README.md
dist_man_MANS = doc/man/gpuarr.1 doc/man/gpuarr.3

manualdir = $(docdir)/doc
dist_manual_DATA = \
	doc/architecture.md \
	doc/arrays.md \
	doc/autodiff.md \
	doc/cache.md \
	doc/calibration.md \
	doc/command.md \
	doc/convolution.md \
	doc/crossover.svg \
	doc/decompositions.md \
	doc/dispatch.md \
	doc/dlpack.md \
	doc/drivers.md \
	doc/expressions.md \
	doc/fft.md \
	doc/from-numpy.md \
	doc/genetic.md \
	doc/indexing.md \
	doc/install.md \
	doc/kernels.md \
	doc/matmul.md \
	doc/memory.md \
	doc/mpi.md \
	doc/npy.md \
	doc/numpy.md \
	doc/observing.md \
	doc/performance.md \
	doc/printing.md \
	doc/random.md \
	doc/scans.md \
	doc/settings.md \
	doc/shaping.md \
	doc/sorting.md \
	doc/sparse.md \
	doc/speed.svg \
	doc/summaries.md \
	doc/training.md \
	doc/troubleshooting.md \
	doc/tutorial.md

nodist_manual_DATA = doc/reference.md
CLEANFILES += doc/reference.md
EXTRA_DIST += doc/reference.awk

doc/reference.md: doc/reference.awk $(include_HEADERS) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) doc && \
		(cd $(srcdir) && $(AWK) -f doc/reference.awk $(include_HEADERS) $(pkginclude_HEADERS)) >$@.tmp && \
		mv $@.tmp $@
