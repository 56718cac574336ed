/* What every kernel's source begins with. The library defines GROUP, the work-group size, first. */

/* A fused expression must give the bits that its operations give one by one. Routines that want a
 * fused multiply-add call fma. */
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define INLINE static inline __attribute__((always_inline))

/* Which work-group this is. A launch may fold its groups into three dimensions and round their
 * number up, so a kernel's first parameter is `ulong groups`, and groups from there on return. */
INLINE ulong group_index(void)
{
    return get_group_id(0) +
           get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * (ulong)get_group_id(2));
}
