/* Loading and saving .npy files, which hold in turn:
 *
 *     6 bytes       "\x93NUMPY"
 *     2 bytes       the major and minor version
 *     2 or 4 bytes  the header's length, little-endian; 4 from version 2 on
 *     the header    padded with spaces and a newline, so that the elements are aligned
 *     the elements
 */
#include "io/npy.h"

#include <gpuarr/array.h>
#include <gpuarr/npy.h>
#include <gpuarr/shape.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"
#include "graph/access.h"
#include "graph/mapping.h"
#include "io/npy_header.h"
#include "ir/dtype.h"
#include "ir/layout.h"

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    ALIGNMENT = 64,
    /* A pipe has no size to check, so an array is allocated once one part in this many has come. */
    TRUST_FACTOR = 8,
    FIRST_READ = 1 << 16
};

typedef gpuarr_npy_input input;

static gpuarr_status unreadable(const input *in)
{
    return GPUARR_FAIL(GPUARR_ERROR_IO, "%s: %s", in->subject, strerror(errno));
}

static gpuarr_status truncated(const input *in, const char *part, int64_t found, int64_t total)
{
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT,
                       "%s: the file is truncated: it has %" PRId64 " of the %" PRId64
                       " bytes of its %s",
                       in->subject, found, total, part);
}

/* Reads bytes `from` to `to` of a part of the file that has `total`, into those bytes of `data`. */
static gpuarr_status read_range(const input *in, const char *part, void *data, int64_t from,
                                int64_t to, int64_t total)
{
    const int64_t got = gpuarr_file_read(in->fd, (char *)data + from, (size_t)(to - from));
    if (got < 0)
        return unreadable(in);
    return from + got == to ? GPUARR_OK : truncated(in, part, from + got, total);
}

static gpuarr_status read_part(const input *in, const char *part, void *data, int64_t bytes)
{
    return read_range(in, part, data, 0, bytes, bytes);
}

static gpuarr_status read_magic(const input *in)
{
    char magic[MAGIC_SIZE] = "";
    const int64_t got = gpuarr_file_read(in->fd, magic, sizeof magic);
    if (got < 0)
        return unreadable(in);
    if (got > 0 && memcmp(magic, MAGIC, (size_t)got) == 0)
        return got == MAGIC_SIZE ? GPUARR_OK : truncated(in, "signature", got, MAGIC_SIZE);

    const char *cause = "not an .npy file: it does not begin with \\x93NUMPY";
    if (in->has_begun)
        cause = got == 0 ? "the file is truncated: it ends between two arrays"
                         : "the file is damaged: what follows an array is not another";
    else if (got == 0)
        cause = "the file is empty";
    else if (memcmp(magic, "PK\3\4", 4) == 0 || memcmp(magic, "PK\5\6", 4) == 0)
        cause = "this is an .npz or zip archive: unzip it, and load the .npy files inside";
    else if (memcmp(magic, "\x1f\x8b", 2) == 0)
        cause = "this file is compressed: gunzip it first";
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: %s", in->subject, cause);
}

static gpuarr_status read_header_length(const input *in, int64_t *length)
{
    uint8_t version[2];
    GPUARR_TRY(read_part(in, "version", version, sizeof version));
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT,
                           "%s: unsupported format version %d.%d; gpuarr reads 1.0, 2.0 and 3.0",
                           in->subject, version[0], version[1]);

    uint8_t bytes[4] = {0};
    GPUARR_TRY(read_part(in, "header length", bytes, version[0] == 1 ? 2 : 4));
    *length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (int64_t)bytes[3] << 24;
    if (*length > GPUARR_NPY_MAX_HEADER)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "%s: the header has %" PRId64 " bytes, and the limit is %d", in->subject,
                           *length, GPUARR_NPY_MAX_HEADER);
    return GPUARR_OK;
}

