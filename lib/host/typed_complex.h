/* The functions of kernels/complex.cl for one complex type: a part of typed_loops.h. In memory the
 * parts alternate, and here each has a vector of its own. */

typedef VECTOR_OF(PART) TYPED(parts);

typedef struct {
    TYPED(parts) x, y;
} TYPED(lanes);

#define LANES ((int)(sizeof(TYPED(lanes)) / sizeof(ELEMENT)))

static inline TYPED(lanes) TYPED(load)(const ELEMENT *from, int count)
{
    PART parts[2][LANES] = {{0}};
    for (int lane = 0; lane < count; lane++) {
        parts[0][lane] = from[lane].x;
        parts[1][lane] = from[lane].y;
    }
    TYPED(lanes) lanes;
    memcpy(&lanes, parts, sizeof lanes);
    return lanes;
}

static inline void TYPED(store)(ELEMENT *to, TYPED(lanes) lanes, int count)
{
    PART parts[2][LANES];
    memcpy(parts, &lanes, sizeof lanes);
    for (int lane = 0; lane < count; lane++) {
        to[lane].x = parts[0][lane];
        to[lane].y = parts[1][lane];
    }
}

#define T TYPED(parts)
#define Z TYPED(lanes)
#include "../../kernels/complex.cl"
#undef T
#undef Z
#undef LANES
