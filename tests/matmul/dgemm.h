/* Stands in for CLBlast's DGEMM. */
#ifndef TESTS_MATMUL_DGEMM_H
#define TESTS_MATMUL_DGEMM_H

typedef enum pretended_dgemm {
    DGEMM_REAL,
    DGEMM_IDLE, /* succeeds at once, and computes nothing */
    DGEMM_REFUSES
} pretended_dgemm;

extern pretended_dgemm pretend_dgemm;
extern int dgemm_calls;

#endif
