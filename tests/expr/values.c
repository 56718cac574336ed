/* What expressions mean. Each expected value is what NumPy gives for the same text. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "suite.h"

typedef struct example {
    const char *text;
    const char *value; /* the type, the shape, and the elements to six digits */
} example;

static const example literals[] = {
    {"42", "int64[] 42"},
    {"1_000_000", "int64[] 1000000"},
    {"0x1F + 0o17 + 0b101", "int64[] 51"},
    {"0X_ff", "int64[] 255"},
    {"000", "int64[] 0"},
    {"1.5", "float64[] 1.5"},
    {".5 + 5.", "float64[] 5.5"},
    {"1e3", "float64[] 1000"},
    {"1_0.2_5E-1", "float64[] 1.025"},
    {"01.5", "float64[] 1.5"},
    {"1e999", "float64[] inf"},
    {"True", "bool[] 1"},
    {"9007199254740993", "int64[] 9007199254740993"},
    {"-9223372036854775808", "int64[] -9223372036854775808"},
    {"pi", "float64[] 3.14159"},
    {"e", "float64[] 2.71828"},
    {"-inf", "float64[] -inf"},
    {"nan", "float64[] nan"},
    {" 1 +\t2  # three", "int64[] 3"},
    {"(1 +\r\n 2)", "int64[] 3"},
    {"1 + \\\n 2", "int64[] 3"},
    {"[]", "float64[0]"},
    {"[[], []]", "float64[2,0]"},
    {"[1, 2,]", "int64[2] 1 2"},
    {"[True, False]", "bool[2] 1 0"},
    {"[True, 2]", "int64[2] 1 2"},
    {"[1, 2.5]", "float64[2] 1 2.5"},
    {"[[1, 2], (3, 4)]", "int64[2,2] 1 2 3 4"},
    {"(1,)", "int64[1] 1"},
    {"()", "float64[0]"},
    {"[-1, 2*3]", "int64[2] -1 6"},
    {"[min(i), max(i)]", "int32[2] -3 7"},
    {"[i, v]", "float64[2,3] 7 -3 2 0.5 -1 2"},
    {"[a[0], [7, 8, 9]]", "float64[2,3] 1 2 3 7 8 9"},
};

static const example operators[] = {
    {"2 + 3*4", "int64[] 14"},
    {"(2 + 3) * 4", "int64[] 20"},
    {"10 - 3 - 2", "int64[] 5"},
    {"8 / 4 / 2", "float64[] 1"},
    {"2**3**2", "int64[] 512"},
    {"-2**2", "int64[] -4"},
    {"2**-1", "float64[] 0.5"},
    {"2**-1**2", "float64[] 0.5"},
    {"- - + 3", "int64[] 3"},
    {"2 * 3 % 4", "int64[] 2"},
    {"1 + 2 << 3", "int64[] 24"},
    {"1 << 4 & 16", "int64[] 16"},
    {"6 ^ 3 & 1", "int64[] 7"},
    {"1 | 3 ^ 1", "int64[] 3"},
    {"1 | 2 == 3", "bool[] 1"},
    {"~5 + 1", "int64[] -5"},
    {"-7 // 2", "int64[] -4"},
    {"7 // -2", "int64[] -4"},
    {"-7 % 3", "int64[] 2"},
    {"7 % -3", "int64[] -2"},
    {"-7 >> 1", "int64[] -4"},
    {"-1 >> 1000", "int64[] -1"},
    {"0 << 1000", "int64[] 0"},
    {"7.5 // 2", "float64[] 3"},
    {"True + True", "int64[] 2"},
    {"True & False", "bool[] 0"},
    {"True / 2", "float64[] 0.5"},
    {"1 < 2.5", "bool[] 1"},
    {"2**63 - 1", "int64[] 9223372036854775807"},
    {"10**30 // 10**20", "int64[] 10000000000"},
    {"0**0", "int64[] 1"},
    {"(-1)**10**30", "int64[] 1"},
    {"a / 2**64",
     "float32[2,3] 5.42101e-20 1.0842e-19 1.6263e-19 2.1684e-19 2.71051e-19 3.25261e-19"},
    {"a * 0.5", "float32[2,3] 0.5 1 1.5 2 2.5 3"},
    {"a * sqrt(4)", "float64[2,3] 2 4 6 8 10 12"},
    {"a * add(1, 1)", "float64[2,3] 2 4 6 8 10 12"},
    {"i + 1", "int32[3] 8 -2 3"},
    {"i / 2", "float64[3] 3.5 -1.5 1"},
    {"i // 2", "int32[3] 3 -2 1"},
    {"i % 4", "int32[3] 3 1 2"},
    {"i ** 2", "int32[3] 49 9 4"},
    {"-i", "int32[3] -7 3 -2"},
    {"+i", "int32[3] 7 -3 2"},
    {"~i", "int32[3] -8 2 -3"},
    {"i & 6", "int32[3] 6 4 2"},
    {"i | 8", "int32[3] 15 -3 10"},
    {"i ^ 1", "int32[3] 6 -4 3"},
    {"~m", "bool[3] 0 1 0"},
    {"i == 2", "bool[3] 0 0 1"},
    {"i != 2", "bool[3] 1 1 0"},
    {"i < 2", "bool[3] 0 1 0"},
    {"i <= 2", "bool[3] 0 1 1"},
    {"i > 2", "bool[3] 1 0 0"},
    {"i >= 2", "bool[3] 1 0 1"},
    {"(i > 0) & (v < 1)", "bool[3] 1 0 0"},
    {"a @ v", "float64[2] 4.5 9"},
    {"2 * a @ v + 1", "float64[2] 10 19"},
    {"a * [1, 0, 2]", "float64[2,3] 1 0 6 4 0 12"},
    {"(1, 0, 2) * i", "int64[3] 7 0 4"},
    {"(a*a + a) / v", "float64[2,3] 4 -6 6 40 -30 21"},
};

