#!/usr/bin/env bash
# examples/pca, on samples whose components are known.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

built_with LAPACKE || skip_all 'gpuarr was built without LAPACKE'

evaluate() {
    gpuarr eval --policy host "$@"
}

# Four points at (+-4, +-3) in a plane through (9, 9, 9), whose variances are 64/3 and 12.
scores='array([[4, 3], [4, -3], [-4, 3], [-4, -3]])'
evaluate "9 + $scores @ [[0.6, 0, 0.8], [0, 1, 0]]" -o x.npy
for policy in "${policies[@]}"; do
    GPUARR_POLICY=$policy gives 0 '1 +21\.3333 +64\.00% +64\.00%.+2 +12 +36\.00% +100\.00%$' \
        example pca x.npy 2 "$policy.npy"
    gives 0 '^True$' evaluate "allclose(y, $scores)" y="$policy.npy"
done

evaluate 'ones((3, 2), uint8)' -o constant.npy
evaluate '[[1, 2], [3, nan]]' -o gap.npy
evaluate 'ones(3)' -o vector.npy
gives 0 '2 +0 +0\.00% +0\.00%$' example pca constant.npy
gives 1 '^pca: .*svd: .*not finite' example pca gap.npy
gives 1 '^pca: .*not a real matrix' example pca vector.npy
gives 1 '^pca: .*only 3 components' example pca x.npy 4
gives 1 '^pca: .*missing\.npy' example pca missing.npy
gives 2 '^Usage' example pca x.npy none

finish
