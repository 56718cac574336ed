/* Loading Matrix Market files, which hold in turn, among comments and blank lines:
 *
 *     %%MatrixMarket matrix FORMAT FIELD SYMMETRY
 *     ROWS COLUMNS ENTRIES     for the coordinate format; the array format has no third number
 *     ROW COLUMN VALUE         for each entry, counting from 1; or only VALUE, column by column
 *
 * A matrix with a symmetry lists one triangle. Memory grows with the entries that have been read,
 * and never with those that the file announces. */
#include <gpuarr.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "io/mtx_text.h"
#include "ops/sparse.h"

enum {
    FIRST_ROOM = 1024
};

typedef enum format {
    COORDINATE,
    ARRAY
} format;

typedef enum field {
    REAL,
    INTEGER,
    UNSIGNED,
    COMPLEX,
    PATTERN
} field;

typedef enum symmetry {
    GENERAL,
    SYMMETRIC,
    SKEW,
    HERMITIAN
} symmetry;

static const struct {
    gpuarr_dtype dtype;
    int words;
    const char *usage;
} fields[] = {
    [REAL] = {GPUARR_F64, 1, "VALUE"},     [INTEGER] = {GPUARR_I64, 1, "VALUE"},
    [UNSIGNED] = {GPUARR_U64, 1, "VALUE"}, [COMPLEX] = {GPUARR_C128, 2, "REAL IMAGINARY"},
    [PATTERN] = {GPUARR_F64, 0, ""},
};

typedef struct header {
    format format;
    field field;
    symmetry symmetry;
    int64_t rows, columns, entries;
} header;

/* The entries so far. A general array needs no indices. */
typedef struct triplets {
    bool has_indices;
    size_t value_size;
    int64_t count, room;
    void *rows, *columns, *values;
} triplets;

/* The header */

static gpuarr_status read_banner(const gpuarr_mtx_text *text, header *h)
{
    static const gpuarr_choice objects[] = {{"matrix", 0}, {NULL, 0}};
    static const gpuarr_choice formats[] = {
        {"coordinate", COORDINATE}, {"array", ARRAY}, {NULL, 0}};
    static const gpuarr_choice kinds[] = {{"real", REAL},
                                          {"double", REAL},
                                          {"integer", INTEGER},
                                          {"complex", COMPLEX},
                                          {"pattern", PATTERN},
                                          {"unsigned-integer", UNSIGNED},
                                          {NULL, 0}};
    static const gpuarr_choice symmetries[] = {{"general", GENERAL},
                                               {"symmetric", SYMMETRIC},
                                               {"skew-symmetric", SKEW},
                                               {"hermitian", HERMITIAN},
                                               {NULL, 0}};
    static const struct {
        const gpuarr_choice *choices;
        const char *wanted;
    } words[] = {{objects, "'matrix'"},
                 {formats, "coordinate or array"},
                 {kinds, "real, integer, complex or pattern"},
                 {symmetries, "general, symmetric, skew-symmetric or hermitian"}};

    int chosen[GPUARR_COUNT_OF(words)];
    if (text->count < GPUARR_COUNT_OF(words))
        return gpuarr_mtx_fail(text, "expected '%%%%MatrixMarket matrix FORMAT FIELD SYMMETRY'");
    for (int i = 0; i < GPUARR_COUNT_OF(words); i++)
        if (!gpuarr_find_choice(text->words[i], words[i].choices, &chosen[i]))
            return gpuarr_mtx_reject(text, i, words[i].wanted);
    *h = (header){(format)chosen[1], (field)chosen[2], .symmetry = (symmetry)chosen[3]};
    if (h->field == PATTERN && h->format == ARRAY)
        return gpuarr_mtx_fail(text, "an array cannot be a pattern");
    if (h->field == UNSIGNED && h->symmetry == SKEW)
        return gpuarr_mtx_fail(text, "unsigned integers cannot be skew-symmetric");
    return GPUARR_OK;
}

/* How many values an array lists: all, or a triangle with or without the diagonal. */
static int64_t values_of_array(const header *h)
{
    const int64_t off_diagonal = h->rows * h->columns - h->rows;
    return h->symmetry == GENERAL ? h->rows * h->columns
                                  : off_diagonal / 2 + (h->symmetry == SKEW ? 0 : h->rows);
}

