/* A convolutional layer as matrix products, on any back end. The windows of a chunk of the batch
 * are the columns of two matrices: U has the pixels under their taps, and R their results. With W
 * the weights, a row for each filter:
 *
 *     the layer        R = W U,    and R is put in its place
 *     its transpose    U = W' R,   and U is summed into the pixels
 *     the weights'     W = R U',   summed over the chunks
 *
 * Groups make each of these a batch. R is moved as the U of windows of one tap. */
#include "base/arith.h"
#include "ir/convolution.h"

enum {
    LEAST_COLUMNS = 256, /* of a chunk, for which a product repays reading the weights */
    WIDE_IMAGE = 512     /* windows, from which an image makes a good product of its own */
};

typedef struct box {
    gpuarr_stretch images, y, x;
} box;

/* A batch of matrices, by image and then by group. */
typedef struct factor {
    void *memory;
    gpuarr_layout layout;
} factor;

typedef struct layer {
    gpuarr_backend *backend;
    const gpuarr_convolution *request;
    void *const *inputs;
    void *output;
    int64_t depth;            /* the rows of U */
    void *unfolded, *results; /* U and R */
    void *partial;            /* a chunk's share of W */
} layer;

static int64_t length_of(gpuarr_stretch stretch)
{
    return stretch.end - stretch.first;
}

static int64_t columns_of(const box *windows)
{
    return length_of(windows->images) * length_of(windows->y) * length_of(windows->x);
}

/* One dense matrix, whose rows the groups share out. */
static factor matrix(const layer *l, void *memory, int64_t offset, int64_t rows, int64_t columns)
{
    const int64_t groups = l->request->groups;
    factor f = {.memory = memory};
    gpuarr_layout_dense(&f.layout, 4, (const int64_t[]){1, groups, rows / groups, columns});
    f.layout.offset = offset;
    return f;
}

/* The first `columns` of a matrix, and the same again every `stride` elements for each image. */
static factor for_each_image(const layer *l, factor f, int64_t columns, int64_t stride)
{
    f.layout.shape[0] = l->request->images;
    f.layout.strides[0] = stride;
    f.layout.shape[3] = columns;
    return f;
}

static factor turned(factor f)
{
    const gpuarr_layout was = f.layout;
    for (int axis = 2; axis < 4; axis++) {
        f.layout.shape[axis] = was.shape[5 - axis];
        f.layout.strides[axis] = was.strides[5 - axis];
    }
    return f;
}

/* W, or W' for the transpose. */
static factor weights_of(const layer *l)
{
    const gpuarr_convolution *r = l->request;
    const factor w = matrix(l, l->inputs[1], r->offsets[1], r->filters, l->depth / r->groups);
    return r->is_transposed ? turned(w) : w;
}

static gpuarr_status multiply(const layer *l, factor a, factor b, void *output)
{
    gpuarr_product product = {0};
    gpuarr_product_init(&product, l->request->dtype, &a.layout, &b.layout);
    product.has_precision = true;
    product.precision = l->request->precision;
    return l->backend->ops->matmul(l->backend, &product, (void *const[]){a.memory, b.memory},
                                   &output);
}

/* W or W' times each image's matrix, straight into the output. */
static gpuarr_status multiply_each_image(const layer *l, factor first, int64_t stride)
{
    const factor w = weights_of(l);
    return multiply(l, for_each_image(l, w, w.layout.shape[3], 0),
                    for_each_image(l, first, gpuarr_windows_of(l->request), stride), l->output);
}

/* The layer's results, as pixels under windows of one tap. */
static gpuarr_convolution over_results(const gpuarr_convolution *r)
{
    return (gpuarr_convolution){.dtype = r->dtype,
                                .channels = r->filters,
                                .y = {r->y.windows, r->y.windows, 1, 1, 1, 0},
                                .x = {r->x.windows, r->x.windows, 1, 1, 1, 0},
                                .row_pitch = r->x.windows,
                                .plane_pitch = gpuarr_windows_of(r)};
}

static void narrow(gpuarr_slide *slide, gpuarr_stretch pixels, gpuarr_stretch windows)
{
    slide->padding += pixels.first - windows.first * slide->stride;
    slide->pixels = length_of(pixels);
    slide->windows = length_of(windows);
}

/* The request for the columns of some windows over some pixels, which begin at `*offset`. */
static gpuarr_convolution part_of(gpuarr_convolution r, const box *pixels, const box *windows,
                                  int64_t *offset)
{
    *offset = pixels->images.first * r.channels * r.plane_pitch + pixels->y.first * r.row_pitch +
              pixels->x.first;
    r.kind = GPUARR_WINDOW_COLUMNS;
    r.images = length_of(pixels->images);
    narrow(&r.y, pixels->y, windows->y);
    narrow(&r.x, pixels->x, windows->x);
    return r;
}

