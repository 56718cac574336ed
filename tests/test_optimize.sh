#!/usr/bin/env bash
# gpuarr optimize and the example of the genetic optimiser, as a user runs them.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

export GPUARR_DEVICE=none

optimize() {
    gpuarr optimize "$@"
}

# says STATUS PATTERN COMMAND...: it exits so, and its output matches, with each line ended by ';'.
says() {
    local status=0
    "${@:3}" >out 2>&1
    (($? == $1)) && [[ $(tr '\n' ';' <out) =~ $2 ]] || status=1
    judge $status "${*:3}" "$(<out)"
}

# spans LEAST LARGEST RANGE: the ends of x's range are found.
spans() {
    says 0 "^minimum $1;x = $1;" optimize x "x=$3" --generations 40 --minimize
    says 0 "^maximum $2;x = $2;" optimize x "x=$3" --generations 40
}

# Optima

one='(1|1\.0000[0-9]*|0\.9999[0-9]*)'
hill='5 - (x - 1)**2 - (y - 1)**2'
says 0 "^maximum 5;x = $one;y = $one;;Ended after generation 200\.;100000 evaluations .* host;$" \
    optimize "$hill" x=-10:10 y=-10:10
says 0 "^minimum .*;w = \[$one, $one, $one\];" \
    optimize --minimize 'sum((w - 1)**2 - cos(9*(w - 1)), axis=1)' 'w[3]=-5:5'
says 0 '^maximum 6;b = \[1, 0, 1\];' optimize 'b @ [2, -3, 4]' 'b[3]=0..1'
says 0 '^maximum 12;n = 3;metal = tin;' \
    optimize "n * (7 - n) - (n == 4) - (metal != 'tin')" n=0..9 'metal=iron, tin, e'
says 0 '^maximum 2;f = True;' optimize 'where(f, 2, 1)' f=True,False --generations 2
says 0 '^maximum 2;f = on;' optimize "f + (f == 'on')" f=off,on --generations 2
says 0 '^maximum 3.14159[0-9]*;' optimize x x=0,pi,pi/2 --generations 2
says 0 '^maximum 1;c = pi;' optimize c c=e,pi --generations 2
says 2 "has numbers, but 'auto' is not one" optimize k k=3,5,auto
says 0 '^maximum 9;metal = lead;' optimize '[7, 9, 8][metal]' "metal={'iron','lead','tin'}"
says 0 '^maximum 0;' optimize '-x**2' 'x = -3..3'

gpuarr eval 'arange(9) * 2 + 1' -o line.npy
says 0 '^minimum 0;a = 2;b = 1;' optimize --minimize \
    'sum(abs(outer(a, arange(9)) + b[:, None] - y), axis=1)' a=-9..9 b=-9..9 y=line.npy

# Ranges as people type them

spans -10 10 -10:10
spans 0.001 2500 ' 1e-3 : 2.5k '
spans -3.141592654 6.283185307 '-pi:2*pi'
spans -0.5 1000 '[-.5:1,000]'
spans -1 1024 $'\xe2\x88\x921:2^10'
spans -3 12 -3..12
spans 0 1000000 0..1e6
spans 0.5 2 0.5..2
spans 1 9 int:1:9
spans 1 9 1:9:INT
spans 0.25 128 16,0.25,128
spans 7 7 7
says 0 ';x = 2;' optimize '-abs(x - 2.25)' x=0..5
says 0 ';x = 2\.25;' optimize '-abs(x - 2.25)' x=0:5

# Options

says 0 'generation 3\.;3000 evaluations' optimize x x=0:1 --population 1,000 --generations=3 \
    --mutation-rate 5% --crossover-rate .5 --elitism 0 --tournament-size 2 --batch-size 64
says 0 'Reached the target after generation 1\.' optimize x x=-1:0 --target -0.5
says 0 '^generation 1: best 1, mean 1;generation 2: .*host_launches [1-9]' \
    optimize x x=1 --generations 2 --progress --stats
says 0 '^maximum 0\.3;x = 0\.3;' optimize x x=0.1,0.3 --dtype float32
says 0 '"score": 2,;  "best": \{"n": \[1, 1\], "c": "b"\},.*"evaluations": 1000,.*"best": \[2, 2\]' \
    optimize 'sum(n, axis=1) * c' 'n[2]=0..1' c=a,b --generations 2 --json

seeded=$(optimize x x=0:1 --generations 1 --seed 18446744073709551615 | head -n 1)
says 0 "^$seeded;" optimize x x=0:1 --generations 1 --seed '2**64 - 1'
unseeded=$(optimize x x=0:1 --generations 1 | head -n 1)
says 0 '' test "${unseeded:?}" != "$seeded"

# Interrupts a search without end, once it has shown a generation.
interrupt() {
    mkfifo progress
    env --default-signal=INT "$build/tools/gpuarr" optimize x x=3 --generations 1e9 --progress \
        2>progress &
    { read -r && kill -INT $! && cat >/dev/null; } <progress
    wait $!
}

says 130 '^maximum 3;x = 3;;Interrupted after generation' interrupt

# Mistakes

says 0 '--tournament-size N' optimize --help
says 2 'needs an expression' optimize x=0:1
says 2 'needs a parameter' optimize x y=line.npy
says 2 "not '\+'; the expression is one argument" optimize x + y x=0:1
says 2 "'x' is given twice" optimize x x=0:1 x=line.npy
says 2 "the range of 'x', from 1 to 0, is empty" optimize x x=1:0
says 2 "the range of 'x', from 5 to 4, is empty" optimize x x=5..4
says 2 'is not finite' optimize x x=0:inf
says 2 "needs a number, not ''" optimize x x=0:
says 2 "needs a number, not '0,125'" optimize x x=0,125:1
says 2 "needs a whole number, not '1e-3'" optimize x x=1e-3..1
says 2 "'x' needs LOW:HIGH" optimize x x=
says 2 "'x' needs LOW:HIGH" optimize x x=0:10:2
says 2 "'x' needs LOW:HIGH" optimize x x=1-10
says 2 'write x=-1:1 for a range' optimize x 'x=[-1, 1]'
says 2 "label 'a' twice" optimize x x=a,b,a
says 2 'length of at least 1, not 0' optimize x 'x[0]=0:1'
says 2 "the vector 'x' needs a range" optimize x 'x[2]=a,b'
says 2 '--mutation-rate: expected a rate from 0 to 1, not 5' optimize x x=0:1 --mutation-rate 5
says 2 "--population needs a whole number, not '2.5'" optimize x x=0:1 --population 2.5
says 2 '--population: expected a number from 2' optimize x x=0:1 --population 1
says 2 'elitism of 9 leaves no children' optimize x x=0:1 --population 9 --elitism 9
says 2 "--seed needs .* not '-1'" optimize x x=0:1 --seed -1
says 2 "--dtype needs float32 or float64, not 'int8'" optimize x x=0:1 --dtype int8
says 1 "unknown name 'y'" optimize 'x + y' x=0:1
says 1 'not a score for each of 500' optimize 'sum(x)' 'x[2]=0:1'
says 1 'NaN wherever' optimize 'sqrt(x)' x=-2:-1 --generations 2
says 1 'absent\.npy' optimize x x=0:1 y=absent.npy
says 1 'device' optimize x x=0:1 --policy device

# The example

says 0 'aluminium with 4 ribs.* costs 450\.5.*Calculus gives 450\.56' example can
says 2 '^Usage' example can none

finish
