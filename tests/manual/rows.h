/* For the tables of doc/from-numpy.md: checks that a row's expression and its C agree. */
#include <gpuarr.h>
#include <string.h>

static gpuarr_context *ctx;
static gpuarr *a, *b, *v, *i;

static void set_operands(void)
{
    ctx = gpuarr_default_context();
    a = gpuarr_expr(ctx, "float32([[4, 1, 7], [2, 9, 3], [8, 6, 5]])", 0, NULL, NULL);
    b = gpuarr_expr(ctx, "float32([[3, 5, 2], [6, 1, 8], [4, 9, 7]])", 0, NULL, NULL);
    v = gpuarr_expr(ctx, "float32([2, -1, 3])", 0, NULL, NULL);
    i = gpuarr_expr(ctx, "array([2, 0, 2])", 0, NULL, NULL);
}

/* Returns whether they agree, or the build lacks the library that they need. */
static bool agrees(const char *expression, const gpuarr *result)
{
    set_operands();
    const gpuarr *expected = GPUARR_EXPR(ctx, expression, a, b, v, i);
    int64_t is_equal;
    if (gpuarr_item_int(gpuarr_array_equal(result, expected, false), &is_equal) != GPUARR_OK) {
        printf("%s: %s\n", expression, gpuarr_last_error());
        return strstr(gpuarr_last_error(), "built without") != NULL;
    }
    if (is_equal && gpuarr_dtype_of(result) == gpuarr_dtype_of(expected))
        return true;
    printf("%s: the C gives something else\n", expression);
    return false;
}

#define GIVES(expression, call) (set_operands(), failures += !agrees(expression, call))
#define WRITES(expression, call) GIVES(expression, (call) == GPUARR_OK ? a : NULL)
