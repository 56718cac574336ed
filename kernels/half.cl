/* float16, which kernels hold as its bits. Without cl_khr_fp16, a half can only be loaded and stored,
 * so these pass it through a private variable, which the compiler keeps in a register. */
typedef union {
    ushort$w bits;
} halves;

INLINE float$w from_half(ushort$w bits)
{
    halves held;
    held.bits = bits;
    return vload_half$w(0, (const half *)&held);
}

/* Of floats or doubles. */
#define RETURN_AS_HALF(x)                    \
    halves held;                             \
    vstore_half$w_rte(x, 0, (half *)&held); \
    return held.bits