static gpuarr_status read_header(const input *in, gpuarr_npy_header *header)
{
    int64_t length = 0;
    GPUARR_TRY(read_magic(in));
    GPUARR_TRY(read_header_length(in, &length));
    char *text = gpuarr_calloc((size_t)length + 1, 1);
    if (!text)
        return gpuarr_blame(in->subject);
    gpuarr_status status = read_part(in, "header", text, length);
    if (status == GPUARR_OK)
        status = gpuarr_npy_header_parse(in->subject, text, header);
    free(text);
    return status;
}

/* Finds evidence that `total` bytes of data follow: a file's size, or else their first `*bytes`,
 * which are left in `*start` for the caller to free. */
static gpuarr_status confirm_data(const input *in, int64_t total, void **start, int64_t *bytes)
{
    struct stat file;
    if (fstat(in->fd, &file) == 0 && S_ISREG(file.st_mode)) {
        const int64_t left = file.st_size - lseek(in->fd, 0, SEEK_CUR);
        return left >= total ? GPUARR_OK : truncated(in, "data", left, total);
    }
    while (*bytes < total / TRUST_FACTOR) {
        const int64_t wanted = gpuarr_least(2 * *bytes + FIRST_READ, total / TRUST_FACTOR);
        void *larger = realloc(*start, (size_t)wanted);
        if (!larger)
            return GPUARR_FAIL(GPUARR_ERROR_MEMORY,
                               "%s: the host has no memory for %" PRId64 " bytes", in->subject,
                               total);
        *start = larger;
        GPUARR_TRY(read_range(in, "data", larger, *bytes, wanted, total));
        *bytes = wanted;
    }
    return GPUARR_OK;
}

/* Reverses each run of `width` bytes. */
static inline void swap_bytes(uint8_t *data, int64_t bytes, int width)
{
    for (int64_t at = 0; at < bytes; at += width) {
        uint64_t word = 0;
        memcpy(&word, data + at, (size_t)width);
        word = __builtin_bswap64(word);
        memcpy(data + at, (uint8_t *)&word + sizeof word - width, (size_t)width);
    }
}

/* Gives elements the host's byte order, and booleans the values 0 and 1. */
static void make_native(const gpuarr_npy_header *header, uint8_t *data, int64_t bytes)
{
    const gpuarr_dtype_info *type = &gpuarr_dtypes[header->dtype];
    const int width = type->kind == GPUARR_KIND_COMPLEX ? type->size / 2 : type->size;
    if (type->kind == GPUARR_KIND_BOOL) {
        gpuarr_copy_booleans(data, data, (size_t)bytes);
    } else if (header->swapped) {
        /* A constant width makes the loop several times faster. */
        if (width == 4)
            swap_bytes(data, bytes, 4);
        else if (width == 8)
            swap_bytes(data, bytes, 8);
        else
            swap_bytes(data, bytes, width);
    }
}

/* The elements as they are stored: the array, or for Fortran order its transpose. */
static gpuarr *read_stored(gpuarr_context *ctx, const input *in, const gpuarr_npy_header *header)
{
    int64_t shape[GPUARR_MAX_DIMS];
    for (int axis = 0; axis < header->rank; axis++)
        shape[axis] = header->shape[header->fortran_order ? header->rank - 1 - axis : axis];
    const int64_t total =
        gpuarr_shape_size(header->rank, shape) * gpuarr_dtypes[header->dtype].size;

    void *start = NULL;
    void *data = NULL;
    int64_t have = 0;
    gpuarr *stored = NULL;
    if (confirm_data(in, total, &start, &have) == GPUARR_OK)
        stored = gpuarr_new_on_host(in->subject, ctx, header->dtype, header->rank, shape, &data);
    if (stored && start)
        memcpy(data, start, (size_t)have);
    free(start);
    if (!stored || total == 0)
        return stored;

    if (read_range(in, "data", data, have, total, total) != GPUARR_OK) {
        gpuarr_free(stored);
        return NULL;
    }
    make_native(header, data, total);
    return stored;
}

