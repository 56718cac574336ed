/* The definitions that kernels/locate.cl asks for, and the arguments that fill its `request`. */
#include "opencl/locate.h"

#include "kernels/embedded.h"

enum {
    GPU_GROUP = 256,
    GPU_BATCH = 4,
    CPU_BATCH = 4096
};

/* All that the source depends on, but for the kernel's name. It is hashed, so it has no padding. */
typedef struct traits {
    int rank, count, is_wide, batch, option, slots, counts;
    int element_size, element_kind, edge_dtype;
    int index_dtypes[GPUARR_MAX_INDICES], wraps[GPUARR_MAX_INDICES];
} traits;

typedef struct variant {
    traits traits;
    gpuarr_cl_pass pass;
} variant;

/* What is not a float or a boolean is moved or added as unsigned bits. */
static gpuarr_kind element_kind(const gpuarr_indexing *request)
{
    const gpuarr_kind kind = gpuarr_dtypes[request->dtype].kind;
    return request->kind == GPUARR_INDEXING_ADD && kind != GPUARR_KIND_SIGNED
               ? kind
               : GPUARR_KIND_UNSIGNED;
}

static const char *element_name(const traits *t)
{
    if (t->element_kind == GPUARR_KIND_FLOAT)
        return t->element_size == sizeof(float) ? "float" : "double";
    return gpuarr_cl_word_type(t->element_size);
}

static void render(gpuarr_text *text, const void *what)
{
    const variant *v = what;
    const traits *t = &v->traits;
    const bool has_bins = t->edge_dtype != GPUARR_DTYPE_INVALID;
    gpuarr_text_printf(text, "typedef %s pos;\ntypedef %s element;\n",
                       t->is_wide ? "ulong" : "uint", element_name(t));
    gpuarr_text_printf(text, "typedef %s edge;\ntypedef %s guesser;\n",
                       has_bins ? gpuarr_dtypes[t->edge_dtype].opencl : "uchar",
                       t->edge_dtype == GPUARR_F64 ? "double" : "float");
    gpuarr_text_printf(text, "#define IS_FLOAT %d\n#define IS_BOOL %d\n#define BINS %d\n",
                       t->element_kind == GPUARR_KIND_FLOAT, t->element_kind == GPUARR_KIND_BOOL,
                       has_bins);
    gpuarr_text_printf(text, "#define KERNEL_%s\n#define OPTION %d\n#define BATCH %d\n",
                       v->pass.name, t->option, t->batch);
    gpuarr_text_printf(text, "#define SLOTS %d\n#define COUNTS %d\n", t->slots, t->counts);
    gpuarr_text_printf(text, "#define RANK %d\n#define INDEXERS %d\n#define EACH_INDEXER(X)",
                       t->rank, t->count);
    for (int k = 0; k < t->count; k++)
        gpuarr_text_printf(text, " X(%d, %s, %d)", k, gpuarr_dtypes[t->index_dtypes[k]].opencl,
                           t->wraps[k]);

    const int numbers = 3 + t->rank + 2 * (1 + t->rank) + t->count * (3 + t->rank);
    gpuarr_text_put(text, "\n#define NUMBERS pos n0");
    for (int i = 1; i < numbers; i++)
        gpuarr_text_printf(text, ", pos n%d", i);
    gpuarr_text_put(text, "\n#define NUMBER_NAMES n0");
    for (int i = 1; i < numbers; i++)
        gpuarr_text_printf(text, ", n%d", i);
    gpuarr_text_put(text, "\n");
    gpuarr_text_put(text, gpuarr_locate_cl);
    v->pass.render(text);
}

/* Half the range of 32 bits is left for the work-items past the end. */
static bool needs_wide_positions(const gpuarr_indexing *request)
{
    int64_t furthest =
        gpuarr_most(gpuarr_indexing_size(request), request->array_bytes / request->element_size);
    furthest = gpuarr_most(furthest, gpuarr_indexing_reach(request, &request->values));
    for (int k = 0; k < request->count; k++) {
        const gpuarr_indexer *indexer = &request->indexers[k];
        furthest = gpuarr_most(furthest, indexer->bound.extent);
        furthest = gpuarr_most(furthest, gpuarr_indexing_reach(request, &indexer->access));
    }
    return furthest > INT32_MAX;
}

