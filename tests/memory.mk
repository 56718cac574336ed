# Memory: streaming, updates in place, transfers, mapping, and injected faults.

SUITES += tests/test_streaming tests/test_updates tests/test_mapping
tests_test_streaming_LDADD = $(TEST_LIBS)
tests_test_updates_LDADD = $(TEST_LIBS)
tests_test_mapping_LDADD = $(TEST_LIBS)

SUITES += tests/test_transfers
tests_test_transfers_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
tests_test_transfers_LDADD = $(TEST_LIBS)

# heap.c replaces malloc, so it stays out of the library that all suites link.
SUITES += tests/test_faults
tests_test_faults_SOURCES = tests/test_faults.c tests/support/heap.c tests/support/heap.h
tests_test_faults_LDADD = $(TEST_LIBS) -ldl
