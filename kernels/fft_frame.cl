/* What goes round a kernel of VkFFT's. That transforms one chunk of lines, with a grid of GROUPS_X
 * by GROUPS_Y by GROUPS_Z work-groups of ITEMS_X by ITEMS_Y work-items. Here it becomes one of
 * ours, with flat groups, and its grid is repeated for each chunk of each matrix:
 *
 *     KERNEL void fft(FRAME_PARAMETERS, its parameters) { FRAME_BEGIN; its body FRAME_END; }
 *
 * So no source depends on the number of lines, or on where an array begins.
 *
 * Unless PAIRS is 0, the chunk is one real line of so many pairs, which one work-group transforms
 * as complex numbers. The group then untangles its results, or with IS_INVERSE tangles its input
 * first, in the output while that is still in the cache. This follows fft_pairs.cl. */

#pragma OPENCL FP_CONTRACT ON

/* Where an array's chunks are, in bytes. The last of a matrix may be pulled back so as to end with
 * it, and then writes some results of the one before it again. */
#define PLACE(array) \
    ulong array##_start, ulong array##_matrix, ulong array##_chunk, ulong array##_last
#define MOVE(pointer, array)                                                                     \
    pointer = (global void *)((global char *)pointer + array##_start + matrix * array##_matrix + \
                              min(chunk * array##_chunk, array##_last))

#define FRAME_PARAMETERS ulong groups, ulong chunks, REAL scale, PLACE(from), PLACE(to)

#define FRAME_BEGIN                                                                          \
    if (group_index() >= groups)                                                             \
        return;                                                                              \
    const ulong frame_grid = group_index() / (GROUPS_X * GROUPS_Y * GROUPS_Z);               \
    const INDEX frame_group = group_index() - frame_grid * (GROUPS_X * GROUPS_Y * GROUPS_Z); \
    const INDEX frame_item = flat_item();                                                    \
    {                                                                                        \
        const ulong matrix = frame_grid < chunks ? 0 : frame_grid / chunks;                  \
        const ulong chunk = frame_grid - matrix * chunks;                                    \
        MOVE(inputs, from);                                                                  \
        MOVE(outputs, to);                                                                   \
    }                                                                                        \
    if (PAIRS > 0 && IS_INVERSE) {                                                           \
        untangle_line(inputs, outputs, frame_item, scale);                                   \
        meet_globally();                                                                     \
        inputs = (global void *)outputs;                                                     \
    }

#define FRAME_END                                           \
    if (PAIRS > 0 && !IS_INVERSE) {                         \
        meet_globally();                                    \
        untangle_line(outputs, outputs, frame_item, scale); \
    }                                                       \
    leave()

INLINE void untangle_line(global const void *from, global void *to, uint item, REAL scale)
{
    for (uint k = item; k <= PAIRS / 2; k += GROUP)
        untangle(from, to, PAIRS, k, IS_INVERSE, scale);
}

/* The remainder tells the compiler how small it is. */
INLINE uint flat_item(void)
{
    const uint item = get_local_id(0);
    return item % GROUP;
}

/* One coordinate of a position in a box whose first two extents are x and y. */
INLINE INDEX coordinate(INDEX position, int dimension, INDEX x, INDEX y, INDEX z)
{
    return dimension == 0 ? position % x : dimension == 1 ? position / x % y : position / x / y % z;
}

/* Rather than keep a value over a barrier, PoCL 7 may load it again, though it has been
 * overwritten. */
#ifdef REPEATS_LOADS
#undef __local
#define __local volatile local
#endif

#undef get_local_size
#undef get_local_id
#undef get_group_id
#undef get_global_id
#undef barrier
#define get_local_size(d) ((INDEX)((d) == 0 ? ITEMS_X : (d) == 1 ? ITEMS_Y : 1))
#define get_local_id(d) coordinate(frame_item, d, ITEMS_X, ITEMS_Y, 1)
#define get_group_id(d) coordinate(frame_group, d, GROUPS_X, GROUPS_Y, GROUPS_Z)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define barrier(fence) meet()
