/* Which lengths are fast, and the roots of unity. */
#include "ir/transform.h"

#include <math.h>

#include "base/arith.h"

enum {
    FEWEST_COLUMNS = 8,   /* that fill enough of a cache line to be transformed where they lie */
    LONGEST_COLUMN = 4096 /* of which some at a time stay in a core's cache */
};

/* VkFFT 1.2.26 gets long columns wrong where it makes a convolution of them. */
bool gpuarr_transform_is_direct(const gpuarr_transform *request)
{
    return request->inner == 1 ||
           (!gpuarr_transform_is_real(request->kind) && request->inner >= FEWEST_COLUMNS &&
            request->length <= LONGEST_COLUMN &&
            gpuarr_is_smooth(request->length, GPUARR_LARGEST_DEVICE_RADIX));
}

bool gpuarr_is_smooth(int64_t length, int largest)
{
    length >>= __builtin_ctzll((uint64_t)length);
    for (int factor = 3; factor <= largest && length > largest; factor += 2)
        while (length % factor == 0)
            length /= factor;
    return length <= largest;
}

int64_t gpuarr_smooth_length(int64_t length, int64_t unit)
{
    const int64_t units = gpuarr_div_up(length, unit);
    int64_t best = gpuarr_pow2_up(units);
    for (int64_t sevens = 1;; sevens *= 7) {
        for (int64_t fives = sevens;; fives *= 5) {
            for (int64_t odd = fives; odd < best; odd *= 3)
                best = gpuarr_least(best, odd * gpuarr_pow2_up(gpuarr_div_up(units, odd)));
            if (fives > best / 5)
                break;
        }
        if (sevens > best / 7)
            return best * unit;
    }
}

void gpuarr_root_of_unity(int64_t turn, int64_t period, double root[2])
{
    /* The angle is some right angles, which are exact, and at most half of one either way. */
    const int64_t quarters = (8 * turn + period) / (2 * period);
    const double rest = M_PI_2 * ((double)(4 * turn - quarters * period) / (double)period);
    const double cosine = cos(rest), sine = sin(rest);
    const double turned[] = {cosine, -sine, -cosine, sine};
    root[0] = turned[quarters % 4];
    root[1] = turned[(quarters + 1) % 4];
}
