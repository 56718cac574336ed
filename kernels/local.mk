# The OpenCL C sources, which are embedded in the library as strings.

KERNELS += \
	kernels/access.cl \
	kernels/add_dealt.cl \
	kernels/add_sorted.cl \
	kernels/adding.cl \
	kernels/cholesky_panel.cl \
	kernels/compact.cl \
	kernels/complex.cl \
	kernels/epilogue.cl \
	kernels/fft_frame.cl \
	kernels/fft_pairs.cl \
	kernels/fft_pass.cl \
	kernels/fft_reform.cl \
	kernels/filter.cl \
	kernels/filter_cpu.cl \
	kernels/filter_gpu.cl \
	kernels/forms.cl \
	kernels/gather.cl \
	kernels/half.cl \
	kernels/linalg.cl \
	kernels/linalg_survey.cl \
	kernels/linalg_update.cl \
	kernels/locate.cl \
	kernels/lu_load.cl \
	kernels/lu_panel.cl \
	kernels/lu_rows.cl \
	kernels/lu_small.cl \
	kernels/lu_store.cl \
	kernels/map.cl \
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
	kernels/matmul_wgmma.cl \
	kernels/mosaic.cl \
	kernels/output.cl \
	kernels/output_reduced.cl \
	kernels/philox.cl \
	kernels/prelude.cl \
	kernels/probe.cl \
	kernels/reduce.cl \
	kernels/rows.cl \
	kernels/rows_output.cl \
	kernels/rows_share.cl \
	kernels/scan_columns.cl \
	kernels/scan_fold.cl \
	kernels/scan_ledger.cl \
	kernels/scan_rows.cl \
	kernels/scan_state.cl \
	kernels/scatter.cl \
	kernels/search.cl \
	kernels/slide.cl \
	kernels/sort_count.cl \
	kernels/sort_keys.cl \
	kernels/sort_move.cl \
	kernels/sort_network.cl \
	kernels/sort_places.cl \
	kernels/sort_radix.cl \
	kernels/sparse_carries.cl \
	kernels/sparse_path.cl \
	kernels/sparse_strips.cl \
	kernels/sparse_tiles.cl \
	kernels/state_moments.cl \
	kernels/state_total.cl \
	kernels/state_winner.cl \
	kernels/svd.cl \
	kernels/svd_load.cl \
	kernels/svd_measure.cl \
	kernels/svd_round.cl \
	kernels/svd_store.cl \
	kernels/tally.cl \
	kernels/tiles.cl \
	kernels/vectors.cl \
	kernels/windows.cl

EMBED = $(AM_V_GEN)$(MKDIR_P) kernels && (cd $(srcdir) && $(AWK) -f kernels/embed.awk

kernels/embedded.h: $(KERNELS) kernels/embed.awk kernels/local.mk
	$(EMBED) -v header=1 $(KERNELS)) >$@.tmp && mv $@.tmp $@

kernels/embedded.c: $(KERNELS) kernels/embed.awk kernels/local.mk
	$(EMBED) $(KERNELS)) >$@.tmp && mv $@.tmp $@

nodist_libgpuarr_la_SOURCES = kernels/embedded.c kernels/embedded.h
BUILT_SOURCES += kernels/embedded.h
CLEANFILES += kernels/embedded.c kernels/embedded.h
EXTRA_DIST += $(KERNELS) kernels/embed.awk
