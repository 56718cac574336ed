#!/usr/bin/env bash
# The examples that train: on the host, and with GPUARR_TEST_FULL=1 on the device too.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/../harness/script.sh" || exit

digits=$data/digits

# save NAME EXPRESSION
save() {
    gpuarr eval --policy host "$2" -o "$1.npy"
}

good='held out: (9[5-9]|100)\.[0-9]%$'
for policy in "${policies[@]}"; do
    export GPUARR_POLICY=$policy
    gives 0 'step   1  loss [1-9].*step 100  loss 0\.0(09|10).*bias is (2\.99|3\.00)' \
        example regression 5000
    gives 0 "^2000 samples of 2 features, in 3 classes.epoch  1 .*epoch  6 .*$good" \
        example classifier --epochs 6

    # Stopping halfway changes no bit.
    gives 0 'epoch  2' example classifier --epochs 2 --checkpoint "whole.$policy"
    gives 0 'epoch  1' example classifier --epochs 1 --checkpoint "parts.$policy"
    gives 0 'Resuming after epoch 1.epoch  2' \
        example classifier --epochs 2 --checkpoint "parts.$policy"
    gives 0 '^$' cmp "whole.$policy" "parts.$policy"

    if [[ -f $digits/pixels.npy ]]; then
        gives 0 "^1797 samples .* on the 359 samples $good" \
            example classifier --epochs 8 "$digits/pixels.npy" "$digits/labels.npy"
    else
        skip 'the digits are not in GPUARR_TEST_DATA'
    fi
done

export GPUARR_POLICY=host
gives 0 "$good" example classifier --epochs 6 --half

save images 'astype(reshape(arange(240) // 6 % 2 * 200, (40, 2, 3)), uint8)'
save column 'arange(40.0)[:, None] % 2'
save halves 'arange(40) / 2'
save short 'arange(39) % 2'
save gaps 'where(arange(40) == 7, nan, 1)'
gives 0 "^40 samples of 6 features, in 2 classes.*$good" example classifier images.npy column.npy
gives 1 'whole numbers' example classifier images.npy halves.npy
gives 1 'one label for each row' example classifier images.npy short.npy
gives 1 'NaN' example classifier gaps.npy column.npy
gives 1 'missing.npy: No such file' example classifier missing.npy column.npy
gives 1 'parameter 0 was saved as' example classifier images.npy column.npy --checkpoint whole.host
gives 2 '^Usage' example classifier images.npy
gives 2 '^Usage' example classifier --epochs few
gives 2 '^Usage' example regression none
for name in classifier regression; do
    GPUARR_POLICY=device GPUARR_DEVICE=none gives 1 "^$name: .*device" example "$name"
done

finish
