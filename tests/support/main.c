/* The runner: gives a suite a clean environment and a scratch folder, and prints its totals. */
#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "selection.h"

enum {
    HANG_SECONDS = 240,
    PATH_SIZE = 4096
};

TCase *test_case(Suite *suite, const char *name)
{
    TCase *tcase = tcase_create(name);
    tcase_set_timeout(tcase, test_full() ? 20 * HANG_SECONDS : HANG_SECONDS);
    tcase_add_checked_fixture(tcase, test_begin, NULL);
    suite_add_tcase(suite, tcase);
    return tcase;
}

static gpuarr_scope *scope;
static gpuarr_context *owned[64];
static int owned_count;

static void begin_scope(void)
{
    scope = gpuarr_scope_begin();
}

static void end_scope(void)
{
    gpuarr_scope_end(scope, NULL);
    while (owned_count > 0)
        gpuarr_context_free(owned[--owned_count]);
}

TCase *test_scoped_case(Suite *suite, const char *name)
{
    TCase *tcase = test_case(suite, name);
    tcase_add_checked_fixture(tcase, begin_scope, end_scope);
    return tcase;
}

gpuarr_context *test_own(gpuarr_context *ctx)
{
    ck_assert_msg(ctx, "no context: %s", gpuarr_last_error());
    ck_assert_int_lt(owned_count, COUNT_OF(owned));
    return owned[owned_count++] = ctx;
}

void test_assert_error(const char *file, int line, bool failed, gpuarr_status status,
                       const char *const *words)
{
    const char *message = gpuarr_last_error();
    ck_assert_msg(failed, "%s:%d: the call did not fail as it should", file, line);
    ck_assert_msg(gpuarr_last_status() == status, "%s:%d: status %d, not %d, with \"%s\"", file,
                  line, gpuarr_last_status(), status, message);
    for (; *words; words++)
        ck_assert_msg(strstr(message, *words), "%s:%d: \"%s\" is not in \"%s\"", file, line, *words,
                      message);
    gpuarr_clear_error();
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The user's settings would change what the tests count. GPUARR_LOG stays, for debugging. */
static void forget_settings(void)
{
    for (int i = 0; environ[i];) {
        const char *entry = environ[i];
        if (starts_with(entry, "GPUARR_") && !starts_with(entry, "GPUARR_TEST_") &&
            !starts_with(entry, "GPUARR_LOG=")) {
            char name[256];
            snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
            unsetenv(name);
        }
        i += environ[i] == entry;
    }
}

static void set_path(const char *variable, const char *folder, const char *name)
{
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    setenv(variable, path, 1);
}

/* Keeps gpuarr and the drivers out of the user's home. */
static void redirect_caches(const char *scratch)
{
    const char *kept = getenv("GPUARR_TEST_CACHE");
    const char *folder = kept && *kept ? kept : scratch;
    mkdir(folder, 0700);
    setenv("XDG_CACHE_HOME", folder, 1);
    set_path("GPUARR_CACHE_DIR", folder, "gpuarr");
    set_path("POCL_CACHE_DIR", folder, "pocl");
    set_path("CUDA_CACHE_PATH", folder, "nvidia");
}

static void prepare_environment(const char *scratch)
{
    forget_settings();
    redirect_caches(scratch);
    setenv("TMPDIR", scratch, 1);
    /* PoCL's handler would hide an integer division by zero on the host. */
    setenv("POCL_SIGFPE_HANDLER", "0", 1);
    const char *device = getenv("GPUARR_TEST_DEVICE");
    if (device)
        setenv("GPUARR_DEVICE", device, 1);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

int main(void)
{
    const char *tmp = getenv("TMPDIR");
    char scratch[PATH_SIZE];
    snprintf(scratch, sizeof scratch, "%s/gpuarr-test-XXXXXX", tmp && *tmp ? tmp : "/tmp");
    if (!mkdtemp(scratch)) {
        perror(scratch);
        return EXIT_FAILURE;
    }
    prepare_environment(scratch);
    setvbuf(stdout, NULL, _IOLBF, 0);

    SRunner *runner = srunner_create(test_suite());
    const test_tally *tally = test_begin_selection();
    srunner_run_all(runner, CK_ENV);
    const int run = srunner_ntests_run(runner) - tally->left_out;
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    printf("%d passed, %d failed, %d skipped\n", run - failed - tally->skipped, failed,
           tally->skipped);
    return run + tally->left_out > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
