/* Counts the values that fall in each of `bin_count` equal bins from 0 to 1. A work-group counts in
 * local memory first, so that few additions meet in global memory. */
kernel void histogram(global const float *values, long count, global int *bins, int bin_count,
                      local int *tally)
{
    for (int bin = get_local_id(0); bin < bin_count; bin += get_local_size(0))
        tally[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (long i = get_global_id(0); i < count; i += get_global_size(0))
        if (values[i] >= 0 && values[i] <= 1)
            atomic_inc(&tally[min((int)(values[i] * bin_count), bin_count - 1)]);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = get_local_id(0); bin < bin_count; bin += get_local_size(0))
        atomic_add(&bins[bin], tally[bin]);
}
