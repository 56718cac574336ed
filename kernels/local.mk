# The OpenCL C sources, which are embedded in the library as strings.

KERNELS += \
	kernels/access.cl \
	kernels/complex.cl \
	kernels/forms.cl \
	kernels/half.cl \
	kernels/map.cl \
	kernels/output.cl \
	kernels/output_reduced.cl \
	kernels/prelude.cl \
	kernels/reduce.cl \
	kernels/rows.cl \
	kernels/rows_output.cl \
	kernels/rows_share.cl \
	kernels/state_moments.cl \
	kernels/state_total.cl \
	kernels/state_winner.cl \
	kernels/tiles.cl \
	kernels/vectors.cl

EMBED = $(AM_V_GEN)$(MKDIR_P) kernels && (cd $(srcdir) && $(AWK) -f kernels/embed.awk

kernels/embedded.h: $(KERNELS) kernels/embed.awk kernels/local.mk
	$(EMBED) -v header=1 $(KERNELS)) >$@.tmp && mv $@.tmp $@

kernels/embedded.c: $(KERNELS) kernels/embed.awk kernels/local.mk
	$(EMBED) $(KERNELS)) >$@.tmp && mv $@.tmp $@

nodist_libgpuarr_la_SOURCES = kernels/embedded.c kernels/embedded.h
BUILT_SOURCES += kernels/embedded.h
CLEANFILES += kernels/embedded.c kernels/embedded.h
EXTRA_DIST += $(KERNELS) kernels/embed.awk
