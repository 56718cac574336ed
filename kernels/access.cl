/* Reading and writing vectors of $type. Lanes past the end of a row repeat its last element. */

INLINE $type$w gather_$type(global const $type *from, idx position, idx stride, int lanes)
{
    $type$w vector;
    UNROLL_ON_GPU
    for (int lane = 0; lane < WIDTH; lane++)
        LANE($type, vector, lane) = from[position + (lane < lanes ? lane : lanes - 1) * stride];
    return vector;
}

#if RAGGED
/* Out of line, as it is rare and a kernel has many loads. */
static __attribute__((noinline)) void copy_part_$type($type *to, global const $type *from, int lanes)
{
    UNROLL_ON_GPU
    for (int lane = 0; lane < WIDTH; lane++)
        to[lane] = from[lane < lanes ? lane : lanes - 1];
}

INLINE $type$w load_$type(global const $type *from, idx position, int lanes)
{
    if (lanes == WIDTH)
        return vload$w(0, from + position);
    $type$w part;
    copy_part_$type(($type *)&part, from + position, lanes);
    return part;
}

INLINE void store_$type(global $type *to, spot at, $type$w vector)
{
    if (at.lanes == WIDTH) {
        vstore$w(vector, 0, to + at.position);
    } else {
        $type$w part = vector;
        UNROLL_ON_GPU
        for (int lane = 0; lane < at.lanes; lane++)
            to[at.position + lane] = LANE($type, part, lane);
    }
}
#else
INLINE $type$w load_$type(global const $type *from, idx position, int lanes)
{
    return *(global const $type$w *)(from + position);
}

INLINE void store_$type(global $type *to, spot at, $type$w vector)
{
    *(global $type$w *)(to + at.position) = vector;
}
#endif

