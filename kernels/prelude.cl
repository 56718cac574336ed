/* What every kernel's source begins with. The library defines GROUP, the work-group size, first. */

/* A fused expression must give the bits that its operations give one by one. Routines that want a
 * fused multiply-add call fma, or turn this on. */
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* Mesa 22.3's llvmpipe garbles copies of a structure that begins with a byte or ends in padding,
 * and of any with padding into a private array. So one whose members vary has them between LEAD and
 * TAIL, and goes into an array through SET. */
#ifdef GARBLES_STRUCTURES
#define LEAD uint lead;
#define TAIL ulong4 tail;
#define SET(element, value)                                                  \
    do {                                                                     \
        const __typeof__(element) whole = value;                             \
        for (uint at_byte = 0; at_byte < sizeof whole; at_byte++)            \
            ((char *)&(element))[at_byte] = ((const char *)&whole)[at_byte]; \
    } while (0)
#else
#define LEAD
#define TAIL
#define SET(element, value) element = value
#endif

/* Which work-group this is. A launch may fold its groups into three dimensions and round their
 * number up, so a kernel's first parameter is `ulong groups`, and groups from there on return. */
INLINE ulong group_index(void)
{
    return get_group_id(0) +
           get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * (ulong)get_group_id(2));
}

/* A barrier on local memory that avoids two faults of PoCL 3.1. It fails to compile some kernels
 * with barriers for groups of one, which need none. And where a branch is the first instruction
 * after a barrier, it can send every work-item the same way. It does that at the last branch of a
 * kernel with barriers too, so such a kernel ends with a meeting, or with `leave`, which costs
 * other drivers nothing. */
INLINE void meet(void)
{
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#ifdef POCL_DEVICE_ADDRESS_BITS
    volatile char instruction = 0;
#endif
#endif
}

/* The same for global memory too. */
INLINE void meet_globally(void)
{
#if GROUP > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#ifdef POCL_DEVICE_ADDRESS_BITS
    volatile char instruction = 0;
#endif
#endif
}

INLINE void leave(void)
{
#ifdef POCL_DEVICE_ADDRESS_BITS
    meet();
#endif
}
