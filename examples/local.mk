# Examples. Each builds against the installed library too.

noinst_PROGRAMS += examples/covariance examples/demo
examples_covariance_LDADD = libgpuarr.la
examples_demo_LDADD = libgpuarr.la

noinst_PROGRAMS += examples/lend_and_map
examples_lend_and_map_LDADD = libgpuarr.la

# Your own kernel, operation and OpenCL objects.
noinst_PROGRAMS += examples/histogram examples/huber examples/interop
examples_histogram_LDADD = libgpuarr.la
examples_huber_LDADD = libgpuarr.la -lm
examples_interop_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
examples_interop_LDADD = libgpuarr.la $(OPENCL_LIBS)
EXTRA_DIST += examples/histogram.cl

# Small programs that check their own results.
noinst_PROGRAMS += examples/heat examples/kmeans examples/option_price
examples_heat_LDADD = libgpuarr.la -lm
examples_kmeans_LDADD = libgpuarr.la -lm
examples_option_price_LDADD = libgpuarr.la -lm

if HAVE_MPI
noinst_PROGRAMS += examples/classifier_mpi
endif
examples_classifier_mpi_SOURCES = examples/classifier_mpi.c examples/network.c examples/network.h
examples_classifier_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
examples_classifier_mpi_LDADD = libgpuarr.la $(MPI_LIBS) -lm

# Training and searching, signals, and matrices.
noinst_PROGRAMS += examples/pca
examples_pca_LDADD = libgpuarr.la
noinst_PROGRAMS += examples/filter
examples_filter_LDADD = libgpuarr.la -lm
noinst_PROGRAMS += examples/can
examples_can_LDADD = libgpuarr.la -lm
noinst_PROGRAMS += examples/poisson
examples_poisson_LDADD = libgpuarr.la
noinst_PROGRAMS += examples/classifier examples/regression
examples_classifier_SOURCES = examples/classifier.c examples/network.c examples/network.h
examples_classifier_LDADD = libgpuarr.la -lm
examples_regression_LDADD = libgpuarr.la -lm
