/* Poisson's equation on a square grid, solved by conjugate gradients. The matrix is sparse: each
 * cell is tied to its four neighbours. The right-hand side is made from a known solution, so the
 * result can be checked. The loop waits for the device only when it looks at the residual.
 *
 *     cc poisson.c -lgpuarr -o poisson && ./poisson [CELLS_ALONG_A_SIDE]
 */
#include <gpuarr.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define TOLERANCE 1e-10 /* of the residual, beside the right-hand side */

enum {
    STEPS_BETWEEN_LOOKS = 10,
    LONGEST_SIDE = 1 << 16
};

/* 4 on the diagonal, and -1 for each neighbour. Triplets may come in any order, so each kind is
 * listed whole: the cells, the pairs of neighbours, and those pairs the other way round. */
static gpuarr_sparse *poisson_matrix(gpuarr_context *ctx, int64_t side)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *cells = gpuarr_arange_int(ctx, 0, side * side, 1, GPUARR_I64);
    const gpuarr *grid = gpuarr_reshape(cells, 2, (int64_t[]){side, side});
    const gpuarr *near = GPUARR_EXPR(ctx, "hstack([ravel(grid[:-1]), ravel(grid[:, :-1])])", grid);
    const gpuarr *far = GPUARR_EXPR(ctx, "hstack([ravel(grid[1:]), ravel(grid[:, 1:])])", grid);
    const gpuarr *rows = GPUARR_EXPR(ctx, "hstack([cells, near, far])", cells, near, far);
    const gpuarr *columns = GPUARR_EXPR(ctx, "hstack([cells, far, near])", cells, near, far);
    const gpuarr *values = GPUARR_EXPR(ctx, "where(rows == columns, 4.0, -1.0)", rows, columns);
    gpuarr_sparse *matrix =
        gpuarr_sparse_from_triplets(side * side, side * side, rows, columns, values);
    gpuarr_scope_end(scope, NULL);
    return matrix;
}

typedef struct solver {
    const gpuarr_sparse *matrix;
    gpuarr *x, *residual, *direction;
    gpuarr *energy; /* the square of the residual's norm */
} solver;

/* The residual of a small grid can reach 0 between two looks. */
static gpuarr *ratio(const gpuarr *a, const gpuarr *b)
{
    return gpuarr_where(b, gpuarr_div(a, b), b);
}

static gpuarr_status step(solver *s)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *pull = gpuarr_sparse_matmul(s->matrix, s->direction);
    const gpuarr *length = ratio(s->energy, gpuarr_dot(s->direction, pull));
    const gpuarr *x = gpuarr_add(s->x, gpuarr_mul(length, s->direction));
    const gpuarr *residual = gpuarr_sub(s->residual, gpuarr_mul(length, pull));
    const gpuarr *energy = gpuarr_dot(residual, residual);
    const gpuarr *direction =
        gpuarr_add(residual, gpuarr_mul(ratio(energy, s->energy), s->direction));
    const bool has_failed = gpuarr_assign(s->x, x) || gpuarr_assign(s->residual, residual) ||
                            gpuarr_assign(s->direction, direction) ||
                            gpuarr_assign(s->energy, energy);
    gpuarr_scope_end(scope, NULL);
    /* Planned together, the updates share their passes over memory. */
    return has_failed ? gpuarr_last_status()
                      : gpuarr_eval_many(
                            4, (const gpuarr *[]){s->x, s->residual, s->direction, s->energy});
}

/* Returns x with matrix @ x = b, and counts the steps. NULL on failure. */
static gpuarr *solve(gpuarr_context *ctx, const gpuarr_sparse *matrix, const gpuarr *b,
                     int64_t *steps)
{
    solver s = {matrix, gpuarr_zeros(ctx, GPUARR_F64, 1, (int64_t[]){gpuarr_size(b)}),
                gpuarr_keep(b), gpuarr_keep(b), gpuarr_dot(b, b)};
    double energy = 0;
    gpuarr_status status = gpuarr_item(s.energy, &energy);
    const double enough = energy * TOLERANCE * TOLERANCE;
    /* Without rounding, there would be at most a step for each unknown. */
    for (*steps = 0; status == GPUARR_OK && energy > enough && *steps < 2 * gpuarr_size(b);) {
        status = step(&s);
        if (status == GPUARR_OK && ++*steps % STEPS_BETWEEN_LOOKS == 0)
            status = gpuarr_item(s.energy, &energy);
    }
    gpuarr_free(s.residual);
    gpuarr_free(s.direction);
    return status == GPUARR_OK ? s.x : NULL;
}

int main(int argc, char **argv)
{
    const int64_t side = argc > 1 ? strtoll(argv[1], NULL, 10) : 512;
    if (argc > 2 || side < 1 || side > LONGEST_SIDE) {
        fputs("Usage: poisson [CELLS_ALONG_A_SIDE], from 1 to 65536\n", stderr);
        return 2;
    }
    gpuarr_context *ctx = gpuarr_default_context();
    gpuarr_sparse *matrix = poisson_matrix(ctx, side);
    gpuarr_scope *scope = gpuarr_scope_begin();
    const gpuarr *exact = gpuarr_cos(gpuarr_arange_int(ctx, 0, side * side, 1, GPUARR_F64));
    const gpuarr *b = gpuarr_sparse_matmul(matrix, exact);
    int64_t steps = 0;
    const gpuarr *x = b ? solve(ctx, matrix, b, &steps) : NULL;
    double error = 0;
    const gpuarr_status status = gpuarr_item(gpuarr_max(gpuarr_abs(gpuarr_sub(x, exact))), &error);
    const int64_t entries = gpuarr_sparse_entries(matrix);
    gpuarr_scope_end(scope, NULL);
    gpuarr_sparse_free(matrix);
    if (status != GPUARR_OK) {
        fprintf(stderr, "poisson: %s\n", gpuarr_last_error());
        return EXIT_FAILURE;
    }
    printf("%" PRId64 " unknowns, and %" PRId64 " entries in the matrix\n", side * side, entries);
    printf("After %" PRId64 " steps, every cell is within %.1e of the solution\n", steps, error);
    /* The matrix's condition number grows with the number of cells. */
    return error < 10 * TOLERANCE * (double)(side * side) ? EXIT_SUCCESS : EXIT_FAILURE;
}
