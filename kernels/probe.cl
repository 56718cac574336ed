
/* Follows the user's source, and finds out in standard OpenCL C what kind of number $type is. It
 * does not compile for any other type. Its names keep clear of the user's macros. */
kernel void gpuarr_probe(global int *gpuarr_facts)
{
    union {
        $type gpuarr_whole;
        uchar gpuarr_bytes[sizeof($type)];
    } gpuarr_fraction = {($type)0.5f}, gpuarr_halved = {($type)(-1) / ($type)2};
    const int gpuarr_size = sizeof($type) / vec_step($type);
    int gpuarr_is_float = 0, gpuarr_is_unsigned = 0;
    for (int gpuarr_i = 0; gpuarr_i < gpuarr_size; gpuarr_i++) {
        gpuarr_is_float |= gpuarr_fraction.gpuarr_bytes[gpuarr_i];
        gpuarr_is_unsigned |= gpuarr_halved.gpuarr_bytes[gpuarr_i];
    }
    gpuarr_facts[0] = gpuarr_size;
    gpuarr_facts[1] = vec_step($type);
    gpuarr_facts[2] = gpuarr_is_float;
    gpuarr_facts[3] = gpuarr_is_unsigned;
}
