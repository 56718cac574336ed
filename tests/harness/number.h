/* The reference's numbers and element types. It shares no code or table with the library. */
#ifndef TESTS_HARNESS_NUMBER_H
#define TESTS_HARNESS_NUMBER_H

#include <float.h>

#include "../support/support.h"

/* Holds an element of any type exactly, and a function's value with bits to spare. */
typedef long double number;
_Static_assert(LDBL_MANT_DIG >= 64, "the reference needs a long double that holds any int64");

/* Holds the sum, product or quotient of two integers before it wraps around. */
__extension__ typedef __int128 whole;

/* In the order of promotion. They are bits, so that a table can list those that it takes. */
typedef enum number_kind {
    BOOLEANS = 1,
    INTEGERS = 2,
    REALS = 4,
    COMPLEXES = 8,
    NUMBERS = INTEGERS | REALS,
    ALL_KINDS = BOOLEANS | NUMBERS
} number_kind;

/* That of a complex type describes, loads and stores its real part. */
typedef struct number_type {
    const char *name;
    number_kind kind;
    int digits; /* binary ones, without the sign */
    size_t size;
    number tiniest, largest; /* above 0 */
    number least;            /* of booleans and integers */
    number (*load)(const void *data, int64_t index);
    void (*store)(void *data, int64_t index, number value); /* rounds, if the type is real */
} number_type;

enum {
    DTYPES = GPUARR_F16 + 1, /* those that are not complex, and fit a `number` */
    ALL_DTYPES = GPUARR_C128 + 1
};

extern const number_type number_types[ALL_DTYPES];

static inline bool is_real(gpuarr_dtype dtype)
{
    return number_types[dtype].kind == REALS;
}

static inline bool is_complex(gpuarr_dtype dtype)
{
    return number_types[dtype].kind == COMPLEXES;
}

static inline bool is_unsigned(gpuarr_dtype dtype)
{
    return number_types[dtype].kind == INTEGERS && number_types[dtype].least == 0;
}

/* The type of the real part. */
static inline gpuarr_dtype part_type(gpuarr_dtype dtype)
{
    return dtype == GPUARR_C64 ? GPUARR_F32 : dtype == GPUARR_C128 ? GPUARR_F64 : dtype;
}

static inline whole whole_of(number integer)
{
    return integer < 0 ? (whole)(int64_t)integer : (whole)(uint64_t)integer;
}

/* The smallest type of `kind` or a later one that holds both, or else float64. */
gpuarr_dtype number_promote(gpuarr_dtype a, gpuarr_dtype b, number_kind kind);

/* An integer in a boolean or integer type. */
number number_wrap(whole value, gpuarr_dtype dtype);

/* What astype makes of a value, or of a complex one's real part. */
number number_cast(number value, gpuarr_dtype from, gpuarr_dtype to);

/* The gap between the values of a real type around `value`. */
number number_ulp(number value, gpuarr_dtype dtype);

/* Whether `got` is within `slack` of `wanted`. Without slack, zeros must agree in sign. */
bool number_matches(number got, number wanted, number slack, gpuarr_dtype dtype);

enum {
    MOST_SPECIALS = 64
};

/* Lists the values at which operations on a type tend to go wrong, and returns their count. */
int number_specials(gpuarr_dtype dtype, number values[MOST_SPECIALS]);

typedef enum number_mix {
    MIX_WIDE,  /* of every magnitude, and special */
    MIX_UNIT,  /* near 1 and -1, or odd, so that a long product neither vanishes nor overflows */
    MIX_SMALL, /* a few integers or quarters: many ties, and exact sums */
    MIX_HOLES  /* the same, with some NaN and infinities */
} number_mix;

number number_random(test_random *random, gpuarr_dtype dtype, number_mix mix);

#endif
