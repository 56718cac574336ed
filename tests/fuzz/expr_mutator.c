/* Nearly every change of a byte makes an expression a syntax error. These changes keep it well
 * formed, and so bring extreme values and the results of other calls to each function. */
#include <ctype.h>
#include <string.h>

#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed);

/* clang-format off */
static const char *const extremes[] = {
    "0", "1", "-1", "2", "33", "1025", "2147483647", "2147483648", "4294967296", "2**59", "2**62",
    "9223372036854775807", "-9223372036854775807", "-9223372036854775808", "18446744073709551615",
    "1e308", "-1e19", "5e-324", "nan", "inf", "1j", "None", "True", "()", "[]", "(0,0)", "(1,-1)",
    "(2**62,2**62)", "(2**31,2**31)", "s", "v", "m", "q", "c", "e", "g", "m.T", "m[:0]", "m[:,:0]",
    "c[None]", "v[::-1]", "zeros(2**62,bool)", "zeros((0,2**59))", "ones((2**30,2**29))",
    "ones((1,1,2**30,2**29))", "arange(2**59)", "ones((1,)*32)",
};
/* clang-format on */

static bool is_in_word(uint8_t c)
{
    return isalnum(c) || c == '_';
}

/* Puts `text` in the place of the first number or input from `at` on. Returns the new size. */
static size_t replace_operand(uint8_t *data, size_t size, size_t room, size_t at, const void *text,
                              size_t length)
{
    while (at > 0 && is_in_word(data[at - 1]))
        at--;
    for (size_t end = at; at < size; at = ++end) {
        while (end < size && is_in_word(data[end]))
            end++;
        if (end == at || (end > at + 1 && !isdigit(data[at])) || size - (end - at) + length > room)
            continue;
        memmove(data + at + length, data + end, size - end);
        memcpy(data + at, text, length);
        return size - (end - at) + length;
    }
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (size == 0 || seed % 4 == 0)
        return LLVMFuzzerMutate(data, size, room);
    const char *extreme = extremes[seed / 4 % COUNT_OF(extremes)];
    return replace_operand(data, size, room, (seed >> 12) % size, extreme, strlen(extreme));
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed)
{
    if (size == 0 || size > room)
        return 0;
    return replace_operand(memcpy(out, data, size), size, room, seed % size, other, other_size);
}
