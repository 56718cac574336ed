/* The casts from one element type: a part of typed_loops.h. The type's own file has those between
 * floating-point types that are not here. Signed and unsigned results have the same bits, but for
 * wide ones of a float. */

#if KIND == IS_INTEGRAL
DEFINE_CAST(TYPED(to_U8), uint8_t, (uint8_t)x)
DEFINE_CAST(TYPED(to_U16), uint16_t, (uint16_t)x)
DEFINE_CAST(TYPED(to_U32), uint32_t, (uint32_t)x)
DEFINE_CAST(TYPED(to_U64), uint64_t, (uint64_t)x)
DEFINE_DETOUR(F32, F16)
#define TO_SIGNED(bits) TYPED(to_U##bits)
#else
#define TO_SIGNED(bits) TYPED(to_I##bits)
#endif

#if KIND == IS_REAL
DEFINE_CAST(TYPED(to_U8), uint8_t, (uint8_t)GPUARR_TO_INT32(x))
DEFINE_CAST(TYPED(to_U16), uint16_t, (uint16_t)GPUARR_TO_INT32(x))
DEFINE_CAST(TYPED(to_U32), uint32_t, (uint32_t)GPUARR_TO_INT64(x))
DEFINE_CAST(TYPED(to_U64), uint64_t, GPUARR_TO_UINT64(x))
DEFINE_CAST(TYPED(to_I32), int32_t, GPUARR_TO_INT32(x))
DEFINE_CAST(TYPED(to_I64), int64_t, GPUARR_TO_INT64(x))
#endif

#if KIND == IS_INTEGRAL || KIND == IS_REAL
DEFINE_CAST(TYPED(to_BOOL), uint8_t, x != 0)
DEFINE_CAST(TYPED(to_F32), float, (float)x)
DEFINE_CAST(TYPED(to_F64), double, (double)x)
#else
DEFINE_DETOUR(REAL_DTYPE, U8)
DEFINE_DETOUR(REAL_DTYPE, U16)
DEFINE_DETOUR(REAL_DTYPE, U32)
DEFINE_DETOUR(REAL_DTYPE, U64)
DEFINE_DETOUR(REAL_DTYPE, I32)
DEFINE_DETOUR(REAL_DTYPE, I64)
DEFINE_DETOUR(REAL_DTYPE, F16)
#endif

#if KIND == IS_HALF
DEFINE_DETOUR(F32, BOOL)
#endif

#if KIND == IS_COMPLEX
DEFINE_CAST(TYPED(to_BOOL), uint8_t, (x.x != 0) | (x.y != 0))
DEFINE_CAST(TYPED(to_C64), pair_of_float, (pair_of_float){(float)x.x, (float)x.y})
DEFINE_CAST(TYPED(to_C128), pair_of_double, (pair_of_double){x.x, x.y})
#elif KIND != IS_REAL
DEFINE_DETOUR(F32, C64)
DEFINE_DETOUR(F64, C128)
#endif
