/* The manual's definitions, in scalar C. It shares no code with the library. */
#include <math.h>
#include <stdlib.h>

#include "suite.h"

__extension__ typedef unsigned __int128 wide;

static const uint32_t multipliers[2] = {0xD2511F53, 0xCD9E8D57};
static const uint32_t increments[2] = {0x9E3779B9, 0xBB67AE85};

void model_philox(const uint32_t counter[4], const uint32_t key[2], uint32_t block[4])
{
    uint32_t round_key[2] = {key[0], key[1]};
    for (int i = 0; i < 4; i++)
        block[i] = counter[i];
    for (int round = 0; round < 10; round++) {
        const uint64_t products[2] = {(uint64_t)multipliers[0] * block[0],
                                      (uint64_t)multipliers[1] * block[2]};
        for (int half = 0; half < 2; half++) {
            const uint64_t product = products[1 - half];
            block[2 * half] = (uint32_t)(product >> 32) ^ block[2 * half + 1] ^ round_key[half];
            block[2 * half + 1] = (uint32_t)product;
            round_key[half] += increments[half];
        }
    }
}

/* Modulo 2^32. Each of Newton's steps doubles the bits that are right. */
static uint32_t inverse_of(uint32_t odd)
{
    uint32_t inverse = odd;
    for (int step = 0; step < 4; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/* Runs the rounds backwards, with one seed after another until a position reaches the counter. */
model model_before(const uint32_t block[4])
{
    for (uint32_t seed = 0;; seed++) {
        uint32_t x[4] = {block[0], block[1], block[2], block[3]};
        for (uint32_t round = 10; round-- > 0;) {
            const uint32_t first = x[3] * inverse_of(multipliers[0]);
            const uint32_t third = x[1] * inverse_of(multipliers[1]);
            x[1] = x[0] ^ (uint32_t)((uint64_t)multipliers[1] * third >> 32) ^
                   (seed + round * increments[0]);
            x[3] =
                x[2] ^ (uint32_t)((uint64_t)multipliers[0] * first >> 32) ^ round * increments[1];
            x[0] = first;
            x[2] = third;
        }
        if (x[1] >> 28 == 0)
            return (model){seed, (uint64_t)x[3] << 32 | x[2], ((uint64_t)x[1] << 32 | x[0]) * 4};
    }
}

uint32_t model_word(model *self)
{
    const uint64_t index = self->position / 4;
    uint32_t block[4];
    model_philox((uint32_t[]){(uint32_t)index, (uint32_t)(index >> 32), (uint32_t)self->stream,
                              (uint32_t)(self->stream >> 32)},
                 (uint32_t[]){(uint32_t)self->seed, (uint32_t)(self->seed >> 32)}, block);
    return block[self->position++ % 4];
}

uint64_t model_pair(model *self)
{
    self->position += self->position % 2;
    const uint64_t low = model_word(self);
    return (uint64_t)model_word(self) << 32 | low;
}

/* The one that goes with the pair just taken. */
static uint64_t far_pair(const model *self)
{
    return model_pair(&(model){self->seed, self->stream, self->position - 2 + (1ULL << 63)});
}

static number round_to(number x, gpuarr_dtype dtype)
{
    double element = 0;
    number_types[dtype].store(&element, 0, x);
    return number_types[dtype].load(&element, 0);
}

number model_uniform(model *self, double low, double high, gpuarr_dtype dtype)
{
    const number from = round_to(low, dtype);
    const number to = round_to(high, dtype);
    number x = 0;
    if (dtype == GPUARR_F64) {
        volatile double part = (double)(model_pair(self) >> 11) * 0x1p-53 * (high - low);
        x = part + low;
    } else {
        volatile float part = (float)(model_word(self) >> 8) * 0x1p-24F * ((float)to - (float)from);
        x = round_to(part + (float)from, dtype);
    }
    if (x < to || from == to)
        return x;
    number gap = number_types[dtype].tiniest;
    while (round_to(to - gap, dtype) == to)
        gap *= 2;
    return round_to(to - gap, dtype);
}

number model_standard_normal(model *self, gpuarr_dtype dtype)
{
    const uint64_t x = model_pair(self);
    const bool is_wide = dtype == GPUARR_F64;
    const number u = is_wide ? (double)(x >> 1 | 1) : (float)(x >> 1 | 0x7fffff);
    const number v = is_wide ? ((number)(far_pair(self) % (1ULL << 53)) + 0.5L) * 0x1p-53L
                             : ((number)(x % (1 << 24)) + 0.5L) * 0x1p-24L;
    return sqrtl(-2 * logl(u * 0x1p-63L)) * sinl(acosl(-1) * (v - 0.5L));
}

uint64_t model_integer(model *self, uint64_t most)
{
    const wide count = (wide)most + 1;
    const wide scaled = model_pair(self) * count;
    return (uint64_t)((most > UINT32_MAX ? scaled + (far_pair(self) * count >> 64) : scaled) >> 64);
}

static int compare(const void *a, const void *b)
{
    return (*(const wide *)a > *(const wide *)b) - (*(const wide *)a < *(const wide *)b);
}

int64_t *model_permutation(model *self, int64_t count)
{
    wide *keyed = test_alloc(count, sizeof *keyed);
    int64_t *order = test_alloc(count, sizeof *order);
    for (int64_t i = 0; i < count; i++)
        keyed[i] = (wide)model_pair(self) << 64 | (uint64_t)i;
    qsort(keyed, (size_t)count, sizeof *keyed, compare);
    for (int64_t i = 0; i < count; i++)
        order[i] = (int64_t)(uint64_t)keyed[i];
    free(keyed);
    return order;
}
