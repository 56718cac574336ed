/* The rest of an array is either written whole, or as a frame of two boxes for each axis:
 *
 *     0 0 0 0 0 0
 *     2 . . . 3 3
 *     2 . . . 3 3
 *     1 1 1 1 1 1
 */
#include "ir/region.h"

#include <stdlib.h>

#include "ir/layout.h"

enum {
    WORTH_A_FRAME = 1 << 16 /* elements that take as long to write as a few launches do */
};

static gpuarr_access access_of(const gpuarr_placing *placing, const gpuarr_region *region)
{
    gpuarr_access access = {0};
    int64_t stride = 1;
    for (int axis = placing->rank - 1; axis >= 0; axis--) {
        access.offset += region->start[axis] * stride;
        access.strides[axis] = region->count[axis] > 1 ? region->step[axis] * stride : 0;
        stride *= placing->shape[axis];
    }
    return access;
}

void gpuarr_program_place(gpuarr_program *program, const gpuarr_placing *placing)
{
    gpuarr_program_add_target(program, access_of(placing, &placing->region));
}

static bool is_framed(const gpuarr_placing *placing)
{
    const gpuarr_region *region = &placing->region;
    for (int axis = 0; axis < placing->rank; axis++)
        if (region->count[axis] > 1 && llabs(region->step[axis]) != 1)
            return false;
    const int64_t inside = gpuarr_shape_size(placing->rank, region->count);
    return inside >= WORTH_A_FRAME &&
           inside >= gpuarr_shape_size(placing->rank, placing->shape) / 4;
}

int gpuarr_rest_parts(const gpuarr_placing *placing)
{
    if (placing->rest == GPUARR_REST_BLANK)
        return 0;
    return is_framed(placing) ? 2 * placing->rank : 1;
}

static gpuarr_region box_of(const gpuarr_placing *placing, int part)
{
    const gpuarr_region *inner = &placing->region;
    const int cut = is_framed(placing) ? part / 2 : -1;
    gpuarr_region box = {0};
    for (int axis = 0; axis < placing->rank; axis++) {
        const int64_t low =
            inner->start[axis] - (inner->step[axis] < 0 ? inner->count[axis] - 1 : 0);
        const int64_t high = low + inner->count[axis];
        int64_t first = 0;
        int64_t end = placing->shape[axis];
        if (axis < cut) {
            first = low;
            end = high;
        } else if (axis == cut && part % 2 == 0) {
            end = low;
        } else if (axis == cut) {
            first = high;
        }
        box.start[axis] = first;
        box.step[axis] = 1;
        box.count[axis] = end - first;
    }
    return box;
}

bool gpuarr_rest_program(const gpuarr_placing *placing, int part, gpuarr_program *program)
{
    const gpuarr_region box = box_of(placing, part);
    if (gpuarr_shape_size(placing->rank, box.count) == 0)
        return false;
    const gpuarr_access access = access_of(placing, &box);
    const uint8_t dtype = (uint8_t)placing->dtype;
    gpuarr_program_init(program, placing->rank, placing->rank, box.count);
    if (placing->rest == GPUARR_REST_COPIED) {
        gpuarr_program_add_load(program, placing->dtype, access);
    } else {
        program->scalars[program->scalar_count++] = placing->filling;
        gpuarr_program_add(program, (gpuarr_step){GPUARR_OP_SCALAR, dtype, dtype, {0}, 0});
    }
    gpuarr_program_add_output(program, 0, GPUARR_REDUCE_NONE);
    gpuarr_program_add_target(program, access);
    gpuarr_program_simplify(program);
    return true;
}
