#!/usr/bin/env bash
# Matrix Market files through the command, and the example that solves Poisson's equation.
set -uo pipefail
# shellcheck source=tests/support/settings.sh
source "$(dirname "$0")/support/settings.sh"

build=${top_builddir:?must name the build folder}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1

full=${GPUARR_TEST_FULL:-}
use_test_settings "$scratch"

passed=0
failed=0

# gives STATUS PATTERN PROGRAM ARGUMENT...: it exits so, and its output matches.
gives() {
    local output
    output=$("$build/$3" "${@:4}" 2>&1)
    if (($? == $1)) && [[ $output =~ $2 ]]; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s\n%s\n' "${*:3}" "$output"
    fi
}

printf '%s\r\n' '%%MatrixMarket matrix coordinate integer symmetric' '2 2 2' '2 1 3' '1 1 2' >a.txt
printf '%s\n' '%%MatrixMarket matrix array integer general' '2 1' 1 10 >b.mtx
printf '%s\n' '2 2 1' '2 2 0.5' >BARE.MTX
printf '%s\n' '2 2 1' '3 2 0.5' >bad.mtx

gives 0 '^$' tools/gpuarr eval '[1, 10]' -o x.npy
gives 0 '^\[32  3]$' tools/gpuarr eval 'A @ x' A=a.txt x=x.npy
gives 0 '^\[33 13]$' tools/gpuarr eval '(b + A.T @ b)[:, 0]' b=b.mtx A=a.txt
gives 0 '^1\.5$' tools/gpuarr eval '(x @ A @ B)[1]' A=a.txt x=x.npy B=BARE.MTX
gives 0 '^\[32  3]$' tools/gpuarr eval 'A @ x' A=- x=x.npy < <(cat a.txt)
gives 0 '^maximum 10' tools/gpuarr optimize 'b[n, 0]' n=0..1 b=b.mtx --generations 1
gives 1 "'A' is a sparse matrix" tools/gpuarr optimize n n=0..1 A=BARE.MTX
gives 1 'not a sparse matrix; toarray' tools/gpuarr eval A A=a.txt
gives 1 'bad.mtx: line 2: row index 3 is not from 1 to 2' tools/gpuarr eval 'A @ x' A=bad.mtx x=x.npy
gives 1 'load_mtx: none.mtx: No such file' tools/gpuarr eval 'A @ x' A=none.mtx x=x.npy

# A grid of n by n has 5 n^2 - 4 n entries. Making it on a device takes dozens of kernels.
for policy in host ${full:+device}; do
    GPUARR_POLICY=$policy gives 0 '^3600 unknowns, and 17760 entries.*within [0-9.]+e-(09|1[0-9]) ' \
        examples/poisson 60
done
gives 0 '^1 unknowns, and 1 entries' examples/poisson 1
gives 0 '^4 unknowns, and 12 entries' examples/poisson 2
gives 2 '^Usage' examples/poisson none
GPUARR_POLICY=device GPUARR_DEVICE=none gives 1 '^poisson: .*device' examples/poisson 10

echo "$passed passed, $failed failed, 0 skipped"
((failed == 0))
