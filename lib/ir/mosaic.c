/* A piece is a placed program that only copies, with its axes padded in front to three. */
#include "ir/mosaic.h"

enum {
    RANK = GPUARR_PIECE_RANK
};

bool gpuarr_mosaic_add(gpuarr_mosaic *mosaic, const gpuarr_program *program)
{
    if (mosaic->count == GPUARR_MOST_PIECES || program->step_count > 1 ||
        program->steps[0].op != GPUARR_OP_LOAD || program->rank > RANK)
        return false;
    const gpuarr_access *from = &program->inputs[0], *to = &program->inputs[1];
    gpuarr_piece *piece = &mosaic->pieces[mosaic->count++];
    *piece = (gpuarr_piece){.shape = {1, 1, 1, (int32_t)gpuarr_program_size(program)},
                            .from[RANK] = (int32_t)from->offset,
                            .to[RANK] = (int32_t)to->offset};
    for (int axis = 0, place = RANK - program->rank; place < RANK; axis++, place++) {
        piece->shape[place] = (int32_t)program->shape[axis];
        piece->from[place] = (int32_t)from->strides[axis];
        piece->to[place] = (int32_t)to->strides[axis];
    }
    return true;
}

static void write_program(gpuarr_program *program, const gpuarr_piece *piece, gpuarr_dtype dtype)
{
    const int32_t *shape = piece->shape, *from = piece->from, *to = piece->to;
    gpuarr_program_init(program, RANK, RANK, (const int64_t[]){shape[0], shape[1], shape[2]});
    const int load = gpuarr_program_add_load(
        program, dtype, (gpuarr_access){from[RANK], {from[0], from[1], from[2]}});
    gpuarr_program_add_output(program, load, GPUARR_REDUCE_NONE);
    gpuarr_program_add_target(program, (gpuarr_access){to[RANK], {to[0], to[1], to[2]}});
    gpuarr_program_simplify(program);
}

gpuarr_status gpuarr_mosaic_by_pieces(gpuarr_backend *backend, const gpuarr_mosaic *mosaic,
                                      void *const *inputs, void *const *outputs)
{
    gpuarr_program program;
    for (int i = 0; i < mosaic->count; i++) {
        write_program(&program, &mosaic->pieces[i], mosaic->dtype);
        GPUARR_TRY(backend->ops->run(backend, &program, (void *[]){inputs[i], NULL}, outputs));
    }
    return GPUARR_OK;
}
