/* The singular value decomposition on a device, by one-sided block Jacobi: see kernels/svd.cl. */
#include <inttypes.h>
#include <math.h>

#include "base/log.h"
#include "kernels/embedded.h"
#include "opencl/decompose.h"
#include "opencl/transfer.h"

enum {
    MOST_PEAKS = 256, /* for one matrix, each line of which reads them all */
    MOST_PIECES = 1 << 20,
    GROUPS_PER_UNIT = 2, /* that keep a compute unit busy */
    MOST_CHUNKS = 128,   /* each of which reads the dot products of all */
    LONGEST_TILE = 16,
    LONG_CHUNK = 8, /* tiles */
    FULL_ROUND_EVERY = 4,
    LEAST_SLACK = 4 /* the cosine that counts as orthogonal, in epsilons */
};

#define KERNEL(name) #name, .texts = {gpuarr_svd_cl, gpuarr_##name##_cl }

typedef struct jacobi {
    gpuarr_cl_linalg *job;
    int64_t k, length, span, pitch; /* in elements */
    bool is_wide;
    void *scratch, *exponents, *unrest;

    gpuarr_cl_linalg_kernel round;
    int64_t meetings, chunks; /* in a round of one matrix; of one meeting */
    bool is_long;             /* each chunk */
    int64_t slack;
    void *partial;
} jacobi;

static gpuarr_status load(jacobi *j)
{
    gpuarr_cl_linalg *job = j->job;
    const int64_t count = job->request->count;
    const gpuarr_cl_teams survey = gpuarr_cl_form_teams(job, count, j->k * j->length, MOST_PEAKS);
    void *peaks = gpuarr_cl_linalg_take(job, count * survey.pieces);
    j->scratch = peaks ? gpuarr_cl_linalg_take(job, count * j->k * j->pitch) : NULL;
    j->exponents = j->scratch ? gpuarr_cl_linalg_take(job, count) : NULL;
    j->unrest = j->exponents ? gpuarr_cl_linalg_take(job, 1) : NULL;
    if (!j->unrest)
        return gpuarr_failure();
    GPUARR_TRY(gpuarr_cl_survey(job, survey, peaks));
    return gpuarr_cl_launch_teams(
        job, (gpuarr_cl_linalg_kernel){KERNEL(svd_load)},
        gpuarr_cl_form_teams(job, count * j->k, j->pitch, MOST_PIECES),
        (gpuarr_cl_linalg_args){
            GPUARR_CL_ARRAYS(job->inputs[0], peaks, j->scratch, j->exponents, j->unrest),
            GPUARR_CL_NUMBERS(job->request->offsets[0], j->k, j->length, j->is_wide, j->span,
                              j->pitch, survey.pieces)});
}

/* The bytes of a `bench`, or a little more. */
static int64_t local_bytes(const gpuarr_cl_linalg *job, int64_t block, int64_t tile)
{
    return block * (4 * tile + 2 * block + 16) * job->size;
}

static gpuarr_status plan_rounds(jacobi *j)
{
    gpuarr_cl_linalg *job = j->job;
    const gpuarr_cl_device *device = job->queue->device;
    const int block = gpuarr_cl_linalg_block(job, j->k);
    int tile = (int)gpuarr_least(block, LONGEST_TILE);
    while (tile > 1 && local_bytes(job, block, tile) > device->local_memory)
        tile /= 2;
    j->round = (gpuarr_cl_linalg_kernel){KERNEL(svd_round), .group = block * block / 4,
                                         .block = block, .tile = tile};

    j->meetings = gpuarr_div_up(j->k, block);
    const int64_t tasks = job->request->count * j->meetings;
    const int64_t tiles = gpuarr_div_up(j->span / 4, tile);
    const int64_t room = (int64_t)device->info.compute_units * (job->for_gpu ? GROUPS_PER_UNIT : 1);
    j->chunks = gpuarr_clamp(room / tasks, 1, gpuarr_least(tiles, MOST_CHUNKS));
    const int64_t chunk = gpuarr_div_up(tiles, j->chunks);
    j->is_long = chunk >= LONG_CHUNK;

    /* The rounding of a dot product grows with the sums that are added one after another. */
    j->slack = LEAST_SLACK + (int64_t)sqrt((double)(chunk + j->chunks)) / 2;
    if (j->chunks == 1)
        return GPUARR_OK;
    j->partial = gpuarr_cl_linalg_take(job, tasks * j->chunks * block * block);
    return j->partial ? GPUARR_OK : gpuarr_failure();
}

