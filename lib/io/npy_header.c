/* Reading and writing the dictionary at the head of an .npy file. */
#include "io/npy_header.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/parse.h"
#include "ir/dtype.h"
#include "ir/layout.h"

enum {
    HOST_ORDER = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<',
    MOST_QUOTED = 40
};

static const char kind_letters[] = {
    [GPUARR_KIND_BOOL] = 'b',  [GPUARR_KIND_UNSIGNED] = 'u', [GPUARR_KIND_SIGNED] = 'i',
    [GPUARR_KIND_FLOAT] = 'f', [GPUARR_KIND_COMPLEX] = 'c',
};

/* NumPy's types that have no row in gpuarr_dtypes, by how their codes begin. */
static const struct {
    const char *code, *name;
} other_types[] = {
    {"O", "object (pickled)"}, {"U", "str"},           {"S", "bytes"},        {"V", "void"},
    {"M8", "datetime64"},      {"m8", "timedelta64"},  {"f12", "longdouble"}, {"f16", "longdouble"},
    {"c24", "clongdouble"},    {"c32", "clongdouble"},
};

typedef struct scanner {
    const char *subject;
    const char *start, *next;
} scanner;

static void skip_spaces(scanner *in)
{
    in->next += strspn(in->next, " \t\r\n");
}

static bool accept(scanner *in, const char *word)
{
    skip_spaces(in);
    const bool found = strncmp(in->next, word, strlen(word)) == 0;
    in->next += found ? strlen(word) : 0;
    return found;
}

static gpuarr_status expected(const scanner *in, const char *what)
{
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT,
                       "%s: the header is damaged: expected %s at its character %td", in->subject,
                       what, in->next - in->start + 1);
}

/* Takes only short strings of printable ASCII, so a message can quote them. */
static gpuarr_status read_string(scanner *in, gpuarr_token *string)
{
    accept(in, "u"); /* Python 2 */
    const char quote = *in->next;
    if (quote != '\'' && quote != '"')
        return expected(in, "a string");
    const char *text = ++in->next;
    while (*in->next != quote && *in->next >= ' ' && *in->next <= '~' &&
           in->next - text < MOST_QUOTED)
        in->next++;
    if (*in->next != quote)
        return expected(in, "a closing quote");
    *string = (gpuarr_token){(int)(in->next++ - text), text};
    return GPUARR_OK;
}

/* The row of gpuarr_dtypes for a code such as f4, or -1. */
static int find_type(gpuarr_token code)
{
    for (int type = 0; type < GPUARR_DTYPE_COUNT; type++) {
        char own[16];
        snprintf(own, sizeof own, "%c%d", kind_letters[gpuarr_dtypes[type].kind],
                 gpuarr_dtypes[type].size);
        if (gpuarr_token_spells(code, own) || gpuarr_token_spells(code, gpuarr_dtypes[type].name))
            return type;
    }
    return gpuarr_token_spells(code, "?") ? GPUARR_BOOL : -1;
}

static const char *other_type_name(gpuarr_token code)
{
    for (int i = 0; i < GPUARR_COUNT_OF(other_types); i++)
        if (strncmp(code.text, other_types[i].code, strlen(other_types[i].code)) == 0)
            return other_types[i].name;
    return "unknown";
}

static gpuarr_status unsupported(const scanner *in, const char *name, gpuarr_token descr)
{
    return GPUARR_FAIL(
        GPUARR_ERROR_TYPE,
        "%s: unsupported type '%.*s', %s; gpuarr has bool, integers of 8 to 64 bits, "
        "float16 to float64, complex64 and complex128",
        in->subject, descr.length, descr.text, name);
}

