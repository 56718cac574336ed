/* Turning work, storage and models into the numbers that a decision is made from. */
#include "runtime/request.h"

#include <math.h>

#include "base/arith.h"
#include "runtime/calibration.h"
#include "runtime/devices.h"

/* An element that a broadcast repeats comes from memory once. */
static double bytes_of_program(const gpuarr_program *program)
{
    double bytes = 0;
    for (int i = 0; i < program->step_count; i++) {
        const gpuarr_step step = program->steps[i];
        if (step.op != GPUARR_OP_LOAD)
            continue;
        double loaded = gpuarr_dtypes[step.dtype].size;
        for (int axis = 0; axis < program->rank; axis++)
            loaded *=
                program->inputs[step.args[0]].strides[axis] ? (double)program->shape[axis] : 1;
        bytes += loaded;
    }
    for (int i = 0; i < program->output_count; i++)
        bytes += (double)gpuarr_output_bytes(program, i);
    return bytes;
}

static gpuarr_load load_of(const gpuarr_work *work, double array_bytes)
{
    const gpuarr_class_costs *costs = gpuarr_costs_of(work->op_class);
    const double size = fmax((double)work->size, 1);
    gpuarr_load load = gpuarr_typical_load(work->op_class, size);
    load.doubles = work->doubles;
    if (costs->bytes > 0)
        load.weight[0] =
            (work->program ? bytes_of_program(work->program) : array_bytes) / (size * costs->bytes);
    if (work->program && costs->exponent == 1)
        load.weight[1] = gpuarr_program_cost(work->program) / costs->operations;
    return load;
}

static bool has_copy(const gpuarr_device *device, const gpuarr_storage *storage)
{
    return device->backend && gpuarr_storage_on(storage, device->backend);
}

static const gpuarr_device *source_of(const gpuarr_context *ctx, const gpuarr_storage *storage)
{
    for (int i = 0; i < ctx->device_count && !has_copy(&ctx->host, storage); i++)
        if (has_copy(&ctx->devices[i], storage))
            return &ctx->devices[i];
    return &ctx->host;
}

/* The arrays of a request are large, and are not cleared. */
static void begin(gpuarr_request *request, gpuarr_context *ctx, const gpuarr_work *work,
                  int64_t size)
{
    request->ctx = ctx;
    request->work = work;
    request->size = size;
    request->input_bytes = request->output_bytes = request->wanted_bytes = 0;
    request->input_count = 0;
}

static void add_input(gpuarr_request *request, gpuarr_request_input input)
{
    for (int i = 0; input.storage && i < request->input_count; i++)
        if (request->inputs[i].storage == input.storage)
            return;
    request->inputs[request->input_count++] = input;
    request->input_bytes += input.bytes;
}

void gpuarr_request_of_work(gpuarr_request *request, gpuarr_context *ctx, const gpuarr_work *work)
{
    begin(request, ctx, work, work->size);
    for (int i = 0; i < work->input_count; i++) {
        gpuarr_storage *input = work->inputs[i];
        if (input && input->bytes > 0)
            add_input(request,
                      (gpuarr_request_input){(double)input->bytes, input, source_of(ctx, input)});
    }
    for (int i = 0; i < work->output_count; i++) {
        const double bytes = (double)work->outputs[i]->bytes;
        request->output_bytes += bytes;
        request->wanted_bytes += work->outputs[i]->destination ? bytes : 0;
    }
    request->load = load_of(work, request->input_bytes + request->output_bytes);
}

void gpuarr_request_typical(gpuarr_request *request, const gpuarr_device *inputs_on,
                            gpuarr_class op_class, int64_t size)
{
    begin(request, inputs_on->ctx, NULL, size);
    request->load = gpuarr_typical_load(op_class, (double)size);
    for (int i = 0; size > 0 && i < gpuarr_costs_of(op_class)->inputs; i++)
        add_input(request,
                  (gpuarr_request_input){GPUARR_POINT_BYTES * (double)size, NULL, inputs_on});
}

static bool holds(const gpuarr_device *device, const gpuarr_request_input *input)
{
    return device && (input->storage ? has_copy(device, input->storage) : device == input->source);
}

/* To or from the host, by one of the device's two curves. */
static double crossing(const gpuarr_device *device, const gpuarr_curve *curve, double bytes)
{
    if (bytes == 0 || (device && !device->hardware))
        return 0;
    if (device && device->bandwidth > 0)
        return curve->seconds[0] + bytes / device->bandwidth;
    return gpuarr_curve_at(curve, bytes / GPUARR_POINT_BYTES, 1);
}

double gpuarr_copy_seconds(const gpuarr_device *from, const gpuarr_device *to, double bytes)
{
    return from == to ? 0
                      : crossing(from, &from->model.download, bytes) +
                            crossing(to, &to->model.upload, bytes);
}

static double run_seconds(const gpuarr_device *device, const gpuarr_model *model,
                          const gpuarr_load *load)
{
    if (!device || device->speedups[load->op_class] == 0)
        return gpuarr_model_seconds(model, load);
    const gpuarr_load launch = gpuarr_typical_load(load->op_class, 0);
    return gpuarr_model_seconds(model, &launch) +
           gpuarr_model_seconds(&device->ctx->host.model, load) / device->speedups[load->op_class];
}