static gpuarr_status unfold(const layer *l, gpuarr_convolution whole, const box *windows, int input,
                            void *columns)
{
    const box pixels = {windows->images, {0, whole.y.pixels}, {0, whole.x.pixels}};
    int64_t offset = 0;
    gpuarr_convolution part = part_of(whole, &pixels, windows, &offset);
    part.offsets[0] = l->request->offsets[input] + offset;
    return l->backend->ops->convolve(l->backend, &part, &l->inputs[input], &columns);
}

static gpuarr_status fold(const layer *l, gpuarr_convolution whole, const box *pixels,
                          const box *windows, void *columns)
{
    int64_t offset = 0;
    gpuarr_convolution part = part_of(whole, pixels, windows, &offset);
    part.is_transposed = true;
    part.offsets[0] = 0;
    part.output_offset = offset;
    return l->backend->ops->convolve(l->backend, &part, &columns, &l->output);
}

static gpuarr_status find_results(const layer *l, const box *windows)
{
    const gpuarr_convolution *r = l->request;
    const factor u = matrix(l, l->unfolded, 0, l->depth, columns_of(windows));
    GPUARR_TRY(unfold(l, *r, windows, 0, l->unfolded));
    if (!l->results)
        return multiply_each_image(l, u, gpuarr_windows_of(r));
    GPUARR_TRY(multiply(l, weights_of(l), u, l->results));
    return fold(l, over_results(r), windows, windows, l->results);
}

/* The windows that reach some pixels; or where none does, one that is near. */
static gpuarr_stretch reaching(const gpuarr_slide *slide, gpuarr_stretch pixels)
{
    const gpuarr_stretch windows = gpuarr_windows_over(slide, pixels, 0, slide->taps - 1);
    const int64_t first = gpuarr_least(windows.first, slide->windows - 1);
    return (gpuarr_stretch){first, gpuarr_most(windows.end, first + 1)};
}

/* A window that reaches several chunks is multiplied for each, so no pixel is written twice. */
static gpuarr_status find_pixels(const layer *l, const box *pixels)
{
    const gpuarr_convolution *r = l->request;
    const box windows = {pixels->images, reaching(&r->y, pixels->y), reaching(&r->x, pixels->x)};
    GPUARR_TRY(unfold(l, over_results(r), &windows, 0, l->results));
    GPUARR_TRY(multiply(l, weights_of(l),
                        matrix(l, l->results, 0, r->filters, columns_of(&windows)), l->unfolded));
    return fold(l, *r, pixels, &windows, l->unfolded);
}

static int64_t weight_count(const layer *l)
{
    return l->request->filters * (l->depth / l->request->groups);
}

static gpuarr_status add_partial(const layer *l)
{
    const gpuarr_access dense = {.strides = {1}};
    gpuarr_program sum;
    gpuarr_program_init(&sum, 1, 1, (const int64_t[]){weight_count(l)});
    const int so_far = gpuarr_program_add_load(&sum, l->request->dtype, dense);
    const int share = gpuarr_program_add_load(&sum, l->request->dtype, dense);
    const int total = gpuarr_program_add_op(&sum, GPUARR_OP_ADD, so_far, share);
    gpuarr_program_add_output(&sum, total, GPUARR_REDUCE_NONE);
    gpuarr_program_simplify(&sum);
    return l->backend->ops->run(l->backend, &sum, (void *const[]){l->output, l->partial},
                                &l->output);
}

static gpuarr_status find_weights(const layer *l, const box *windows)
{
    const gpuarr_convolution *r = l->request;
    const int64_t columns = columns_of(windows);
    const bool is_first = (windows->images.first | windows->y.first | windows->x.first) == 0;
    GPUARR_TRY(unfold(l, *r, windows, 0, l->unfolded));
    GPUARR_TRY(unfold(l, over_results(r), windows, 1, l->results));
    GPUARR_TRY(multiply(l, matrix(l, l->results, 0, r->filters, columns),
                        turned(matrix(l, l->unfolded, 0, l->depth, columns)),
                        is_first ? l->output : l->partial));
    return is_first ? GPUARR_OK : add_partial(l);
}

/* How one axis is cut. Chunks are of pixels for the transpose, and otherwise of windows. */
typedef struct cut {
    int64_t extent, step;
    int64_t windows; /* the most that a chunk needs */
} cut;

