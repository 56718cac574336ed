# shellcheck shell=bash
# What the suites that are scripts share.

# Forgets the user's GPUARR_ variables, but for the tests' device and cache. Without one of those,
# kernels go in the folder that is given.
use_test_settings() {
    local cache=${GPUARR_TEST_CACHE:-$1} device=${GPUARR_TEST_DEVICE:-}
    unset "${!GPUARR_@}"
    export GPUARR_DEVICE=$device GPUARR_CACHE_DIR=$cache/gpuarr XDG_CACHE_HOME=$cache
    export POCL_CACHE_DIR=$cache/pocl CUDA_CACHE_PATH=$cache/nvidia
}