static const example functions[] = {
    {"add(i, v)", "float64[3] 7.5 -4 4"},
    {"subtract(i, v)", "float64[3] 6.5 -2 0"},
    {"multiply(i, v)", "float64[3] 3.5 3 4"},
    {"divide(i, v)", "float64[3] 14 3 1"},
    {"true_divide(i, 2)", "float64[3] 3.5 -1.5 1"},
    {"floor_divide(i, 2)", "int32[3] 3 -2 1"},
    {"square(i)", "int32[3] 49 9 4"},
    {"sign(v)", "float64[3] 1 -1 1"},
    {"floor(v * 1.5)", "float64[3] 0 -2 3"},
    {"ceil(v * 1.5)", "float64[3] 1 -1 3"},
    {"trunc(v * 1.5)", "float64[3] 0 -1 3"},
    {"rint(v * 2.5)", "float64[3] 1 -2 5"},
    {"floor(i)", "int32[3] 7 -3 2"},
    {"clip(i, 0, 3)", "int32[3] 3 0 2"},
    {"clip(v, max=1)", "float64[3] 0.5 -1 1"},
    {"clip(v, a_min=0, a_max=1)", "float64[3] 0.5 0 1"},
    {"clip(uint8([1, 200]), -1, None)", "uint8[2] 1 200"},
    {"clip(uint8([9]), int8([1]), float16([2]))", "float16[1] 2"},
    {"i.clip(0)", "int32[3] 7 0 2"},
    {"isnan(v / 0 * 0)", "bool[3] 1 1 1"},
    {"isinf(1 / (v + 1))", "bool[3] 0 1 0"},
    {"isfinite(i)", "bool[3] 1 1 1"},
    {"logical_and(v + 1, i)", "bool[3] 1 0 1"},
    {"logical_or(v + 1, 0)", "bool[3] 1 0 1"},
    {"logical_xor(v + 1, i)", "bool[3] 0 1 0"},
    {"logical_not(v + 1)", "bool[3] 0 1 0"},
    {"i << 2", "int32[3] 28 -12 8"},
    {"i >> 1", "int32[3] 3 -2 1"},
    {"left_shift(1, i)", "int32[3] 128 0 4"},
    {"right_shift(i, 40)", "int32[3] 0 -1 0"},
    {"cbrt(v)", "float64[3] 0.793701 -1 1.25992"},
    {"exp2(v)", "float64[3] 1.41421 0.5 4"},
    {"expm1(v)", "float64[3] 0.648721 -0.632121 6.38906"},
    {"log2(v + 2)", "float64[3] 1.32193 0 2"},
    {"log10(v + 2)", "float64[3] 0.39794 0 0.60206"},
    {"log1p(v)", "float64[3] 0.405465 -inf 1.09861"},
    {"arcsin(v / 2)", "float64[3] 0.25268 -0.523599 1.5708"},
    {"acos(v / 2)", "float64[3] 1.31812 2.0944 0"},
    {"arctan(v)", "float64[3] 0.463648 -0.785398 1.10715"},
    {"arctan2(v, i)", "float64[3] 0.0713075 -2.81984 0.785398"},
    {"hypot(v, i)", "float64[3] 7.01783 3.16228 2.82843"},
    {"sinh(v)", "float64[3] 0.521095 -1.1752 3.62686"},
    {"cosh(v)", "float64[3] 1.12763 1.54308 3.7622"},
    {"arcsinh(v)", "float64[3] 0.481212 -0.881374 1.44364"},
    {"acosh(v + 2)", "float64[3] 1.5668 0 2.06344"},
    {"arctanh(v / 4)", "float64[3] 0.125657 -0.255413 0.549306"},
    {"fma(v, v, i)", "float64[3] 7.25 -2 6"},
    {"erf(v)", "float64[3] 0.5205 -0.842701 0.995322"},
    {"remainder(i, 4)", "int32[3] 3 1 2"},
    {"mod(i, -4)", "int32[3] -1 -3 -2"},
    {"divmod(i, 4)[0]", "int32[3] 1 -1 0"},
    {"divmod(i, 4)[-1]", "int32[3] 3 1 2"},
    {"power(i, 2)", "int32[3] 49 9 4"},
    {"pow(v, 3)", "float64[3] 0.125 -1 8"},
    {"positive(v)", "float64[3] 0.5 -1 2"},
    {"negative(v)", "float64[3] -0.5 1 -2"},
    {"absolute(i)", "int32[3] 7 3 2"},
    {"abs(v)", "float64[3] 0.5 1 2"},
    {"minimum(i, v)", "float64[3] 0.5 -3 2"},
    {"maximum(i, 0)", "int32[3] 7 0 2"},
    {"equal(i, v)", "bool[3] 0 0 1"},
    {"not_equal(i, v)", "bool[3] 1 1 0"},
    {"less(i, v)", "bool[3] 0 1 0"},
    {"less_equal(i, v)", "bool[3] 0 1 1"},
    {"greater(i, v)", "bool[3] 1 0 0"},
    {"greater_equal(i, v)", "bool[3] 1 0 1"},
    {"bitwise_and(i, 6)", "int32[3] 6 4 2"},
    {"bitwise_or(i, 6)", "int32[3] 7 -1 6"},
    {"bitwise_xor(i, 6)", "int32[3] 1 -5 4"},
    {"invert(i)", "int32[3] -8 2 -3"},
    {"bitwise_invert(m)", "bool[3] 0 1 0"},
    {"bitwise_not(i)", "int32[3] -8 2 -3"},
    {"sqrt(v)", "float64[3] 0.707107 nan 1.41421"},
    {"exp(v)", "float64[3] 1.64872 0.367879 7.38906"},
    {"log(v)", "float64[3] -0.693147 nan 0.693147"},
    {"sin(v)", "float64[3] 0.479426 -0.841471 0.909297"},
    {"cos(v)", "float64[3] 0.877583 0.540302 -0.416147"},
    {"tan(v)", "float64[3] 0.546302 -1.55741 -2.18504"},
    {"tanh(v)", "float64[3] 0.462117 -0.761594 0.964028"},
    {"sigmoid(v)", "float64[3] 0.622459 0.268941 0.880797"},
    {"relu(v)", "float64[3] 0.5 0 2"},
    {"where(m, v, 9)", "float64[3] 0.5 9 2"},
    {"where(True, 1, 2.5)", "float64[] 1"},
    {"astype(v, int32)", "int32[3] 0 -1 2"},
    {"astype(i, 'float32')", "float32[3] 7 -3 2"},
    {"astype(v, bool)", "bool[3] 1 1 1"},
    {"astype(i, float)", "float64[3] 7 -3 2"},
    {"astype(i, a.dtype)", "float32[3] 7 -3 2"},
    {"float32(0.5) * i", "float64[3] 3.5 -1.5 1"},
    {"int32([1, 2])", "int32[2] 1 2"},
    {"a * float(max(v))", "float32[2,3] 2 4 6 8 10 12"},
    {"i * int(2.9)", "int32[3] 14 -6 4"},
    {"matmul(a, a.T)", "float32[2,2] 14 32 32 77"},
    {"dot(v, i)", "float64[] 10.5"},
    {"sum(a)", "float32[] 21"},
    {"sum(a, 0)", "float32[3] 5 7 9"},
    {"sum(a, axis=-1)", "float32[2] 6 15"},
    {"sum(a, axis=(0, 1), keepdims=True)", "float32[1,1] 21"},
    {"sum(a, axis=())", "float32[2,3] 1 2 3 4 5 6"},
    {"sum(a, None)", "float32[] 21"},
    {"sum(keepdims=True, a=i)", "int64[1] 6"},
    {"sum(i, dtype=int32)", "int32[] 6"},
    {"sum(v, 0, int64)", "int64[] 1"},
    {"sum(3)", "int64[] 3"},
    {"sum([])", "float64[] 0"},
    {"prod(a, axis=1)", "float32[2] 6 120"},
    {"mean(i)", "float64[] 2"},
    {"mean(i, dtype=float32)", "float32[] 2"},
    {"var(v)", "float64[] 1.5"},
    {"var(a, axis=1, ddof=1)", "float32[2] 1 1"},
    {"std(a, 0, float64, keepdims=True)", "float64[1,3] 1.5 1.5 1.5"},
    {"min(a, 1)", "float32[2] 1 4"},
    {"amin(v)", "float64[] -1"},
    {"max(a, 0)", "float32[3] 4 5 6"},
    {"amax(v)", "float64[] 2"},
    {"argmin(v)", "int64[] 1"},
    {"argmax(a, axis=1, keepdims=True)", "int64[2,1] 2 2"},
    {"argmax(a)", "int64[] 5"},
    {"reshape(a, (3, -1))", "float32[3,2] 1 2 3 4 5 6"},
    {"reshape(a, 6)", "float32[6] 1 2 3 4 5 6"},
    {"reshape(a, shape=[1, 6])", "float32[1,6] 1 2 3 4 5 6"},
    {"ravel(a.T)", "float32[6] 1 4 2 5 3 6"},
    {"transpose(a)", "float32[3,2] 1 4 2 5 3 6"},
    {"transpose(a, (0, 1))", "float32[2,3] 1 2 3 4 5 6"},
    {"permute_dims(a, (1, 0))", "float32[3,2] 1 4 2 5 3 6"},
    {"broadcast_to(i, (2, 3))", "int32[2,3] 7 -3 2 7 -3 2"},
    {"shape(a)", "int64[2] 2 3"},
    {"ndim(a)", "int64[] 2"},
    {"size(a)", "int64[] 6"},
    {"a / len(a)", "float32[2,3] 0.5 1 1.5 2 2.5 3"},
    {"zeros(1, result_type(uint8, int8, float16))", "float16[1] 0"},
    {"zeros(2, result_type(i))", "int32[2] 0 0"},
    {"array([1, 2], float32)", "float32[2] 1 2"},
    {"array([2**62 + 1])", "int64[1] 4611686018427387905"},
    {"asarray(i, dtype=int64)", "int64[3] 7 -3 2"},
    {"a * array(2.0)", "float64[2,3] 2 4 6 8 10 12"},
    {"zeros((1, 2))", "float64[1,2] 0 0"},
    {"ones(2, dtype=bool)", "bool[2] 1 1"},
    {"zeros(())", "float64[] 0"},
    {"full(2, 7)", "int64[2] 7 7"},
    {"full((2, 2), [1.5, 2])", "float64[2,2] 1.5 2 1.5 2"},
    {"full(2, 2.9, int32)", "int32[2] 2 2"},
    {"full(1, 2**62 + 1)", "int64[1] 4611686018427387905"},
    {"zeros_like(i)", "int32[3] 0 0 0"},
    {"ones_like(a, int64)", "int64[2,3] 1 1 1 1 1 1"},
    {"full_like(i, 2.5)", "int32[3] 2 2 2"},
    {"arange(3)", "int64[3] 0 1 2"},
    {"arange(2, 5)", "int64[3] 2 3 4"},
    {"arange(5, 0, -2)", "int64[3] 5 3 1"},
    {"arange(0, 1, 0.25)", "float64[4] 0 0.25 0.5 0.75"},
    {"arange(3, dtype=float32)", "float32[3] 0 1 2"},
    {"arange(stop=4, step=2)", "int64[2] 0 2"},
    {"arange(max(i) - 4)", "int64[3] 0 1 2"},
    {"a.T", "float32[3,2] 1 4 2 5 3 6"},
    {"a.T.T", "float32[2,3] 1 2 3 4 5 6"},
    {"a.shape", "int64[2] 2 3"},
    {"a.ndim + a.size", "int64[] 8"},
    {"a.sum(axis=0)", "float32[3] 5 7 9"},
    {"a.T.flatten()", "float32[6] 1 4 2 5 3 6"},
    {"a.reshape(3, 2)", "float32[3,2] 1 2 3 4 5 6"},
    {"a.reshape((3, 2))", "float32[3,2] 1 2 3 4 5 6"},
    {"a.transpose(1, 0)", "float32[3,2] 1 4 2 5 3 6"},
    {"v.astype(int64).max()", "int64[] 2"},
};

