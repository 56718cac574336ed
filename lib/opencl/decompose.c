/* Decompositions on a device: choosing the method, and rendering and launching its kernels. */
#include "opencl/decompose.h"

#include "kernels/embedded.h"
#include "opencl/routines.h"

enum {
    TEAMS_GROUP = 256,
    ITEM_BYTES = 32, /* of local memory for each work-item, of which half is left to blocks */
    LEAST_EACH = 4,  /* elements for a member of a team, before the team grows */
    MOST_EACH = 16,  /* and before its line is cut into pieces */
    CPU_PIECE = 16384,
    SMALLEST_BLOCK = 4,
    LARGEST_BLOCK = 32,
    LOCAL_BLOCKS = 3 /* squares of BLOCK that a kernel keeps in local memory, at its least */
};

typedef struct variant {
    const gpuarr_cl_linalg_kernel *kernel;
    gpuarr_dtype dtype;
} variant;

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    const gpuarr_cl_linalg_kernel *kernel = v->kernel;
    const char *type = gpuarr_dtypes[v->dtype].opencl;
    const bool doubles = v->dtype == GPUARR_F64;
    gpuarr_text_printf(text, "typedef %s real;\ntypedef %s4 real4;\n", type, type);
    gpuarr_text_printf(text, "#define DOUBLES %d\n#define EPSILON %s_EPSILON\n", doubles,
                       doubles ? "DBL" : "FLT");
    gpuarr_text_printf(text, "#define LEADING_PERCENT %d\n#define MOST_SWEEPS %d\n",
                       GPUARR_LEADING_PERCENT, GPUARR_CL_MOST_SWEEPS);
    gpuarr_text_printf(text,
                       "#define FLAW_MATRIX %d\n#define FLAW_SIDES %d\n#define FLAW_BREAKDOWN %d\n",
                       GPUARR_FLAW_MATRIX, GPUARR_FLAW_SIDES, GPUARR_FLAW_BREAKDOWN);
    gpuarr_text_printf(text, "#define PIVOT_MARGIN %d\n",
                       doubles ? GPUARR_DOUBLE_PIVOT_MARGIN : GPUARR_SINGLE_PIVOT_MARGIN);
    if (kernel->block)
        gpuarr_text_printf(text, "#define BLOCK %d\n#define SIDE %d\n#define TILE %d\n",
                           kernel->block, kernel->side, kernel->tile);
    gpuarr_text_put(text, gpuarr_linalg_cl);
    for (int i = 0; i < 2 && kernel->texts[i]; i++)
        gpuarr_text_put(text, kernel->texts[i]);
}

int gpuarr_cl_linalg_group(const gpuarr_cl_linalg *job, int wanted)
{
    return job->for_gpu ? (int)gpuarr_cl_group_within(job->queue, wanted, ITEM_BYTES) : 1;
}

int gpuarr_cl_linalg_block(const gpuarr_cl_linalg *job, int64_t extent)
{
    int block = (int)gpuarr_clamp(gpuarr_pow2_up(extent), SMALLEST_BLOCK, LARGEST_BLOCK);
    while (block > SMALLEST_BLOCK && (int64_t)LOCAL_BLOCKS * block * (block + 4) * job->size >
                                         job->queue->device->local_memory)
        block /= 2;
    return block;
}

void *gpuarr_cl_linalg_take(gpuarr_cl_linalg *job, int64_t elements)
{
    return gpuarr_pool_take_onto(&job->queue->backend.pool, elements * job->size, &job->scratch);
}

