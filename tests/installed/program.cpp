// A user's program in C++, which scripts/distcheck links against an installed gpuarr.
#include <gpuarr.h>
#include <gpuarr/opencl.h>

#include <cstdio>
#include <memory>
#include <vector>

using handle = std::unique_ptr<gpuarr, decltype(&gpuarr_free)>;

int main()
{
    gpuarr_context *ctx = gpuarr_default_context();
    const std::vector<double> sides{3, 4, 12};
    const int64_t count = 3;
    const handle array{gpuarr_from_host(ctx, sides.data(), GPUARR_F64, 1, &count), gpuarr_free};
    const gpuarr *x = array.get();
    const handle norm{GPUARR_EXPR(ctx, "sqrt(sum(x**2))", x), gpuarr_free};

    double length = 0;
    if (gpuarr_item(norm.get(), &length) == GPUARR_OK && length == 13)
        return 0;
    std::fprintf(stderr, "got %g. %s\n", length, gpuarr_last_error());
    return 1;
}