gpuarr_cl_indexing gpuarr_cl_indexing_of(gpuarr_backend *backend, const gpuarr_indexing *request,
                                         void *const *inputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const bool for_gpu = gpuarr_cl_wants_gpu_shape(queue);
    return (gpuarr_cl_indexing){
        .queue = queue,
        .request = request,
        .inputs = inputs,
        .for_gpu = for_gpu,
        .is_wide = needs_wide_positions(request),
        .group = for_gpu ? gpuarr_cl_group_within(queue, GPU_GROUP, 0) : 1,
        .batch = for_gpu ? GPU_BATCH : CPU_BATCH,
    };
}

static void push_numbers(gpuarr_cl_args *args, const gpuarr_cl_indexing *job, int count,
                         const int64_t *numbers)
{
    for (int i = 0; i < count; i++)
        gpuarr_cl_push_index(args, numbers[i], job->is_wide);
}

static void push_walk(gpuarr_cl_args *args, const gpuarr_cl_indexing *job,
                      const gpuarr_access *access)
{
    push_numbers(args, job, 1, &access->offset);
    push_numbers(args, job, job->request->rank, access->strides);
}

static void push_request(gpuarr_cl_args *args, const gpuarr_cl_indexing *job)
{
    const gpuarr_indexing *request = job->request;
    const gpuarr_ledger *ledger = &job->queue->backend.ledger;
    for (int k = 0; k < request->count; k++)
        gpuarr_cl_push_memory(args, job->inputs[GPUARR_INPUT_INDICES + k]);
    gpuarr_cl_push_memory(args, job->inputs[GPUARR_INPUT_EDGES]);
    gpuarr_cl_push_memory(args, ledger->memory);
    gpuarr_cl_push_index(args, gpuarr_most(ledger->used - 1, 0), false);

    push_numbers(args, job, 3, (const int64_t[]){request->lines, request->turns, request->lanes});
    push_numbers(args, job, request->rank, request->shape);
    push_walk(args, job, &request->array);
    push_walk(args, job, &request->values);
    for (int k = 0; k < request->count; k++) {
        const gpuarr_indexer *indexer = &request->indexers[k];
        push_numbers(args, job, 2, (const int64_t[]){indexer->bound.extent, indexer->stride});
        push_walk(args, job, &indexer->access);
    }
}

gpuarr_status gpuarr_cl_launch_groups(const gpuarr_cl_indexing *job, gpuarr_cl_pass pass,
                                      gpuarr_cl_args *args, int64_t groups)
{
    const gpuarr_indexing *request = job->request;
    variant v = {.pass = pass,
                 .traits = {.rank = request->rank,
                            .count = request->count,
                            .is_wide = job->is_wide,
                            .batch = job->batch,
                            .option = pass.option,
                            .slots = pass.slots,
                            .counts = !job->inputs[GPUARR_INPUT_VALUES],
                            .element_size = request->element_size,
                            .element_kind = (int)element_kind(request),
                            .edge_dtype = request->edge_dtype}};
    for (int k = 0; k < request->count; k++) {
        v.traits.index_dtypes[k] = request->indexers[k].bound.dtype;
        v.traits.wraps[k] = request->indexers[k].bound.wraps;
    }
    const gpuarr_cl_source source = {.name = pass.name,
                                     .group = job->group,
                                     .doubles = gpuarr_indexing_needs_doubles(request),
                                     .key = gpuarr_hash_bytes(&v.traits, sizeof v.traits),
                                     .render = render,
                                     .variant = &v};
    push_request(args, job);
    return gpuarr_cl_launch(job->queue, &source, args, groups);
}
