/* Seeded data, which is the same on every machine. */
#include "support.h"

/* SplitMix64: a counter, scrambled. Any seed is a good one. */
uint64_t test_random_bits(test_random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

int64_t test_random_int(test_random *random, int64_t low, int64_t high)
{
    return low + (int64_t)(test_random_bits(random) % (uint64_t)(high - low + 1));
}

double test_random_real(test_random *random, double low, double high)
{
    return low + (high - low) * ((double)(test_random_bits(random) >> 11) * 0x1p-53);
}

void *test_random_data(test_random *random, gpuarr_dtype dtype, int64_t count)
{
    const int64_t size = (int64_t)gpuarr_dtype_size(dtype);
    void *data = test_alloc(count, (size_t)size);
    for (int64_t i = 0; i < count; i++) {
        if (dtype == GPUARR_BOOL)
            ((uint8_t *)data)[i] = (uint8_t)test_random_int(random, 0, 1);
        else if (dtype == GPUARR_I32)
            ((int32_t *)data)[i] = (int32_t)test_random_int(random, -9, 9);
        else if (dtype == GPUARR_I64)
            ((int64_t *)data)[i] = test_random_int(random, -9, 9);
        else if (dtype == GPUARR_F32)
            ((float *)data)[i] = (float)test_random_real(random, -1, 1);
        else if (dtype == GPUARR_F64)
            ((double *)data)[i] = test_random_real(random, -1, 1);
        else /* any bits */
            for (int64_t byte = i * size; byte < (i + 1) * size; byte++)
                ((uint8_t *)data)[byte] = (uint8_t)test_random_bits(random);
    }
    return data;
}
