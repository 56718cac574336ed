/* Sliding windows on the host. Threads share out blocks of the output that fit the L1 cache, and
 * each tap makes one pass over a block, along its rows. */
#include <string.h>

#include "base/arith.h"
#include "host/host.h"
#include "host/loops.h"
#include "host/routines.h"
#include "host/window_loops.h"

enum {
    BLOCK = 4096,           /* elements of the output */
    FILTER_BLOCK = 1024,    /* windows in a row */
    COST_PER_ADDITION = 8,  /* a filter's multiplications while a program adds two elements */
    LAYER_SCRATCH = 4 << 20 /* bytes, so that a chunk stays in the caches */
};

/* An axis of the output, in pieces. */
typedef struct pieces {
    int64_t extent, length, count;
} pieces;

typedef struct sweep {
    const gpuarr_convolution *request;
    const gpuarr_window_loops *loops;
    const char *from, *aid;
    char *to;
    int64_t size, aid_size, to_size; /* of their elements */
    pieces channels, y, x;
} sweep;

typedef struct block {
    int64_t image;
    gpuarr_stretch channels, y, x;
} block;

typedef struct filtering {
    gpuarr_filter_job job;
    const gpuarr_window_loops *loops;
    pieces x;
} filtering;

static pieces in_pieces(int64_t extent, int64_t longest)
{
    const int64_t length = gpuarr_least(extent, longest);
    return (pieces){extent, length, gpuarr_div_up(extent, length)};
}

/* The piece that the last digit of a task's number names, which this takes off. */
static gpuarr_stretch next_piece(const pieces *axis, int64_t *task)
{
    const int64_t first = *task % axis->count * axis->length;
    *task /= axis->count;
    return (gpuarr_stretch){first, gpuarr_least(first + axis->length, axis->extent)};
}

static int64_t pixel_at(const gpuarr_convolution *r, int64_t image, int64_t channel, int64_t row,
                        int64_t column)
{
    return (image * r->channels + channel) * r->plane_pitch + row * r->row_pitch + column;
}

static int64_t window_at(const gpuarr_convolution *r, int64_t image, int64_t channel, int64_t tap,
                         int64_t row, int64_t column)
{
    const int64_t plane = r->kind == GPUARR_WINDOW_COLUMNS
                              ? (channel * gpuarr_taps_of(r) + tap) * r->images + image
                              : image * r->channels + channel;
    return (plane * r->y.windows + row) * r->x.windows + column;
}

/* Gives a block what it has before any tap has passed. */
static void reset(const sweep *s, const block *b, int64_t tap)
{
    const gpuarr_convolution *r = s->request;
    const int64_t pitch = r->is_transposed ? r->row_pitch : r->x.windows;
    const int64_t height = b->y.end - b->y.first, width = b->x.end - b->x.first;
    const int64_t rows = width == pitch ? 1 : height;
    const int64_t columns = width == pitch ? height * width : width;
    for (int64_t channel = b->channels.first; channel < b->channels.end; channel++) {
        const int64_t at = r->is_transposed
                               ? pixel_at(r, b->image, channel, b->y.first, b->x.first)
                               : window_at(r, b->image, channel, tap, b->y.first, b->x.first);
        if (r->kind == GPUARR_WINDOW_MAX)
            s->loops->lower(s->to + at * s->to_size, rows, columns, pitch);
        else
            for (int64_t row = 0; row < rows; row++)
                memset(s->to + (at + row * pitch) * s->to_size,
                       r->kind == GPUARR_WINDOW_CHOICE ? -1 : 0, (size_t)(columns * s->to_size));
    }
}

/* The windows that a tap's pass over a stretch of the output concerns. */
static gpuarr_stretch concerned(const sweep *s, const gpuarr_slide *slide, gpuarr_stretch stretch,
                                int64_t tap)
{
    if (s->request->is_transposed)
        return gpuarr_windows_over(slide, stretch, tap, tap);
    const gpuarr_stretch all =
        gpuarr_windows_over(slide, (gpuarr_stretch){0, slide->pixels}, tap, tap);
    return (gpuarr_stretch){gpuarr_most(all.first, stretch.first),
                            gpuarr_least(all.end, stretch.end)};
}

