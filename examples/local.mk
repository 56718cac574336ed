# Examples. Each builds against the installed library too.

noinst_PROGRAMS += \
	examples/can \
	examples/classifier \
	examples/covariance \
	examples/demo \
	examples/filter \
	examples/heat \
	examples/histogram \
	examples/huber \
	examples/interop \
	examples/kmeans \
	examples/lend_and_map \
	examples/option_price \
	examples/pca \
	examples/poisson \
	examples/regression

if HAVE_MPI
noinst_PROGRAMS += examples/classifier_mpi
endif

EXTRA_DIST += examples/histogram.cl

examples_classifier_SOURCES = examples/classifier.c examples/network.c examples/network.h

examples_classifier_mpi_SOURCES = examples/classifier_mpi.c examples/network.c examples/network.h
examples_classifier_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS)
examples_classifier_mpi_LDADD = $(LDADD) $(MPI_LIBS)

examples_interop_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
examples_interop_LDADD = $(LDADD) $(OPENCL_LIBS)
