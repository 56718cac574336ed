/* Blocked elimination on a device: LU with partial pivoting, and Cholesky. Each step factors a
 * panel of BLOCK columns, and takes a product off what is left. Nothing waits for the device. */
#include "kernels/embedded.h"
#include "opencl/decompose.h"

enum {
    MOST_PIECES = 1 << 20,
    LARGEST_SIDE = 64,
    PANEL_GROUP = 256,
    CHOLESKY_GROUP = 128,
    SMALL_GROUP = 32, /* for short panels, and to spread scattered accesses over many units */
    SMALL_SYSTEM = 8, /* equations that fit one work-item's registers */
    CPU_SYSTEMS = 64  /* of those, for each work-item of a CPU */
};

#define KERNEL(name) #name, .texts = {gpuarr_##name##_cl }

/* Elements of an array. */
typedef struct place {
    void *memory;
    int64_t offset;
} place;

/* The arguments of kernels/linalg_update.cl. */
typedef struct update {
    place from, to;
    void *factors;
    int64_t a_offset, b_offset, pitch, area, height, width, depth;
    bool is_symmetric;
} update;

static gpuarr_status subtract_product(const gpuarr_cl_linalg *job, int block, const update *u)
{
    if (u->height == 0)
        return GPUARR_OK;
    int side = LARGEST_SIDE;
    while (side > 4 &&
           INT64_C(2) * block * (side + 4) * job->size > job->queue->device->local_memory)
        side /= 2;
    const gpuarr_cl_linalg_kernel kernel = {KERNEL(linalg_update), .group = side * side / 16,
                                            .block = block, .side = side};
    return gpuarr_cl_linalg_launch(
        job, &kernel,
        job->request->count * gpuarr_div_up(u->height, side) * gpuarr_div_up(u->width, side),
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(u->from.memory, u->to.memory, u->factors),
                                GPUARR_CL_NUMBERS(u->from.offset, u->to.offset, u->a_offset,
                                                  u->b_offset, u->pitch, u->area, u->height,
                                                  u->width, u->depth, u->is_symmetric)});
}

/* Linear systems. The scratch has each matrix and its right-hand sides as one column-major matrix,
 * so the way down factors the one and eliminates in the others at once. */
typedef struct lu {
    const gpuarr_cl_linalg *job;
    int64_t count, n, sides, pitch;
    int block;
    void *scratch, *pivots;
} lu;

static gpuarr_status factor_panel(const lu *s, int64_t start)
{
    const int group = s->n <= 4 * SMALL_GROUP ? SMALL_GROUP : PANEL_GROUP;
    const gpuarr_cl_linalg_kernel kernel = {KERNEL(lu_panel), .group = group, .block = s->block};
    return gpuarr_cl_linalg_launch(
        s->job, &kernel, s->count,
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(s->scratch, s->pivots),
                                GPUARR_CL_NUMBERS(s->n, s->sides, s->pitch, start)});
}

/* Finishes a block of rows, and eliminates with it: below it on the way down, or else above it. */
static gpuarr_status eliminate(const lu *s, int64_t start, bool is_down)
{
    const int64_t depth = gpuarr_least(s->n - start, s->block), end = start + depth;
    const int64_t columns = is_down ? s->n + s->sides - depth : s->sides;
    const gpuarr_cl_linalg_kernel kernel = {
        KERNEL(lu_rows), .group = gpuarr_cl_linalg_group(s->job, SMALL_GROUP), .block = s->block};
    GPUARR_TRY(gpuarr_cl_linalg_launch(
        s->job, &kernel, s->count * gpuarr_div_up(columns, kernel.group),
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(s->scratch, is_down ? s->pivots : NULL),
                                GPUARR_CL_NUMBERS(s->n, s->sides, s->pitch, start, columns)}));

    const int64_t top = is_down ? end : 0, left = is_down ? end : s->n;
    const place rest = {s->scratch, left * s->pitch + top};
    return subtract_product(s->job, s->block,
                            &(update){rest, rest, s->scratch, .a_offset = start * s->pitch + top,
                                      .b_offset = left * s->pitch + start, .pitch = s->pitch,
                                      .area = (s->n + s->sides) * s->pitch,
                                      .height = is_down ? s->n - end : start,
                                      .width = s->n + s->sides - left, .depth = depth});
}

