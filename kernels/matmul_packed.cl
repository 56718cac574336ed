/* A factor as matmul_pack.cl writes it and the tensor cores read it. The library defines:
 *
 *   PARTS   the halves that stand for an element: 2 have the precision of a float, 1 that of TF32
 *   HALVES  whether the elements are halves already, which need neither a scale nor a note
 *
 * Each line is scaled by a power of four, so that its largest element in a slice of k is between
 * 2^13 and 2^15. An element x is then high + low / 2^11, where high is the nearest half, and low
 * the nearest to what that leaves. That holds to within 2^-23 of x, unless x is faint: under 2^-13,
 * and not 0. A line's note counts those, so that the results which they could spoil are known.
 *
 * A packed matrix has a note for each line of each slice, and then its steps along k. A step has
 * eight chunks of each line, and a chunk is eight halves. With two parts, A has its four chunks of
 * high parts first, and B its low ones. One chunk of each of eight lines makes a square, which is
 * what tensor cores read at once, and the squares of those lines follow one another:
 *
 *     lines 0-7: chunk 0 | chunk 1 | ... | chunk 7 | lines 8-15: chunk 0 | chunk 1 | ... */

#define CHUNK 8
#define SQUARE 8
#define LINE_CHUNKS 8
#define PART_CHUNKS (LINE_CHUNKS / PARTS)
#define STEP (PART_CHUNKS * CHUNK)
#define LOW_SCALE 0x1p11f

/* A matrix has room for a multiple of this many lines, so a tile never reads past it. */
#define LINE_GRAIN 256

typedef struct {
    float root;  /* the line is root^2 times what is packed; root^2 times another's may overflow */
    float doubt; /* its results are exact enough from this size up, before they are scaled back */
} note;

typedef struct {
    global note *notes;
    global uint4 *chunks;
    long pitch; /* chunks from one step to the next */
} packed;

/* The part of a packed matrix from `line` on, in the slice that begins at `from`. */
INLINE packed find_packed(global uchar *matrix, long lines, uint slices, uint slice, long from,
                          long line)
{
    const long room = (lines + LINE_GRAIN - 1) / LINE_GRAIN * LINE_GRAIN;
    global note *const notes = (global note *)matrix;
    global uint4 *const chunks = (global uint4 *)(notes + slices * room);
    return (packed){notes + slice * room + line, chunks + (from / STEP * room + line) * LINE_CHUNKS,
                    room * LINE_CHUNKS};
}

/* Where a chunk is in a step. */
INLINE uint chunk_at(uint line, uint chunk)
{
    return (line / SQUARE * LINE_CHUNKS + chunk) * SQUARE + line % SQUARE;
}
