/* What the kernels for NVIDIA's tensor cores share. The 32 work-items of a warp run together, and
 * hold a block of results among them: of each 8 rows and 8 columns, lane l has row l / 4, and two
 * columns from l % 4 * 2. */

#define WARP 32
#define WARPS (GROUP / WARP)

/* The value that another lane of the warp has. All of them must call this together. */
INLINE uint from_lane(uint lane, uint value)
{
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
    return value;
}

INLINE uint warp_index(void)
{
    return (uint)get_local_id(0) / WARP;
}

INLINE uint lane_index(void)
{
    return (uint)get_local_id(0) % WARP;
}

INLINE uint address_of(local const void *pointer)
{
    return (uint)(size_t)pointer;
}

/* Starts a copy of 8 or 16 bytes to local memory, or of as many zeros unless `is_read`. */
INLINE void start_copy(uint to, global const void *from, uint bytes, bool is_read)
{
    if (bytes == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
                     "r"(is_read ? 16 : 0));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(from),
                     "r"(is_read ? 8 : 0));
}

/* Ends the copies of a step, which may be none. */
INLINE void end_copies(void)
{
    asm volatile("cp.async.commit_group;");
}

/* Waits until the whole group's copies have arrived, but for those of the last STAGES - 2 steps. */
INLINE void await_copies(void)
{
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
}
