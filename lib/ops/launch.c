/* Gathering the arguments of a launch, and checking them against the kernel's parameters. */
#include <gpuarr/create.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/arith.h"
#include "graph/record.h"
#include "opencl/describe.h"
#include "opencl/invoke.h"
#include "ops/compose.h"
#include "ops/launch_nodes.h"
#include "runtime/devices.h"
#include "runtime/work.h"

/* Keeps sums of local memory, and products of sizes, far from overflow. */
#define MOST_LOCAL_BYTES (INT64_C(1) << 32)
#define MOST_WORK_ITEMS (INT64_C(1) << 48)

typedef enum role {
    INPUT,
    OUTPUT,
    INOUT,
    INTEGER,
    LARGE_INTEGER, /* from 2^63 */
    REAL,
    LOCAL
} role;

static const char *const role_names[] = {"an input",   "an output",     "an output",   "an integer",
                                         "an integer", "a real number", "local memory"};

struct gpuarr_launch {
    gpuarr_kernel *kernel;
    int count; /* arguments past the limit are counted, and not kept */
    role roles[GPUARR_MAX_ARGUMENTS];
    gpuarr_use uses[GPUARR_MAX_ARGUMENTS];
    gpuarr_argument arguments[GPUARR_MAX_ARGUMENTS];
};

_Static_assert((int)GPUARR_MAX_ARGUMENTS <= (int)GPUARR_MOST_RECORDED, "a tape takes any launch");

gpuarr_launch *gpuarr_launch_begin(gpuarr_kernel *kernel)
{
    if (!kernel)
        return GPUARR_PASS_NULL("launch_begin");
    gpuarr_launch *launch = gpuarr_malloc(sizeof *launch);
    if (!launch)
        return (gpuarr_blame("launch_begin"), NULL);
    kernel->references++;
    launch->kernel = kernel;
    launch->count = 0;
    return launch;
}

static void add(gpuarr_launch *launch, role as, gpuarr_use use, gpuarr_argument argument)
{
    if (!launch)
        return;
    if (launch->count < GPUARR_MAX_ARGUMENTS) {
        launch->roles[launch->count] = as;
        launch->uses[launch->count] = use;
        launch->arguments[launch->count] = argument;
    }
    launch->count++;
}

void gpuarr_launch_input(gpuarr_launch *launch, const gpuarr *a)
{
    add(launch, INPUT, (gpuarr_use){a, NULL}, (gpuarr_argument){0});
}

void gpuarr_launch_output(gpuarr_launch *launch, gpuarr *a)
{
    add(launch, OUTPUT, (gpuarr_use){NULL, a}, (gpuarr_argument){0});
}

void gpuarr_launch_inout(gpuarr_launch *launch, gpuarr *a)
{
    add(launch, INOUT, (gpuarr_use){a, a}, (gpuarr_argument){0});
}

void gpuarr_launch_int(gpuarr_launch *launch, int64_t value)
{
    add(launch, INTEGER, (gpuarr_use){0}, (gpuarr_argument){.number.i64 = value});
}

void gpuarr_launch_uint(gpuarr_launch *launch, uint64_t value)
{
    add(launch, value > INT64_MAX ? LARGE_INTEGER : INTEGER, (gpuarr_use){0},
        (gpuarr_argument){.number.i64 = (int64_t)value});
}

void gpuarr_launch_real(gpuarr_launch *launch, double value)
{
    add(launch, REAL, (gpuarr_use){0}, (gpuarr_argument){.number.f64 = value});
}

void gpuarr_launch_local(gpuarr_launch *launch, int64_t bytes)
{
    add(launch, LOCAL, (gpuarr_use){0}, (gpuarr_argument){.number.i64 = bytes});
}

static gpuarr_status find_context(const gpuarr_launch *launch, gpuarr_context **ctx)
{
    const char *name = launch->kernel->name;
    const gpuarr *arrays[GPUARR_MAX_ARGUMENTS];
    int count = 0;
    for (int i = 0; i < launch->count && i < GPUARR_MAX_ARGUMENTS; i++)
        if (launch->roles[i] <= INOUT)
            arrays[count++] = launch->uses[i].read ? launch->uses[i].read : launch->uses[i].written;
    GPUARR_TRY(gpuarr_common_context(name, count, arrays, ctx));
    if (launch->count > GPUARR_MAX_ARGUMENTS || count > GPUARR_MAX_ARRAYS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "%s: a launch can have %d arguments, and %d arrays among them", name,
                           GPUARR_MAX_ARGUMENTS, GPUARR_MAX_ARRAYS);
    *ctx = gpuarr_context_or_default(*ctx);
    return *ctx ? GPUARR_OK : gpuarr_failure();
}

