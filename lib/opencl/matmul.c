/* Who multiplies matrices on a device: a program, gpuarr's tiled kernels or CLBlast. */
#include <string.h>

#include "base/arith.h"
#include "base/log.h"
#include "ir/epilogue.h"
#include "ir/widen.h"
#include "opencl/clblast.h"
#include "opencl/matmul_tiled.h"
#include "opencl/routines.h"

/* CLBlast's first call takes about 2 s. If it then saves a third of the time, 6 s of products repay
 * that, and a typical compute unit does 50 GFLOP/s in floats and an eighth of that in doubles. */
enum {
    REPAYING_MEGAFLOPS_PER_UNIT = 6 * 50 * 1000,
    DOUBLE_SLOWDOWN = 8,
    SQUARE_WITHIN = 2, /* times the square of its shortest extent */
    CLBLAST_FROM = 256 /* each extent; below it, CLBlast's tuning cannot outweigh its overheads */
};

/* The GPUs on which our kernel is known to beat CLBlast: see doc/performance.md. */
static bool is_measured(const gpuarr_cl_device *device)
{
    return device->is_nvidia &&
           (strstr(device->info.name, "H100") || strstr(device->info.name, "H200"));
}

static bool clblast_may_win(const gpuarr_cl_queue *queue, const gpuarr_product *product,
                            const gpuarr_cl_matmul_plan *plan)
{
    const gpuarr_cl_device *device = queue->device;
    const gpuarr_range calibrated = queue->backend.clblast;
    const int64_t shortest = gpuarr_least(gpuarr_least(product->m, product->n), product->k);

    if (plan->tile.kind != GPUARR_CL_MATMUL_GPU && plan->tile.kind != GPUARR_CL_MATMUL_CPU)
        return false;

    /* CLBlast does not slice k, and takes a batch one product at a time. So calibration, which
     * times single squares, speaks only for products that are much like those. */
    const bool fills_device = shortest >= CLBLAST_FROM && plan->slices == 1 &&
                              plan->down * plan->across >= device->info.compute_units;
    if (!calibrated.is_known)
        return fills_device && device->info.type == GPUARR_DEVICE_GPU && !is_measured(device);
    const int64_t size = gpuarr_product_size(product);
    return size >= calibrated.first && size < calibrated.end &&
           (fills_device || size / SQUARE_WITHIN / shortest <= shortest);
}

/* Adds a product to the device's tally of work that CLBlast might have done faster, and says
 * whether that would have repaid a first call, if one is still needed. */
static bool clblast_repays(gpuarr_cl_device *device, const gpuarr_product *product)
{
    const gpuarr_dtype dtype = product->dtype;
    const int64_t megaflops = (int64_t)(2e-6 * gpuarr_product_multiplications(product));
    const int64_t tally = atomic_fetch_add(&device->builtin_megaflops[dtype], megaflops);
    const int64_t price = (int64_t)device->info.compute_units * REPAYING_MEGAFLOPS_PER_UNIT /
                          (dtype == GPUARR_F64 ? DOUBLE_SLOWDOWN : 1);
    return tally + megaflops >= (atomic_load(&device->clblast_ready[dtype]) ? 0 : price);
}

/* False, and no error, if CLBlast did not take the product. */
static bool try_clblast(gpuarr_cl_queue *queue, const gpuarr_product *product, void *const *inputs,
                        void *output)
{
    gpuarr_error before;
    gpuarr_save_error(&before);
    const gpuarr_status status = gpuarr_cl_clblast_matmul(queue, product, inputs, output);
    if (status == GPUARR_OK)
        return true;
    gpuarr_write_log(GPUARR_LOG_WARNING, "matmul: using gpuarr's kernel, since %s",
                     gpuarr_last_error());
    gpuarr_restore_error(&before);
    /* It would refuse again, slowly and aloud, so the tally gets a debt that is never paid. */
    if (status == GPUARR_ERROR_DEVICE)
        atomic_store(&queue->device->builtin_megaflops[product->dtype], INT64_MIN);
    return false;
}

