/* Each place is a host back end whose work and copies only advance the clock. */
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/access.h"
#include "host/host.h"
#include "runtime/context.h"
#include "runtime/probe.h"

enum {
    MOST_KERNELS = 64,
    MOST_BACKENDS = 256,
    ADD_OPERATIONS = 4 /* two loads, an addition and a store */
};

machine_state machine = {
    .host = {.launch = 0.1e-6, .element = 1e-9, .multiplication = 0.02e-9},
    .devices = {{"Synthetic GPU #1", "1.0", GPUARR_DEVICE_GPU, 10e-6, 0.01e-9, 0.001e-9, 10e-6,
                 0.002e-9, 5e-6, 0.1e-9, 0.2, 0.1, false}},
    .device_count = 1,
};

struct gpuarr_cl_device {
    gpuarr_device_info info;
    const speeds *speeds;
};

/* A back end finds its own through its table of functions. */
typedef struct place {
    gpuarr_backend_ops ops;
    const speeds *speeds;
    int kernel_count;
    uint64_t kernels[MOST_KERNELS];
} place;

static place places[MOST_BACKENDS];
static int place_count;
static gpuarr_cl_device hardware[COUNT_OF(machine.devices)];

static place *place_behind(const gpuarr_backend *backend)
{
    return &places[(const place *)backend->ops - places];
}

static gpuarr_status launch(gpuarr_backend *backend, uint64_t kernel, double seconds)
{
    place *p = place_behind(backend);
    if (p->speeds->is_broken)
        return GPUARR_FAIL(GPUARR_ERROR_DEVICE, "%s is broken", p->speeds->name);
    int known = 0;
    while (known < p->kernel_count && p->kernels[known] != kernel)
        known++;
    if (known == p->kernel_count && p->speeds != &machine.host) {
        p->kernels[p->kernel_count++] = kernel;
        backend->services->counters.kernels_compiled++;
        machine.now += p->speeds->compile;
    }
    machine.now += seconds + machine.delay;
    machine.delay = 0;
    return GPUARR_OK;
}

static gpuarr_status run(gpuarr_backend *backend, const gpuarr_program *program,
                         void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    const speeds *s = place_behind(backend)->speeds;
    const double operations = (double)gpuarr_program_size(program) * gpuarr_program_cost(program);
    return launch(backend, gpuarr_program_hash(program).low,
                  s->launch + s->element * operations / ADD_OPERATIONS);
}

static gpuarr_status multiply(gpuarr_backend *backend, const gpuarr_product *product,
                              void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    const speeds *s = place_behind(backend)->speeds;
    const double count = (double)(product->m * product->n * product->k) *
                         (product->dtype == GPUARR_F64 ? (s == &machine.host ? 2 : 32) : 1);
    return launch(backend, (uint64_t)product->dtype,
                  backend->services->tuning.matmul == GPUARR_MATMUL_CLBLAST
                      ? s->clblast_launch + s->clblast_multiplication * count
                      : s->launch + s->multiplication * count);
}

static gpuarr_status pass_over(gpuarr_backend *backend, uint64_t kernel, int64_t additions)
{
    const speeds *s = place_behind(backend)->speeds;
    return launch(backend, kernel, s->launch + s->element * (double)additions);
}

static gpuarr_status scan(gpuarr_backend *backend, const gpuarr_scan *request, void *const *inputs,
                          void *const *outputs)
{
    (void)inputs, (void)outputs;
    return pass_over(backend, 'c', gpuarr_scan_size(request));
}

static gpuarr_status sort(gpuarr_backend *backend, const gpuarr_sorting *request,
                          void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    return pass_over(backend, 's', 20 * request->length);
}

static gpuarr_status transform(gpuarr_backend *backend, const gpuarr_transform *request,
                               void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    return pass_over(backend, 'f', 10 * request->outer * request->length);
}

static gpuarr_status convolve(gpuarr_backend *backend, const gpuarr_convolution *request,
                              void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    return pass_over(backend, 'v', 7 * request->plane_pitch);
}

static gpuarr_status decompose(gpuarr_backend *backend, const gpuarr_decomposition *request,
                               void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    return pass_over(backend, 'd', request->rows * request->rows * request->rows / 100);
}

static gpuarr_status multiply_sparse(gpuarr_backend *backend, const gpuarr_sparse_product *request,
                                     void *const *inputs, void *const *outputs)
{
    (void)inputs, (void)outputs;
    return pass_over(backend, 'p', 3 * (request->rows + request->entries));
}

static gpuarr_status write_bytes(gpuarr_backend *backend, void *memory, const void *data,
                                 size_t bytes)
{
    (void)memory, (void)data;
    const speeds *s = place_behind(backend)->speeds;
    machine.now += (s->copy + s->byte * (double)bytes) * (bytes == machine.slow_bytes ? 2 : 1);
    return GPUARR_OK;
}

static gpuarr_status read_bytes(gpuarr_backend *backend, void *memory, size_t offset, void *data,
                                size_t bytes)
{
    (void)offset;
    return write_bytes(backend, memory, data, bytes);
}

static gpuarr_buffer *no_alias(gpuarr_backend *backend, void *memory, size_t bytes)
{
    (void)backend, (void)memory, (void)bytes;
    return NULL;
}

static gpuarr_status count_wait(gpuarr_backend *backend)
{
    machine.waits += place_behind(backend)->speeds != &machine.host;
    return GPUARR_OK;
}

