/* Making and describing terms. */
#include "expr/term.h"

#include <stdlib.h>

typedef struct gpuarr_items {
    struct gpuarr_items *older;
    gpuarr_sparse *matrix; /* or NULL */
    gpuarr_term terms[];
} gpuarr_items;

gpuarr_term *gpuarr_workspace_take(gpuarr_workspace *work, int count)
{
    gpuarr_items *items = gpuarr_malloc(sizeof *items + (size_t)count * sizeof(gpuarr_term));
    if (!items)
        return NULL;
    items->older = work->items;
    items->matrix = NULL;
    work->items = items;
    return items->terms;
}

void gpuarr_workspace_release(gpuarr_workspace *work)
{
    while (work->items) {
        gpuarr_items *newest = work->items;
        work->items = newest->older;
        gpuarr_sparse_free(newest->matrix);
        free(newest);
    }
}

gpuarr_term gpuarr_bool_term(bool value)
{
    return (gpuarr_term){.kind = GPUARR_TERM_BOOL, .integer = value};
}

gpuarr_term gpuarr_int_term(gpuarr_integer value)
{
    return (gpuarr_term){.kind = GPUARR_TERM_INT, .integer = value};
}

gpuarr_term gpuarr_float_term(double value)
{
    return (gpuarr_term){.kind = GPUARR_TERM_FLOAT, .real = value};
}

gpuarr_term gpuarr_complex_term(double real, double imag)
{
    return (gpuarr_term){.kind = GPUARR_TERM_COMPLEX, .real = real, .imag = imag};
}

gpuarr_term gpuarr_dtype_term(gpuarr_dtype dtype)
{
    return (gpuarr_term){.kind = GPUARR_TERM_DTYPE, .dtype = dtype};
}

gpuarr_term gpuarr_array_term(gpuarr *array)
{
    return (gpuarr_term){.kind = array ? GPUARR_TERM_ARRAY : GPUARR_TERM_FAILED, .array = array};
}

gpuarr_term gpuarr_sparse_term(const gpuarr_sparse *matrix)
{
    return (gpuarr_term){.kind = GPUARR_TERM_SPARSE, .matrix = matrix};
}

gpuarr_term gpuarr_new_sparse_term(gpuarr_workspace *work, gpuarr_sparse *matrix)
{
    if (!matrix || !gpuarr_workspace_take(work, 0)) {
        gpuarr_sparse_free(matrix);
        return GPUARR_FAILED_TERM;
    }
    work->items->matrix = matrix;
    return gpuarr_sparse_term(matrix);
}

gpuarr_term gpuarr_items_term(gpuarr_workspace *work, gpuarr_term_kind kind, int count,
                              const gpuarr_term *items)
{
    gpuarr_term *copies = gpuarr_workspace_take(work, count);
    if (!copies)
        return GPUARR_FAILED_TERM;
    for (int i = 0; i < count; i++) {
        if (items[i].kind == GPUARR_TERM_FAILED)
            return GPUARR_FAILED_TERM;
        copies[i] = items[i];
    }
    return (gpuarr_term){.kind = kind, .count = count, .items = copies};
}

gpuarr_term gpuarr_arrays_term(gpuarr_workspace *work, int count, gpuarr *const *arrays)
{
    gpuarr_term *items = gpuarr_workspace_take(work, count);
    if (!items)
        return GPUARR_FAILED_TERM;
    for (int i = 0; i < count; i++) {
        if (!arrays[i])
            return GPUARR_FAILED_TERM;
        items[i] = gpuarr_array_term(arrays[i]);
    }
    return (gpuarr_term){.kind = GPUARR_TERM_TUPLE, .count = count, .items = items};
}

const char *gpuarr_term_describe(const gpuarr_term *term)
{
    static const char *const descriptions[] = {
        [GPUARR_TERM_FAILED] = "nothing",  [GPUARR_TERM_NONE] = "None",
        [GPUARR_TERM_ELLIPSIS] = "'...'",  [GPUARR_TERM_BOOL] = "a boolean",
        [GPUARR_TERM_INT] = "an integer",  [GPUARR_TERM_FLOAT] = "a float",
        [GPUARR_TERM_STRING] = "a string", [GPUARR_TERM_DTYPE] = "a type",
        [GPUARR_TERM_ARRAY] = "an array",  [GPUARR_TERM_SPARSE] = "a sparse matrix",
        [GPUARR_TERM_TUPLE] = "a tuple",   [GPUARR_TERM_LIST] = "a list",
        [GPUARR_TERM_SLICE] = "a slice",   [GPUARR_TERM_COMPLEX] = "a complex number",
    };
    return descriptions[term->kind];
}
