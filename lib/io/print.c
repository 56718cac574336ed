/* Laying an array out in nested brackets. */
#include <gpuarr/print.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "graph/evaluate.h"
#include "io/numeral.h"
#include "ops/compose.h"

enum {
    LINE_WIDTH = 75,
    MOST_UNSHORTENED = 1000, /* elements */
    EDGE = 3,                /* the indices shown at each end of a shortened axis */
    MOST_PICKED = 1 << 12,   /* elements, past which a kernel gathers them sooner */
    MOST_UNWRITTEN = 1 << 16 /* bytes of text that wait for a stream */
};

/* The part of an array that is printed. */
typedef struct excerpt {
    int rank;
    const int64_t *shape;
    int64_t shown[GPUARR_MAX_DIMS]; /* how many indices of each axis */
    int64_t count;
} excerpt;

static excerpt choose_excerpt(const gpuarr_node *node, bool is_whole)
{
    excerpt part = {.rank = node->rank, .shape = node->shape, .count = 1};
    const bool shortens = !is_whole && node->size > MOST_UNSHORTENED;
    for (int axis = 0; axis < part.rank; axis++) {
        part.shown[axis] = shortens && part.shape[axis] > 2 * EDGE ? 2 * EDGE : part.shape[axis];
        part.count *= part.shown[axis];
    }
    return part;
}

/* One view holds the whole excerpt: a shortened axis becomes two, for the end and the index in it.
 * False if those are too many, which they are only for billions of elements. */
static bool lay_out(const excerpt *part, gpuarr_layout *layout)
{
    gpuarr_layout_dense(layout, part->rank, part->shape);
    for (int axis = part->rank - 1; axis >= 0; axis--)
        if (part->shape[axis] == 1)
            gpuarr_layout_drop_axis(layout, axis);
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (layout->shape[axis] <= 2 * EDGE)
            continue;
        if (layout->rank == GPUARR_MAX_DIMS)
            return false;
        const int64_t leap = (layout->shape[axis] - EDGE) * layout->strides[axis];
        layout->shape[axis] = EDGE;
        gpuarr_layout_insert_axis(layout, axis);
        layout->shape[axis] = 2;
        layout->strides[axis] = leap;
    }
    return true;
}

typedef struct picking {
    gpuarr_layout layout;
    char *elements;
} picking;

/* Copies the elements of a layout out of a stored node, a run of neighbours at a time. */
static gpuarr_status pick(gpuarr_node *source, void *wanted)
{
    const picking *p = wanted;
    const gpuarr_layout *layout = &p->layout;
    const size_t size = gpuarr_dtype_size(source->dtype);
    const int last = layout->rank - 1;
    const int64_t length = layout->strides[last] == 1 ? layout->shape[last] : 1;
    const int64_t count = gpuarr_shape_size(layout->rank, layout->shape);
    for (int64_t first = 0; first < count; first += length) {
        int64_t position = layout->offset;
        for (int64_t axis = last, rest = first; axis >= 0; rest /= layout->shape[axis--])
            position += rest % layout->shape[axis] * layout->strides[axis];
        GPUARR_TRY(gpuarr_storage_read(source->ctx, &source->storage, (size_t)position * size,
                                       p->elements + (size_t)first * size, (size_t)length * size));
    }
    return GPUARR_OK;
}

/* Element-wise work is computed for the view alone. What is stored, or has to be, is read where it
 * lies, which needs no kernel to be built and no policy to agree. */
static gpuarr_status read_view(const gpuarr *view, void *elements, size_t bytes)
{
    gpuarr_node *source = gpuarr_node_source(view->node);
    if (source->kind == GPUARR_NODE_CONSTANT ||
        (source->kind == GPUARR_NODE_MAP && source->depth > 0) || view->node->size > MOST_PICKED)
        return gpuarr_to_host(view, elements, bytes);
    picking p = {.elements = elements};
    gpuarr_node_layout(view->node, &p.layout);
    return gpuarr_evaluate_and_read(source, pick, &p);
}

static gpuarr_status fetch(const gpuarr *a, const excerpt *part, void *elements, size_t bytes)
{
    if (part->count == a->node->size)
        return gpuarr_to_host(a, elements, bytes);
    gpuarr_layout layout;
    if (!lay_out(part, &layout))
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "shape %s has too many axes to shorten",
                           GPUARR_SHAPE_OF(a->node));
    gpuarr *view = gpuarr_result("view", gpuarr_node_view(a->node, &layout));
    const gpuarr_status status = view ? read_view(view, elements, bytes) : gpuarr_failure();
    gpuarr_free(view);
    return status;
}

/* Where the text goes. */
typedef struct page {
    gpuarr_text text;
    FILE *stream; /* which takes it from time to time; or NULL */
    int refusal;  /* the stream's errno */
} page;

static void drain(page *p)
{
    if (!p->text.failed && !p->refusal &&
        fwrite(p->text.data, 1, p->text.length, p->stream) < p->text.length)
        p->refusal = errno ? errno : EIO;
    p->text.length = 0;
}