static gpuarr_status solve_small(const gpuarr_cl_linalg *job, void *sides)
{
    const gpuarr_decomposition *request = job->request;
    const gpuarr_cl_linalg_kernel kernel = {
        KERNEL(lu_small), .group = gpuarr_cl_linalg_group(job, 2 * SMALL_GROUP),
        .block = request->rows <= SMALL_SYSTEM / 2 ? SMALL_SYSTEM / 2 : SMALL_SYSTEM,
        .tile = job->for_gpu ? 1 : CPU_SYSTEMS};
    return gpuarr_cl_linalg_launch(
        job, &kernel,
        gpuarr_div_up(request->count * request->sides, (int64_t)kernel.group * kernel.tile),
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(job->inputs[0], sides, job->output),
                                GPUARR_CL_NUMBERS(request->offsets[0], request->offsets[1],
                                                  request->count, request->rows, request->sides)});
}

gpuarr_status gpuarr_cl_solve(gpuarr_cl_linalg *job)
{
    const gpuarr_decomposition *request = job->request;
    void *sides = gpuarr_method_takes_sides(request->method) ? job->inputs[1] : NULL;
    if (request->rows <= SMALL_SYSTEM)
        return solve_small(job, sides);

    const int64_t n = request->rows, columns = request->count * (n + request->sides);
    lu s = {job,
            request->count,
            n,
            request->sides,
            .pitch = gpuarr_round_up(n, 4),
            .block = gpuarr_cl_linalg_block(job, n)};
    s.scratch = gpuarr_cl_linalg_take(job, columns * s.pitch);
    s.pivots = s.scratch ? gpuarr_cl_linalg_take(job, s.count * s.block) : NULL;
    if (!s.pivots)
        return gpuarr_failure();
    GPUARR_TRY(gpuarr_cl_launch_teams(
        job, (gpuarr_cl_linalg_kernel){KERNEL(lu_load)},
        gpuarr_cl_form_teams(job, columns, s.pitch, MOST_PIECES),
        (gpuarr_cl_linalg_args){
            GPUARR_CL_ARRAYS(job->inputs[0], sides, s.scratch),
            GPUARR_CL_NUMBERS(request->offsets[0], request->offsets[1], n, s.sides, s.pitch)}));

    int64_t start = 0;
    for (; start < n; start += s.block) {
        GPUARR_TRY(factor_panel(&s, start));
        GPUARR_TRY(eliminate(&s, start, true));
    }
    while ((start -= s.block) >= 0)
        GPUARR_TRY(eliminate(&s, start, false));

    return gpuarr_cl_launch_teams(
        job, (gpuarr_cl_linalg_kernel){KERNEL(lu_store)},
        gpuarr_cl_form_teams(job, s.count * n, gpuarr_most(n, s.sides), MOST_PIECES),
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(s.scratch, job->output),
                                GPUARR_CL_NUMBERS(n, s.sides, s.pitch)});
}

/* What is left of the matrix is at first the input, and after the first step in the scratch. */
gpuarr_status gpuarr_cl_cholesky(gpuarr_cl_linalg *job)
{
    const gpuarr_decomposition *request = job->request;
    const int64_t count = request->count, n = request->rows;
    const int block = gpuarr_cl_linalg_block(job, n);
    void *scratch = n > block ? gpuarr_cl_linalg_take(job, count * n * n) : NULL;
    if (n > block && !scratch)
        return gpuarr_failure();
    GPUARR_TRY(gpuarr_cl_survey(job, gpuarr_cl_form_teams(job, count, n * n, MOST_PIECES), NULL));

    const gpuarr_cl_linalg_kernel panel = {
        KERNEL(cholesky_panel), .group = (int)gpuarr_least(block * block / 4, CHOLESKY_GROUP),
        .block = block};
    place left = {job->inputs[0], request->offsets[0]};
    for (int64_t start = 0; start < n; start += block) {
        const int64_t end = gpuarr_least(start + block, n), corner = end * n + end;
        const int64_t across = gpuarr_most(gpuarr_div_up(n - end, block), 1);
        GPUARR_TRY(gpuarr_cl_linalg_launch(
            job, &panel, count * across,
            (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(left.memory, job->output),
                                    GPUARR_CL_NUMBERS(left.offset, n, start, across)}));
        GPUARR_TRY(subtract_product(job, block,
                                    &(update){{left.memory, left.offset + corner},
                                              {scratch, corner},
                                              job->output,
                                              .a_offset = end * n + start,
                                              .b_offset = end * n + start,
                                              .pitch = n,
                                              .area = n * n,
                                              .height = n - end,
                                              .width = n - end,
                                              .depth = block,
                                              .is_symmetric = true}));
        left = (place){scratch, 0};
    }
    return GPUARR_OK;
}
