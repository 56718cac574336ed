/* What a decomposition gives, what it costs, and the words for what it cannot take. */
#include "ir/decomposition.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/arith.h"
#include "base/error.h"
#include "ir/layout.h"

enum {
    PART_ALIGNMENT = 32 /* elements */
};

#define MATRIX(rows, columns) ((gpuarr_part){.rank = 2, .shape = {rows, columns}})
#define VALUES(count) ((gpuarr_part){.rank = 1, .shape = {count}, .is_real = true})

static gpuarr_parts list_parts(const gpuarr_decomposition *request)
{
    const int64_t m = request->rows, n = request->columns, k = gpuarr_least(m, n);
    const gpuarr_part number = {0}, real_number = {.is_real = true};
    switch (request->method) {
    case GPUARR_METHOD_SVD:
        return (gpuarr_parts){3, .of = {MATRIX(m, k), VALUES(k), MATRIX(k, n)}};
    case GPUARR_METHOD_SVDVALS:
    case GPUARR_METHOD_EIGVALSH:
        return (gpuarr_parts){1, .of = {VALUES(k)}};
    case GPUARR_METHOD_SOLVE:
    case GPUARR_METHOD_INVERSE:
        return (gpuarr_parts){1, .of = {MATRIX(n, request->sides)}};
    case GPUARR_METHOD_CHOLESKY:
        return (gpuarr_parts){1, .of = {MATRIX(n, n)}};
    case GPUARR_METHOD_DET:
        return (gpuarr_parts){1, .of = {number}};
    case GPUARR_METHOD_SLOGDET:
        return (gpuarr_parts){2, .of = {number, real_number}};
    case GPUARR_METHOD_QR:
        return (gpuarr_parts){2, .of = {MATRIX(m, k), MATRIX(k, n)}};
    case GPUARR_METHOD_EIGH:
        return (gpuarr_parts){2, .of = {VALUES(n), MATRIX(n, n)}};
    default:
        return (gpuarr_parts){3, .of = {MATRIX(n, request->sides), real_number, VALUES(k)}};
    }
}

gpuarr_parts gpuarr_parts_of(const gpuarr_decomposition *request)
{
    gpuarr_parts parts = list_parts(request);
    for (int i = 0; i < parts.count; i++) {
        gpuarr_part *part = &parts.of[i];
        part->offset = gpuarr_round_up(parts.size, PART_ALIGNMENT);
        parts.size = part->offset + request->count * gpuarr_shape_size(part->rank, part->shape);
    }
    return parts;
}

double gpuarr_decomposition_effort(const gpuarr_decomposition *request)
{
    /* LAPACK's times for square matrices, against that of an LU factorisation. */
    static const double weights[] = {
        [GPUARR_METHOD_SVD] = 30,     [GPUARR_METHOD_SVDVALS] = 15,   [GPUARR_METHOD_SOLVE] = 1,
        [GPUARR_METHOD_INVERSE] = 1,  [GPUARR_METHOD_CHOLESKY] = 0.5, [GPUARR_METHOD_DET] = 1,
        [GPUARR_METHOD_SLOGDET] = 1,  [GPUARR_METHOD_QR] = 4,         [GPUARR_METHOD_EIGH] = 12,
        [GPUARR_METHOD_EIGVALSH] = 6, [GPUARR_METHOD_LSTSQ] = 15,
    };
    /* Small matrices run far below full speed, as if they had so many more columns. */
    const double overhead = 100;
    const double m = (double)request->rows, n = (double)request->columns;
    const double k = m < n ? m : n, count = (double)request->count;
    const double factoring = weights[request->method] * (count * k + (count - 1) * overhead);
    return m * n * (factoring + 3 * count * (double)(request->sides - 1));
}

typedef struct subject {
    char text[48];
} subject;

/* `number` is -1 if it is not known. */
static subject name_matrix(const gpuarr_decomposition *request, int64_t number)
{
    subject name = {"the matrix"};
    if (request->count > 1 && number < 0)
        name = (subject){"a matrix of the batch"};
    else if (request->count > 1)
        snprintf(name.text, sizeof name.text, "matrix %" PRId64 " of the batch", number);
    return name;
}

static gpuarr_status explain_element(const gpuarr_decomposition *request, int64_t place)
{
    if (place < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s is not finite: it has NaN or infinity",
                           request->operation, name_matrix(request, -1).text);
    const int64_t line = place / request->columns;
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                       "%s: %s is not finite: it has NaN or infinity at row %" PRId64
                       ", column %" PRId64,
                       request->operation, name_matrix(request, line / request->rows).text,
                       line % request->rows, place % request->columns);
}

static gpuarr_status explain_breakdown(const gpuarr_decomposition *request, int64_t place)
{
    const subject name = name_matrix(request, place < 0 ? -1 : place / request->rows);
    const bool is_cholesky = request->method == GPUARR_METHOD_CHOLESKY;
    if (!is_cholesky && request->method != GPUARR_METHOD_SOLVE &&
        request->method != GPUARR_METHOD_INVERSE)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: the iteration for %s does not converge",
                           request->operation, name.text);
    char detail[96] = "";
    if (place >= 0 && is_cholesky)
        snprintf(detail, sizeof detail, ": its leading minor of order %" PRId64 " is not positive",
                 place % request->rows + 1);
    else if (place >= 0)
        snprintf(detail, sizeof detail, " in %s: elimination leaves no pivot in column %" PRId64,
                 gpuarr_dtypes[request->dtype].name, place % request->rows);
    return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: %s is %s%s", request->operation, name.text,
                       is_cholesky ? "not positive definite" : "singular", detail);
}

/* -1 if it is too far to tell. */
static int64_t place_of(uint32_t mark)
{
    return mark > 1 ? (int64_t)(UINT32_MAX - mark) : -1;
}

gpuarr_status gpuarr_explain_flaws(const gpuarr_decomposition *request, const gpuarr_flaws *flaws)
{
    const uint32_t *marks = flaws->marks;
    if (marks[GPUARR_FLAW_MATRIX])
        return explain_element(request, place_of(marks[GPUARR_FLAW_MATRIX]));
    if (marks[GPUARR_FLAW_SIDES])
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "%s: the right-hand side for %s is not finite: it has NaN or infinity",
                           request->operation,
                           name_matrix(request, place_of(marks[GPUARR_FLAW_SIDES])).text);
    return explain_breakdown(request, place_of(marks[GPUARR_FLAW_BREAKDOWN]));
}
