/* Moves each tile's keys to their places. See sort_radix.cl. With INDICES, the last pass writes no
 * keys, and only the first `keep` indices of a row. */

#define MOVE_PARAMETERS                                                         \
    global const INDEX *restrict below, global const INDEX *restrict places,    \
        global WORD *restrict moved_keys, global const INDEX *restrict indices, \
        global INDEX *restrict moved_indices, global long *restrict results, ulong keep

#if GROUP == 1

KERNEL void sort_move(ulong groups, PASS_PARAMETERS, MOVE_PARAMETERS, CODING_PARAMETERS)
{
    if (group_index() >= groups)
        return;
    const tile_bounds tile = bounds_of(group_index(), length, tile_size, tiles);
    keys += offset + tile.first;
    INDEX next[RADIX];
    for (uint digit = 0; digit < RADIX; digit++)
        next[digit] = places[tile.column + digit * tiles];

    for (INDEX i = 0; i < tile.size; i++) {
        const KEY key = IS_FIRST_PASS ? encode(CODING, keys[i]) : keys[i];
        const INDEX to = next[DIGIT_OF(key)]++;
        if (!INDICES || !IS_LAST_PASS)
            moved_keys[tile.row * length + to] = IS_LAST_PASS ? decode(CODING, key) : key;
#if INDICES
        const INDEX index = IS_FIRST_PASS ? tile.start + i : indices[tile.first + i];
        if (!IS_LAST_PASS)
            moved_indices[tile.row * length + to] = index;
        else if (to < keep)
            results[tile.row * keep + to] = index;
#endif
    }
}

#else

/* The work-items form teams of TEAM, each of which takes a stretch of the tile, TEAM keys a round.
 * A team ranks its keys among its own with the same digit. Then work-item d stacks the teams'
 * counts of digit d, which gives each key its slot in the tile. The keys go through local memory in
 * that order, so that neighbours write to neighbouring addresses. */
#define TEAM 32
#define TEAMS (GROUP / TEAM)
#define TILE (GROUP * ITEMS)

/* team_barrier orders a team's accesses to local memory. team_peers is one too, and gives a bit for
 * each member that has the same digit. One of each makes a round, for the whole work-group. */
#if PTX

/* A team is a warp. */
INLINE void team_barrier(void)
{
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}

/* Eight ballots are faster than match.any, whose time grows with the number of distinct digits. */
INLINE uint team_peers(uint digit, local uchar *board)
{
    uint peers = ~0u;
    UNROLL
    for (uint bit = 1; bit < RADIX; bit *= 2) {
        uint alike;
        asm volatile("{ .reg .pred p;\n"
                     "setp.ne.u32 p, %1, 0;\n"
                     "vote.sync.ballot.b32 %0, p, 0xffffffff;\n"
                     "@!p not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(digit & bit));
        peers &= alike;
    }
    team_barrier();
    return peers;
}

#else

INLINE void team_barrier(void)
{
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Each member posts its digit as a byte, and compares the team's with its own, four at a time. */
INLINE uint team_peers(uint digit, local uchar *board)
{
    const uint id = get_local_id(0);
    board[id] = digit;
    team_barrier();
    uint peers = 0;
    for (uint four = 0; four < TEAM / 4; four++) {
        const uint4 posted = convert_uint4(((local uchar4 *)board)[id / TEAM * (TEAM / 4) + four]);
        const uint4 bits = (uint4)(1, 2, 4, 8) & as_uint4(posted == digit);
        peers |= (bits.x | bits.y | bits.z | bits.w) << 4 * four;
    }
    return peers;
}

#endif

KERNEL void sort_move(ulong groups, PASS_PARAMETERS, MOVE_PARAMETERS, CODING_PARAMETERS)
{
    local uint counts[TEAMS][RADIX];
    local INDEX distances[RADIX]; /* from a slot with each digit to its place in the row */
    local uchar4 board[GROUP / 4];
    local KEY staged_keys[TILE];
    local INDEX staged_indices[INDICES ? TILE : 1];
    if (group_index() >= groups)
        return;
    const tile_bounds tile = bounds_of(group_index(), length, tile_size, tiles);
    const uint id = get_local_id(0), team = id / TEAM, member = id % TEAM;
    const uint origin = team * TEAM * ITEMS + member;
    const int room = (int)tile.size - (int)origin;

    const uint first_slot = below[tile.column + id * tiles];
    const INDEX first_place = places[tile.column + id * tiles];
    UNROLL
    for (int i = 0; i < RADIX / TEAM; i++)
        counts[team][i * TEAM + member] = 0;
    KEY mine[ITEMS];
    load_keys(mine, keys + offset + tile.first + origin, TEAM, room, shift, CODING);
    distances[id] = first_place - first_slot; /* here, so that these loads overlap those */

    uint slots[ITEMS];
    UNROLL_ROUNDS
    for (int i = 0; i < ITEMS; i++) {
        const uint digit = DIGIT_OF(mine[i]);
        const uint peers = team_peers(digit, (local uchar *)board);
        slots[i] = counts[team][digit] + popcount(peers & ((1u << member) - 1));
        team_barrier();
        if (peers >> member == 1)
            counts[team][digit] = slots[i] + 1;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint slot = first_slot;
    UNROLL
    for (int i = 0; i < TEAMS; i++) {
        const uint count = counts[i][id];
        counts[i][id] = slot;
        slot += count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL
    for (int i = 0; i < ITEMS; i++)
        slots[i] += counts[team][DIGIT_OF(mine[i])];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        staged_keys[slots[i]] = mine[i];
#if INDICES
    INDEX carried[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        carried[i] = !IS_FIRST_PASS && i * TEAM < room ? indices[tile.first + origin + i * TEAM]
                                                       : tile.start + origin + i * TEAM;
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        staged_indices[slots[i]] = carried[i];
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    INDEX to[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        mine[i] = staged_keys[i * GROUP + id];
        to[i] = distances[DIGIT_OF(mine[i])] + i * GROUP + id;
    }
    if (!INDICES && IS_LAST_PASS) {
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            mine[i] = decode(CODING, mine[i]);
    }

    moved_keys += tile.row * length;
#if INDICES
    moved_indices += tile.row * length;
#define STORE(i) moved_keys[to[i]] = mine[i], moved_indices[to[i]] = staged_indices[i * GROUP + id]
#else
#define STORE(i) moved_keys[to[i]] = mine[i]
#endif

    /* Padding goes past the end of its row. */
    if (INDICES && IS_LAST_PASS) {
        results += tile.row * keep;
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            if (to[i] < (INDEX)keep)
                results[to[i]] = staged_indices[i * GROUP + id];
    } else if (tile.size == TILE) {
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            STORE(i);
    } else {
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            if (to[i] < (INDEX)length)
                STORE(i);
    }
    leave();
}

#endif
