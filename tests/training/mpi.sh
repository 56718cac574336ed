#!/usr/bin/env bash
# examples/classifier_mpi on local ranks, against examples/classifier: on the host, and with
# GPUARR_TEST_FULL=1 on two PoCL devices too.
set -uo pipefail

build=${top_builddir:?must name the build folder}
if [[ ! -x $build/examples/classifier_mpi || -z ${MPIEXEC:-} ]]; then
    echo "skipped: configure found no MPI, or no mpiexec"
    exit 77
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cache=${GPUARR_TEST_CACHE:-$scratch}
full=${GPUARR_TEST_FULL:-0}
unset "${!GPUARR_@}"
export GPUARR_POLICY=host GPUARR_CACHE_DIR=$scratch/kernels XDG_CACHE_HOME=$cache
export POCL_CACHE_DIR=$cache/pocl CUDA_CACHE_PATH=$cache/nvidia

# The ranks are local, and talk through shared memory, under MPICH or Open MPI.
export HYDRA_LAUNCHER=fork HYDRA_RMK=user HYDRA_IFACE=lo UCX_TLS=self,sm
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# Open MPI refuses root, and more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

passed=0
failed=0
skipped=0

# judge WHAT COMMAND...: counts a check, and shows the last run's output if it failed.
judge() {
    if "${@:2}"; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        printf 'FAILED: %s\n%s\n' "$1" "$output"
    fi
}

# run RANKS ARGUMENT...: sets `output` and `status`.
run() {
    output=$(timeout 1200 "$MPIEXEC" -n "$1" "$build/examples/classifier_mpi" "${@:2}" 2>&1 </dev/null)
    status=$?
}

# gave STATUS PATTERN
gave() {
    ((status == $1)) && [[ $output =~ $2 ]]
}

# The ranks add in another order, so a loss may differ in its last printed digit.
matches_one_process() {
    ((status == 0)) && paste <(grep ^epoch <<<"$alone") <(grep ^epoch <<<"$output") |
        awk 'NF != 14 || ($4 - $11)^2 > 1.5e-5^2 || $7 != $14 { bad = 1 } END { exit bad || NR != 2 }'
}

# total WORDS: the sum over the ranks of the number before them.
total() {
    grep -oE "[0-9]+ $1" <<<"$output" | awk '{ sum += $1 } END { print sum }'
}

alone=$("$build/examples/classifier" --epochs 2)
echo "$alone"

# Three ranks cannot share a batch evenly.
for ranks in 1 2 3; do
    run $ranks 2
    judge "$ranks ranks match one process" matches_one_process
done

run 2 few
judge 'wrong usage' gave 2 '^Usage: classifier_mpi'
run 2 1 "$scratch/missing.npy" "$scratch/missing.npy"
judge 'a missing file' gave 1 'missing.npy: No such file'

export GPUARR_POLICY=device POCL_DEVICES='pthread pthread' OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
if [[ $full == 0 ]]; then
    echo "skipped: the devices build too many kernels; set GPUARR_TEST_FULL=1"
    skipped=1
elif ! "$build/tools/gpuarr" devices --device 1 &>/dev/null; then
    echo "skipped: there are not two PoCL devices"
    skipped=1
else
    run 2 2
    judge 'ranks on devices match one process' matches_one_process
    judge 'each rank has its own device' gave 0 'rank 0 on device 0: [1-9].*rank 1 on device 1: [1-9]'
    entries=$(find "$GPUARR_CACHE_DIR" -name '*.kernel' | wc -l)
    judge "each of the $entries kernels is compiled once" test "$(total 'kernels compiled')" = "$entries"
    judge 'the other rank loads it' test "$(total loaded)" -gt 0
fi

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
