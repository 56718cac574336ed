/* The harness computes each expression twice: with gpuarr, and element by element in plain C.
 *
 *     test_rig *rig = rig_open(TEST_GPU_SHAPE, seed);
 *     const twin *x = twin_random(rig, GPUARR_F32, MIX_WIDE, SHAPE(3, 5));
 *     rig_expect(rig, twin_apply(operation_named("sin"), OPERANDS(twin_transpose(x))));
 *     rig_close(rig);
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "number.h"

/* A shape as a value, for tables: {2, {3, 5}}. */
typedef struct extents {
    int rank;
    int64_t of[GPUARR_MAX_DIMS];
} extents;

typedef struct test_rig test_rig;

/* A gpuarr array, and what it should hold. It belongs to its rig. */
typedef struct twin {
    test_rig *rig;
    gpuarr *array;
    gpuarr_dtype dtype;
    bool weak;
    extents shape;
    int64_t size;
    number *values; /* in row-major order */
    number *imag;   /* the imaginary parts that go with those, if the type is complex */
    number
        *slack; /* how far off each part may be. NULL if none may: only such twins are operands */
    const struct twin *operands[3]; /* of an element-wise operation, for messages */
    char text[200];
    struct twin *older;
} twin;

/* Rigs (rig.c) */

enum {
    MOST_EXPECTED = 64
};

struct test_rig {
    test_backend backend;
    gpuarr_context *ctx;
    test_counters opened;
    test_random random;
    char note[64]; /* the test's, to be printed with a failure */
    twin *newest;
    int expected_count;
    const twin *expected[MOST_EXPECTED];
};

test_rig *rig_open(test_backend backend, uint64_t seed);

/* Whether to try every case: builds take too long for that on a device, unless asked for. */
bool rig_is_thorough(const test_rig *rig);

/* Adds a twin to those that are evaluated together, in few kernels, at the next check. */
void rig_expect(test_rig *rig, const twin *result);

/* Evaluates the expected twins, and fails at the first element that is wrong. */
void rig_check(test_rig *rig);

/* Checks, and frees all twins. */
void rig_clear(test_rig *rig);

/* Clears and frees a rig. Fails unless there were launches, all on its back end, and every buffer
 * has been given back. */
void rig_close(test_rig *rig);

/* Evaluates and checks one twin on its own, and returns it. */
const twin *twin_check(const twin *result);

/* Making twins (twin.c) */

/* A twin of zeros without an array. */
twin *twin_new(test_rig *rig, gpuarr_dtype dtype, int rank, const int64_t *shape);

