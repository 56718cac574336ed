/* The table of loops for the instruction set ISA. This file is compiled once for each. */
#include "host/forms.h"

#include "host/loops.h"

#define APPLY(macro, ...) macro(__VA_ARGS__)
#define UNWRAP(...) __VA_ARGS__
#define LOGIC_FORM(logic, integer, real) UNWRAP logic
#define INTEGER_FORM(logic, integer, real) UNWRAP integer
#define REAL_FORM(logic, integer, real) UNWRAP real

#define DEFINE_CAST(name, type, expression)                                        \
    static void name(int count, void *result, const void *a, const void *b UNUSED, \
                     const void *c UNUSED)                                         \
    {                                                                              \
        SIMD for (int i = 0; i < count; i++)                                       \
        {                                                                          \
            const ELEMENT x = ((const ELEMENT *)a)[i];                             \
            ((type *)result)[i] = (expression);                                    \
        }                                                                          \
    }

/* Makes a value and an index the best of lane i if `wins`, without a branch. */
#define CROWN(wins, new_value, new_index)               \
    {                                                   \
        const bool crowned = (wins);                    \
        const ELEMENT challenger = (new_value);         \
        const int64_t place = (new_index);              \
        const ELEMENT holder = best->value[i];          \
        const int64_t held = best->index[i];            \
        best->value[i] = crowned ? challenger : holder; \
        best->index[i] = crowned ? place : held;        \
    }

#define REDUCER(state)                                                                           \
    {                                                                                            \
        sizeof(TYPED(state)), TYPED(state##_absorb), TYPED(state##_merge), TYPED(state##_finish) \
    }

#define ELEMENT uint8_t
#define UNSIGNED uint8_t
#define IS_FLOAT 0
#define FORM LOGIC_FORM
#include "host/typed_loops.h"

#define ELEMENT int32_t
#define UNSIGNED uint32_t
#define IS_FLOAT 0
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define ELEMENT int64_t
#define UNSIGNED uint64_t
#define IS_FLOAT 0
#define FORM INTEGER_FORM
#include "host/typed_loops.h"

#define ELEMENT float
#define UNSIGNED uint32_t
#define IS_FLOAT 1
#define FORM REAL_FORM
#include "host/typed_loops.h"

#define ELEMENT double
#define UNSIGNED uint64_t
#define IS_FLOAT 1
#define FORM REAL_FORM
#include "host/typed_loops.h"

#ifndef ISA
#define ISA baseline
#endif
#define QUOTE(word) #word

const gpuarr_loops JOIN(gpuarr_loops_, ISA) = {
    .name = APPLY(QUOTE, ISA),
    .of = {&loops_uint8_t, &loops_int32_t, &loops_int64_t, &loops_float, &loops_double},
};
