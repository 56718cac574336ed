/* Sparse matrices, in compressed rows (CSR).
 *
 * A matrix never changes, so threads may share it. Its entries go row by row and then by column, no
 * two are at one place, and one may be zero. Their values have any type, and are an ordinary lazy
 * array. Indices count from 0.
 *
 * A function that returns a matrix returns one that the caller owns and no scope does, or NULL and
 * an error. One that returns an array returns a new handle, or NULL and an error. */
#ifndef GPUARR_SPARSE_H
#define GPUARR_SPARSE_H

#include <gpuarr/types.h>

/* The most bytes in a line of a Matrix Market file. The format itself allows 1024. */
#define GPUARR_MTX_MAX_LINE 65535

GPUARR_BEGIN_DECLS

typedef struct gpuarr_sparse gpuarr_sparse;

/* The next three calls compute the places of the entries at once, and wait for them. They fail with
 * GPUARR_ERROR_LIMIT if `rows` times `columns` is 2^63 or more, or either is 2^59 or more. */

/* The matrix with values[i] at row_indices[i] and column_indices[i], in any order. Values at one
 * place are added up. Fails unless the three are 1-d and of one length, and the indices are
 * integers from 0 up to the extent; the message gives the position of the first that is not. */
GPUARR_API gpuarr_sparse *gpuarr_sparse_from_triplets(int64_t rows, int64_t columns,
                                                      const gpuarr *row_indices,
                                                      const gpuarr *column_indices,
                                                      const gpuarr *values);

/* The same where row r has the entries from row_offsets[r] up to row_offsets[r + 1]. Also fails
 * unless there are `rows` + 1 offsets, which go from 0 to the number of values and never fall. */
GPUARR_API gpuarr_sparse *gpuarr_sparse_from_csr(int64_t rows, int64_t columns,
                                                 const gpuarr *row_offsets,
                                                 const gpuarr *column_indices,
                                                 const gpuarr *values);

/* The elements of `a` that are not zero. Fails unless it is 2-d. */
GPUARR_API gpuarr_sparse *gpuarr_sparse_from_dense(const gpuarr *a);

/* The entries of `a` with other values, of any type, which are broadcast to the shape of its own.
 * The places are shared, so this computes nothing. */
GPUARR_API gpuarr_sparse *gpuarr_sparse_with_values(const gpuarr_sparse *a, const gpuarr *values);

/* a.T. The first call sorts the entries, and `a` keeps the outcome for later ones. */
GPUARR_API gpuarr_sparse *gpuarr_sparse_transpose(const gpuarr_sparse *a);

/* Releases a matrix. Results that were made from it stay valid. Does nothing for NULL. */
GPUARR_API void gpuarr_sparse_free(gpuarr_sparse *a);

/* What a matrix is. For NULL these return -1 or GPUARR_DTYPE_INVALID. */
GPUARR_API int64_t gpuarr_sparse_rows(const gpuarr_sparse *a);
GPUARR_API int64_t gpuarr_sparse_columns(const gpuarr_sparse *a);
GPUARR_API int64_t gpuarr_sparse_entries(const gpuarr_sparse *a);
GPUARR_API gpuarr_dtype gpuarr_sparse_dtype(const gpuarr_sparse *a);

/* Its parts, as the calls above take them. Indices and offsets are int32, or int64 if the columns,
 * or the rows and entries together, number 2^31 or more. Only the row indices are not stored. */
GPUARR_API gpuarr *gpuarr_sparse_values(const gpuarr_sparse *a);
GPUARR_API gpuarr *gpuarr_sparse_row_offsets(const gpuarr_sparse *a);
GPUARR_API gpuarr *gpuarr_sparse_row_indices(const gpuarr_sparse *a);
GPUARR_API gpuarr *gpuarr_sparse_column_indices(const gpuarr_sparse *a);

/* The matrix as a 2-d array. */
GPUARR_API gpuarr *gpuarr_sparse_to_dense(const gpuarr_sparse *a);

/* a @ b, where one is sparse and the other is a vector or a matrix. The result is a lazy array of
 * their common type. A place without an entry adds nothing, even where it meets infinity or NaN.
 * The second call multiplies by the transpose of `b`, as gpuarr_sparse_transpose gives it. They
 * fail unless the array is 1-d or 2-d, and the inner extents are equal. */
GPUARR_API gpuarr *gpuarr_sparse_matmul(const gpuarr_sparse *a, const gpuarr *b);
GPUARR_API gpuarr *gpuarr_matmul_sparse(const gpuarr *a, const gpuarr_sparse *b);

/* The matrix in a Matrix Market file or pipe, of any format, field and symmetry. Its type is
 * float64, or for those fields int64, uint64 or complex128. Fails with GPUARR_ERROR_IO if the file
 * cannot be read, _FORMAT if it is malformed or has a bad index, and _LIMIT for too long a line or
 * too large a shape. The message gives the line. */
GPUARR_API gpuarr_sparse *gpuarr_load_mtx(gpuarr_context *ctx, const char *path);

/* The same, but a file in the `array` format gives a 2-d array in `*dense`, and one in the
 * `coordinate` format a matrix in `*sparse`. The other is set to NULL. A failure sets neither. */
GPUARR_API gpuarr_status gpuarr_load_mtx_as_stored(gpuarr_context *ctx, const char *path,
                                                   gpuarr_sparse **sparse, gpuarr **dense);

GPUARR_END_DECLS

#endif