static gpuarr_backend *take_over(gpuarr_backend *backend, const speeds *s)
{
    ck_assert(backend && place_count < MOST_BACKENDS);
    place *p = &places[place_count++];
    *p = (place){.ops = *backend->ops, .speeds = s};
    p->ops.run = run;
    p->ops.matmul = multiply;
    p->ops.scan = scan;
    p->ops.sort = sort;
    p->ops.fft = transform;
    p->ops.convolve = convolve;
    p->ops.decompose = decompose;
    p->ops.sparse = multiply_sparse;
    p->ops.write = write_bytes;
    p->ops.read = read_bytes;
    p->ops.share = p->ops.expose = no_alias;
    p->ops.wait = count_wait;
    backend->ops = &p->ops;
    return backend;
}

/* The linker sends the library's calls to these symbols. */
int machine_discover(void) __asm__("__wrap_gpuarr_cl_discover");
gpuarr_cl_device *machine_device_at(int index) __asm__("__wrap_gpuarr_cl_device_at");
const gpuarr_device_info *
machine_info(const gpuarr_cl_device *device) __asm__("__wrap_gpuarr_cl_info");
gpuarr_backend *machine_open(gpuarr_cl_device *device,
                             gpuarr_services *services) __asm__("__wrap_gpuarr_cl_open");

int machine_discover(void)
{
    machine.discoveries++;
    return machine.device_count;
}

gpuarr_cl_device *machine_device_at(int index)
{
    const speeds *s = &machine.devices[index];
    gpuarr_cl_device *device = &hardware[index];
    *device = (gpuarr_cl_device){
        {.type = s->type, .memory = INT64_C(1) << 34, .compute_units = 8, .doubles = true}, s};
    snprintf(device->info.name, sizeof device->info.name, "%s", s->name);
    snprintf(device->info.driver, sizeof device->info.driver, "%s", s->driver);
    return device;
}

const gpuarr_device_info *machine_info(const gpuarr_cl_device *device)
{
    return &device->info;
}

gpuarr_backend *machine_open(gpuarr_cl_device *device, gpuarr_services *services)
{
    machine.now += device->speeds->start;
    services->counters.devices_started++;
    return take_over(gpuarr_host_open(services), device->speeds);
}

static double fake_clock(void)
{
    return machine.now;
}

static void keep_warning(gpuarr_log_level level, const char *message, void *user)
{
    (void)level, (void)user;
    const size_t used = strlen(machine.log);
    snprintf(machine.log + used, sizeof machine.log - used, "%s\n", message);
}

gpuarr_context *machine_context(gpuarr_policy policy)
{
    if (place_count == 0) {
        setenv("GPUARR_CACHE_DIR", test_path(test_temp_dir(), "new folder"), 1);
        setenv("GPUARR_THREADS", "4", 1);
        unsetenv("GPUARR_DEVICE");
        gpuarr_set_log_level(GPUARR_LOG_WARNING);
        gpuarr_set_log_callback(keep_warning, NULL);
    }
    gpuarr_context *ctx = test_own(gpuarr_context_new());
    ctx->clock = fake_clock;
    take_over(ctx->host.backend, &machine.host);
    assert_ok(gpuarr_set_policy(ctx, policy));
    return ctx;
}

void machine_calibrate(void)
{
    gpuarr_context *ctx = machine_context(GPUARR_POLICY_AUTO);
    assert_ok(gpuarr_set_memory_limit(ctx, 64 << 20));
    assert_ok(gpuarr_calibrate(ctx));
    machine.discoveries = machine.waits = 0;
}

gpuarr_context *machine_ready(gpuarr_policy policy)
{
    machine_calibrate();
    gpuarr_context *ctx = machine_context(policy);
    for (int i = 0; i < machine.device_count; i++)
        gpuarr_free(fresh_on(ctx, gpuarr_device_at(ctx, i), 1));
    return ctx;
}

static void keep_reason(const char *text, void *user)
{
    (void)user;
    const char *reason = strstr(text, "goes to ");
    if (reason)
        snprintf(machine.reason, sizeof machine.reason, "%s", reason);
}

void machine_explain(gpuarr_context *ctx)
{
    assert_ok(gpuarr_set_explain_callback(ctx, false, keep_reason, NULL));
}

gpuarr *fresh(gpuarr_context *ctx, int64_t size)
{
    void *untouched = NULL;
    return gpuarr_new_on_host("fresh", ctx, GPUARR_F32, 1, &size, &untouched);
}

gpuarr *fresh_on(gpuarr_context *ctx, gpuarr_device *device, int64_t size)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    assert_ok(gpuarr_scope_force_device(scope, device));
    gpuarr *sum = gpuarr_add(fresh(ctx, size), fresh(ctx, size));
    assert_ok(gpuarr_eval(sum));
    return gpuarr_scope_end(scope, sum);
}

int place_of(gpuarr_context *ctx, gpuarr *a)
{
    assert_ok(gpuarr_eval(a));
    const gpuarr_device *device = gpuarr_device_of(a);
    gpuarr_free(a);
    return device == &ctx->host ? HOST : (int)(device - ctx->devices);
}

int place_of_fresh_add(gpuarr_context *ctx, int64_t size)
{
    gpuarr_scope *scope = gpuarr_scope_begin();
    const int where = place_of(ctx, gpuarr_add(fresh(ctx, size), fresh(ctx, size)));
    gpuarr_scope_end(scope, NULL);
    return where;
}
