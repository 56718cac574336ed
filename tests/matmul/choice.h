/* Devices on which a test can see which kernel was chosen. */
#ifndef TESTS_MATMUL_CHOICE_H
#define TESTS_MATMUL_CHOICE_H

#include "../support/driver.h"
#include "problem.h"

/* What the log has said of tiled kernels since `forget_choices`: the first line and the last, and
 * how often a kernel gave way to another. */
typedef struct choices {
    char first[256], last[256];
    int retreats;
} choices;

extern choices chosen;

void forget_choices(void);

/* A new context, whose setting `matmul` is `kernel`. */
gpuarr_context *open_device(test_backend backend, pretended_device device, const char *kernel);

/* Fails unless `line` holds `words`, or is empty and they are NULL. */
void assert_says(const char *line, const char *words);

/* Checks a problem, and the last line about its kernel. */
void check_with(gpuarr_context *ctx, test_backend backend, const problem *p, const char *words);

#endif