static void put_run(page *p, char c, int times)
{
    for (int i = 0; i < times; i++)
        gpuarr_text_append(&p->text, &c, 1);
    if (p->stream && p->text.length > MOST_UNWRITTEN)
        drain(p);
}

static bool follows_gap(const excerpt *part, int axis, int64_t index)
{
    return index == EDGE && part->shown[axis] < part->shape[axis];
}

typedef struct line {
    int indent, column;
    int spaces; /* those that are owed, unless the line ends first */
} line;

/* Starts a new line if a word would leave no room for the closing brackets. */
static void put_word(page *p, line *l, gpuarr_numeral word)
{
    if (l->column > l->indent && l->column + word.length > LINE_WIDTH - l->indent) {
        put_run(p, '\n', 1);
        l->column = l->spaces = l->indent;
    }
    int ink = word.length;
    while (word.text[ink - 1] == ' ')
        ink--;
    put_run(p, ' ', l->spaces);
    gpuarr_text_append(&p->text, word.text, (size_t)ink);
    l->spaces = word.length - ink + 1;
    l->column += word.length + 1;
}

static void put_row(page *p, const excerpt *part, const gpuarr_numerals *numerals, int64_t first)
{
    const int last = part->rank - 1;
    line l = {.indent = part->rank, .column = part->rank};
    for (int64_t i = 0; i < part->shown[last]; i++) {
        if (follows_gap(part, last, i))
            put_word(p, &l, (gpuarr_numeral){3, "..."});
        put_word(p, &l, gpuarr_numeral_at(numerals, first + i));
    }
    put_run(p, ' ', l.spaces - 1);
}

/* Closes the brackets after row `row - 1`, and opens those before row `row`. */
static void put_break(page *p, const excerpt *part, int64_t row)
{
    int axis = part->rank - 2;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an array with rows has no empty axis. */
    for (; row % part->shown[axis] == 0; axis--)
        row /= part->shown[axis];
    const int depth = part->rank - 1 - axis;
    put_run(p, ']', depth);
    put_run(p, '\n', depth);
    if (follows_gap(part, axis, row % part->shown[axis])) {
        put_run(p, ' ', axis + 1);
        put_run(p, '.', 3);
        put_run(p, '\n', depth);
    }
    put_run(p, ' ', axis + 1);
    put_run(p, '[', depth);
}

static void put_elements(page *p, const excerpt *part, gpuarr_dtype dtype, const void *elements,
                         bool exact)
{
    if (part->rank == 0) {
        const gpuarr_numeral lone = gpuarr_lone_numeral(dtype, elements);
        gpuarr_text_append(&p->text, lone.text, (size_t)lone.length);
        return;
    }
    const gpuarr_numerals numerals = gpuarr_choose_numerals(dtype, elements, part->count, exact);
    const int64_t row_length = part->shown[part->rank - 1];
    const int brackets = part->count > 0 ? part->rank : 1;
    put_run(p, '[', brackets);
    for (int64_t first = 0; first < part->count; first += row_length) {
        if (first > 0)
            put_break(p, part, first / row_length);
        put_row(p, part, &numerals, first);
    }
    put_run(p, ']', brackets);
}

/* Returns what is left of the text, which the caller frees; or NULL and an error. */
static char *put_array(page *p, const gpuarr *a, unsigned options)
{
    if (options & ~(unsigned)(GPUARR_PRINT_ALL_ELEMENTS | GPUARR_PRINT_ALL_DIGITS))
        return GPUARR_FAIL_NULL(GPUARR_ERROR_ARGUMENT, "the options, %#x, hold an unknown one",
                                options);
    const gpuarr_dtype dtype = a->node->dtype;
    const excerpt part = choose_excerpt(a->node, options & GPUARR_PRINT_ALL_ELEMENTS);
    const size_t bytes = (size_t)part.count * gpuarr_dtype_size(dtype);
    void *elements = gpuarr_malloc(bytes + 1);
    const bool is_fetched = elements && fetch(a, &part, elements, bytes) == GPUARR_OK;
    if (is_fetched)
        put_elements(p, &part, dtype, elements, options & GPUARR_PRINT_ALL_DIGITS);
    free(elements);
    if (is_fetched && p->stream) {
        put_run(p, '\n', 1);
        drain(p);
    }
    return is_fetched ? gpuarr_text_finish(&p->text) : NULL;
}

char *gpuarr_to_string(const gpuarr *a, unsigned options)
{
    if (!a)
        return GPUARR_PASS_NULL("to_string");
    char *text = put_array(&(page){0}, a, options);
    if (!text)
        gpuarr_rename_error("to_string");
    return text;
}

gpuarr_status gpuarr_print(const gpuarr *a, FILE *stream, unsigned options)
{
    if (!a)
        return gpuarr_pass_error("print");
    if (!stream)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "print: the stream is NULL");
    page p = {.stream = stream};
    char *rest = put_array(&p, a, options);
    if (!rest)
        return gpuarr_rename_error("print");
    free(rest);
    if (p.refusal)
        return GPUARR_FAIL(GPUARR_ERROR_IO, "print: cannot write: %s", strerror(p.refusal));
    return GPUARR_OK;
}
