/* The FOLD pass of scan_rows.cl: writes a level of the ledger from the one below it, which is
 * complete. A work-item has one entry. */

KERNEL void scan_fold(ulong groups, global const SOURCE *source, ulong offset, ulong length,
                      volatile global ulong *words, uint tiles, uint level)
{
    const ledger book = {words, tiles, level + 1, source + offset, length};
    const ulong index = group_index() * GROUP + get_local_id(0);
    if (group_index() >= groups || index >= index_at(level, tiles))
        return;
    state total = neutral();
    for (uint i = start_of(book, level, index) / elements_at(level - 1); i < (index + 1) * RADIX;
         i++) {
        state part;
        read_entry(words_of(book, level - 1, i), &part);
        total = combine(total, part);
    }
    write_entry(words_of(book, level, index), total);
}
