#!/usr/bin/env bash
# examples/classifier_mpi on local ranks, against examples/classifier: on the host, and with
# GPUARR_TEST_FULL=1 on two PoCL devices too.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/../harness/script.sh" || exit

[[ -x $build/examples/classifier_mpi && -n ${MPIEXEC:-} ]] ||
    skip_all 'configure found no MPI, or no mpiexec'
export GPUARR_POLICY=host GPUARR_CACHE_DIR=$scratch/kernels
unset GPUARR_DEVICE

# The ranks are local, and talk through shared memory, under MPICH or Open MPI.
export HYDRA_LAUNCHER=fork HYDRA_RMK=user HYDRA_IFACE=lo UCX_TLS=self,sm
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# Open MPI refuses root, and more ranks than cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

# check WHAT COMMAND...: it succeeds. If not, the last run's output is shown.
check() {
    "${@:2}"
    judge $? "$1" "$output"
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

alone=$(example classifier --epochs 2)
echo "$alone"

# Three ranks cannot share a batch evenly.
for ranks in 1 2 3; do
    run $ranks 2
    check "$ranks ranks match one process" matches_one_process
done

run 2 few
check 'wrong usage' gave 2 '^Usage: classifier_mpi'
run 2 1 "$scratch/missing.npy" "$scratch/missing.npy"
check 'a missing file' gave 1 'missing.npy: No such file'

export GPUARR_POLICY=device POCL_DEVICES='pthread pthread' OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
if ! $full; then
    skip 'the devices build too many kernels; set GPUARR_TEST_FULL=1'
elif ! gpuarr devices --device 1 &>/dev/null; then
    skip 'there are not two PoCL devices'
else
    run 2 2
    check 'ranks on devices match one process' matches_one_process
    check 'each rank has its own device' gave 0 'rank 0 on device 0: [1-9].*rank 1 on device 1: [1-9]'
    entries=$(find "$GPUARR_CACHE_DIR" -name '*.kernel' | wc -l)
    check "each of the $entries kernels is compiled once" test "$(total 'kernels compiled')" = "$entries"
    check 'the other rank loads it' test "$(total loaded)" -gt 0
fi

finish