/* Equal chunks of about `room` windows. For the transpose, at least half of them are its own. */
static cut cut_axis(const gpuarr_slide *slide, int64_t room, bool is_transposed)
{
    const int64_t extent = is_transposed ? slide->pixels : slide->windows;
    const int64_t reach = (slide->taps - 1) * slide->dilation;
    if (room >= slide->windows)
        return (cut){extent, extent, slide->windows};
    const int64_t most =
        is_transposed ? gpuarr_most(room * slide->stride - reach, reach + 1) : room;
    const int64_t step = gpuarr_div_up(extent, gpuarr_div_up(extent, gpuarr_most(most, 1)));
    const int64_t windows = is_transposed ? gpuarr_div_up(step + reach, slide->stride) : step;
    return (cut){extent, step, gpuarr_least(windows, slide->windows)};
}

static gpuarr_stretch stretch_at(const cut *c, int64_t first)
{
    return (gpuarr_stretch){first, gpuarr_least(first + c->step, c->extent)};
}

static gpuarr_status run_chunks(const layer *l, const cut *images, const cut *y, const cut *x)
{
    gpuarr_status (*const find)(const layer *, const box *) =
        l->request->kind == GPUARR_WINDOW_WEIGHTS ? find_weights
        : l->request->is_transposed               ? find_pixels
                                                  : find_results;
    for (int64_t image = 0; image < images->extent; image += images->step)
        for (int64_t row = 0; row < y->extent; row += y->step)
            for (int64_t column = 0; column < x->extent; column += x->step) {
                const box chunk = {stretch_at(images, image), stretch_at(y, row),
                                   stretch_at(x, column)};
                GPUARR_TRY(find(l, &chunk));
            }
    return GPUARR_OK;
}

static bool take(const layer *l, int64_t rows, int64_t columns, void **memory,
                 gpuarr_buffer **chain)
{
    const gpuarr_dtype dtype = l->request->dtype;
    if (gpuarr_check_shape("the windows", dtype, 2, (const int64_t[]){rows, columns}) != GPUARR_OK)
        return false;
    *memory =
        gpuarr_pool_take_onto(&l->backend->pool, rows * columns * gpuarr_dtypes[dtype].size, chain);
    return *memory != NULL;
}

static bool is_pointwise(const gpuarr_slide *slide)
{
    return slide->taps == 1 && slide->stride == 1 && slide->windows == slide->pixels;
}

gpuarr_status gpuarr_run_layer(gpuarr_backend *backend, const gpuarr_convolution *request,
                               void *const *inputs, void *output, int64_t scratch_bytes)
{
    const gpuarr_convolution *r = request;
    layer l = {backend, r, inputs, output, .depth = r->channels * gpuarr_taps_of(r)};
    const int64_t area = gpuarr_windows_of(r);
    const bool goes_by_image =
        r->kind == GPUARR_WINDOW_LAYER && (r->images == 1 || area >= WIDE_IMAGE);
    if (goes_by_image && is_pointwise(&r->y) && is_pointwise(&r->x)) {
        const int64_t rows = r->is_transposed ? r->filters : r->channels;
        return multiply_each_image(&l, matrix(&l, inputs[0], r->offsets[0], rows, area),
                                   rows * area);
    }

    const int64_t room = gpuarr_most(
        scratch_bytes / gpuarr_dtypes[r->dtype].size / (l.depth + r->filters), LEAST_COLUMNS);
    const cut x = cut_axis(&r->x, room, r->is_transposed);
    const cut y = cut_axis(&r->y, room / x.windows, r->is_transposed);
    const cut images = cut_axis(&(gpuarr_slide){r->images, r->images, 1, 1, 1, 0},
                                room / x.windows / y.windows, false);
    const int64_t columns = images.windows * y.windows * x.windows;
    const bool is_whole = columns == r->images * area;
    const bool needs_results = !(goes_by_image && is_whole) || r->is_transposed;
    const bool needs_partial = r->kind == GPUARR_WINDOW_WEIGHTS && !is_whole;

    gpuarr_buffer *scratch = NULL;
    const bool has_room = take(&l, l.depth, columns, &l.unfolded, &scratch) &&
                          (!needs_results || take(&l, r->filters, columns, &l.results, &scratch)) &&
                          (!needs_partial || take(&l, 1, weight_count(&l), &l.partial, &scratch));
    const gpuarr_status status = has_room ? run_chunks(&l, &images, &y, &x) : gpuarr_failure();
    gpuarr_pool_give_all(scratch);
    return status;
}
