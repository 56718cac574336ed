#!/usr/bin/env bash
# examples/pca, on samples whose components are known.
set -uo pipefail
# shellcheck source=tests/support/settings.sh
source "$(dirname "$0")/support/settings.sh"

build=${top_builddir:?must name the build folder}
if ! grep -q 'define HAVE_LAPACKE' "$build/config.h"; then
    echo "skipped: gpuarr was built without LAPACKE"
    exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

policies=(host)
[[ ${GPUARR_TEST_FULL:-} == 1 ]] && policies+=(device)
use_test_settings "$scratch"

passed=0
failed=0

# gives STATUS PATTERN COMMAND...: it exits so, and its output matches.
gives() {
    local output
    output=$("${@:3}" 2>&1)
    if (($? == $1)) && [[ $output =~ $2 ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s\n%s\n' "${*:3}" "$output"
    fi
}

gpuarr=("$build/tools/gpuarr" eval --policy host)
pca=$build/examples/pca

# Four points at (+-4, +-3) in a plane through (9, 9, 9), whose variances are 64/3 and 12.
scores='array([[4, 3], [4, -3], [-4, 3], [-4, -3]])'
"${gpuarr[@]}" "9 + $scores @ [[0.6, 0, 0.8], [0, 1, 0]]" -o "$scratch/x.npy"
for policy in "${policies[@]}"; do
    gives 0 '1 +21\.3333 +64\.00% +64\.00%.+2 +12 +36\.00% +100\.00%$' \
        env GPUARR_POLICY="$policy" "$pca" "$scratch/x.npy" 2 "$scratch/$policy.npy"
    gives 0 '^True$' "${gpuarr[@]}" "allclose(y, $scores)" y="$scratch/$policy.npy"
done

"${gpuarr[@]}" 'ones((3, 2), uint8)' -o "$scratch/constant.npy"
"${gpuarr[@]}" '[[1, 2], [3, nan]]' -o "$scratch/gap.npy"
"${gpuarr[@]}" 'ones(3)' -o "$scratch/vector.npy"
gives 0 '2 +0 +0\.00% +0\.00%$' "$pca" "$scratch/constant.npy"
gives 1 '^pca: .*svd: .*not finite' "$pca" "$scratch/gap.npy"
gives 1 '^pca: .*not a real matrix' "$pca" "$scratch/vector.npy"
gives 1 '^pca: .*only 3 components' "$pca" "$scratch/x.npy" 4
gives 1 '^pca: .*missing\.npy' "$pca" "$scratch/missing.npy"
gives 2 '^Usage' "$pca" "$scratch/x.npy" none

echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
