# Examples. Each is one file that builds against the installed library too.

noinst_PROGRAMS += examples/covariance examples/demo
examples_covariance_LDADD = libgpuarr.la
examples_demo_LDADD = libgpuarr.la

noinst_PROGRAMS += examples/lend_and_map
examples_lend_and_map_LDADD = libgpuarr.la
