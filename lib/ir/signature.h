/* The parameters of the user's kernels, as read from their declarations. */
#ifndef GPUARR_IR_SIGNATURE_H
#define GPUARR_IR_SIGNATURE_H

#include "ir/dtype.h"

typedef enum gpuarr_passing {
    GPUARR_PASS_CONST,    /* a pointer to const or constant memory */
    GPUARR_PASS_WRITABLE, /* any other pointer to global memory */
    GPUARR_PASS_LOCAL,
    GPUARR_PASS_NUMBER,
    GPUARR_PASS_OTHER /* a vector, a structure, an image or a sampler */
} gpuarr_passing;

typedef struct gpuarr_cl_type {
    const char *name;
    gpuarr_kind kind;
    int size;
} gpuarr_cl_type;

/* OpenCL C's numbers. The list ends with a NULL name. */
extern const gpuarr_cl_type gpuarr_cl_types[];

typedef struct gpuarr_parameter {
    gpuarr_passing passing;
    const gpuarr_cl_type *type; /* of a number or a vector's lanes; NULL for anything else */
    char text[80];              /* its declaration, for messages */
} gpuarr_parameter;

typedef struct gpuarr_signature {
    struct gpuarr_signature *next;
    char *name;
    int count;
    gpuarr_parameter parameters[];
} gpuarr_signature;

/* Lists the kernels that `text` declares, for the caller to free, even after a failure. `is_plain`
 * says that the list is certain: no macro, condition or type of the user's has a part in it. */
gpuarr_status gpuarr_read_signatures(const char *text, const char *options, gpuarr_signature **list,
                                     bool *is_plain);

void gpuarr_free_signatures(gpuarr_signature *list);

/* NULL and an error, which names `source` and lists its kernels, if there is none of that name. */
const gpuarr_signature *gpuarr_find_signature(const gpuarr_signature *list, const char *source,
                                              const char *name);

/* Whether a type's name is that of a number, a vector or void. */
bool gpuarr_is_builtin_type(const char *name);

/* Whether a type's name is that of a structure or a union, as far as `text` plainly says. */
bool gpuarr_is_structure(const char *text, const char *name);

#endif
