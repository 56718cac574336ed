/* Passing on what the dispatcher decides. */
#include "runtime/observe.h"

#include "base/log.h"

void gpuarr_observe_choice(gpuarr_device *device, const gpuarr_work *work, const char *reason)
{
    GPUARR_DEBUG("%s goes to %s: %s", work->name,
                 device->hardware ? device->info->name : "the host", reason);
}

void gpuarr_observe_fallback(gpuarr_device *device, const gpuarr_work *work)
{
    gpuarr_write_log(GPUARR_LOG_WARNING, "%s falls back from %s: %s",
                     gpuarr_class_names[work->op_class].name, device->info->name,
                     gpuarr_last_error());
}
