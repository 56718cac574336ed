/* Decompositions and linear systems. */
#include "matrices.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("decompositions");
    add_svd_tests(suite);
    add_system_tests(suite);
    add_host_tests(suite);
    add_call_tests(suite);
    return suite;
}