static gpuarr_status read_sizes(const gpuarr_mtx_text *text, header *h, bool has_banner)
{
    int64_t *const sizes[] = {&h->rows, &h->columns, &h->entries};
    const int count = h->format == COORDINATE ? 3 : 2;
    if (text->count != count)
        return gpuarr_mtx_fail(text, "expected %s'ROWS COLUMNS%s'",
                               has_banner ? "" : "a %%MatrixMarket banner, or ",
                               h->format == COORDINATE ? " ENTRIES" : "");
    for (int i = 0; i < count; i++) {
        GPUARR_TRY(gpuarr_mtx_signed(text, i, sizes[i]));
        if (*sizes[i] < 0)
            return gpuarr_mtx_reject(text, i, "a size");
    }
    if (gpuarr_check_sparse_shape("sizes", h->rows, h->columns) != GPUARR_OK)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: line %" PRId64 ": %s", text->subject,
                           text->line, gpuarr_last_error());
    if (h->symmetry != GENERAL && h->rows != h->columns)
        return gpuarr_mtx_fail(
            text, "a matrix with a symmetry must be square, not %" PRId64 " by %" PRId64, h->rows,
            h->columns);
    if (h->format == ARRAY)
        h->entries = values_of_array(h);
    return GPUARR_OK;
}

/* Past the first banner, one is a comment like any other. */
static gpuarr_status next_numbers(gpuarr_mtx_text *text)
{
    do
        GPUARR_TRY(gpuarr_mtx_next_line(text));
    while (text->is_banner);
    return GPUARR_OK;
}

/* A file without a banner is of the commonest kind. */
static gpuarr_status read_header(gpuarr_mtx_text *text, header *h)
{
    *h = (header){COORDINATE, REAL, .symmetry = GENERAL};
    GPUARR_TRY(gpuarr_mtx_next_line(text));
    const bool has_banner = text->is_banner;
    if (has_banner) {
        GPUARR_TRY(read_banner(text, h));
        GPUARR_TRY(next_numbers(text));
    }
    if (text->count == 0)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: %s", text->subject,
                           text->line ? "the file ends before the line of sizes"
                                      : "the file is empty");
    return read_sizes(text, h, has_banner);
}

/* The entries */

static bool resize(void **memory, int64_t count, size_t size)
{
    void *larger = realloc(*memory, (size_t)count * size);
    *memory = larger ? larger : *memory;
    return larger != NULL;
}

static gpuarr_status append(const gpuarr_mtx_text *text, triplets *t, int64_t row, int64_t column,
                            gpuarr_value value)
{
    if (t->count == t->room) {
        t->room = gpuarr_most(2 * t->room, FIRST_ROOM);
        if (!resize(&t->values, t->room, t->value_size) ||
            (t->has_indices &&
             !(resize(&t->rows, t->room, sizeof row) && resize(&t->columns, t->room, sizeof row))))
            return GPUARR_FAIL(GPUARR_ERROR_MEMORY,
                               "%s: the host has no memory for %" PRId64 " entries", text->subject,
                               t->room);
    }
    if (t->has_indices) {
        ((int64_t *)t->rows)[t->count] = row;
        ((int64_t *)t->columns)[t->count] = column;
    }
    memcpy((char *)t->values + (size_t)t->count++ * t->value_size, &value, t->value_size);
    return GPUARR_OK;
}

/* Word 0 is a row's, and word 1 a column's. */
static gpuarr_status read_index(const gpuarr_mtx_text *text, int word, int64_t extent,
                                int64_t *index)
{
    GPUARR_TRY(gpuarr_mtx_signed(text, word, index));
    if (*index < 1 || *index > extent)
        return gpuarr_mtx_fail(text, "%s index %" PRId64 " is not from 1 to %" PRId64,
                               word == 0 ? "row" : "column", *index, extent);
    --*index;
    return GPUARR_OK;
}

static gpuarr_status read_value(const gpuarr_mtx_text *text, field kind, int word,
                                gpuarr_value *value)
{
    *value = (gpuarr_value){.c128 = {1, 0}};
    if (kind == INTEGER)
        return gpuarr_mtx_signed(text, word, &value->i64);
    if (kind == UNSIGNED)
        return gpuarr_mtx_unsigned(text, word, &value->u64);
    for (int i = 0; i < fields[kind].words; i++)
        GPUARR_TRY(gpuarr_mtx_real(text, word + i, &value->c128[i]));
    return GPUARR_OK;
}

/* The value on the other side of the diagonal. */
static gpuarr_value mirrored(const header *h, gpuarr_value value)
{
    if (h->symmetry == SKEW && h->field == INTEGER)
        value.u64 = -value.u64;
    else if (h->symmetry == SKEW)
        value.c128[0] = -value.c128[0];
    if (h->symmetry != SYMMETRIC)
        value.c128[1] = -value.c128[1];
    return value;
}

/* In an array, the entry is at the `row` and `column` given. */
static gpuarr_status read_entry(const gpuarr_mtx_text *text, const header *h, int64_t row,
                                int64_t column, triplets *t)
{
    const int indices = h->format == COORDINATE ? 2 : 0;
    const int words = fields[h->field].words;
    if (text->count != indices + words)
        return gpuarr_mtx_fail(text, "expected '%s%s%s', but there %s %d word%s",
                               indices ? "ROW COLUMN" : "", indices && words ? " " : "",
                               fields[h->field].usage, text->count == 1 ? "is" : "are", text->count,
                               text->count == 1 ? "" : "s");
    if (indices) {
        GPUARR_TRY(read_index(text, 0, h->rows, &row));
        GPUARR_TRY(read_index(text, 1, h->columns, &column));
    }
    gpuarr_value value;
    GPUARR_TRY(read_value(text, h->field, indices, &value));
    GPUARR_TRY(append(text, t, row, column, value));
    if (h->symmetry == GENERAL || row == column)
        return GPUARR_OK;
    /* NOLINTNEXTLINE(readability-suspicious-call-argument) */
    return append(text, t, column, row, mirrored(h, value));
}

