/* The words of ir/ops.def in C, for the instruction set that this file is compiled with. A form
 * becomes a function of single elements, which the compiler vectorises; or, for VIA, of vectors. */
#ifndef GPUARR_HOST_FORMS_H
#define GPUARR_HOST_FORMS_H

#include "config.h"

#include <string.h>
#include <tgmath.h>

#include "host/macros.h"

/* One form serves every width and sign, so C widens its operands, and some tests are idle. */
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wtype-limits"

#if defined(HAVE_SLEEF) && (defined(__x86_64__) || defined(__aarch64__))
#include <sleef.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define SLEEF_float(f, ulp) Sleef_##f##f16_##ulp##avx512f
#define SLEEF_double(f, ulp) Sleef_##f##d8_##ulp##avx512f
#elif defined(__AVX2__) && defined(__FMA__)
#define VECTOR_BYTES 32
#define SLEEF_float(f, ulp) Sleef_##f##f8_##ulp##avx2
#define SLEEF_double(f, ulp) Sleef_##f##d4_##ulp##avx2
#else
#define VECTOR_BYTES 16
#define SLEEF_float(f, ulp) Sleef_##f##f4_##ulp
#define SLEEF_double(f, ulp) Sleef_##f##d2_##ulp
#endif

#define VECTOR_OF(element) element __attribute__((vector_size(VECTOR_BYTES)))
#define MATH(f, ulp) JOIN(SLEEF_, PART)(f, ulp)
#define PICK(test, x, y) ((T)(((test) & (__typeof__(test))(x)) | (~(test) & (__typeof__(test))(y))))
#define ANY_LANE(test) \
    (memcmp((__typeof__(test)[]){test}, (char[VECTOR_BYTES]){0}, VECTOR_BYTES) != 0)
#define RARELY(test, x, y) (ANY_LANE(test) ? PICK(test, x, y) : (T)(y))
#define BITS_OF(x) ((__typeof__((x) < 0))(x))
#define SIZE(x) ((T)(BITS_OF(x) & ~BITS_OF(-(T){0})))
#define SIGNED(x, like) ((T)(BITS_OF(SIZE(x)) | (BITS_OF(like) & BITS_OF(-(T){0}))))
#define ROOT MATH(sqrt, u05)
#define POWER DOUBLE(power_of_doubles, MATH(pow, u10))

/* SLEEF's pow overflows a little too early, so the C library has the last word on infinities. */
static inline VECTOR_OF(double) power_of_doubles(VECTOR_OF(double) x, VECTOR_OF(double) y)
{
    VECTOR_OF(double) power = SLEEF_double(pow, u10)(x, y);
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(double); lane++)
        if (isinf(power[lane]))
            power[lane] = pow(x[lane], y[lane]);
    return power;
}
#else
#define VECTOR_OF(element) element
#define MATH(name, ulp) DOUBLE((name), name##f)
#define PICK(test, x, y) ((test) ? (x) : (y))
#define ANY_LANE(test) (test)
#define RARELY PICK
#define SIZE fabs
#define SIGNED copysign
#define ROOT sqrt
#define POWER MATH(pow, u10)

/* glibc's cube root of a double can be over 3 ULP off. */
static inline double nearest_cbrt(double x)
{
    return (double)cbrtl(x);
}
#undef cbrt
#define cbrt nearest_cbrt
#endif

#define ALL(x) ((T)((T){0} + (PART)(x)))
#define TRUTH(test) ((uint8_t)(test))
#define ANY(test) (test)
#define EULER M_E
#define LN2 M_LN2
#define BITS ((int)(8 * sizeof(ELEMENT)))
#define FMOD(x, y) fmod(x, y)
#define PERIODIC(f, x) f(x)
#define IF(condition) ((condition) != 0)
#define WRAP(x, op, y) ((T)((1U * (UNSIGNED)(x)) op(UNSIGNED)(y)))
/* There are vectors for dividing floats, and with twice the bits no quotient rounds to another. */
#define FLOORED(x, y)                                   \
    (BITS <= 16   ? (T)floor((float)(x) / (float)(y))   \
     : BITS <= 32 ? (T)floor((double)(x) / (double)(y)) \
                  : (T)((x) / (y) - ((x) % (y) != 0 && ((x) ^ (y)) < 0)))
#define IS_MINUS_ONE(x) ((x) < 0 && (x) == ALL(-1))
#define PAIR(x, y) ((Z){x, y})
/* Right for any x that has a fraction, up to 2^22. */
#define NEAREST(x) (((x) + DOUBLE(0x1.8p52, 0x1.8p23F)) - DOUBLE(0x1.8p52, 0x1.8p23F))
#define DOUBLE(x, y) JOIN(DOUBLE_, PART)(x, y)
#define DOUBLE_float(x, y) y
#define DOUBLE_double(x, y) x

/* A form is a kind of loop, and a body. */
#define IS(...) LANEWISE, return __VA_ARGS__;
#define DO(...) LANEWISE, __VA_ARGS__
#define VIA(...) VECTORWISE, return __VA_ARGS__;
#define DO_VIA(...) VECTORWISE, __VA_ARGS__
#define OWN(function) BLOCKWISE, function
#define NONE REFUSED,

