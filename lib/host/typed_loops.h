/* The loops for one element type, whose particulars are the macros that typed.h lists. */

#if KIND == IS_REAL
typedef VECTOR_OF(ELEMENT) TYPED(lanes);

static inline TYPED(lanes) TYPED(load)(const ELEMENT *from, int count)
{
    TYPED(lanes) lanes = {0};
    memcpy(&lanes, from, (size_t)count * sizeof *from);
    return lanes;
}

static inline void TYPED(store)(ELEMENT *to, TYPED(lanes) lanes, int count)
{
    memcpy(to, &lanes, (size_t)count * sizeof *to);
}
#endif

#if KIND == IS_COMPLEX
#include "host/typed_complex.h"
#define OP(id, ...) APPLY(DEFINE_LOOP, JOIN(id##_, DTYPE), ARITY_OF_##id, RULE_OF_##id, __VA_ARGS__)
#include "ir/complex_ops.def"
#undef OP
#elif KIND != IS_HALF
#define OP(id, name, arity, rule, cost, logic, integer, real) \
    APPLY(DEFINE_LOOP, TYPED(id), arity, GPUARR_RULE_##rule, FORM((logic), (integer), (real)))
#include "ir/ops.def"
#undef OP
#endif

#include "host/typed_casts.h"

static void TYPED(gather)(void *to, const void *from, int rows, int64_t row_stride, int length,
                          int64_t stride)
{
    for (int row = 0; row < rows; row++) {
        ELEMENT *restrict out = (ELEMENT *)to + row * length;
        const ELEMENT *restrict in = (const ELEMENT *)from + row * row_stride;
        if (stride == 0) {
#pragma omp simd
            for (int i = 0; i < length; i++)
                out[i] = *in;
        } else if (stride == 1) {
#pragma omp simd
            for (int i = 0; i < length; i++)
                out[i] = in[i];
        } else if (stride == 2) {
#pragma omp simd
            for (int64_t i = 0; i < length; i++)
                out[i] = in[2 * i];
        } else if (stride == -1) {
#pragma omp simd
            for (int64_t i = 0; i < length; i++)
                out[i] = in[-i];
        } else {
            for (int i = 0; i < length; i++)
                out[i] = in[i * stride];
        }
    }
}

#if KIND == IS_INTEGRAL
/* For bytes, a reciprocal of 16 bits is exact. The floor of a negative quotient is ~(~a / b). */
static void TYPED(divide_bytes)(int count, void *result, const void *a, const void *b,
                                const void *c)
{
    const int64_t divisor = (int64_t) * (const ELEMENT *)b;
    if (divisor < 2) {
        LOOPS(DTYPE).ops[GPUARR_OP_FLOOR_DIVIDE](count, result, a, b, c);
        return;
    }
    const volatile uint16_t narrow = UINT16_MAX / divisor + 1; /* or GCC multiplies in 32 bits */
    const uint16_t reciprocal = narrow;
    INDEPENDENT for (int i = 0; i < count; i++)
    {
        const ELEMENT x = ((const ELEMENT *)a)[i];
        const uint8_t flip = x < 0 ? UINT8_MAX : 0;
        const uint16_t size = (uint8_t)(x ^ flip);
        ((uint8_t *)result)[i] = (uint8_t)((uint32_t)size * reciprocal >> 16) ^ flip;
    }
}
#endif

#if KIND != IS_HALF
#include "host/typed_reducers.h"
#endif

const gpuarr_typed_loops LOOPS(DTYPE) = {
#if KIND == IS_COMPLEX
#define OP(id, ...) .ops[GPUARR_OP_##id] = APPLY(LOOP_ENTRY, TYPED(id), __VA_ARGS__),
#include "ir/complex_ops.def"
#undef OP
#elif KIND != IS_HALF
#define OP(id, name, arity, rule, cost, logic, integer, real) \
    .ops[GPUARR_OP_##id] = APPLY(LOOP_ENTRY, TYPED(id), FORM((logic), (integer), (real))),
#include "ir/ops.def"
#undef OP
    .reducers[GPUARR_STATE_WINNER] = REDUCER(winner, TYPED(winner_absorb_run)),
#endif
#if KIND != IS_HALF
    .reducers[GPUARR_STATE_TOTAL] = REDUCER(total, JOIN(GPUARR_, DTYPE) == GPUARR_BOOL
                                                       ? absorb_booleans
                                                       : NULL),
#endif
#if KIND == IS_INTEGRAL
    .divide_alike = sizeof(ELEMENT) == 1 ? TYPED(divide_bytes) : NULL,
#elif KIND == IS_REAL
    .reducers[GPUARR_STATE_MOMENTS] = REDUCER(moments, NULL),
#endif
    .casts =
        {
            [GPUARR_BOOL] = TYPED(to_BOOL),
            [GPUARR_I8] = TYPED(to_U8),
            [GPUARR_I16] = TYPED(to_U16),
            [GPUARR_I32] = TO_SIGNED(32),
            [GPUARR_I64] = TO_SIGNED(64),
            [GPUARR_U8] = TYPED(to_U8),
            [GPUARR_U16] = TYPED(to_U16),
            [GPUARR_U32] = TYPED(to_U32),
            [GPUARR_U64] = TYPED(to_U64),
            [GPUARR_F16] = TYPED(to_F16),
            [GPUARR_F32] = TYPED(to_F32),
            [GPUARR_F64] = TYPED(to_F64),
            [GPUARR_C64] = TYPED(to_C64),
            [GPUARR_C128] = TYPED(to_C128),
        },
    .gather = TYPED(gather),
};

#undef TO_SIGNED
#undef REAL_DTYPE
#undef DTYPE
#undef ELEMENT
#undef PART
#undef UNSIGNED
#undef KIND
#undef FORM
