#!/usr/bin/env bash
# The gpuarr command and the examples, as a user runs them. Printed arrays are expected to look as
# NumPy prints them.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

# Counts the command before it as a test.
verdict() {
    local status=$?
    judge $status "$*" "$(cat out err)"
}

# prints TEXT COMMAND...: it succeeds, with exactly that output and no other.
prints() {
    "${@:2}" >out 2>err && [[ $(<out) == "$1" && ! -s err ]]
    verdict "${@:2}"
}

# says STATUS STREAM PATTERN COMMAND...: it exits so, and a line of `out` or `err` matches.
says() {
    "${@:4}" >out 2>err
    (($? == $1)) && grep -qE -- "$3" "$2"
    verdict "${@:4}"
}

# Usage

says 0 out '^gpuarr [0-9]+\.[0-9]+\.[0-9]+$' gpuarr --version
says 0 out '^  devices ' gpuarr --help
says 0 out '^  -o, --output FILE ' gpuarr eval --help
says 0 out '--json' gpuarr devices -h
says 0 out '^Usage: gpuarr cache ' gpuarr help cache
says 2 err '^Usage' gpuarr
says 2 err "unknown command 'evil'" gpuarr evil
says 2 err "unknown option '--polcy'" gpuarr eval 1 --polcy host
says 2 err '--policy: .*"fast"' gpuarr eval 1 --policy fast
says 2 err '--output needs its FILE' gpuarr eval 1 -o
says 2 err '--output needs its FILE' gpuarr eval 1 -o --stats
says 2 err '--output needs its FILE' gpuarr eval 1 --output=
says 2 err '--stats takes no value' gpuarr eval 1 --stats=1
says 2 err 'needs an expression' gpuarr eval a=a.npy
says 2 err "expected NAME=FILE or an option, not 'a.npy'" gpuarr eval a a.npy
says 2 err "'a' is given twice" gpuarr eval a a=a.npy a=b.npy
says 2 err "'a=' lacks its file" gpuarr eval a a=
says 2 err "unexpected argument 'all'" gpuarr devices all
GPUARR_THREADS=many says 1 err 'GPUARR_THREADS' gpuarr eval 1

# Printing

prints '3' gpuarr eval '1 + 2'
prints '0.30000000000000004' gpuarr eval '0.1 + 0.2'
prints '0.1' gpuarr eval 'float32(0.1)'
prints '100.0' gpuarr eval '1e2'
prints '1.5e-07' gpuarr eval '1.5e-7'
prints 'False' gpuarr eval '1==2'
prints '[]' gpuarr eval 'zeros((3, 0))'
prints '[ True False]' gpuarr eval '[True, False]'
prints '[  0  -5 -10]' gpuarr eval '-arange(3) * 5'
prints '[-1. -1.]' gpuarr eval '-ones(2)'
prints '[ 0.5        10.          0.33333333]' gpuarr eval '[0.5, 10, 1/3]'
prints '[0.3333333333333333]' gpuarr eval '[1/3]' --full
prints '[  1.  nan -inf  -0.]' gpuarr eval '[1, nan, -inf, -0.0]'
prints '[1.0e-005 1.5e+100      inf]' gpuarr eval '[1e-5, 1.5e100, inf]'
prints $'[[[0 1]\n  [2 3]]\n\n [[4 5]\n  [6 7]]]' gpuarr eval 'arange(8).reshape(2, 2, 2)'
prints '[   0    1    2 ...  998  999 1000]' gpuarr eval 'arange(1001)'
says 0 out ' 500 ' gpuarr eval 'arange(1001)' --full
prints '[[   0    1]
 [   2    3]
 [   4    5]
 ...
 [1994 1995]
 [1996 1997]
 [1998 1999]]' gpuarr eval 'arange(2000).reshape(-1, 2)'
prints '[1000000000 1000000001 1000000002 1000000003 1000000004 1000000005
 1000000006 1000000007]' gpuarr eval '10**9 + arange(8)'

# Files

prints '' gpuarr eval 'float32([[1, 2], [3, 6], [5, 4]])' -o 'x =1.npy'
prints '' gpuarr eval --output=h.npy '[1, 2]'
prints '[ 9. 24.]' gpuarr eval 'x=x =1.npy' 'sum(x, axis=0) * h' h=h.npy
prints '[-1 -2]' gpuarr eval h=h.npy -- -h
prints '' gpuarr eval 'h * 2' h=h.npy -o h.npy
prints '[2 4]' gpuarr eval h h=- <h.npy
prints '[0 1 2]' gpuarr eval a a=- < <(gpuarr eval 'arange(3)' -o -)
{ gpuarr eval 10 -o - && gpuarr eval 1 -o -; } >two.npy
prints '9' gpuarr eval 'a - b' a=- b=- <two.npy

