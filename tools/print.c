/* Laying an array out in nested brackets. */
#include "print.h"

#include <stdio.h>
#include <string.h>

#include "command.h"
#include "number.h"

enum {
    LINE_WIDTH = 75,
    MOST_UNSHORTENED = 1000, /* elements */
    EDGE = 3                 /* the indices shown at each end of a shortened axis */
};

/* The part of an array that is printed. */
typedef struct excerpt {
    int rank;
    const int64_t *shape;
    int64_t shown[GPUARR_MAX_DIMS]; /* how many indices of each axis */
    int64_t count;
} excerpt;

static excerpt choose_excerpt(const gpuarr *a, bool full)
{
    excerpt part = {.rank = gpuarr_ndim(a), .shape = gpuarr_shape(a), .count = 1};
    const bool shortened = !full && gpuarr_size(a) > MOST_UNSHORTENED;
    for (int axis = 0; axis < part.rank; axis++) {
        part.shown[axis] = shortened && part.shape[axis] > 2 * EDGE ? 2 * EDGE : part.shape[axis];
        part.count *= part.shown[axis];
    }
    return part;
}

/* Moves the elements that are shown to the front, in order. */
static void gather(const excerpt *part, char *elements, size_t size)
{
    for (int64_t to = 0; to < part->count; to++) {
        int64_t from = 0;
        int64_t rest = to;
        int64_t stride = 1;
        for (int axis = part->rank - 1; axis >= 0; axis--) {
            /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): their product is positive. */
            const int64_t index = rest % part->shown[axis];
            from += (index < EDGE ? index : index + part->shape[axis] - part->shown[axis]) * stride;
            rest /= part->shown[axis];
            stride *= part->shape[axis];
        }
        memmove(elements + (size_t)to * size, elements + (size_t)from * size, size);
    }
}

static void repeat(char c, int times)
{
    for (int i = 0; i < times; i++)
        putchar(c);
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
static void put_word(line *l, const char *word, int length)
{
    if (l->column > l->indent && l->column + length > LINE_WIDTH - l->indent) {
        putchar('\n');
        l->column = l->spaces = l->indent;
    }
    int ink = length;
    while (word[ink - 1] == ' ')
        ink--;
    printf("%*s%.*s", l->spaces, "", ink, word);
    l->spaces = length - ink + 1;
    l->column += length + 1;
}

static void print_row(const excerpt *part, const number_format *format, const void *elements,
                      int64_t first)
{
    const int last = part->rank - 1;
    line l = {.indent = part->rank, .column = part->rank};
    for (int64_t i = 0; i < part->shown[last]; i++) {
        if (follows_gap(part, last, i))
            put_word(&l, "...", 3);
        char word[NUMBER_SIZE];
        put_word(&l, word, format_element(format, elements, first + i, word));
    }
    repeat(' ', l.spaces - 1);
}

/* Closes the brackets after row `row - 1`, and opens those before row `row`. */
static void print_break(const excerpt *part, int64_t row)
{
    int axis = part->rank - 2;
    for (; row % part->shown[axis] == 0; axis--)
        row /= part->shown[axis];
    const int depth = part->rank - 1 - axis;
    repeat(']', depth);
    repeat('\n', depth);
    if (follows_gap(part, axis, row % part->shown[axis])) {
        printf("%*s...", axis + 1, "");
        repeat('\n', depth);
    }
    repeat(' ', axis + 1);
    repeat('[', depth);
}

static void print_elements(const gpuarr *a, void *elements, bool full)
{
    const gpuarr_dtype dtype = gpuarr_dtype_of(a);
    const excerpt part = choose_excerpt(a, full);
    if (part.rank == 0) {
        char text[NUMBER_SIZE];
        format_scalar(dtype, elements, text);
        fputs(text, stdout);
        return;
    }
    if (gpuarr_size(a) == 0) {
        fputs("[]", stdout);
        return;
    }
    gather(&part, elements, gpuarr_dtype_size(dtype));
    const number_format format = choose_number_format(dtype, elements, part.count, full);
    const int64_t row_length = part.shown[part.rank - 1];
    repeat('[', part.rank);
    for (int64_t first = 0; first < part.count; first += row_length) {
        if (first > 0)
            print_break(&part, first / row_length);
        print_row(&part, &format, elements, first);
    }
    repeat(']', part.rank);
}

gpuarr_status print_array(const gpuarr *a, bool full)
{
    void *elements = allocate((size_t)gpuarr_size(a), gpuarr_dtype_size(gpuarr_dtype_of(a)));
    const gpuarr_status status = gpuarr_to_host(a, elements, (size_t)gpuarr_nbytes(a));
    if (status == GPUARR_OK) {
        print_elements(a, elements, full);
        putchar('\n');
    }
    free(elements);
    return status;
}