static void pass_tap(const sweep *s, const block *b, int64_t tap_y, int64_t tap_x)
{
    const gpuarr_convolution *r = s->request;
    const gpuarr_stretch y = concerned(s, &r->y, b->y, tap_y), x = concerned(s, &r->x, b->x, tap_x);
    const int64_t tap = tap_y * r->x.taps + tap_x;
    gpuarr_tap_pass pass = {.rows = y.end - y.first,
                            .columns = x.end - x.first,
                            .pixel_pitch = r->y.stride * r->row_pitch,
                            .window_pitch = r->x.windows,
                            .stride = r->x.stride,
                            .tap = (int32_t)tap};
    if (r->kind == GPUARR_WINDOW_COLUMNS && !r->is_transposed &&
        (pass.rows < b->y.end - b->y.first || pass.columns < b->x.end - b->x.first))
        reset(s, b, tap);
    if (pass.rows <= 0 || pass.columns <= 0)
        return;

    const int64_t row = y.first * r->y.stride + tap_y * r->y.dilation - r->y.padding;
    const int64_t column = x.first * r->x.stride + tap_x * r->x.dilation - r->x.padding;
    for (int64_t channel = b->channels.first; channel < b->channels.end; channel++) {
        const int64_t pixel = pixel_at(r, b->image, channel, row, column);
        const int64_t window = window_at(r, b->image, channel, tap, y.first, x.first);
        const int64_t aid =
            r->kind == GPUARR_WINDOW_WEIGHTED ? channel * gpuarr_taps_of(r) + tap : window;
        pass.to = s->to + (r->is_transposed ? pixel : window) * s->to_size;
        pass.from = s->from + (r->is_transposed ? window : pixel) * s->size;
        pass.aid = s->aid ? s->aid + aid * s->aid_size : NULL;
        s->loops->passes[r->kind][r->is_transposed](&pass);
    }
}

static void sweep_blocks(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const sweep *s = job;
    const gpuarr_convolution *r = s->request;
    for (int64_t task = first; task < end; task++) {
        block b = {.image = task};
        b.x = next_piece(&s->x, &b.image);
        b.y = next_piece(&s->y, &b.image);
        b.channels = next_piece(&s->channels, &b.image);
        if (r->kind != GPUARR_WINDOW_COLUMNS || r->is_transposed)
            reset(s, &b, 0);
        for (int64_t tap_y = 0; tap_y < r->y.taps; tap_y++)
            for (int64_t tap_x = 0; tap_x < r->x.taps; tap_x++)
                pass_tap(s, &b, tap_y, tap_x);
    }
}

static int threads_for(const gpuarr_backend *backend, const gpuarr_convolution *request)
{
    return gpuarr_host_threads_for(backend, gpuarr_convolution_cost(request) / COST_PER_ADDITION);
}

/* NULL if the request has no such input. */
static const char *input_at(const gpuarr_convolution *request, void *const *inputs, int index,
                            int64_t size)
{
    if (index >= gpuarr_convolution_inputs(request))
        return NULL;
    return (const char *)inputs[index] + request->offsets[index] * size;
}

static void run_sweep(gpuarr_backend *backend, const gpuarr_convolution *r, void *const *inputs,
                      char *output)
{
    sweep s = {r, gpuarr_loops_of(backend)->windows[r->dtype],
               .size = gpuarr_dtypes[r->dtype].size};
    s.aid_size = r->kind == GPUARR_WINDOW_CHOSEN ? (int64_t)sizeof(int32_t) : s.size;
    s.to_size = r->kind == GPUARR_WINDOW_CHOICE ? (int64_t)sizeof(int32_t) : s.size;
    s.from = input_at(r, inputs, 0, s.size);
    s.aid = input_at(r, inputs, 1, s.aid_size);
    s.to = output + r->output_offset * s.to_size;
    s.x = in_pieces(r->is_transposed ? r->x.pixels : r->x.windows, BLOCK);
    s.y = in_pieces(r->is_transposed ? r->y.pixels : r->y.windows, BLOCK / s.x.length);
    s.channels = in_pieces(r->channels, BLOCK / s.x.length / s.y.length);
    gpuarr_host_share(backend, threads_for(backend, r), sweep_blocks, &s,
                      r->images * s.channels.count * s.y.count * s.x.count);
}

static void filter_blocks(void *job, int worker, int64_t first, int64_t end)
{
    (void)worker;
    const filtering *f = job;
    for (int64_t task = first; task < end; task++) {
        int64_t row = task;
        const gpuarr_stretch columns = next_piece(&f->x, &row);
        f->loops->filter(&f->job, row, columns);
    }
}

static void run_filter(gpuarr_backend *backend, const gpuarr_convolution *r, void *const *inputs,
                       void *output)
{
    const int64_t size = gpuarr_dtypes[r->dtype].size;
    filtering f = {{r, input_at(r, inputs, 0, size), input_at(r, inputs, 1, size),
                    input_at(r, inputs, 2, size), output},
                   gpuarr_loops_of(backend)->windows[r->dtype],
                   in_pieces(r->x.windows, FILTER_BLOCK)};
    gpuarr_host_share(backend, threads_for(backend, r), filter_blocks, &f,
                      r->y.windows * f.x.count);
}

gpuarr_status gpuarr_host_convolve(gpuarr_backend *backend, const gpuarr_convolution *request,
                                   void *const *inputs, void *const *outputs)
{
    if (request->kind >= GPUARR_WINDOW_LAYER)
        return gpuarr_run_layer(backend, request, inputs, outputs[0], LAYER_SCRATCH);
    if (request->kind == GPUARR_WINDOW_FILTER)
        run_filter(backend, request, inputs, outputs[0]);
    else
        run_sweep(backend, request, inputs, outputs[0]);
    return GPUARR_OK;
}
