/* The choices are read from the log, as a user would read them. */
#include "choice.h"

#include <stdio.h>
#include <string.h>

choices chosen;

void forget_choices(void)
{
    memset(&chosen, 0, sizeof chosen);
}

static void remember(gpuarr_log_level level, const char *message, void *user)
{
    (void)user;
    chosen.retreats += level == GPUARR_LOG_WARNING && strstr(message, "using another kernel");
    if (strstr(message, "matmul: tiles of") != message)
        return;
    snprintf(chosen.last, sizeof chosen.last, "%s", message);
    if (!chosen.first[0])
        memcpy(chosen.first, chosen.last, sizeof chosen.first);
}

gpuarr_context *open_device(test_backend backend, pretended_device device, const char *kernel)
{
    pretend_device = device;
    gpuarr_context *ctx = test_context(backend);
    assert_ok(gpuarr_configure(ctx, "matmul", kernel));
    assert_ok(gpuarr_set_log_callback(remember, NULL));
    assert_ok(gpuarr_set_log_level(GPUARR_LOG_DEBUG));
    return ctx;
}

void assert_says(const char *line, const char *words)
{
    ck_assert_msg(words ? strstr(line, words) != NULL : !line[0], "expected \"%s\", and got \"%s\"",
                  words ? words : "", line);
}

void check_with(gpuarr_context *ctx, test_backend backend, const problem *p, const char *words)
{
    forget_choices();
    problem_check(ctx, backend, p);
    assert_says(chosen.last, words);
}