/* Work that does not fit is streamed: its results come back, and its inputs do not stay. */
gpuarr_option gpuarr_predict(const gpuarr_request *request, const gpuarr_device *device,
                             const gpuarr_model *model, double scale)
{
    const bool fits =
        !device || !device->hardware ||
        request->input_bytes + request->output_bytes <= (double)gpuarr_limit_of(device);
    gpuarr_load load = request->load;
    load.size /= scale;
    gpuarr_option option = {
        .run = run_seconds(device, model, &load),
        .deliver = crossing(device, &model->download,
                            (fits ? request->wanted_bytes : request->output_bytes) / scale),
    };
    for (int i = 0; i < request->input_count; i++) {
        const gpuarr_request_input *input = &request->inputs[i];
        if (holds(device, input))
            continue;
        option.missing += input->bytes;
        option.lost += fits && input->storage ? input->bytes * input->storage->lost : 0;
        option.move +=
            crossing(input->source, &input->source->model.download, input->bytes / scale) +
            crossing(device, &model->upload, input->bytes / scale);
    }
    if (option.missing > 0) {
        option.move *= GPUARR_COPY_PENALTY;
        option.lost /= option.missing;
        option.missing /= request->input_bytes;
    }
    return option;
}

/* Kernels are told apart by one bit each. Two that share it only make the second look cheaper. */
static uint64_t kernel_bit(const gpuarr_work *work)
{
    const uint64_t key = work->program ? gpuarr_program_hash(work->program).low : work->doubles;
    return (key * GPUARR_CLASS_COUNT + work->op_class) % GPUARR_KERNEL_BITS;
}

void gpuarr_note_built(gpuarr_device *device, const gpuarr_work *work)
{
    const uint64_t bit = kernel_bit(work);
    device->built[bit / 8] |= (uint8_t)(1 << bit % 8);
}

/* Policy `auto` counts the first compile only. No policy looks at the disk cache, which would make
 * one run's choices depend on another's. */
static double setup_of(const gpuarr_request *request, const gpuarr_device *device,
                       const gpuarr_model *model, gpuarr_policy policy)
{
    if (!device || !device->backend)
        return model->start + model->compile;
    if (policy == GPUARR_POLICY_AUTO || !request->work)
        return 0;
    const uint64_t bit = kernel_bit(request->work);
    return device->built[bit / 8] >> bit % 8 & 1 ? 0 : model->compile;
}

void gpuarr_ask(gpuarr_question *question, const gpuarr_request *request, gpuarr_policy policy)
{
    gpuarr_context *ctx = request->ctx;
    gpuarr_place places[GPUARR_MOST_PLACES];
    places[0] = (gpuarr_place){&ctx->host, &ctx->host.model, false};
    question->policy = policy;
    question->size = request->size;
    question->has_inputs = request->input_count > 0;
    question->savings = ctx->savings;
    question->count = 1 + gpuarr_list_places(ctx, places + 1);
    for (int i = 0; i < question->count; i++) {
        const gpuarr_place *place = &places[i];
        gpuarr_option *option = &question->options[i];
        *option = gpuarr_predict(request, place->device, place->model, ctx->threshold_scale);
        option->device = place->device;
        if (i == 0)
            continue;
        option->threshold =
            gpuarr_threshold_at(ctx, place, request->load.op_class, &option->is_users);
        option->setup = setup_of(request, place->device, place->model, policy);
        /* Without inputs nothing is copied, but a device that has not started is still far away. */
        if (!question->has_inputs && !(place->device && place->device->backend))
            option->missing = 1;
        option->run *= policy == GPUARR_POLICY_ADAPTIVE ? 1 : gpuarr_handicap(place->model);
        option->is_unproven = place->model->type == GPUARR_DEVICE_CPU && !place->model->is_measured;
    }
}

void gpuarr_charge(const gpuarr_request *request, const gpuarr_device *device, double loss)
{
    double inherited = request->input_count > 0 ? 0 : loss;
    for (int i = 0; i < request->input_count; i++) {
        const gpuarr_request_input *input = &request->inputs[i];
        input->storage->lost = (holds(device, input) ? input->storage->lost : 0) + loss;
        inherited += input->storage->lost * input->bytes / request->input_bytes;
    }
    for (int i = 0; i < request->work->output_count; i++)
        request->work->outputs[i]->lost = inherited;
}

const char *gpuarr_request_class(const gpuarr_request *request)
{
    return request ? gpuarr_class_names[request->load.op_class].name : NULL;
}

int64_t gpuarr_request_size(const gpuarr_request *request)
{
    return request ? request->size : -1;
}

int64_t gpuarr_request_bytes_to_copy(const gpuarr_request *request, const gpuarr_device *device)
{
    if (!request || !device || device->ctx != request->ctx)
        return -1;
    double bytes = 0;
    for (int i = 0; i < request->input_count; i++)
        bytes += holds(device, &request->inputs[i]) ? 0 : request->inputs[i].bytes;
    return (int64_t)fmin(bytes, 0x1p62);
}

double gpuarr_request_seconds(const gpuarr_request *request, const gpuarr_device *device)
{
    if (!request || !device || device->ctx != request->ctx)
        return -1;
    const gpuarr_option option = gpuarr_predict(request, device, &device->model, 1);
    return gpuarr_option_seconds(&option);
}