/* Gives a twin its array, which must have its type and shape, and a description. */
const twin *twin_bind(twin *self, gpuarr *array, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Binds a new twin to a copy of its values. */
const twin *twin_upload(twin *self);

/* Gives an element the value of one of another twin's, both parts. */
void twin_copy(twin *self, int64_t index, const twin *source, int64_t from);

/* Lets an element be off by `slack`. If that is infinite, a complex one may be anything. */
void twin_allow(twin *self, int64_t index, number slack);

const twin *twin_random(test_rig *rig, gpuarr_dtype dtype, number_mix mix, int rank,
                        const int64_t *shape);

/* A weak scalar; `dtype` is GPUARR_BOOL, GPUARR_I64, GPUARR_U64, GPUARR_F64, or GPUARR_C128 for
 * `value` times i. */
const twin *twin_scalar(test_rig *rig, gpuarr_dtype dtype, number value);

const twin *twin_full(test_rig *rig, gpuarr_dtype dtype, int value, int rank, const int64_t *shape);
const twin *twin_arange(test_rig *rig, gpuarr_dtype dtype, int64_t start, int64_t step,
                        int64_t count);

/* Shapes and views (views.c) */

/* The coordinates of the element with a row-major index. */
void extents_unravel(const extents *shape, int64_t index, int64_t *at);

/* Widens `shape` to broadcast with `other`. False if they do not. */
bool extents_broadcast(extents *shape, const extents *other);

/* The element that broadcasting `self` to `shape` puts at a row-major index. */
number twin_at(const twin *self, const extents *shape, int64_t index);

/* Its row-major index in `self`. */
int64_t twin_place(const twin *self, const extents *shape, int64_t index);

const twin *twin_reshape(const twin *source, int rank, const int64_t *shape);
const twin *twin_permute(const twin *source, const int *axes);
const twin *twin_transpose(const twin *source);
const twin *twin_slice(const twin *source, int axis, int64_t start, int64_t stop, int64_t step);
const twin *twin_index(const twin *source, int axis, int64_t index);
const twin *twin_broadcast(const twin *source, const extents *shape);

typedef enum layout {
    LAYOUT_DENSE,
    LAYOUT_OFFSET,     /* dense, but from the second element of its storage */
    LAYOUT_PADDED,     /* the middle of longer rows */
    LAYOUT_STEPPED,    /* every third element of them */
    LAYOUT_REVERSED,   /* along every axis */
    LAYOUT_TRANSPOSED, /* column-major */
    LAYOUT_ROW,        /* one row, broadcast */
    LAYOUT_COLUMN,     /* the first axis, broadcast along the others */
    LAYOUT_ELEMENT,    /* one element, broadcast */
    LAYOUTS
} layout;

/* Random values that are stored in a layout. The shape has at least one axis. */
const twin *twin_laid_out(test_rig *rig, gpuarr_dtype dtype, number_mix mix, layout how,
                          const extents *shape);

/* Element-wise operations (operations.c) */

typedef enum type_rule {
    COMMON,    /* works in the operands' common type */
    NUMERIC,   /* the same, but booleans become integers */
    FUNCTION,  /* in the smallest real type that holds it */
    QUOTIENT,  /* in float64, unless it is real */
    TEST,      /* as COMMON, and gives booleans */
    MAGNITUDE, /* as COMMON, and gives a real type */
    LOGIC,     /* in booleans */
    CHOICE     /* as COMMON, but the first operand is only true or false */
} type_rule;

typedef struct operation {
    const char *name;
    int arity;
    type_rule rule;
    number_kind kinds; /* of the common types that it takes */
    int ulps;          /* the error allowed in a real result */
    gpuarr *(*call)(const gpuarr *const *operands);
    whole (*integer)(whole a, whole b, whole c, whole ones);
    double (*rounded)(double a, double b, double c); /* if no error is allowed */
    number (*precise)(number a, number b, number c);
} operation;

extern const operation operations[];
extern const int operation_count;

#define OPERANDS(...) ((const twin *const[3]){__VA_ARGS__})

const operation *operation_named(const char *name);

/* These read as many operands as the operation has. At least one is not weak. */
bool operation_takes(const operation *op, const twin *const *operands);
gpuarr *operation_call(const operation *op, const twin *const *operands);
const twin *twin_apply(const operation *op, const twin *const *operands);

const twin *twin_cast(const twin *source, gpuarr_dtype dtype);

/* Complex numbers (complex.c). twin_apply takes them too, by way of the first two. */

bool operation_takes_complex(const operation *op);
void twin_compute_complex(twin *result, const operation *op, const twin *const *operands,
                          gpuarr_dtype working);

const twin *twin_complex(const twin *real, const twin *imag);
const twin *twin_part(const twin *source, bool imaginary);

/* Reductions (reductions.c) */

/* The elements that one result stands for. */
typedef struct fibre {
    const number *values;
    int64_t count, ddof;
    gpuarr_dtype dtype; /* of the result, or of its parts */
} fibre;

typedef enum result_rule {
    TOTAL,   /* int64 or uint64, unless real */
    MOMENT,  /* float64, unless real */
    EXTREME, /* the operand's type; needs an element */
    POSITION /* int64; needs an element */
} result_rule;

typedef struct reduction {
    const char *name;
    result_rule rule;
    number (*reference)(const fibre *elements, number *slack);
    gpuarr *(*of_all)(const gpuarr *a);
    gpuarr *(*of_axes)(const gpuarr *a, int naxes, const int *axes, bool keepdims);
    gpuarr *(*with_ddof)(const gpuarr *a, int naxes, const int *axes, bool keepdims, int64_t ddof);
} reduction;

extern const reduction reductions[];
extern const int reduction_count;

/* What to reduce. Bit i of `axes` stands for axis i, and EVERY_AXIS calls the plain form. */
typedef struct reach {
    uint32_t axes;
    bool keepdims;
    int64_t ddof;
} reach;

#define EVERY_AXIS UINT32_MAX

const reduction *reduction_named(const char *name);

/* False for an extreme of no elements. */
bool reduction_takes(const reduction *op, const twin *source, reach over);

/* No partial sum or product of the source's finite values may overflow or underflow. */
const twin *twin_reduce(const reduction *op, const twin *source, reach over);

#endif