gpuarr *gpuarr_npy_read(gpuarr_context *ctx, input *in)
{
    gpuarr_npy_header header = {0};
    if (read_header(in, &header) != GPUARR_OK)
        return NULL;
    in->has_begun = true;
    gpuarr *stored = read_stored(ctx, in, &header);
    if (!header.fortran_order)
        return stored;
    gpuarr *array = gpuarr_transpose(stored);
    gpuarr_free(stored);
    return array;
}

gpuarr_status gpuarr_npy_open(input *in, const char *operation, const char *path)
{
    if (!path || !*path)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the path is empty", operation);
    snprintf(in->subject, sizeof in->subject, "%s: %s", operation, path);
    in->has_begun = false;
    in->fd = gpuarr_file_open(path, O_RDONLY);
    return in->fd < 0 ? unreadable(in) : GPUARR_OK;
}

gpuarr *gpuarr_load_npy(gpuarr_context *ctx, const char *path)
{
    if (!ctx)
        return GPUARR_PASS_NULL("load_npy");
    input in;
    if (gpuarr_npy_open(&in, "load_npy", path) != GPUARR_OK)
        return NULL;
    gpuarr *array = gpuarr_npy_read(ctx, &in);
    close(in.fd);
    return array;
}

/* An array that is about to be written. */
typedef struct record {
    gpuarr *mapped;
    char *start; /* all that comes before the elements */
} record;

/* Makes the two spans of an array in version 1.0, whose header has room for any shape. */
static gpuarr_status prepare(const char *operation, const gpuarr *a, record *made,
                             gpuarr_span spans[2])
{
    static const char prefix[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, 0, 0};
    made->mapped = gpuarr_keep(a);
    if (!made->mapped)
        return gpuarr_blame(operation);
    const void *data = gpuarr_map_on(operation, made->mapped, NULL, false);
    if (!data)
        return gpuarr_failure();

    gpuarr_text text = {0};
    gpuarr_text_append(&text, prefix, sizeof prefix);
    gpuarr_npy_header_put(&text, gpuarr_dtype_of(a), gpuarr_ndim(a), gpuarr_shape(a));
    gpuarr_text_printf(&text, "%*s", ALIGNMENT - (int)(text.length % ALIGNMENT), "\n");
    const size_t bytes = text.length;
    made->start = gpuarr_text_finish(&text);
    if (!made->start)
        return gpuarr_blame(operation);
    const size_t length = bytes - sizeof prefix;
    made->start[MAGIC_SIZE + 2] = (char)length;
    made->start[MAGIC_SIZE + 3] = (char)(length >> 8);
    spans[0] = (gpuarr_span){made->start, bytes};
    spans[1] = (gpuarr_span){data, (size_t)gpuarr_nbytes(a)};
    return GPUARR_OK;
}

gpuarr_status gpuarr_npy_save(const char *operation, const char *path, int count,
                              const gpuarr *const *arrays)
{
    if (!path || !*path)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the path is empty", operation);
    record *records = gpuarr_calloc((size_t)count, sizeof *records);
    gpuarr_span *spans = gpuarr_calloc(2 * (size_t)count, sizeof *spans);
    gpuarr_status status = records && spans ? GPUARR_OK : gpuarr_blame(operation);
    for (int i = 0; status == GPUARR_OK && i < count; i++)
        status = prepare(operation, arrays[i], &records[i], spans + 2 * (size_t)i);
    if (status == GPUARR_OK)
        status = gpuarr_file_replace(operation, path, spans, 2 * count, DEFFILEMODE, true);
    for (int i = 0; records && i < count; i++) {
        gpuarr_free(records[i].mapped);
        free(records[i].start);
    }
    free(spans);
    free(records);
    return status;
}

gpuarr_status gpuarr_save_npy(const gpuarr *a, const char *path)
{
    return a ? gpuarr_npy_save("save_npy", path, 1, &a) : gpuarr_pass_error("save_npy");
}
