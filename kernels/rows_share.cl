/* A work-item's share of a row. See rows.cl. */
typedef struct {
    uint member, members;
    idx row, terms, points; /* a term is a vector of points */
    bool is_spare;
    held own[BATCH];
    folds known;
} share;

/* Past the end this is the last term, so that no load is behind a branch. */
INLINE spot term_of(idx term, const share *me, idx length)
{
    return locate(min(term, me->terms - 1), length);
}

/* `i` is the term's place in its batch. */
INLINE values compute_at(PARAMETERS, const share *me, spot at, uint i)
{
    return compute(ARGUMENTS, me->row, at.position, me->row * me->points + at.position, at.lanes,
                   me->own[i], me->known);
}
