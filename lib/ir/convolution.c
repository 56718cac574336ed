/* The geometry and the costs of sliding windows. */
#include "ir/convolution.h"

#include "base/arith.h"

enum {
    ELEMENT_COST = 16, /* of reading or writing memory, in a filter's multiplications */
    POOLING_COST = 4,  /* of a tap that shares no loads with its neighbours */
    LONG_FROM = 64,    /* taps, */
    LONG_RATIO = 4     /* and this many for each window */
};

/* The first window whose tap is on `pixel` or past it. */
static int64_t first_reaching(const gpuarr_slide *slide, int64_t pixel, int64_t tap)
{
    const int64_t distance = gpuarr_most(pixel + slide->padding - tap * slide->dilation, 0);
    return gpuarr_least(gpuarr_div_up(distance, slide->stride), slide->windows);
}

gpuarr_stretch gpuarr_windows_over(const gpuarr_slide *slide, gpuarr_stretch pixels,
                                   int64_t first_tap, int64_t last_tap)
{
    return (gpuarr_stretch){first_reaching(slide, pixels.first, last_tap),
                            first_reaching(slide, pixels.end, first_tap)};
}

int gpuarr_convolution_inputs(const gpuarr_convolution *request)
{
    const gpuarr_window_kind kind = request->kind;
    if (kind == GPUARR_WINDOW_SUM || kind == GPUARR_WINDOW_COLUMNS || kind == GPUARR_WINDOW_MAX)
        return 1;
    return request->has_draft ? 3 : 2;
}

double gpuarr_convolution_cost(const gpuarr_convolution *request)
{
    const double planes = (double)request->images * (double)request->channels;
    const double pixels = planes * (double)request->y.pixels * (double)request->x.pixels;
    const double windows = planes * (double)gpuarr_windows_of(request);
    double each = POOLING_COST;
    if (request->kind == GPUARR_WINDOW_FILTER)
        each = request->has_draft ? 0 : 1;
    else if (request->kind >= GPUARR_WINDOW_LAYER)
        each = ELEMENT_COST + (double)request->filters / (double)request->groups / 2;
    return ELEMENT_COST * (pixels + windows) + each * windows * (double)gpuarr_taps_of(request);
}

bool gpuarr_filter_is_long(const gpuarr_convolution *request)
{
    const int64_t taps = gpuarr_taps_of(request);
    return taps >= LONG_FROM && taps / LONG_RATIO >= gpuarr_windows_of(request);
}

bool gpuarr_slide_overhangs(const gpuarr_slide *slide)
{
    const int64_t last = (slide->windows - 1) * slide->stride + (slide->taps - 1) * slide->dilation;
    return slide->padding > 0 || last - slide->padding >= slide->pixels;
}

void gpuarr_filter_as_program(const gpuarr_convolution *request, gpuarr_program *program)
{
    const gpuarr_slide *y = &request->y, *x = &request->x;
    const int64_t corner = request->offsets[0] - y->padding * x->pixels - x->padding;
    const int64_t step = request->is_reversed ? -1 : 1;
    gpuarr_program_init(program, 4, 2, (const int64_t[]){y->windows, x->windows, y->taps, x->taps});
    const int pixel = gpuarr_program_add_load(
        program, request->dtype, (gpuarr_access){corner, {x->pixels, 1, x->pixels, 1}});
    const int weight =
        gpuarr_program_add_load(program, request->dtype,
                                (gpuarr_access){request->offsets[1], {0, 0, step * x->taps, step}});
    const int term = gpuarr_program_add_op(program, GPUARR_OP_MUL, pixel, weight);
    gpuarr_program_add_output(program, term, GPUARR_REDUCE_SUM);
    gpuarr_program_simplify(program);
}
