# shellcheck shell=bash
# shellcheck disable=SC2034  # the suites use what is set here
# What the suites that are scripts share. Each begins in an empty folder, with the tests' settings,
# and ends by calling `finish`.
set -uo pipefail

root=${top_srcdir:?must name the source folder}
build=${top_builddir:?must name the build folder}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The policies for work that builds too many kernels to have a device in every run.
full=false
policies=(host)
if [[ ${GPUARR_TEST_FULL:-0} != 0 && ${GPUARR_TEST_HOST_ONLY:-0} == 0 ]]; then
    full=true
    policies+=(device)
fi
data=$(realpath -m "${GPUARR_TEST_DATA:-$scratch}")

# The user's GPUARR_ variables are forgotten, but for the tests' device and cache.
cache=${GPUARR_TEST_CACHE:-$scratch}
device=${GPUARR_TEST_DEVICE:-}
unset "${!GPUARR_@}"
export GPUARR_DEVICE=$device GPUARR_CACHE_DIR=$cache/gpuarr XDG_CACHE_HOME=$cache
export POCL_CACHE_DIR=$cache/pocl CUDA_CACHE_PATH=$cache/nvidia
cd "$scratch" || exit

passed=0
failed=0
skipped=0

# judge STATUS WHAT DETAILS: counts a test, which has passed if the status is 0.
judge() {
    if (($1 == 0)); then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED%s: %s\n%s\n' "${GPUARR_POLICY:+ under policy $GPUARR_POLICY}" "$2" "$3"
    fi
}

# gives STATUS PATTERN COMMAND...: it exits so, and its output matches.
gives() {
    local output status=0
    output=$("${@:3}" 2>&1)
    (($? == $1)) && [[ $output =~ $2 ]] || status=1
    judge $status "${*:3}" "$output"
}

gpuarr() {
    "$build/tools/gpuarr" "$@"
}

# example NAME ARGUMENT...
example() {
    "$build/examples/$1" "${@:2}"
}

# built_with LIBRARY, such as VKFFT
built_with() {
    grep -q "define HAVE_$1 " "$build/config.h"
}

# skip REASON: counts a test that cannot run.
skip() {
    echo "skipped: $1"
    skipped=$((skipped + 1))
}

# skip_all REASON: ends the suite, with the status by which Automake knows that.
skip_all() {
    skip "$1"
    exit 77
}

finish() {
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0))
}