static gpuarr_status launch(const gpuarr_cl_linalg *job, const gpuarr_cl_linalg_kernel *kernel,
                            int64_t groups, const gpuarr_cl_teams *teams,
                            gpuarr_cl_linalg_args given)
{
    const variant v = {kernel, job->request->dtype};
    const int key[] = {v.dtype, kernel->block, kernel->side, kernel->tile};
    const gpuarr_cl_source source = {.name = kernel->name,
                                     .group = gpuarr_cl_linalg_group(job, kernel->group),
                                     .doubles = v.dtype == GPUARR_F64,
                                     .key = gpuarr_hash_bytes(key, sizeof key),
                                     .render = render,
                                     .variant = &v};
    const gpuarr_ledger *ledger = &job->queue->backend.ledger;
    gpuarr_cl_args args;
    args.count = 0;
    gpuarr_cl_push_memory(&args, job->request->is_checked ? ledger->memory : NULL);
    gpuarr_cl_push_index(&args, ledger->used - 1, true);
    for (int i = 0; i < given.array_count; i++)
        gpuarr_cl_push_memory(&args, given.arrays[i]);
    if (teams) {
        gpuarr_cl_push_index(&args, teams->lines, true);
        gpuarr_cl_push_index(&args, teams->pieces, true);
        gpuarr_cl_push_index(&args, teams->share, true);
        gpuarr_cl_push_index(&args, teams->size, true);
    }
    for (int i = 0; i < given.number_count; i++)
        gpuarr_cl_push_index(&args, given.numbers[i], true);
    return gpuarr_cl_launch(job->queue, &source, &args, groups);
}

gpuarr_status gpuarr_cl_linalg_launch(const gpuarr_cl_linalg *job,
                                      const gpuarr_cl_linalg_kernel *kernel, int64_t groups,
                                      gpuarr_cl_linalg_args args)
{
    return launch(job, kernel, groups, NULL, args);
}

gpuarr_cl_teams gpuarr_cl_form_teams(const gpuarr_cl_linalg *job, int64_t lines, int64_t length,
                                     int64_t most_pieces)
{
    const int64_t size = gpuarr_least(gpuarr_pow2_up(gpuarr_div_up(length, LEAST_EACH)),
                                      gpuarr_cl_linalg_group(job, TEAMS_GROUP));
    const int64_t wanted = gpuarr_div_up(length, job->for_gpu ? size * MOST_EACH : CPU_PIECE);
    const int64_t pieces = gpuarr_least(wanted, most_pieces);
    return (gpuarr_cl_teams){lines, pieces, gpuarr_div_up(length, pieces * size) * size, size};
}

gpuarr_status gpuarr_cl_launch_teams(const gpuarr_cl_linalg *job, gpuarr_cl_linalg_kernel kernel,
                                     gpuarr_cl_teams teams, gpuarr_cl_linalg_args args)
{
    kernel.group = gpuarr_cl_linalg_group(job, TEAMS_GROUP);
    const int64_t groups = gpuarr_div_up(teams.lines * teams.pieces, kernel.group / teams.size);
    return launch(job, &kernel, groups, &teams, args);
}

gpuarr_status gpuarr_cl_survey(const gpuarr_cl_linalg *job, gpuarr_cl_teams teams, void *peaks)
{
    const gpuarr_decomposition *request = job->request;
    return gpuarr_cl_launch_teams(
        job, (gpuarr_cl_linalg_kernel){"linalg_survey", .texts = {gpuarr_linalg_survey_cl}}, teams,
        (gpuarr_cl_linalg_args){
            GPUARR_CL_ARRAYS(job->inputs[0], peaks),
            GPUARR_CL_NUMBERS(request->offsets[0], request->rows * request->columns)});
}

gpuarr_status gpuarr_cl_decompose(gpuarr_backend *backend,
                                  const struct gpuarr_decomposition *request, void *const *inputs,
                                  void *const *outputs)
{
    static gpuarr_status (*const methods[])(gpuarr_cl_linalg *) = {
        [GPUARR_METHOD_SVD] = gpuarr_cl_svd,           [GPUARR_METHOD_SVDVALS] = gpuarr_cl_svd,
        [GPUARR_METHOD_SOLVE] = gpuarr_cl_solve,       [GPUARR_METHOD_INVERSE] = gpuarr_cl_solve,
        [GPUARR_METHOD_CHOLESKY] = gpuarr_cl_cholesky,
    };
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    gpuarr_cl_linalg job = {queue,
                            request,
                            inputs,
                            outputs[0],
                            .size = gpuarr_dtypes[request->dtype].size,
                            .for_gpu = gpuarr_cl_wants_gpu_shape(queue)};
    const gpuarr_status status = methods[request->method](&job);
    gpuarr_pool_give_all(job.scratch);
    return status;
}
