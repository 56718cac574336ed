/* What the files of loops share. Each is compiled once for every instruction set ISA, and defines a
 * gpuarr_typed_loops for each of its types, with:
 *
 *     DTYPE       the type's name after GPUARR_
 *     ELEMENT     the type in C; PART that of its real part, and UNSIGNED the integer of its size
 *     KIND        IS_INTEGRAL, IS_REAL, IS_HALF or IS_COMPLEX
 *     FORM        which of a row's three forms it takes */
#ifndef GPUARR_HOST_TYPED_H
#define GPUARR_HOST_TYPED_H

#include "host/forms.h"
#include "host/loops.h"

#define IS_INTEGRAL 0
#define IS_REAL 1
#define IS_HALF 2
#define IS_COMPLEX 3

#define TYPED(name) JOIN(name##_, DTYPE)
#define LOOPS(dtype) JOIN(FOR_ISA(gpuarr_loops), JOIN(_, dtype))

extern const gpuarr_typed_loops LOOPS(BOOL), LOOPS(I8), LOOPS(I16), LOOPS(I32), LOOPS(I64),
    LOOPS(U8), LOOPS(U16), LOOPS(U32), LOOPS(U64), LOOPS(F16), LOOPS(F32), LOOPS(F64), LOOPS(C64),
    LOOPS(C128);

#define APPLY(macro, ...) macro(__VA_ARGS__)
#define UNWRAP(...) __VA_ARGS__
#define LOGIC_FORM(logic, integer, real) UNWRAP logic
#define INTEGER_FORM(logic, integer, real) UNWRAP integer
#define REAL_FORM(logic, integer, real) UNWRAP real

#define CAST_LOOP(name)                                                            \
    static void name(int count, void *result, const void *a, const void *b UNUSED, \
                     const void *c UNUSED)

/* A cast whose result is `...`, of the element x. */
#define DEFINE_CAST(name, type, ...)                                     \
    static inline type JOIN(name, _form)(ELEMENT x)                      \
    {                                                                    \
        return __VA_ARGS__;                                              \
    }                                                                    \
    CAST_LOOP(name)                                                      \
    {                                                                    \
        INDEPENDENT for (int i = 0; i < count; i++)((type *)result)[i] = \
            JOIN(name, _form)(((const ELEMENT *)a)[i]);                  \
    }

/* A cast that is two others, by way of F32 or F64. */
#define DEFINE_DETOUR(by, to)                                                                    \
    CAST_LOOP(TYPED(to_##to))                                                                    \
    {                                                                                            \
        _Alignas(GPUARR_CACHE_LINE) union {                                                      \
            float f32[GPUARR_BLOCK];                                                             \
            double f64[GPUARR_BLOCK];                                                            \
        } between;                                                                               \
        for (int at = 0; at < count; at += GPUARR_BLOCK) {                                       \
            const int part = count - at < GPUARR_BLOCK ? count - at : GPUARR_BLOCK;              \
            LOOPS(DTYPE).casts[JOIN(GPUARR_, by)](part, &between, (const ELEMENT *)a + at, NULL, \
                                                  NULL);                                         \
            LOOPS(by).casts[GPUARR_##to](part,                                                   \
                                         (char *)result + at * gpuarr_dtypes[GPUARR_##to].size,  \
                                         &between, NULL, NULL);                                  \
        }                                                                                        \
    }

/* One boolean that is not the neutral one decides a total of them. */
static inline bool absorb_booleans(const gpuarr_reducing *how, void *state, const void *values,
                                   int count, int turn UNUSED, int64_t row UNUSED)
{
    const bool is_decided = memchr(values, !how->neutral.u8, (size_t)count);
    *(uint8_t *)state = how->neutral.u8 ^ is_decided;
    return is_decided;
}

#define REDUCER(state, run)                                                                       \
    {                                                                                             \
        sizeof(TYPED(state)), TYPED(state##_absorb), TYPED(state##_merge), TYPED(state##_finish), \
            run                                                                                   \
    }

#endif