/* `local` is NULL if the user gave none. */
static gpuarr_status set_grid(gpuarr_invocation *invocation, int ndim, const int64_t *global,
                              const int64_t *local)
{
    if (ndim < 1 || ndim > GPUARR_MAX_GRID_RANK)
        return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "a grid has 1 to 3 dimensions, not %d", ndim);
    if (!global)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "the global size is NULL");
    invocation->rank = ndim;
    int64_t items = 1;
    for (int axis = 0; axis < GPUARR_MAX_GRID_RANK; axis++) {
        const int64_t extent = invocation->global[axis] = axis < ndim ? global[axis] : 1;
        const int64_t group = local && axis < ndim ? local[axis] : 1;
        invocation->local[axis] = local ? group : 0;
        if (extent < 0 || extent > MOST_WORK_ITEMS / items)
            return GPUARR_FAIL(extent < 0 ? GPUARR_ERROR_SHAPE : GPUARR_ERROR_LIMIT,
                               "global size %s %s", gpuarr_shape_text(ndim, global).text,
                               extent < 0 ? "is negative" : "has over 2^48 work-items");
        if (group < 1 || extent % group != 0)
            return GPUARR_FAIL(GPUARR_ERROR_SHAPE, "local size %s does not divide global size %s",
                               gpuarr_shape_text(ndim, local).text,
                               gpuarr_shape_text(ndim, global).text);
        items *= gpuarr_most(extent, 1);
    }
    return GPUARR_OK;
}

/* The queue of the device that this thread's work would go to. The context must be locked. */
static gpuarr_cl_queue *likely_queue(gpuarr_context *ctx)
{
    gpuarr_device *device = gpuarr_forced.device;
    if (!device || device->ctx != ctx || !device->hardware)
        device = gpuarr_first_device(ctx);
    return device && gpuarr_device_start(device) == GPUARR_OK ? gpuarr_cl_queue_of(device->backend)
                                                              : NULL;
}

static gpuarr_status find_signature(gpuarr_context *ctx, gpuarr_invocation *invocation)
{
    gpuarr_source *source = invocation->kernel->source;
    const gpuarr_signature *list = source->signatures;
    if (!list) {
        gpuarr_lock(ctx);
        gpuarr_cl_queue *queue = likely_queue(ctx);
        const gpuarr_status status =
            queue ? gpuarr_cl_signatures(queue, source, &list)
                  : gpuarr_blame("only a device's compiler can tell what the parameters are");
        gpuarr_unlock(ctx);
        GPUARR_TRY(status);
    }
    invocation->signature = gpuarr_find_signature(list, source->name, invocation->kernel->name);
    return invocation->signature ? GPUARR_OK : gpuarr_failure();
}

static bool can_pass(role as, const gpuarr_parameter *parameter)
{
    switch (parameter->passing) {
    case GPUARR_PASS_CONST:
        return as == INPUT;
    case GPUARR_PASS_WRITABLE:
        return as <= INOUT;
    case GPUARR_PASS_LOCAL:
        return as == LOCAL;
    case GPUARR_PASS_NUMBER:
        return as == INTEGER || as == LARGE_INTEGER ||
               (as == REAL && parameter->type->kind == GPUARR_KIND_FLOAT);
    default:
        return false;
    }
}

/* Signs do not count. A complex array is one of its parts. void and structures take any array. */
static gpuarr_status check_elements(const gpuarr *a, const gpuarr_cl_type *type)
{
    const gpuarr_dtype dtype = a->node->dtype;
    if (!type || (type->size == gpuarr_dtypes[gpuarr_part_dtype(dtype)].size &&
                  (type->kind == GPUARR_KIND_FLOAT) == gpuarr_is_inexact(dtype)))
        return GPUARR_OK;
    return GPUARR_FAIL(GPUARR_ERROR_TYPE, "cannot be an array of %s", gpuarr_dtypes[dtype].name);
}