/* A name that has the same type twice expands to a first argument, which makes KEPT the second. */
#define ONLY(dtype, ...) SECOND_OF(JOIN(SAME_##dtype##_, DTYPE), DROPPED, ~)(__VA_ARGS__)
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define SECOND(first, second, ...) second
#define KEPT(...) __VA_ARGS__
#define DROPPED(...) NONE
#define SAME_I32_I32 ~, KEPT
#define SAME_I64_I64 ~, KEPT
#define SAME_U32_U32 ~, KEPT
#define SAME_U64_U64 ~, KEPT
#define SAME_F32_F32 ~, KEPT
#define SAME_F64_F64 ~, KEPT

typedef struct {
    float x, y;
} pair_of_float;

typedef struct {
    double x, y;
} pair_of_double;

/* The types of the first operand and of the result, by the type rule. */
#define FIRST(rule) IF_RULE(rule, CHOICE, uint8_t, ELEMENT)
#define RESULT(rule)             \
    IF_RULE(rule, TEST, uint8_t, \
            IF_RULE(rule, PAIR, PAIR_OF_PARTS, IF_RULE(rule, PART, PART, ELEMENT)))
#define PAIR_OF_PARTS TYPE_IF(sizeof(PART) == sizeof(double), pair_of_double, pair_of_float)
#define IF_RULE(rule, is, x, y) TYPE_IF((int)(rule) == (int)GPUARR_RULE_##is, x, y)
#define TYPE_IF(test, x, y) __typeof__(*__builtin_choose_expr(test, (x *)0, (y *)0))

#define UNUSED __attribute__((unused))

/* Under SIMD, GCC keeps a loop's structures in memory, and then cannot vectorise it. */
#ifdef __clang__
#define INDEPENDENT SIMD
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

/* The function `name`, a gpuarr_loop, and its entry in a table. */
#define DEFINE_LOOP(name, arity, rule, kind, ...) DEFINE_##kind(name, arity, rule, __VA_ARGS__)
#define LOOP_ENTRY(name, kind, ...) ENTRY_##kind(name)

#define DEFINE_REFUSED(...)
#define ENTRY_REFUSED(name) NULL

#define DEFINE_LANEWISE(name, arity, rule, ...)                                            \
    static inline RESULT(rule)                                                             \
        JOIN(name, _form)(FIRST(rule) a, ELEMENT b UNUSED, ELEMENT c UNUSED)               \
    {                                                                                      \
        typedef PART T UNUSED;                                                             \
        typedef PAIR_OF_PARTS Z UNUSED;                                                    \
        __VA_ARGS__                                                                        \
    }                                                                                      \
    static void name(int count, void *result, const void *a, const void *b, const void *c) \
    {                                                                                      \
        const FIRST(rule) *first = a;                                                      \
        const ELEMENT *second = (arity) > 1 ? b : a;                                       \
        const ELEMENT *third = (arity) > 2 ? c : second;                                   \
        RESULT(rule) *made = result;                                                       \
        INDEPENDENT for (int i = 0; i < count; i++) made[i] =                              \
            JOIN(name, _form)(first[i], second[i], third[i]);                              \
    }
#define ENTRY_LANEWISE(name) name

#define DEFINE_BLOCKWISE(name, arity, rule, function)                                          \
    static void name(int count, void *result, const void *a, const void *b, const void *c)     \
    {                                                                                          \
        for (int at = 0; at < count; at += GPUARR_BLOCK)                                       \
            function(count - at < GPUARR_BLOCK ? count - at : GPUARR_BLOCK,                    \
                     (ELEMENT *)result + at, (const ELEMENT *)a + at, (const ELEMENT *)b + at, \
                     (const ELEMENT *)c + at);                                                 \
    }
#define ENTRY_BLOCKWISE(name) name

/* The last elements go through a padded vector, so that no result depends on its position. The file
 * that has the element type defines TYPED(lanes), and how they are loaded and stored. */
#define DEFINE_VECTORWISE(name, arity, rule, ...)                                                 \
    INLINE TYPED(lanes) JOIN(name, _form)(TYPED(lanes) a, TYPED(lanes) b UNUSED)                  \
    {                                                                                             \
        typedef VECTOR_OF(PART) T UNUSED;                                                         \
        typedef TYPED(lanes) Z UNUSED;                                                            \
        __VA_ARGS__                                                                               \
    }                                                                                             \
    INLINE void JOIN(name, _step)(int at, int count, ELEMENT *result, const ELEMENT *first,       \
                                  const ELEMENT *second)                                          \
    {                                                                                             \
        const TYPED(lanes) a = TYPED(load)(first + at, count);                                    \
        TYPED(store)                                                                              \
        (result + at, JOIN(name, _form)(a, (arity) > 1 ? TYPED(load)(second + at, count) : a),    \
         count);                                                                                  \
    }                                                                                             \
    static void name(int count, void *result, const void *a, const void *b, const void *c UNUSED) \
    {                                                                                             \
        const int width = sizeof(TYPED(lanes)) / sizeof(ELEMENT);                                 \
        int at = 0;                                                                               \
        for (; at + width <= count; at += width)                                                  \
            JOIN(name, _step)(at, width, result, a, b);                                           \
        if (at < count)                                                                           \
            JOIN(name, _step)(at, count - at, result, a, b);                                      \
    }
#define ENTRY_VECTORWISE(name) name

#endif
