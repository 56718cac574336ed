/* One round of a sweep. The lines are dealt into blocks of BLOCK / 2, and in a sweep each block
 * meets each other one. A work-group takes the BLOCK lines of one meeting, and:
 *
 *  1. finds their dot products, TILE real4s of each line at a time;
 *  2. rotates each pair in that small symmetric matrix, and gathers the rotations in another;
 *  3. multiplies the lines by that, and stores them with the longest first.
 *
 * If there are too few meetings to fill the device, the lines are cut into chunks. Then one launch
 * leaves each chunk's dot products in `partial`, and in a second each chunk's group adds those up,
 * repeats step 2, and does its part of step 3. Here `span` and `pitch` count real4s. */

#define HALF (BLOCK / 2)
#define QUADS (BLOCK / 4)

/* An angle need not be exact, so floats get the device's fastest instructions. */
#if DOUBLES
#define ROUGH_SQRT sqrt
#define ROUGH_DIVIDE(a, b) ((a) / (b))
#else
#define ROUGH_SQRT native_sqrt
#define ROUGH_DIVIDE native_divide
#endif

typedef struct rotation {
    real sine, versine; /* the second is 1 less the cosine */
    int p, q;
} rotation;

typedef struct bench {
    real4 tile[BLOCK][TILE + 1];
    real4 change[BLOCK][QUADS + 1]; /* the product of the rotations, less the identity */
    real dots[BLOCK][BLOCK + 1];
    rotation rotations[HALF];
    real norms[BLOCK]; /* before step 2. Infinity for a line that has vanished or does not exist */
    int places[BLOCK]; /* the line that each is stored as */
    int is_skew, is_restless; /* some pair is worth rotating; is too far from orthogonal to stop */
} bench;

/* Pair `index` of a round of a tournament for an even number of players. The players whose numbers
 * add up to the round's meet, so each meets the others in ascending order. */
INLINE int2 pair_up(int players, int round, int index)
{
    const int ring = players - 1;
    const int centre = (round + (round & 1) * ring) / 2;
    const int a = centre + index - (centre + index < ring ? 0 : ring);
    const int b = index == 0 ? ring : centre - index + (centre < index ? ring : 0);
    return (int2)(min(a, b), max(a, b));
}

INLINE int line_of(int2 blocks, int i)
{
    return (i < HALF ? blocks.x : blocks.y - 1) * HALF + i;
}

INLINE void load_tile(local bench *b, global const real4 *lines, int2 blocks, int k, long pitch,
                      int quads)
{
    EACH_UNROLLED (e, BLOCK * TILE) {
        const int i = e / TILE, q = e % TILE, line = line_of(blocks, i);
        b->tile[i][q] = line < k && q < quads ? lines[line * pitch + q] : 0;
    }
    meet_globally();
}

INLINE real total_of(real4 x)
{
    return (x.x + x.y) + (x.z + x.w);
}

/* A work-item has two lines' products with two others. */
INLINE void add_dots(local bench *b, int quads, bool is_first)
{
    EACH (e, HALF * HALF) {
        const int i = e / HALF, j = e % HALF;
        real4 sums[4] = {0, 0, 0, 0};
        UNROLLED_FOR (int q = 0; q < TILE; q++) {
            if (q % 4 == 0 && q >= quads)
                break;
            sums[0] = fma(b->tile[i][q], b->tile[j][q], sums[0]);
            sums[1] = fma(b->tile[i][q], b->tile[j + HALF][q], sums[1]);
            sums[2] = fma(b->tile[i + HALF][q], b->tile[j][q], sums[2]);
            sums[3] = fma(b->tile[i + HALF][q], b->tile[j + HALF][q], sums[3]);
        }
#pragma unroll
        for (int s = 0; s < 4; s++) {
            local real *dot = &b->dots[i + s / 2 * HALF][j + s % 2 * HALF];
            *dot = total_of(sums[s]) + (is_first ? 0 : *dot);
        }
    }
    meet();
}

INLINE void leave_dots(local const bench *b, global real4 *partial)
{
    EACH (e, BLOCK * QUADS)
        partial[e] = vload4(e % QUADS, b->dots[e / QUADS]);
}

INLINE void gather_dots(local bench *b, global const real4 *partial, int chunks)
{
    EACH (e, BLOCK * QUADS) {
        real4 sum = 0;
#pragma unroll 8
        for (int chunk = 0; chunk < chunks; chunk++)
            sum += partial[chunk * BLOCK * QUADS + e];
        vstore4(sum, e % QUADS, b->dots[e / QUADS]);
    }
}

