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

INLINE void leave(void)
{
#ifdef POCL_DEVICE_ADDRESS_BITS
    meet();
#endif
}
