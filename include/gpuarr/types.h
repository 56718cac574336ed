/* The types that the whole API shares, and the library's version. */
#ifndef GPUARR_TYPES_H
#define GPUARR_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GPUARR_API __attribute__((visibility("default")))
#else
#define GPUARR_API
#endif

#ifdef __cplusplus
#define GPUARR_BEGIN_DECLS extern "C" {
#define GPUARR_END_DECLS }
#else
#define GPUARR_BEGIN_DECLS
#define GPUARR_END_DECLS
#endif

#define GPUARR_VERSION_MAJOR 0
#define GPUARR_VERSION_MINOR 1
#define GPUARR_VERSION_PATCH 0

/* The most dimensions that an array can have. */
#define GPUARR_MAX_DIMS 32

/* An integer argument that is omitted, as None is in Python: a slice's start, stop or step, say. */
#define GPUARR_NONE INT64_MIN

GPUARR_BEGIN_DECLS

/* A handle to an array's value. */
typedef struct gpuarr gpuarr;

/* Settings, devices, memory pools and counters. Every array but a scalar belongs to one. */
typedef struct gpuarr_context gpuarr_context;

typedef enum gpuarr_status {
    GPUARR_OK = 0,
    GPUARR_ERROR_ARGUMENT = 1, /* a value that the call does not take */
    GPUARR_ERROR_SHAPE = 2,    /* shapes that do not fit, or a bad axis or index */
    GPUARR_ERROR_TYPE = 3,     /* an element type that the operation does not take */
    GPUARR_ERROR_LIMIT = 4,    /* a size, rank or length past a documented limit */
    GPUARR_ERROR_MEMORY = 5,   /* the host or a device is out of memory */
    GPUARR_ERROR_DEVICE = 6,   /* no such device, or its driver failed */
    GPUARR_ERROR_SETTING = 7,  /* a setting's value cannot be read */
    GPUARR_ERROR_IO = 8,       /* a file cannot be opened, read or written */
    GPUARR_ERROR_FORMAT = 9,   /* a file is damaged or of another format */
    GPUARR_ERROR_SYNTAX = 10,  /* an expression is malformed */
    GPUARR_ERROR_BUILD = 11    /* OpenCL C that the user wrote does not compile */
} gpuarr_status;

/* Element types. A GPUARR_BOOL takes one byte, which is 0 or 1. GPUARR_F16 is IEEE 754's binary16.
 * A complex element is its real part, and then its imaginary part. */
typedef enum gpuarr_dtype {
    GPUARR_DTYPE_INVALID = -1,
    GPUARR_BOOL = 0,
    GPUARR_I32 = 1,
    GPUARR_I64 = 2,
    GPUARR_F32 = 3,
    GPUARR_F64 = 4,
    GPUARR_I8 = 5,
    GPUARR_I16 = 6,
    GPUARR_U8 = 7,
    GPUARR_U16 = 8,
    GPUARR_U32 = 9,
    GPUARR_U64 = 10,
    GPUARR_F16 = 11,
    GPUARR_C64 = 12,
    GPUARR_C128 = 13
} gpuarr_dtype;

/* The version of the library that is running, such as "0.1.0". The string is static. */
GPUARR_API const char *gpuarr_version(void);

/* NumPy's name for a type, such as "float32". The string is static; NULL for an unknown type. */
GPUARR_API const char *gpuarr_dtype_name(gpuarr_dtype dtype);

/* The type with NumPy's name `name`, or GPUARR_DTYPE_INVALID and an error. */
GPUARR_API gpuarr_dtype gpuarr_dtype_from_name(const char *name);

/* The bytes in one element; 0 for an unknown type. */
GPUARR_API size_t gpuarr_dtype_size(gpuarr_dtype dtype);

GPUARR_END_DECLS

#endif
