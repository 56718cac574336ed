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

/* Reads four squares of 8 by 8 halves, as tensor cores take them. Each lane names one of their
 * rows, in order. The rows run along k, unless `is_turned`. */
INLINE uint4 read_squares(local const void *row, bool is_turned)
{
    uint x, y, z, w;
    if (is_turned)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address_of(row))
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"(address_of(row))
                     : "memory");
    return (uint4)(x, y, z, w);
}

/* Adds 16 of k to a block of 16 by 8 sums. The squares of `a` go down first, and then along k. */
INLINE void add_halves(float *d, uint4 a, uint2 b)
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}
