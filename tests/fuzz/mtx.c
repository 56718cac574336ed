/* Matrix Market files. A matrix has no more entries than its file has room for, and they are inside
 * it and in order. Memory is never short, whatever sizes the file announces. */
#include <stdlib.h>

#include "fuzz.h"

enum {
    MOST_ROWS = 1 << 12 /* of a matrix whose entries are looked at */
};

void fuzz_prepare(void)
{
    static const char *const seeds[] = {
        "%%MatrixMarket matrix coordinate real general\n% remark\n3 4 3\n1 1 1.5\n3 4 -2D3\n1 1 "
        "nan\n",
        "%%MatrixMarket matrix coordinate complex hermitian\r\n2 2 2\r\n1 1 1 0\r\n2 1 .5 -1\r\n",
        "\xef\xbb\xbf%%matrixmarket MATRIX coordinate pattern symmetric\r3\xc2\xa0 3 2\r2 1\r3 3 # "
        "x",
        "%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n-9223372036854775808\n3e0\n",
        "%%MatrixMarket matrix array unsigned-integer general\n1 2\n18446744073709551615\n0\n",
        "%%MatrixMarket matrix array double general\n0 500000000000\n",
        "3000000000 3000000000 1\n2999999999 7 1\n",
        "5 5 4000000000000\n1 1 1\n",
    };
    fuzz_seed_texts(COUNT_OF(seeds), seeds);
}

static void read_indices(const gpuarr *indices, int64_t *values, int64_t count)
{
    REQUIRE(gpuarr_to_host(gpuarr_astype(indices, GPUARR_I64), values,
                           (size_t)count * sizeof *values) == GPUARR_OK);
}

static void check_places(const gpuarr_sparse *a)
{
    const int64_t count = gpuarr_sparse_entries(a);
    int64_t *rows = calloc(2 * (size_t)count + 1, sizeof *rows);
    REQUIRE(rows);
    int64_t *columns = rows + count;
    read_indices(gpuarr_sparse_row_indices(a), rows, count);
    read_indices(gpuarr_sparse_column_indices(a), columns, count);
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(rows[i] >= 0 && rows[i] < gpuarr_sparse_rows(a));
        REQUIRE(columns[i] >= 0 && columns[i] < gpuarr_sparse_columns(a));
        REQUIRE(i == 0 || rows[i - 1] < rows[i] ||
                (rows[i - 1] == rows[i] && columns[i - 1] < columns[i]));
    }
    free(rows);
}

void fuzz_one(const char *input, size_t size)
{
    gpuarr_sparse *a = gpuarr_load_mtx(fuzz_context, fuzz_write("input", input, size));
    if (!a) {
        REQUIRE(fuzz_require_error("load_mtx: ") != GPUARR_ERROR_MEMORY);
        return;
    }
    REQUIRE(gpuarr_sparse_entries(a) <= (int64_t)size);
    if (gpuarr_sparse_rows(a) <= MOST_ROWS)
        check_places(a);
    gpuarr_sparse_free(a);
}
