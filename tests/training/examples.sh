#!/usr/bin/env bash
# The examples that train: on the host, and with GPUARR_TEST_FULL=1 on the device too.
set -uo pipefail
# shellcheck source=tests/support/settings.sh
source "$(dirname "$0")/../support/settings.sh"

build=${top_builddir:?must name the build folder}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

digits=${GPUARR_TEST_DATA:-$scratch}/digits
policies=(host)
[[ ${GPUARR_TEST_FULL:-0} == 0 ]] || policies+=(device)
use_test_settings "$scratch"

passed=0
failed=0
skipped=0

# judge STATUS TEXT: counts a check, and shows the text if it failed.
judge() {
    if (($1 == 0)); then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED under policy %s: %s\n' "$GPUARR_POLICY" "$2"
    fi
}

# runs STATUS PATTERN EXAMPLE ARGUMENT...: it exits so, and its output matches.
runs() {
    local output status=0
    output=$("$build/examples/$3" "${@:4}" 2>&1)
    (($? == $1)) && [[ $output =~ $2 ]] || status=1
    judge $status "${*:3}"$'\n'"$output"
}

# save NAME EXPRESSION
save() {
    "$build/tools/gpuarr" eval --policy host "$2" -o "$scratch/$1.npy"
}

good='held out: (9[5-9]|100)\.[0-9]%$'
for policy in "${policies[@]}"; do
    export GPUARR_POLICY=$policy
    runs 0 'step   1  loss [1-9].*step 100  loss 0\.0(09|10).*bias is (2\.99|3\.00)' regression 5000
    runs 0 "^2000 samples of 2 features, in 3 classes.epoch  1 .*epoch  6 .*$good" classifier --epochs 6

    # Stopping halfway changes no bit.
    runs 0 'epoch  2' classifier --epochs 2 --checkpoint "$scratch/whole.$policy"
    runs 0 'epoch  1' classifier --epochs 1 --checkpoint "$scratch/parts.$policy"
    runs 0 'Resuming after epoch 1.epoch  2' classifier --epochs 2 --checkpoint "$scratch/parts.$policy"
    difference=$(cmp "$scratch/whole.$policy" "$scratch/parts.$policy" 2>&1)
    judge $? "$difference"

    if [[ -f $digits/pixels.npy ]]; then
        runs 0 "^1797 samples .* on the 359 samples $good" \
            classifier --epochs 8 "$digits/pixels.npy" "$digits/labels.npy"
    else
        echo "skipped: the digits are not in GPUARR_TEST_DATA"
        skipped=$((skipped + 1))
    fi
done

export GPUARR_POLICY=host
runs 0 "$good" classifier --epochs 6 --half

save images 'astype(reshape(arange(240) // 6 % 2 * 200, (40, 2, 3)), uint8)'
save column 'arange(40.0)[:, None] % 2'
save halves 'arange(40) / 2'
save short 'arange(39) % 2'
save gaps 'where(arange(40) == 7, nan, 1)'
cd "$scratch" || exit
runs 0 "^40 samples of 6 features, in 2 classes.*$good" classifier images.npy column.npy
runs 1 'whole numbers' classifier images.npy halves.npy
runs 1 'one label for each row' classifier images.npy short.npy
runs 1 'NaN' classifier gaps.npy column.npy
runs 1 'missing.npy: No such file' classifier missing.npy column.npy
runs 1 'parameter 0 was saved as' classifier images.npy column.npy --checkpoint whole.host
runs 2 '^Usage' classifier images.npy
runs 2 '^Usage' classifier --epochs few
runs 2 '^Usage' regression none
for example in classifier regression; do
    GPUARR_POLICY=device GPUARR_DEVICE=none runs 1 "^$example: .*device" "$example"
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
