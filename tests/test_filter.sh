#!/usr/bin/env bash
# examples/filter, which checks its own result: on the host, and in a full run on the device.
set -uo pipefail
# shellcheck source=tests/support/settings.sh
source "$(dirname "$0")/support/settings.sh"

build=${top_builddir:?must name the build folder}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

policies=(host)
if [[ -n ${GPUARR_TEST_FULL:-} ]] && grep -q 'define HAVE_VKFFT' "$build/config.h"; then
    policies+=(device)
fi
use_test_settings "$scratch"

passed=0
failed=0

# runs POLICY STATUS PATTERN ARGUMENT: it exits so, and its output matches.
runs() {
    local output
    output=$(GPUARR_POLICY=$1 "$build/examples/filter" "$4" 2>&1)
    if (($? == $2)) && [[ $output =~ $3 ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: filter %s under policy %s\n%s\n' "$4" "$1" "$output"
    fi
}

for policy in "${policies[@]}"; do
    runs "$policy" 0 'power of 1\.(49|50|51) .* of 0\.00[345]' 5
done
runs host 2 '^Usage' none
runs host 2 '^Usage' 99999
GPUARR_DEVICE=none runs device 1 '^filter: .*device' 1

echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
