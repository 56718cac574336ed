/* The loops for one element type. loops.c includes this once for each, with:
 *
 *     ELEMENT     the type in C, and UNSIGNED the unsigned one of its size
 *     IS_FLOAT    whether it is floating-point
 *     FORM        which of an operation's three forms it takes */

#define TYPED(name) JOIN(name##_, ELEMENT)

#define OP(id, name, arity, rule, cost, logic, integer, real) \
    APPLY(DEFINE_LOOP, TYPED(id), arity, rule, FORM((logic), (integer), (real)))
#include "ir/ops.def"
#undef OP

#if IS_FLOAT
#define TO_INTEGER(type, least, x) GPUARR_TRUNCATE(type, least, x)
#define IS_NUMBER(x) ((x) == (x))
#else
#define TO_INTEGER(type, least, x) ((type)(x))
#define IS_NUMBER(x) 1
#endif

DEFINE_CAST(TYPED(to_bool), uint8_t, x != 0)
DEFINE_CAST(TYPED(to_i32), int32_t, TO_INTEGER(int32_t, INT32_MIN, x))
DEFINE_CAST(TYPED(to_i64), int64_t, TO_INTEGER(int64_t, INT64_MIN, x))
DEFINE_CAST(TYPED(to_f32), float, (float)x)
DEFINE_CAST(TYPED(to_f64), double, (double)x)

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
        } else {
            for (int i = 0; i < length; i++)
                out[i] = in[i * stride];
        }
    }
}

#include "host/typed_reducers.h"

static const gpuarr_typed_loops TYPED(loops) = {
    .ops =
        {
#define OP(id, name, arity, rule, cost, logic, integer, real) \
    [GPUARR_OP_##id] = APPLY(LOOP_ENTRY, TYPED(id), FORM((logic), (integer), (real))),
#include "ir/ops.def"
#undef OP
        },
    .casts = {TYPED(to_bool), TYPED(to_i32), TYPED(to_i64), TYPED(to_f32), TYPED(to_f64)},
    .gather = TYPED(gather),
    .reducers =
        {
            [GPUARR_STATE_TOTAL] = REDUCER(total),
            [GPUARR_STATE_WINNER] = REDUCER(winner),
#if IS_FLOAT
            [GPUARR_STATE_MOMENTS] = REDUCER(moments),
#endif
        },
};

#undef TO_INTEGER
#undef IS_NUMBER
#undef ELEMENT
#undef UNSIGNED
#undef IS_FLOAT
#undef FORM
