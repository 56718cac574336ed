/* The library's version. */
#include "config.h"

#include <gpuarr/types.h>

const char *gpuarr_version(void)
{
    return PACKAGE_VERSION;
}