static gpuarr_status run_as_program(gpuarr_backend *backend, const gpuarr_product *product,
                                    void *const *inputs, void *const *outputs)
{
    if (product->epilogue)
        return gpuarr_product_in_two_steps(backend, product, inputs, outputs);
    gpuarr_program program;
    gpuarr_product_as_program(product, &program);
    return gpuarr_cl_run(backend, &program, inputs, outputs);
}

/* CLBlast takes neither an epilogue nor halves, so these ask again without. */
static gpuarr_status simplify(gpuarr_backend *backend, const gpuarr_product *product,
                              void *const *inputs, void *const *outputs)
{
    return product->epilogue ? gpuarr_product_in_two_steps(backend, product, inputs, outputs)
                             : gpuarr_product_widened(backend, product, inputs, outputs);
}

/* The kinds of kernel for tensor cores that the settings or the driver rule out. */
static unsigned barred_kinds(const gpuarr_cl_queue *queue, const gpuarr_product *product)
{
    const gpuarr_tuning *tuning = &queue->backend.services->tuning;
    const gpuarr_precision precision =
        product->has_precision ? product->precision : tuning->precision;
    if (tuning->matmul == GPUARR_MATMUL_PORTABLE)
        return GPUARR_CL_TENSOR_KINDS;
    return queue->device->refused_matmuls |
           (precision == GPUARR_PRECISION_PLAIN ? GPUARR_CL_PACKED_KINDS : 0);
}

/* Where a kernel for tensor cores fails, the next best takes over. If that runs, the fault was the
 * kernel's own, and unless it lacked memory the device is not asked for that kind again. */
static gpuarr_status run_plan(gpuarr_cl_queue *queue, const gpuarr_product *product,
                              gpuarr_cl_matmul_plan *plan, void *const *inputs,
                              void *const *outputs)
{
    unsigned barred = barred_kinds(queue, product), refused = 0;
    gpuarr_error before;
    gpuarr_save_error(&before);
    gpuarr_status status = GPUARR_OK;
    while ((status = gpuarr_cl_tiled_matmul(queue, product, plan, inputs, outputs)) != GPUARR_OK) {
        const unsigned kind = 1U << plan->tile.kind;
        if (!(kind & GPUARR_CL_TENSOR_KINDS))
            return status;
        gpuarr_write_log(GPUARR_LOG_WARNING, "matmul: using another kernel, since %s",
                         gpuarr_last_error());
        gpuarr_restore_error(&before);
        barred |= kind;
        refused |= status == GPUARR_ERROR_MEMORY ? 0 : kind;
        if (!gpuarr_cl_plan_matmul(queue, product, barred, plan))
            return run_as_program(&queue->backend, product, inputs, outputs);
    }
    if (refused)
        atomic_fetch_or(&queue->device->refused_matmuls, refused);
    return GPUARR_OK;
}

gpuarr_status gpuarr_cl_matmul(gpuarr_backend *backend, const gpuarr_product *product,
                               void *const *inputs, void *const *outputs)
{
    gpuarr_cl_queue *queue = gpuarr_cl_queue_of(backend);
    const gpuarr_matmul_kernel setting = backend->services->tuning.matmul;
    const bool has_vector = product->m == 1 || product->n == 1;
    const bool suits_clblast = !product->epilogue && !product->of_halves;
    if (!gpuarr_is_float(product->dtype))
        return run_as_program(backend, product, inputs, outputs);
    if (setting == GPUARR_MATMUL_CLBLAST && !has_vector)
        return suits_clblast ? gpuarr_cl_clblast_matmul(queue, product, inputs, outputs[0])
                             : simplify(backend, product, inputs, outputs);

    gpuarr_cl_matmul_plan plan;
    if (!gpuarr_cl_plan_matmul(queue, product, barred_kinds(queue, product), &plan))
        return run_as_program(backend, product, inputs, outputs);
    if (setting == GPUARR_MATMUL_AUTO && clblast_may_win(queue, product, &plan)) {
        if (!suits_clblast)
            return simplify(backend, product, inputs, outputs);
        if (clblast_repays(queue->device, product) &&
            try_clblast(queue, product, inputs, outputs[0]))
            return GPUARR_OK;
    }
    return run_plan(queue, product, &plan, inputs, outputs);
}