/* The pairs within a block need less attention than those across two, unless a pass over the lines
 * costs so much that the rotations are free. */
static int steps_in(const jacobi *j, int64_t round)
{
    const int all_pairs = j->round.block - 1;
    if (j->is_long)
        return 2 * all_pairs;
    return round % FULL_ROUND_EVERY == 0 ? all_pairs : j->round.block / 2;
}

static gpuarr_status launch_round(const jacobi *j, int64_t steps, int64_t round, int sweep,
                                  int last_sweep)
{
    const gpuarr_decomposition *request = j->job->request;
    return gpuarr_cl_linalg_launch(
        j->job, &j->round, request->count * j->meetings * j->chunks,
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(j->scratch, j->partial, j->unrest),
                                GPUARR_CL_NUMBERS(j->k, j->length, j->span / 4, j->pitch / 4,
                                                  j->meetings, j->chunks, steps, round, sweep,
                                                  last_sweep, j->slack, request->rows)});
}

/* Unless a group has a whole matrix, this waits after each sweep to learn whether to go on. */
static gpuarr_status orthogonalise(const jacobi *j)
{
    if (j->meetings == 1 && j->chunks == 1)
        return launch_round(j, steps_in(j, 0), 0, 1, GPUARR_CL_MOST_SWEEPS);
    int sweep = 0;
    for (cl_int unrest = 0; unrest == sweep && sweep < GPUARR_CL_MOST_SWEEPS;) {
        sweep++;
        for (int64_t round = 0; round < 2 * j->meetings - 1; round++) {
            if (j->chunks > 1)
                GPUARR_TRY(launch_round(j, 0, round, sweep, sweep));
            GPUARR_TRY(launch_round(j, steps_in(j, round), round, sweep, sweep));
        }
        GPUARR_TRY(gpuarr_cl_read(&j->job->queue->backend, j->unrest, 0, &unrest, sizeof unrest));
    }
    GPUARR_DEBUG("svd: %d sweeps, with blocks of %d and %" PRId64 " chunks", sweep,
                 j->round.block / 2, j->chunks);
    return GPUARR_OK;
}

static gpuarr_status store(const jacobi *j)
{
    gpuarr_cl_linalg *job = j->job;
    const int64_t lines = job->request->count * j->k;
    void *measures = gpuarr_cl_linalg_take(job, 4 * lines);
    if (!measures)
        return gpuarr_failure();
    GPUARR_TRY(gpuarr_cl_launch_teams(
        job, (gpuarr_cl_linalg_kernel){KERNEL(svd_measure)},
        gpuarr_cl_form_teams(job, lines, j->length, 1),
        (gpuarr_cl_linalg_args){
            GPUARR_CL_ARRAYS(j->scratch, measures),
            GPUARR_CL_NUMBERS(j->k, j->length, j->is_wide, j->span, j->pitch)}));

    const gpuarr_parts parts = gpuarr_parts_of(job->request);
    return gpuarr_cl_launch_teams(
        job, (gpuarr_cl_linalg_kernel){KERNEL(svd_store)},
        gpuarr_cl_form_teams(job, lines, parts.count > 1 ? j->length : j->k, MOST_PIECES),
        (gpuarr_cl_linalg_args){GPUARR_CL_ARRAYS(j->scratch, measures, j->exponents, job->output),
                                GPUARR_CL_NUMBERS(j->k, j->length, j->is_wide, j->span, j->pitch,
                                                  parts.count > 1 ? parts.of[1].offset : 0,
                                                  parts.of[2].offset)});
}

gpuarr_status gpuarr_cl_svd(gpuarr_cl_linalg *job)
{
    const gpuarr_decomposition *request = job->request;
    jacobi j = {.job = job,
                .k = gpuarr_least(request->rows, request->columns),
                .length = gpuarr_most(request->rows, request->columns),
                .is_wide = request->rows < request->columns};
    j.span = gpuarr_round_up(j.length, 4);
    j.pitch = j.span + (request->method == GPUARR_METHOD_SVD ? gpuarr_round_up(j.k, 4) : 0);
    GPUARR_TRY(load(&j));
    GPUARR_TRY(plan_rounds(&j));
    GPUARR_TRY(orthogonalise(&j));
    return store(&j);
}
