#!/usr/bin/env bash
# The examples that check their own results, at small sizes, on the host and on the device.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

steady='Kernels and buffers made after the first [a-z]+: 0$'
for policy in host device; do
    export GPUARR_POLICY=$policy
    gives 0 "gives 7\.1.* the formula 7\.1281.$steady" example option_price 65536
    gives 0 "Each of 8 centres .*$steady" example kmeans 5000
    gives 0 "fades to 0\.[0-9]{4} .*$steady" example heat 300
done

for name in option_price kmeans heat; do
    gives 2 '^Usage' example "$name" none
    GPUARR_DEVICE=none gives 1 "^$name: .*device" example "$name" 1000
done

built_with VKFFT || policies=(host)
for policy in "${policies[@]}"; do
    GPUARR_POLICY=$policy gives 0 'power of 1\.(49|50|51) .* of 0\.00[345]' example filter 5
done
gives 2 '^Usage' example filter none
gives 2 '^Usage' example filter 99999
GPUARR_POLICY=device GPUARR_DEVICE=none gives 1 '^filter: .*device' example filter 1

finish
