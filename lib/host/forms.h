/* The words of ir/ops.def in C, for the instruction set that this file is compiled with. A form
 * becomes a function of single elements, which the compiler vectorises; or, for VIA, of vectors. */
#ifndef GPUARR_HOST_FORMS_H
#define GPUARR_HOST_FORMS_H

#include "config.h"

#include <string.h>
#include <tgmath.h>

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
#define MATH(f, ulp) JOIN(SLEEF_, ELEMENT)(f, ulp)
#define PICK(test, x, y) ((T)(((test) & (__typeof__(test))(x)) | (~(test) & (__typeof__(test))(y))))
#define ANY_LANE(test) \
    (memcmp((__typeof__(test)[]){test}, (char[VECTOR_BYTES]){0}, VECTOR_BYTES) != 0)
#define RARELY(test, x, y) (ANY_LANE(test) ? PICK(test, x, y) : (T)(y))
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
#define RARELY PICK
#define POWER MATH(pow, u10)
#endif

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

#define ALL(x) ((T)((T){0} + (ELEMENT)(x)))
#define TRUTH(test) ((uint8_t)(test))
#define ANY(test) (test)
#define SIZE(x) PICK((x) < 0, -(x), x)
#define EULER M_E
#define LN2 M_LN2
#define BITS ((int)(8 * sizeof(ELEMENT)))
#define FMOD(x, y) fmod(x, y)
#define PERIODIC(f, x) f(x)
#define IF(condition) ((condition) != 0)
#define WRAP(x, op, y) ((T)((UNSIGNED)(x)op(UNSIGNED)(y)))
#define DOUBLE(x, y) JOIN(DOUBLE_, ELEMENT)(x, y)
#define DOUBLE_float(x, y) y
#define DOUBLE_double(x, y) x

/* A form is a kind of loop, and a body. */
#define IS(...) LANEWISE, return __VA_ARGS__;
#define DO(...) LANEWISE, __VA_ARGS__
#define VIA(...) VECTORWISE, __VA_ARGS__
#define NONE REFUSED,

/* The types of the first operand and of the result, by the type rule. */
#define FIRST(rule) __typeof__(IF_RULE(rule, CHOICE, (uint8_t)0, (ELEMENT)0))
#define RESULT(rule) __typeof__(IF_RULE(rule, TEST, (uint8_t)0, (ELEMENT)0))
#define IF_RULE(rule, is, x, y) __builtin_choose_expr(GPUARR_RULE_##rule == GPUARR_RULE_##is, x, y)

#define UNUSED __attribute__((unused))
#define SIMD _Pragma("omp simd")

/* The function `name`, a gpuarr_loop, and its entry in a table. */
#define DEFINE_LOOP(name, arity, rule, kind, ...) DEFINE_##kind(name, arity, rule, __VA_ARGS__)
#define LOOP_ENTRY(name, kind, ...) ENTRY_##kind(name)

#define DEFINE_REFUSED(...)
#define ENTRY_REFUSED(name) NULL

#define DEFINE_LANEWISE(name, arity, rule, ...)                                              \
    static inline RESULT(rule)                                                               \
        JOIN(name, _form)(FIRST(rule) a, ELEMENT b UNUSED, ELEMENT c UNUSED)                 \
    {                                                                                        \
        typedef ELEMENT T UNUSED;                                                            \
        __VA_ARGS__                                                                          \
    }                                                                                        \
    static void name(int count, void *result, const void *a, const void *b, const void *c)   \
    {                                                                                        \
        SIMD for (int i = 0; i < count; i++)((RESULT(rule) *)result)[i] = JOIN(name, _form)( \
            ((const FIRST(rule) *)a)[i], (arity) > 1 ? ((const ELEMENT *)b)[i] : 0,          \
            (arity) > 2 ? ((const ELEMENT *)c)[i] : 0);                                      \
    }
#define ENTRY_LANEWISE(name) name

/* The last elements go through a padded vector, so that no result depends on its position. */
#define DEFINE_VECTORWISE(name, arity, rule, ...)                                                 \
    static inline __attribute__((always_inline)) void JOIN(name, _form)(                          \
        int at, int count, ELEMENT *result, const ELEMENT *first, const ELEMENT *second)          \
    {                                                                                             \
        typedef VECTOR_OF(ELEMENT) T;                                                             \
        T a = {0};                                                                                \
        T b = {0};                                                                                \
        memcpy(&a, first + at, (size_t)count * sizeof(ELEMENT));                                  \
        if ((arity) > 1)                                                                          \
            memcpy(&b, second + at, (size_t)count * sizeof(ELEMENT));                             \
        const T value = __VA_ARGS__;                                                              \
        memcpy(result + at, &value, (size_t)count * sizeof(ELEMENT));                             \
    }                                                                                             \
    static void name(int count, void *result, const void *a, const void *b, const void *c UNUSED) \
    {                                                                                             \
        const int width = sizeof(VECTOR_OF(ELEMENT)) / sizeof(ELEMENT);                           \
        int at = 0;                                                                               \
        for (; at + width <= count; at += width)                                                  \
            JOIN(name, _form)(at, width, result, a, b);                                           \
        if (at < count)                                                                           \
            JOIN(name, _form)(at, count - at, result, a, b);                                      \
    }
#define ENTRY_VECTORWISE(name) name

#endif