head -c 130 h.npy >cut.npy
says 1 err 'cut.npy: the file is truncated' gpuarr eval a a=cut.npy
says 1 err 'absent.npy: No such file' gpuarr eval a a=absent.npy
says 1 err 'cannot write absent/out.npy' gpuarr eval 1 -o absent/out.npy
says 1 err '^        \^$' gpuarr eval 'h + g' h=h.npy -o h.npy
prints '[2 4]' gpuarr eval h h=h.npy
into_full_disk() {
    "$@" >/dev/full
}
says 1 err 'cannot write to standard output' into_full_disk gpuarr eval 1

# Devices

covariance='((x - mean(x, axis=0)).T @ (x - mean(x, axis=0))) / 2'
for policy in host device; do
    says 0 err "^${policy}_launches [1-9]" \
        gpuarr eval "$covariance" 'x=x =1.npy' --policy "$policy" --stats
    [[ $(<out) == $'[[4. 2.]\n [2. 4.]]' && $(grep -c '^[a-z]*_launches 0$' err) == 1 ]]
    verdict "the covariance, with policy $policy alone"
done
says 0 err '^devices_started 0$' gpuarr eval 'h + 1' h=h.npy --stats
says 1 err 'none' gpuarr eval 'h + 1' h=h.npy --policy=device --device none

says 0 out '^[0-9]+: .* \(preferred\)$' gpuarr devices
says 0 out '^host: ' gpuarr devices --device none
says 1 err 'no such thing' gpuarr devices --device 'no such thing'
says 0 out '^    \{"index": 0, "name": ".+", "type": "[a-z]+", .* "memory": [1-9][0-9]*, ' \
    gpuarr devices --json
says 0 out '^  "devices": \[\],$' gpuarr devices --json --device none
mkdir no-drivers
OCL_ICD_VENDORS=$scratch/no-drivers says 0 err 'install' gpuarr devices

# Sweeps. Only the sizes, the places and the bytes are certain: times are not.

says 2 err "--classes: expected elementwise, .* not 'sums'" gpuarr bench --classes dot,sums
says 2 err "--classes: .* not ''" gpuarr bench --classes ,
for size in 9 2e9 10.5 nan 1e3x 10^ ''; do
    says 2 err '--largest: expected a whole number' gpuarr bench --largest "$size"
done
says 2 err '--svg needs its FILE' gpuarr bench --svg ''
says 1 err 'cannot write absent/a.svg' gpuarr bench --svg absent/a.svg
says 1 err 'cannot write /dev/full' gpuarr bench --device none --largest 10 --svg /dev/full
echo old >old.svg
says 1 err 'no such thing' gpuarr bench --device 'no such thing' --svg old.svg
prints old cat old.svg

says 0 out '^device: none$' gpuarr bench --device none --largest 2^7 --classes ' Matmul, dot'
[[ $(awk '$4 == "-" && $7 == "host" { print $1 }' out | xargs) == '10 32 100 128 9 25 100 121' ]]
verdict 'the sizes of vectors and of square matrices'
says 0 out '"device": null, "auto": \{' gpuarr bench --device none --largest 10 --json --svg all.svg
classes=$((10 + $(grep -cE 'define HAVE_(LAPACKE|VKFFT) ' "$build/config.h")))
[[ $(grep -c '"data_on": "host"' out) == "$classes" && $(grep -c '^<g ' all.svg) == "$classes" ]]
verdict 'a curve and a panel for each class'

# However many calls came before it, one that runs away from its two inputs has to copy them.
GPUARR_ZERO_COPY=off says 0 out '"version": 1' \
    gpuarr bench --classes elementwise --largest 10 --json --svg add.svg
[[ $(grep -oE '"(data_on|ran_on|bytes_moved)": [^,}]+' out | cut -d' ' -f2 | xargs) =~ \
    ^'host host 0 device 80 '(host 0|device 80)' device host 80 device 0 '(host 80|device 0)$ ]]
verdict 'each call starts with its data on one side'
[[ $(grep -c '^<polyline' add.svg) == 8 && $(tail -n 1 add.svg) == '</svg>' ]] &&
    grep -q '>Device: .*, driver: ' add.svg && ! grep -qE "[', ]-?(nan|inf)[', ]" add.svg
verdict 'the picture has four curves, their key and the hardware'

# The cache

says 2 err 'info, verify, clear or warm' gpuarr cache
says 2 err "not 'purge'" gpuarr cache purge
says 2 err 'clear does not take --shared' gpuarr cache clear --shared
says 2 err 'needs its FOLDER' gpuarr cache clear --dir ''
says 2 err "unexpected argument 'k'" gpuarr cache clear k
says 2 err 'needs an expression' gpuarr cache warm a=h.npy
for input in float33:3 float32:-3 float32:1.5 'float32:3 4' float32:3xx4 float32:1e99; do
    says 2 err 'such as float32:1000x3' gpuarr cache warm a a="$input"