static const example subscripts[] = {
    {"a[1]", "float32[3] 4 5 6"},
    {"a[-1, -2]", "float32[] 5"},
    {"a[1][0]", "float32[] 4"},
    {"a[:, 1]", "float32[2] 2 5"},
    {"a[:]", "float32[2,3] 1 2 3 4 5 6"},
    {"a[::-1, ::2]", "float32[2,2] 4 6 1 3"},
    {"v[1:]", "float64[2] -1 2"},
    {"v[:-1]", "float64[2] 0.5 -1"},
    {"v[1::]", "float64[2] -1 2"},
    {"v[None:2:None]", "float64[2] 0.5 -1"},
    {"v[5:]", "float64[0]"},
    {"v[-2**70:2**70]", "float64[3] 0.5 -1 2"},
    {"v[::-2**63]", "float64[1] 2"},
    {"a[..., 0]", "float32[2] 1 4"},
    {"a[0, ...]", "float32[3] 1 2 3"},
    {"a[0, ..., 1]", "float32[] 2"},
    {"a[...]", "float32[2,3] 1 2 3 4 5 6"},
    {"a[()]", "float32[2,3] 1 2 3 4 5 6"},
    {"a[(1, 2)]", "float32[] 6"},
    {"a[1,]", "float32[3] 4 5 6"},
    {"v[None]", "float64[1,3] 0.5 -1 2"},
    {"v[:, newaxis]", "float64[3,1] 0.5 -1 2"},
    {"a[None, :, None, 1]", "float32[1,2,1] 2 5"},
    {"a[..., None]", "float32[2,3,1] 1 2 3 4 5 6"},
    {"a[:0, None]", "float32[0,1,3]"},
    {"v[argmax(v)]", "float64[] 2"},
    {"a[:, len(a) - 1]", "float32[2] 2 5"},
    {"a.T[2]", "float32[2] 3 6"},
    {"-v[0]**2", "float64[] -0.25"},
    {"a.shape[-1]", "int64[] 3"},
    {"a.shape[::-1]", "int64[2] 3 2"},
    {"(1, 2, 3, 4, 5)[1:4:2]", "int64[2] 2 4"},
    {"(1, 2, 3)[-9:9]", "int64[3] 1 2 3"},
    {"(1, 2, 3)[9:-9:-2]", "int64[2] 3 1"},
    {"(1, 2, 3)[2:1]", "float64[0]"},
    {"zeros(a.shape[1:])", "float64[3] 0 0 0"},
    {"[1, 2, 3][1:]", "int64[2] 2 3"},
};