INLINE void judge(local bench *b, int2 blocks, int k, real tolerance, bool is_complete)
{
    EACH (i, BLOCK) {
        const real norm = sqrt(b->dots[i][i]);
        b->norms[i] = norm < VANISHED ? INFINITY : norm;
        if (i == 0)
            b->is_skew = b->is_restless = false;
    }
    meet();
    EACH (e, is_complete ? BLOCK * BLOCK : 0) {
        const int i = e / BLOCK, j = e % BLOCK;
        const real limit = tolerance * b->norms[i] * b->norms[j];
        const bool has_vanished = b->norms[i] == INFINITY && line_of(blocks, i) < k;
        if (i == j ? has_vanished : fabs(b->dots[i][j]) > limit / 2)
            b->is_skew = true;
        if (i == j ? has_vanished : fabs(b->dots[i][j]) > limit)
            b->is_restless = true;
        ((local real *)b->change[i])[j] = 0;
    }
    meet();
}

/* The rotation by at most 45 degrees that makes two lines orthogonal. It is built from the tangent
 * of half its angle, so it preserves lengths however rough that is. */
INLINE rotation rotation_for(local const bench *b, int2 pair, real tolerance)
{
    const int p = pair.x, q = pair.y;
    const real twice = 2 * b->dots[p][q], gap = b->dots[q][q] - b->dots[p][p];
    const real scale = ROUGH_DIVIDE(1, fmax(fabs(twice), fabs(gap)));
    const real y = (gap < 0 ? -twice : twice) * scale, x = fabs(gap) * scale;
    const real radius = ROUGH_SQRT(fma(x, x, y * y));
    const real rough = ROUGH_DIVIDE(y, x + radius + ROUGH_SQRT(2 * radius * (x + radius)));
    const real tangent = fabs(twice) > tolerance / 2 * b->norms[p] * b->norms[q] ? rough : 0;
    const real sine = 2 * tangent / fma(tangent, tangent, 1);
    const rotation r = {sine, sine * tangent, p, q};
    return r;
}

/* With the cosine near 1, multiplying by it would round away what keeps a length the same. */
INLINE void rotate_pair(rotation r, real *x, real *y)
{
    const real dx = fma(r.sine, *y, r.versine * *x), dy = fma(r.sine, *x, -r.versine * *y);
    *x -= dx;
    *y += dy;
}

/* HALF rotations at once. A work-item has the four dot products where two of the pairs cross, and
 * two rows of one pair's change. */
INLINE void rotate_all(local bench *b, int step, bool only_across, real tolerance)
{
    EACH (i, HALF)
        b->rotations[i] = rotation_for(
            b, only_across ? (int2)(i, HALF + (i + step) % HALF) : pair_up(BLOCK, step, i),
            tolerance);
    meet();
    EACH (e, HALF * HALF) {
        const rotation down = b->rotations[e / HALF], r = b->rotations[e % HALF];
        local real *top = b->dots[down.p], *bottom = b->dots[down.q];
        real pp = top[r.p], pq = top[r.q], qp = bottom[r.p], qq = bottom[r.q];
        rotate_pair(r, &pp, &pq);
        rotate_pair(r, &qp, &qq);
        rotate_pair(down, &pp, &qp);
        rotate_pair(down, &pq, &qq);
        local real *upper = (local real *)b->change[down.p],
                   *lower = (local real *)b->change[down.q];
        real up = upper[r.p], uq = upper[r.q], lp = lower[r.p], lq = lower[r.q];
        rotate_pair(r, &up, &uq);
        rotate_pair(r, &lp, &lq);
        const real sine = down.p == r.p ? r.sine : 0, versine = down.p == r.p ? r.versine : 0;
        top[r.p] = pp, top[r.q] = pq, bottom[r.p] = qp, bottom[r.q] = qq;
        upper[r.p] = up - versine, upper[r.q] = uq + sine;
        lower[r.p] = lp - sine, lower[r.q] = lq - versine;
    }
    meet();
}

/* Sorted lines converge in fewer sweeps. Those that do not exist are last, and stay there. A line
 * that moves may miss a meeting, so none does in what could be the last sweep. */
INLINE void find_places(local bench *b, int2 blocks, int k)
{
    EACH (i, BLOCK) {
        const real mine = b->dots[i][i];
        const bool moves = b->is_restless && line_of(blocks, i) < k;
        int rank = 0;
        for (int j = 0; moves && j < BLOCK; j++) {
            const real other = b->dots[j][j];
            rank += line_of(blocks, j) < k && (other > mine || (other == mine && j < i));
        }
        b->places[i] = line_of(blocks, moves ? rank : i);
    }
    meet();
}

