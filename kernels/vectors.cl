/* How a program's space is cut into vectors. The library defines:
 *
 *   FOR_GPU     the kernel has a GPU's shape, with many small work-items, and not a CPU's
 *   WIDTH       the lanes of a vector, which run along one axis: a row, of `length` points
 *   RAGGED      a row may end in part of a vector; if not, every vector is whole and aligned
 *   ONE_ROW     no other axis is counted together with that one
 *   WIDE        positions need 64 bits
 *   BATCH       how many vectors a work-item has in flight
 *   HOLDS       the skeleton loads some inputs itself, with `fetch`, and gives them to `compute`
 *   RUN         how many vectors a work-item maps, or teams it stands for, one after another
 *
 * PARAMETERS_WITH(a qualifier for pointers) declares the program's extents, inputs and scalars, and
 * ARGUMENTS names them. Oclgrind cannot run an inlined function whose pointers are `restrict`. */
#define PARAMETERS PARAMETERS_WITH()

/* Unsigned, so that a negative stride wraps around to the right position. */
#if WIDE
typedef ulong idx;
#define OF_IDX(before, after) before##ulong##after
#else
typedef uint idx;
#define OF_IDX(before, after) before##uint##after
#endif

#define UNROLL_NOT _Pragma("unroll 1")

/* A GPU needs lanes in registers. A CPU has more of them, and would be slow to compile each. */
#if FOR_GPU
#define UNROLL_ON_GPU UNROLL
#else
#define UNROLL_ON_GPU UNROLL_NOT
#endif

#define LANE(type, vector, lane) (((type *)&(vector))[lane])

/* 0, 1, 2... as a vector of `type`. */
#if WIDTH == 16
#define RAMP(type) (type##16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#elif WIDTH == 8
#define RAMP(type) (type##8)(0, 1, 2, 3, 4, 5, 6, 7)
#elif WIDTH == 4
#define RAMP(type) (type##4)(0, 1, 2, 3)
#else
#define RAMP(type) (type)0
#endif

/* `vector`, with `other` in the lanes from `lanes` on. `mask` is the integer type of its size. */
#define PAD(mask, vector, lanes, other) (RAMP(mask) < (mask)(lanes) ? (vector) : (other))

/* The positions that an input would be read at. */
#define enumerate(position, stride) \
    ((long)(position) + RAMP(long) * (WIDE ? (long)(stride) : (int)(stride)))

/* Where a vector begins, in points, and how many of its lanes are within the row. */
typedef struct {
    idx position;
    int lanes;
#if WIDE
    TAIL
#endif
} spot;

INLINE spot locate(idx vector, idx length)
{
    if (!RAGGED)
        return (spot){vector * WIDTH, WIDTH};
    const idx across = (length + WIDTH - 1) / WIDTH;
    const idx row = ONE_ROW ? 0 : vector / across;
    const idx column = (vector - row * across) * WIDTH;
    return (spot){row * length + column, length - column < WIDTH ? (int)(length - column) : WIDTH};
}

/* A work-item's place in a reduction. See reduce.cl. */
typedef struct {
    uint member, members;
    uint spacing; /* in work-items, from one member of the team to the next */
    spot result;  /* with no lanes if the team has no work */
    idx chunk, chunks;
} seat;