static gpuarr_status check_written(const gpuarr_launch *launch, int index)
{
    const gpuarr *a = launch->uses[index].written;
    if (a && a->mapped)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "cannot be written while it is mapped");
    for (int i = 0; a && i < index; i++)
        if (launch->uses[i].written == a)
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "writes the same handle as argument %d",
                               i + 1);
    return GPUARR_OK;
}

static gpuarr_status convert_number(gpuarr_argument *argument, role as, const gpuarr_cl_type *type)
{
    argument->bytes = (size_t)type->size;
    const gpuarr_dtype from = as == REAL ? GPUARR_F64 : as == INTEGER ? GPUARR_I64 : GPUARR_U64;
    const gpuarr_value given = {.i64 = argument->number.i64};
    /* A bool parameter is taken as a uchar. */
    gpuarr_dtype to = GPUARR_U8;
    for (gpuarr_dtype dtype = GPUARR_I32; (int)dtype < GPUARR_DTYPE_COUNT; dtype++)
        if (gpuarr_dtypes[dtype].kind == type->kind && gpuarr_dtypes[dtype].size == type->size)
            to = dtype;
    if (!gpuarr_value_fits(given, from, to))
        return as == INTEGER
                   ? GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "cannot hold %" PRId64, given.i64)
                   : GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "cannot hold %" PRIu64, given.u64);
    argument->number.i64 = gpuarr_value_cast(given, from, to).i64;
    return GPUARR_OK;
}

/* Its messages have the argument as their subject. */
static gpuarr_status fit_argument(gpuarr_launch *launch, int index,
                                  const gpuarr_parameter *parameter)
{
    const role as = launch->roles[index];
    gpuarr_argument *argument = &launch->arguments[index];
    if (parameter->passing == GPUARR_PASS_OTHER)
        return GPUARR_FAIL(GPUARR_ERROR_TYPE,
                           "is not a pointer or a number, so it cannot be given");
    if (!can_pass(as, parameter))
        return GPUARR_FAIL(GPUARR_ERROR_TYPE, "cannot be %s", role_names[as]);
    if (parameter->passing == GPUARR_PASS_NUMBER)
        return convert_number(argument, as, parameter->type);
    if (as == LOCAL) {
        const int64_t bytes = argument->number.i64;
        argument->bytes = (size_t)bytes;
        return bytes > 0 && bytes <= MOST_LOCAL_BYTES
                   ? GPUARR_OK
                   : GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "cannot have %" PRId64 " bytes", bytes);
    }
    const gpuarr_use use = launch->uses[index];
    GPUARR_TRY(check_elements(use.read ? use.read : use.written, parameter->type));
    return check_written(launch, index);
}

static gpuarr_status fit_arguments(gpuarr_launch *launch, const gpuarr_signature *signature)
{
    if (launch->count != signature->count)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "expected %d argument%s, not %d",
                           signature->count, signature->count == 1 ? "" : "s", launch->count);
    bool writes = false;
    for (int i = 0; i < launch->count; i++) {
        const gpuarr_status status = fit_argument(launch, i, &signature->parameters[i]);
        if (status != GPUARR_OK)
            return GPUARR_FAIL(status, "argument %d (%s) %s", i + 1, signature->parameters[i].text,
                               gpuarr_last_error());
        writes |= launch->uses[i].written != NULL;
    }
    return writes ? GPUARR_OK
                  : GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                                "no argument is an output, so the kernel would never run");
}

/* A launch that can only fail would cost the written handles their values. One that has a host
 * function may never need a driver, so it is not built until it is dispatched. */
static gpuarr_status check_device(gpuarr_context *ctx, const gpuarr_invocation *invocation)
{
    if (invocation->kernel->on_host)
        return GPUARR_OK;
    gpuarr_lock(ctx);
    const gpuarr_force force = gpuarr_force_for(ctx);
    gpuarr_status status = GPUARR_OK;
    if (gpuarr_policy_under(ctx, force) == GPUARR_POLICY_HOST || force.device == &ctx->host) {
        status = GPUARR_FAIL(GPUARR_ERROR_DEVICE, "it has no host function, so it needs a device");
    } else {
        gpuarr_cl_queue *queue = likely_queue(ctx);
        status = queue ? gpuarr_cl_prepare(queue, invocation) : gpuarr_failure();
    }
    gpuarr_unlock(ctx);
    return status;
}