/* From -NOISE to NOISE, and 0 in a line's padding. */
INLINE real4 noise_at(uint seed, long place, long length)
{
    uint4 x = ((uint4)(0, 1, 2, 3) + 4 * (uint)place) * 0x9E3779B1u + seed * 0x7FEB352Du;
    x = (x ^ x >> 16) * 0x85EBCA6Bu;
    x = (x ^ x >> 13) * 0xC2B2AE35u;
    const int4 bits = as_int4(x ^ x >> 16);
    const long left = length - 4 * place;
    return (real4)(bits.x, left > 1 ? bits.y : 0, left > 2 ? bits.z : 0, left > 3 ? bits.w : 0) *
           (NOISE * 0x1p-31f);
}

/* A work-item has one real4 of four lines. `first` is the tile's place in a line. */
INLINE void store_tile(local const bench *b, global real4 *lines, int k, long length, long pitch,
                       long first, int quads, uint seed)
{
    EACH (e, QUADS * TILE) {
        const int four = e / TILE, q = e % TILE;
        if (q >= quads)
            continue;
        real4 sums[4] = {0, 0, 0, 0};
        UNROLLED_FOR (int i = 0; i < BLOCK; i++) {
            const real4 x = b->tile[i][q], factors = b->change[i][four];
            sums[0] = fma(factors.xxxx, x, sums[0]);
            sums[1] = fma(factors.yyyy, x, sums[1]);
            sums[2] = fma(factors.zzzz, x, sums[2]);
            sums[3] = fma(factors.wwww, x, sums[3]);
        }
#pragma unroll
        for (int s = 0; s < 4; s++) {
            const int i = 4 * four + s, line = b->places[i];
            if (line >= k)
                continue;
            real4 x = b->tile[i][q] + sums[s];
            if (b->norms[i] == INFINITY && 4 * (first + q) < length)
                x = noise_at(seed + line, first + q, length);
            lines[line * pitch + first + q] = x;
        }
    }
    meet_globally();
}

/* Does sweeps `sweep` to `last_sweep`, which differ only if a group has a whole matrix, and stops
 * early if it finds the lines orthogonal. If it does not, it leaves the last's number in `unrest`.
 *
 * `steps` is how often step 2 rotates HALF pairs: HALF times for the pairs across the two blocks,
 * or a multiple of BLOCK - 1 for all. It is 0 in the launch that only does step 1. What is to be
 * skipped gets a loop of no turns, since PoCL copies all that follows a branch around a barrier. */
KERNEL void svd_round(COMMON, global real4 *scratch, global real4 *partial, global int *unrest,
                      long k, long length, long span, long pitch, long meetings, long chunks,
                      long steps, long round, long sweep, long last_sweep, long slack, long rows)
{
    local bench b;
    if (group_index() >= groups)
        return;
    const long task = group_index() / chunks, matrix = task / meetings;
    const int chunk = group_index() - task * chunks;
    const int2 blocks = pair_up(2 * meetings, round, task - matrix * meetings);
    const bool has_dots = chunks > 1 && steps > 0;
    global real4 *lines = scratch + matrix * k * pitch;

    bool is_restless;
    do {
        long first = span * chunk / chunks, end = has_dots ? 0 : span * (chunk + 1) / chunks;
        for (long at = first; at < end; at += TILE) {
            const int quads = min(end - at, (long)TILE);
            load_tile(&b, lines + at, blocks, k, pitch, quads);
            add_dots(&b, quads, at == first);
        }
        if (has_dots)
            gather_dots(&b, partial + task * chunks * BLOCK * QUADS, chunks);
        else if (chunks > 1)
            leave_dots(&b, partial + group_index() * BLOCK * QUADS);
        meet();

        /* The tolerance creeps up, so that rounding in the dot products cannot keep this going. */
        const real tolerance = EPSILON * (slack + sweep / 8);
        judge(&b, blocks, k, tolerance, steps > 0);
        is_restless = b.is_restless;
        const bool is_skew = b.is_skew;
        for (int step = 0; step < (is_skew ? (int)steps : 0); step++)
            rotate_all(&b, step % (BLOCK - 1), steps == HALF, tolerance);
        find_places(&b, blocks, k);

        first = pitch * chunk / chunks, end = is_skew ? pitch * (chunk + 1) / chunks : 0;
        for (long at = first; at < end; at += TILE) {
            const int quads = min(end - at, (long)TILE);
            load_tile(&b, lines + at, blocks, k, pitch, quads);
            store_tile(&b, lines, k, length, pitch, at, quads, (sweep * 2 * meetings + round) * k);
        }
    } while (is_restless && ++sweep <= last_sweep);

    if (is_restless && get_local_id(0) == 0) {
        *unrest = last_sweep;
        if (last_sweep == MOST_SWEEPS)
            report(ledger, entry, FLAW_BREAKDOWN, matrix * rows);
    }
    leave();
}
