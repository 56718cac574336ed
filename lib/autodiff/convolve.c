/* The gradients of convolution and pooling. A layer, its transpose and the gradient of its weights
 * are the three derivatives of one sum of products, so each one's gradients are the other two. */
#include "autodiff/rule.h"
#include "ops/windows.h"

static void of_filter(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_filtering *how = step->details;
    const gpuarr *seed = step->seeds[0];
    for (int i = 0; i < 2; i++) {
        const gpuarr_form *form = step->wanted[i];
        if (!form)
            continue;
        gpuarr_filtering back = *how;
        for (int axis = 0; axis < 2; axis++) {
            back.windows[axis] = form->shape[axis];
            if (i == 0)
                back.padding[axis] = step->inputs[1]->node->shape[axis] - 1 - how->padding[axis];
        }
        gradients[i] = i == 0 ? gpuarr_filter(seed, gpuarr_flip(step->inputs[1]), back)
                              : gpuarr_filter(step->inputs[0], seed, back);
    }
}

static const gpuarr *apply_as(gpuarr_convolution request, gpuarr_window_kind kind,
                              bool is_transposed, const gpuarr *a, const gpuarr *aid)
{
    request.kind = kind;
    request.is_transposed = is_transposed;
    return gpuarr_windows(&request, a, aid);
}

static void of_windows(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_convolution r = *(const gpuarr_convolution *)step->details;
    const gpuarr *seed = step->seeds[0], *first = step->inputs[0];
    const gpuarr *second = step->input_count > 1 ? step->inputs[1] : NULL;
    const bool is_weights = r.kind == GPUARR_WINDOW_WEIGHTS;
    if (step->wanted[0])
        gradients[0] = is_weights ? apply_as(r, GPUARR_WINDOW_LAYER, true, second, seed)
                                  : apply_as(r, r.kind, !r.is_transposed, seed, second);
    if (step->input_count == 1 || !step->wanted[1])
        return;
    if (is_weights)
        gradients[1] = apply_as(r, GPUARR_WINDOW_LAYER, false, first, seed);
    else if (r.is_transposed)
        gradients[1] = apply_as(r, GPUARR_WINDOW_WEIGHTS, false, seed, first);
    else
        gradients[1] = apply_as(r, GPUARR_WINDOW_WEIGHTS, false, first, seed);
}

static void of_maxima(const gpuarr_backward *step, const gpuarr **gradients)
{
    const gpuarr_convolution r = *(const gpuarr_convolution *)step->details;
    const gpuarr *choices =
        apply_as(r, GPUARR_WINDOW_CHOICE, false, step->inputs[0], step->outputs[0]);
    gradients[0] = apply_as(r, GPUARR_WINDOW_CHOSEN, true, step->seeds[0], choices);
}

const gpuarr_derivative gpuarr_convolve_derivatives[] = {
    {"filter", of_filter, {GPUARR_NEEDS_SECOND, GPUARR_NEEDS_FIRST}},
    {"windows", of_windows, {GPUARR_NEEDS_SECOND, GPUARR_NEEDS_FIRST}},
    {"window_maxima", of_maxima, {GPUARR_NEEDS_FIRST | GPUARR_NEEDS_OUTPUTS}},
    {0},
};
