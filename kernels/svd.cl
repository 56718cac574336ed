/* The singular value decomposition by one-sided Jacobi rotations: what its kernels share.
 *
 * The k lines of a matrix are its columns, or its rows if there are fewer of those. Pairs of them
 * are rotated until all are orthogonal, and the same rotations are applied to an identity. Then
 * their norms are the singular values, their directions are the vectors of one side, and what has
 * become of the identity has those of the other. The scratch holds each line and its row of the
 * identity together, both padded with zeros to whole real4s:
 *
 *     |<------ span ------>|
 *     | line i, `length`   | row i of the identity, k |
 *     |<------------------- pitch ------------------->|
 *
 * A matrix is scaled so that its largest element is about 2^TOP, which keeps squares in range. A
 * line that cancels to less than VANISHED has no direction left. It is replaced by NOISE, far below
 * the rounding of the matrix, and further rotations make that orthogonal to the rest. */

#define TOP 36
#if DOUBLES
#define NOISE 0x1p-130
#else
#define NOISE 0x1p-28f
#endif
#define VANISHED (NOISE * 0x1p-14f)
