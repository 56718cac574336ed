#!/usr/bin/env bash
# The examples that check their own results, at small sizes, on the host and on the device.
set -uo pipefail
# shellcheck source=tests/support/settings.sh
source "$(dirname "$0")/support/settings.sh"

build=${top_builddir:?must name the build folder}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

use_test_settings "$scratch"

passed=0
failed=0

# runs STATUS PATTERN EXAMPLE ARGUMENT: it exits so, and its output matches.
runs() {
    local output
    output=$("$build/examples/$3" "$4" 2>&1)
    if (($? == $1)) && [[ $output =~ $2 ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s %s under policy %s\n%s\n' "$3" "$4" "$GPUARR_POLICY" "$output"
    fi
}

steady='Kernels and buffers made after the first [a-z]+: 0$'
for policy in host device; do
    export GPUARR_POLICY=$policy
    runs 0 "gives 7\.1.* the formula 7\.1281.$steady" option_price 65536
    runs 0 "Each of 8 centres .*$steady" kmeans 5000
    runs 0 "fades to 0\.[0-9]{4} .*$steady" heat 300
done

for example in option_price kmeans heat; do
    runs 2 '^Usage' "$example" none
    GPUARR_DEVICE=none runs 1 "^$example: .*device" "$example" 1000
done

echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
