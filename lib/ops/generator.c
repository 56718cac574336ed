/* Generators. Philox computes any word of a stream from its place, so all that changes in one is
 * its position, and a draw is an element-wise function of each element's index. */
#include "ops/generator.h"

#include <inttypes.h>
#include <stdlib.h>

gpuarr_generator *gpuarr_generator_new(gpuarr_context *ctx, uint64_t seed, uint64_t stream)
{
    if (!ctx)
        return GPUARR_PASS_NULL("generator_new");
    gpuarr_generator *generator = gpuarr_malloc(sizeof *generator);
    if (!generator) {
        gpuarr_blame("generator_new");
        return NULL;
    }
    gpuarr_context_retain(ctx);
    generator->ctx = ctx;
    generator->seed = seed;
    generator->stream = stream;
    atomic_init(&generator->position, 0);
    return generator;
}

void gpuarr_generator_free(gpuarr_generator *generator)
{
    if (!generator)
        return;
    gpuarr_context_release(generator->ctx);
    free(generator);
}

int64_t gpuarr_generator_get_position(const gpuarr_generator *generator)
{
    if (generator)
        return generator->position;
    gpuarr_pass_error("generator_get_position");
    return -1;
}

gpuarr_status gpuarr_generator_set_position(gpuarr_generator *generator, int64_t position)
{
    if (!generator)
        return gpuarr_pass_error("generator_set_position");
    if (position < 0)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                           "generator_set_position: the position %" PRId64 " is negative",
                           position);
    generator->position = position;
    return GPUARR_OK;
}

gpuarr_status gpuarr_draw_init(gpuarr_draw *draw, const char *operation,
                               gpuarr_generator *generator, gpuarr_dtype dtype, int rank,
                               const int64_t *shape)
{
    *draw = (gpuarr_draw){.operation = operation, .generator = generator, .dtype = dtype};
    if (!generator)
        return gpuarr_pass_error(operation);
    GPUARR_TRY(gpuarr_check_shape(operation, dtype, rank, shape));
    GPUARR_TRY(gpuarr_check_shape(operation, GPUARR_U64, rank, shape));
    draw->like = (gpuarr_map_call){.ctx = generator->ctx, .working = GPUARR_U64, .rank = rank};
    for (int axis = 0; axis < rank; axis++)
        draw->like.shape[axis] = shape[axis];
    return GPUARR_OK;
}

gpuarr *gpuarr_draw_with(gpuarr_draw *draw, int words,
                         gpuarr *(*build)(const gpuarr_draw *draw, const void *details),
                         const void *details)
{
    const int64_t size = gpuarr_shape_size(draw->like.rank, draw->like.shape);
    int64_t position = draw->generator->position;
    draw->words = words;
    for (;;) {
        /* A pair begins at an even word. */
        const int64_t taken = size > 0 ? position % words + size * words : 0;
        if (taken > INT64_MAX - position)
            return GPUARR_FAIL_NULL(GPUARR_ERROR_LIMIT,
                                    "%s: %" PRId64 " words from position %" PRId64
                                    " pass the end of the stream",
                                    draw->operation, taken, position);
        draw->first = (uint64_t)(position / words + position % words);
        gpuarr *result = build(draw, details);
        if (!result ||
            atomic_compare_exchange_strong(&draw->generator->position, &position, position + taken))
            return result;
        gpuarr_free(result);
    }
}

static gpuarr_node *scalar(uint64_t value)
{
    return gpuarr_node_constant(NULL, (gpuarr_value){.u64 = value}, GPUARR_U64, 0, NULL);
}

static gpuarr_node *bits_from(const gpuarr_draw *draw, uint64_t first)
{
    gpuarr_map_call map = draw->like;
    gpuarr_node *index =
        gpuarr_node_new(map.ctx, GPUARR_NODE_INDEX, GPUARR_I64, map.rank, map.shape);
    map.op = draw->words == 1 ? GPUARR_OP_PHILOX_WORD : GPUARR_OP_PHILOX_PAIR;
    map.operands[0] = gpuarr_map_like(&draw->like, GPUARR_OP_ADD, index, scalar(first));
    map.operands[1] = scalar(draw->generator->seed);
    map.operands[2] = scalar(draw->generator->stream);
    gpuarr_node *bits =
        map.operands[0] && map.operands[1] && map.operands[2] ? gpuarr_map_node(&map) : NULL;
    for (int i = 0; i < 3; i++)
        gpuarr_node_release(map.operands[i]);
    return bits;
}

gpuarr_node *gpuarr_draw_bits(const gpuarr_draw *draw)
{
    return bits_from(draw, draw->first);
}

gpuarr_node *gpuarr_draw_far_bits(const gpuarr_draw *draw)
{
    return bits_from(draw, draw->first + (UINT64_C(1) << 62));
}