done
for input in float32:2x3 'float32[2, 3]' 'float32:(2e0,3,)'; do
    says 1 err '\(2, ?3\)' gpuarr cache warm 'a + b' a="$input" b=int32:0x5
done
printf '%s\n' '%%MatrixMarket matrix coordinate integer general' '2 2 1' '2 1 3' >a.mtx
says 0 out '^([1-9] compiled|0 compiled, [1-9])' gpuarr cache warm 'A @ x' A=a.mtx x=int64:2
says 1 err 'LIMIT is 0' env GPUARR_CACHE_LIMIT=0 "$build/tools/gpuarr" cache warm a a=bool:
says 1 err 'h.npy.*Not a directory' gpuarr cache info --dir h.npy

kernels='opt/"my" kernels'
says 0 out '^state +missing$' gpuarr cache info --dir "$kernels"
prints '2 compiled, 0 found in the cache' \
    gpuarr cache warm --dir "$kernels" 'a*b + 1' 'a.T' a=float32:300x40 b=float32:40
gpuarr eval 'arange(12000, dtype=float32).reshape(300, 40)' -o wide.npy
gpuarr eval 'arange(40, dtype=float32)' -o row.npy
for expression in 'a*b + 7' 'a.T'; do
    GPUARR_CACHE_DIR=$kernels says 0 err '^cache_hits 1$' \
        gpuarr eval "$expression" a=wide.npy b=row.npy --policy device --stats -o result.npy
done
says 0 out '^0 compiled, 1 found' gpuarr cache warm --dir "$kernels" --shared a.T a=wide.npy
says 0 out '"folder": "opt/\\"my\\" kernels", "state": "shared", "entries": 2, .* 1073741824}$' \
    gpuarr cache info --json --dir "$kernels"
prints '2 sound, 0 faulty' gpuarr cache verify --dir "$kernels"
truncate --size=-1 "$kernels"/*.kernel
says 1 out '\.kernel: its length is wrong$' gpuarr cache verify --dir "$kernels"
prints '2 removed' gpuarr cache clear --dir "$kernels"
says 0 out '^entries +0$' gpuarr cache info --dir "$kernels"

printf '\xef\xbb\xbfkernel void fill(global int *x)\r\n{\r\n    *x = VALUE;\r\n}\r\n' >'a fill.cl'
says 1 err 'a fill.cl:3.*VALUE' gpuarr cache warm --dir "$kernels" 'a fill.cl'
says 1 err 'absent.cl.*No such file' gpuarr cache warm --dir "$kernels" absent.cl
says 0 out '^1 compiled' gpuarr cache warm --dir "$kernels" 'a fill.cl' --options -DVALUE=3
says 0 out '^0 compiled' gpuarr cache warm --dir "$kernels" 'a fill.cl' --options -DVALUE=3

# calibrate

calibrate() {
    GPUARR_CACHE_DIR=$PWD/calibrated GPUARR_MEMORY_LIMIT=256K gpuarr calibrate "$@"
}
says 0 out '^host: .*not calibrated' calibrate --show
says 1 err 'no such thing' calibrate --device 'no such thing'
says 0 err '% measuring ' calibrate
says 0 out '^The calibration is in .*/calibrated/calibration.txt$' calibrate --show
! grep -q 'not calibrated' out && grep -q '^    upload .* GB/s' out
verdict 'the host and the device are calibrated'
sed -i 's/^format = 1/format = 7/' calibrated/calibration.txt
says 0 err 'line 3: the format is 7' calibrate --show
[[ $(wc -l <err) == 1 ]]
verdict 'the reason is given once'
says 0 out '^The calibration is in' calibrate --device none
grep -qx 'format = 1' calibrated/calibration.txt
verdict 'calibrating replaces a file that cannot be read'

# Examples

says 0 out '3 samples of 2 variables' example covariance 'x =1.npy' c.npy
prints $'[[4. 2.]\n [2. 4.]]' gpuarr eval c c=c.npy
says 1 err 'not a matrix' example covariance h.npy c.npy
says 1 err 'truncated' example covariance cut.npy c.npy
GPUARR_DEVICE=none says 0 out 'max\(a @ b.T\) += 12317 ' example demo
says 0 out 'from 0 to 1, .* mean of 0.45$' example lend_and_map
# The squares below a bound b are sqrt(b) of all.
prints $'from 0.00: 50.0%\nfrom 0.25: 20.7%\nfrom 0.50: 15.9%\nfrom 0.75: 13.4%' \
    example histogram "$root/examples/histogram.cl"
says 1 err 'cannot open absent.cl' example histogram absent.cl
prints 'mean loss 3.03125; launches: 1 on the host, 0 on a device' example huber
GPUARR_POLICY=device prints 'mean loss 3.03125; launches: 0 on the host, 1 on a device' \
    example huber
prints '1 4 9 16' example interop

finish
