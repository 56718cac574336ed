#!/usr/bin/env bash
# Matrix Market files through the command, and the example that solves Poisson's equation.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

printf '%s\r\n' '%%MatrixMarket matrix coordinate integer symmetric' '2 2 2' '2 1 3' '1 1 2' >a.txt
printf '%s\n' '%%MatrixMarket matrix array integer general' '2 1' 1 10 >b.mtx
printf '%s\n' '2 2 1' '2 2 0.5' >BARE.MTX
printf '%s\n' '2 2 1' '3 2 0.5' >bad.mtx

gives 0 '^$' gpuarr eval '[1, 10]' -o x.npy
gives 0 '^\[32  3]$' gpuarr eval 'A @ x' A=a.txt x=x.npy
gives 0 '^\[33 13]$' gpuarr eval '(b + A.T @ b)[:, 0]' b=b.mtx A=a.txt
gives 0 '^1\.5$' gpuarr eval '(x @ A @ B)[1]' A=a.txt x=x.npy B=BARE.MTX
gives 0 '^\[32  3]$' gpuarr eval 'A @ x' A=- x=x.npy < <(cat a.txt)
gives 0 '^maximum 10' gpuarr optimize 'b[n, 0]' n=0..1 b=b.mtx --generations 1
gives 1 "'A' is a sparse matrix" gpuarr optimize n n=0..1 A=BARE.MTX
gives 1 'not a sparse matrix; toarray' gpuarr eval A A=a.txt
gives 1 'bad.mtx: line 2: row index 3 is not from 1 to 2' gpuarr eval 'A @ x' A=bad.mtx x=x.npy
gives 1 'load_mtx: none.mtx: No such file' gpuarr eval 'A @ x' A=none.mtx x=x.npy

# A grid of n by n has 5 n^2 - 4 n entries. Making it on a device takes dozens of kernels.
for policy in "${policies[@]}"; do
    GPUARR_POLICY=$policy gives 0 '^3600 unknowns, and 17760 entries.*within [0-9.]+e-(09|1[0-9]) ' \
        example poisson 60
done
gives 0 '^1 unknowns, and 1 entries' example poisson 1
gives 0 '^4 unknowns, and 12 entries' example poisson 2
gives 2 '^Usage' example poisson none
GPUARR_POLICY=device GPUARR_DEVICE=none gives 1 '^poisson: .*device' example poisson 10

finish