static int64_t first_listed_row(const header *h, int64_t column)
{
    return h->symmetry == GENERAL ? 0 : column + (h->symmetry == SKEW);
}

static gpuarr_status read_entries(gpuarr_mtx_text *text, const header *h, triplets *t)
{
    t->has_indices = h->format == COORDINATE || h->symmetry != GENERAL;
    t->value_size = gpuarr_dtype_size(fields[h->field].dtype);
    int64_t row = first_listed_row(h, 0), column = 0;
    for (int64_t entry = 0; entry < h->entries; entry++) {
        GPUARR_TRY(next_numbers(text));
        if (text->count == 0)
            return gpuarr_mtx_fail(
                text, "the file is truncated: it ends after %" PRId64 " of its %" PRId64 " entries",
                entry, h->entries);
        GPUARR_TRY(read_entry(text, h, row, column, t));
        if (++row == h->rows)
            row = first_listed_row(h, ++column);
    }
    GPUARR_TRY(next_numbers(text));
    if (text->count > 0)
        return gpuarr_mtx_fail(
            text, "there are more entries than the %" PRId64 " that the sizes give", h->entries);
    return GPUARR_OK;
}

/* The matrix */

/* Sets one of the two, and uses the caller's scope. */
static void assemble(gpuarr_context *ctx, const header *h, const triplets *t,
                     gpuarr_sparse **sparse, gpuarr **dense)
{
    const gpuarr_dtype dtype = fields[h->field].dtype;
    if (!t->has_indices) {
        *dense = gpuarr_transpose(
            gpuarr_from_host(ctx, t->values, dtype, 2, (const int64_t[]){h->columns, h->rows}));
        return;
    }
    gpuarr_sparse *listed = gpuarr_sparse_from_triplets(
        h->rows, h->columns, gpuarr_from_host(ctx, t->rows, GPUARR_I64, 1, &t->count),
        gpuarr_from_host(ctx, t->columns, GPUARR_I64, 1, &t->count),
        gpuarr_from_host(ctx, t->values, dtype, 1, &t->count));
    if (h->format == COORDINATE) {
        *sparse = listed;
    } else {
        *dense = gpuarr_sparse_to_dense(listed);
        gpuarr_sparse_free(listed);
    }
}

/* Sets one of the two, which start as NULL, unless it fails. */
static gpuarr_status load(gpuarr_context *ctx, gpuarr_mtx_text *text, gpuarr_sparse **sparse,
                          gpuarr **dense)
{
    header h;
    GPUARR_TRY(read_header(text, &h));
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return gpuarr_blame(text->subject);
    triplets t = {0};
    gpuarr_status status = read_entries(text, &h, &t);
    if (status == GPUARR_OK) {
        assemble(ctx, &h, &t, sparse, dense);
        if (!*sparse && !*dense)
            status = gpuarr_rename_error(text->subject);
    }
    gpuarr_scope_end(scope, *dense);
    free(t.rows);
    free(t.columns);
    free(t.values);
    return status;
}

gpuarr_status gpuarr_load_mtx_as_stored(gpuarr_context *ctx, const char *path,
                                        gpuarr_sparse **sparse, gpuarr **dense)
{
    if (!ctx)
        return gpuarr_pass_error("load_mtx");
    if (!sparse || !dense)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "load_mtx: a place for a result is NULL");
    gpuarr_sparse *matrix = NULL;
    gpuarr *array = NULL;
    gpuarr_mtx_text text;
    gpuarr_status status = gpuarr_mtx_open(&text, path);
    if (status == GPUARR_OK)
        status = load(ctx, &text, &matrix, &array);
    gpuarr_mtx_close(&text);
    GPUARR_TRY(status);
    *sparse = matrix;
    *dense = array;
    return GPUARR_OK;
}

gpuarr_sparse *gpuarr_load_mtx(gpuarr_context *ctx, const char *path)
{
    gpuarr_sparse *sparse = NULL;
    gpuarr *dense = NULL;
    if (gpuarr_load_mtx_as_stored(ctx, path, &sparse, &dense) != GPUARR_OK || sparse)
        return sparse;
    sparse = gpuarr_sparse_from_dense(dense);
    gpuarr_free(dense);
    if (!sparse)
        gpuarr_rename_error("load_mtx");
    return sparse;
}