/* Python has no such forms, or means something else by them. */
static const example extensions[] = {
    {"[2, 4] * 0.5", "float64[2] 1 2"},
    {"[1, 2] + [3, 4]", "int64[2] 4 6"},
    {"[[1, 2], [3, 4]][:, 0]", "int64[2] 1 3"},
    {"argmax(a, axis=(0, 1))", "int64[] 5"},
    {"i.abs()", "int32[3] 7 3 2"},
    {"\xef\xbb\xbf# a comment\r\n1 +\r\n2\r\n", "int64[] 3"},
};

gpuarr *evaluate(gpuarr_context *ctx, const char *text)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    gpuarr *a = gpuarr_from_host(ctx, (float[]){1, 2, 3, 4, 5, 6}, GPUARR_F32, SHAPE(2, 3));
    gpuarr *v = gpuarr_from_host(ctx, (double[]){0.5, -1, 2}, GPUARR_F64, SHAPE(3));
    gpuarr *i = gpuarr_from_host(ctx, (int32_t[]){7, -3, 2}, GPUARR_I32, SHAPE(3));
    gpuarr *m = gpuarr_from_host(ctx, (uint8_t[]){1, 0, 1}, GPUARR_BOOL, SHAPE(3));
    return gpuarr_scope_end(scope, GPUARR_EXPR(ctx, text, a, v, i, m));
}