static gpuarr_status submit(gpuarr_launch *launch, gpuarr_context *ctx, int ndim,
                            const int64_t *global, const int64_t *local)
{
    gpuarr_invocation invocation = {.kernel = launch->kernel, .arguments = launch->arguments};
    GPUARR_TRY(set_grid(&invocation, ndim, global, local));
    GPUARR_TRY(find_signature(ctx, &invocation));
    GPUARR_TRY(fit_arguments(launch, invocation.signature));
    if (gpuarr_shape_size(ndim, global) == 0)
        return GPUARR_OK;
    GPUARR_TRY(check_device(ctx, &invocation));
    launch->kernel->was_launched = true;
    return gpuarr_add_launch(ctx, &invocation, launch->uses);
}

static bool is_followed(const gpuarr_launch *launch)
{
    for (int i = 0; i < launch->count; i++)
        if (launch->uses[i].read && gpuarr_is_followed(launch->uses[i].read))
            return true;
    return false;
}

/* What the kernel's rule gets for an argument: a new handle, or NULL for one that is not read. */
static gpuarr_status input_for_rule(const gpuarr_launch *launch, int index, const gpuarr **input)
{
    const role as = launch->roles[index];
    const gpuarr_argument *given = &launch->arguments[index];
    const gpuarr *read = launch->uses[index].read;
    *input = read                  ? gpuarr_another("input", read)
             : as == INTEGER       ? gpuarr_scalar_int(given->number.i64)
             : as == LARGE_INTEGER ? gpuarr_scalar_uint((uint64_t)given->number.i64)
             : as == REAL          ? gpuarr_scalar(given->number.f64)
                                   : NULL;
    return *input || as == OUTPUT || as == LOCAL ? GPUARR_OK : gpuarr_failure();
}

/* The inputs get handles of their own first, since the launch may write to those it was given. */
static gpuarr_status submit_to_tapes(gpuarr_launch *launch, gpuarr_context *ctx, int ndim,
                                     const int64_t *global, const int64_t *local)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    if (!scope)
        return gpuarr_failure();
    const gpuarr *inputs[GPUARR_MAX_ARGUMENTS];
    gpuarr *outputs[GPUARR_MAX_ARGUMENTS];
    gpuarr_status status = GPUARR_OK;
    for (int i = 0; status == GPUARR_OK && i < launch->count; i++) {
        status = input_for_rule(launch, i, &inputs[i]);
        outputs[i] = launch->uses[i].written;
    }
    const gpuarr_primitive primitive = {launch->kernel->name, launch->count, inputs,
                                        .user_rule = &launch->kernel->gradient};
    gpuarr_primitive_begin();
    status = status == GPUARR_OK ? submit(launch, ctx, ndim, global, local) : status;
    const bool has_written = status == GPUARR_OK && gpuarr_shape_size(ndim, global) > 0;
    gpuarr_primitive_end_all(&primitive, has_written ? launch->count : 0, outputs);
    gpuarr_scope_end(scope, NULL);
    return status;
}

static gpuarr_status end(gpuarr_launch *launch, int ndim, const int64_t *global,
                         const int64_t *local, bool is_in_groups)
{
    if (!launch)
        return gpuarr_pass_error("launch_end");
    const char *name = launch->kernel->name;
    gpuarr_context *ctx = NULL;
    gpuarr_status status = find_context(launch, &ctx);
    if (status == GPUARR_OK && is_in_groups && !local)
        status = GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the local size is NULL", name);
    if (status == GPUARR_OK && (is_followed(launch) ? submit_to_tapes : submit)(
                                   launch, ctx, ndim, global, local) != GPUARR_OK)
        status = gpuarr_blame(name);
    gpuarr_kernel_free(launch->kernel);
    free(launch);
    return status;
}

gpuarr_status gpuarr_launch_end(gpuarr_launch *launch, int ndim, const int64_t *global)
{
    return end(launch, ndim, global, NULL, false);
}

gpuarr_status gpuarr_launch_end_in_groups(gpuarr_launch *launch, int ndim, const int64_t *global,
                                          const int64_t *local)
{
    return end(launch, ndim, global, local, true);
}
