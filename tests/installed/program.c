/* A user's program, which scripts/distcheck links against an installed gpuarr. */
#include <gpuarr.h>
#include <stdio.h>
#include <stdlib.h>

/* Whether sum(sqrt(m @ m.T)), for m = [[3, 4], [6, 8]], is 5 + 10 + 2 * sqrt(50). */
static bool computes(gpuarr_policy policy, const char *launches)
{
    gpuarr_context *ctx = gpuarr_context_new();
    gpuarr_set_policy(ctx, policy);

    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *m =
        gpuarr_from_host(ctx, (const float[]){3, 4, 6, 8}, GPUARR_F32, 2, (const int64_t[]){2, 2});
    double total = 0;
    gpuarr_item(gpuarr_sum(gpuarr_sqrt(gpuarr_matmul(m, gpuarr_transpose(m)))), &total);
    gpuarr_scope_end(scope, NULL);

    const long long count = gpuarr_counter(ctx, launches);
    gpuarr_context_free(ctx);
    if (total > 29.1421 && total < 29.1422 && count > 0)
        return true;
    fprintf(stderr, "got %f from %lld %s. %s\n", total, count, launches, gpuarr_last_error());
    return false;
}

int main(void)
{
    const bool host = computes(GPUARR_POLICY_HOST, "host_launches");
    const bool device = computes(GPUARR_POLICY_DEVICE, "device_launches");
    return host && device ? EXIT_SUCCESS : EXIT_FAILURE;
}