static void print_elements(FILE *out, const gpuarr *a)
{
    const bool real = gpuarr_dtype_of(a) == GPUARR_F32 || gpuarr_dtype_of(a) == GPUARR_F64;
    gpuarr *wide = gpuarr_astype(a, real ? GPUARR_F64 : GPUARR_I64);
    union {
        double real;
        int64_t integer;
    } elements[16];
    assert_ok(gpuarr_to_host(wide, elements, sizeof elements));
    for (int k = 0; k < gpuarr_size(a); k++) {
        if (real)
            fprintf(out, " %.6g", isnan(elements[k].real) ? NAN : elements[k].real);
        else
            fprintf(out, " %" PRId64, elements[k].integer);
    }
    gpuarr_free(wide);
}

void assert_value(const char *text, const gpuarr *a, const char *expected)
{
    ck_assert_msg(a, "%.80s: %s", text, gpuarr_last_error());
    char found[512] = "";
    FILE *out = fmemopen(found, sizeof found, "w");
    fprintf(out, "%s[", gpuarr_dtype_name(gpuarr_dtype_of(a)));
    for (int axis = 0; axis < gpuarr_ndim(a); axis++)
        fprintf(out, "%s%" PRId64, axis ? "," : "", gpuarr_shape(a)[axis]);
    fputc(']', out);
    print_elements(out, a);
    fclose(out);
    ck_assert_msg(strcmp(found, expected) == 0, "%.80s is %s, not %s", text, found, expected);
}

static const struct {
    const example *examples;
    int count;
} tables[] = {
    {literals, COUNT_OF(literals)},     {operators, COUNT_OF(operators)},
    {functions, COUNT_OF(functions)},   {subscripts, COUNT_OF(subscripts)},
    {extensions, COUNT_OF(extensions)},
};

START_TEST(examples_have_their_values)
{
    gpuarr_context *ctx = test_own(test_context(TEST_HOST));
    for (int k = 0; k < tables[_i].count; k++) {
        const example *e = &tables[_i].examples[k];
        assert_value(e->text, evaluate(ctx, e->text), e->value);
    }
    ck_assert_str_eq(gpuarr_last_error(), "");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("expr");
    TCase *values = test_scoped_case(suite, "values");
    tcase_add_loop_test(values, examples_have_their_values, 0, COUNT_OF(tables));
    add_error_tests(suite);
    add_call_tests(suite);
    return suite;
}