static gpuarr_status read_descr(scanner *in, gpuarr_npy_header *header)
{
    if (accept(in, "["))
        return unsupported(in, "structured", gpuarr_token_of("[...]"));
    gpuarr_token descr;
    GPUARR_TRY(read_string(in, &descr));

    const char order = *descr.text;
    const bool has_order = strchr("<>|=", order) != NULL;
    const gpuarr_token code = {descr.length - has_order, descr.text + has_order};
    const int type = find_type(code);
    if (type < 0)
        return unsupported(in, other_type_name(code), descr);
    header->dtype = (gpuarr_dtype)type;
    header->swapped = (order == '<' || order == '>') && order != HOST_ORDER;
    return GPUARR_OK;
}

static gpuarr_status read_order(scanner *in, gpuarr_npy_header *header)
{
    header->fortran_order = accept(in, "True");
    return header->fortran_order || accept(in, "False") ? GPUARR_OK : expected(in, "True or False");
}

static gpuarr_status read_extent(scanner *in, int64_t *extent)
{
    const size_t digits = strspn(in->next, "0123456789");
    if (digits == 0)
        return expected(in, "an extent of 0 or more");
    *extent = 0;
    for (size_t i = 0; i < digits; i++)
        if (__builtin_mul_overflow(*extent, 10, extent) ||
            __builtin_add_overflow(*extent, *in->next++ - '0', extent))
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: an extent of the shape overflows 63 bits",
                               in->subject);
    accept(in, "L"); /* Python 2 */
    return GPUARR_OK;
}

static gpuarr_status read_shape(scanner *in, gpuarr_npy_header *header)
{
    if (!accept(in, "("))
        return expected(in, "a tuple");
    for (header->rank = 0; !accept(in, ")");) {
        if (header->rank == GPUARR_MAX_DIMS)
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: the array has more than %d dimensions",
                               in->subject, GPUARR_MAX_DIMS);
        GPUARR_TRY(read_extent(in, &header->shape[header->rank++]));
        if (!accept(in, ",") && *in->next != ')')
            return expected(in, "',' or ')'");
    }
    return GPUARR_OK;
}

static const struct {
    const char *name;
    gpuarr_status (*read)(scanner *in, gpuarr_npy_header *header);
} keys[] = {{"descr", read_descr}, {"fortran_order", read_order}, {"shape", read_shape}};

static gpuarr_status read_entry(scanner *in, gpuarr_npy_header *header, bool *seen)
{
    gpuarr_token name;
    GPUARR_TRY(read_string(in, &name));
    if (!accept(in, ":"))
        return expected(in, "':'");
    for (int key = 0; key < GPUARR_COUNT_OF(keys); key++) {
        if (gpuarr_token_spells(name, keys[key].name)) {
            seen[key] = true;
            return keys[key].read(in, header);
        }
    }
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: the header has the unknown key '%.*s'",
                       in->subject, name.length, name.text);
}

gpuarr_status gpuarr_npy_header_parse(const char *subject, const char *text,
                                      gpuarr_npy_header *header)
{
    scanner in = {subject, text, text};
    bool seen[GPUARR_COUNT_OF(keys)] = {false};
    *header = (gpuarr_npy_header){0};
    if (!accept(&in, "{"))
        return expected(&in, "'{'");
    while (!accept(&in, "}")) {
        GPUARR_TRY(read_entry(&in, header, seen));
        if (!accept(&in, ",") && *in.next != '}')
            return expected(&in, "',' or '}'");
    }
    skip_spaces(&in);
    if (*in.next)
        return expected(&in, "only padding");

    for (int key = 0; key < GPUARR_COUNT_OF(keys); key++)
        if (!seen[key])
            return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: the header lacks the key '%s'", subject,
                               keys[key].name);
    return gpuarr_check_shape(subject, header->dtype, header->rank, header->shape);
}

void gpuarr_npy_header_put(gpuarr_text *text, gpuarr_dtype dtype, int rank, const int64_t *shape)
{
    const gpuarr_dtype_info *type = &gpuarr_dtypes[dtype];
    gpuarr_text_printf(text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                       type->size == 1 ? '|' : HOST_ORDER, kind_letters[type->kind], type->size,
                       gpuarr_shape_text(rank, shape).text);
}
