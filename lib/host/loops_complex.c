/* The loops for complex numbers. */
#include "host/typed.h"

/* What ops.def says of each row of complex_ops.def. */
enum {
#define OP(id, name, arity, rule, ...) ARITY_OF_##id = (arity), RULE_OF_##id = GPUARR_RULE_##rule,
#include "ir/ops.def"
#undef OP
};

#define C(name) JOIN(complex_##name##_, DTYPE)
#define FUNCTION static

#define DTYPE C64
#define ELEMENT pair_of_float
#define PART float
#define KIND IS_COMPLEX
DEFINE_CAST(to_F32_C64, float, x.x)
DEFINE_DETOUR(F32, F64)
#define REAL_DTYPE F32
#include "host/typed_loops.h"

#define DTYPE C128
#define ELEMENT pair_of_double
#define PART double
#define KIND IS_COMPLEX
DEFINE_CAST(to_F64_C128, double, x.x)
DEFINE_DETOUR(F64, F32)
#define REAL_DTYPE F64
#include "host/typed_loops.h"
