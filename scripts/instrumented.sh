# shellcheck shell=bash disable=SC2034
# The builds with sanitizers, each in a folder of its own inside the usual one. Little in them is
# optimised, since compiling would then take longer than the tests gain.
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

[[ $build != "$root" ]] || die "the tree is configured in place; run make distclean first"
usual_build=$build

# Kernels that scripts/test has built need not be built again.
export GPUARR_TEST_CACHE=${GPUARR_TEST_CACHE:-$usual_build/tests/cache}

# Makes $build the folder named first. If it is new, it is configured with the other arguments.
use_build() {
    build=$usual_build/$1
    shift
    [[ -x $root/configure ]] || autoreconf --install "$root"
    if [[ ! -f $build/Makefile ]]; then
        mkdir -p "$build"
        # Libtool runs for each file, and is quicker under dash.
        (cd "$build" && CONFIG_SHELL=/bin/sh /bin/sh "$root/configure" --quiet --disable-static \
            "$@" >/dev/null)
    fi
    in_build -s V=0 kernels/embedded.h >/dev/null
}

# AddressSanitizer, UBSan and libFuzzer's counters. Like the next, this sets $runtime to the
# sanitizer's shared library, which a program has to load first.
use_address_build() {
    install_packages "${build_packages[@]}" clang libclang-rt-dev llvm
    local flags=(
        -O0 -gline-tables-only -w -fno-sanitize-recover=all -fsanitize=fuzzer-no-link
        "-fsanitize-coverage-allowlist=$root/tests/fuzz/coverage.txt"
        "-fsanitize-ignorelist=$root/tests/sanitize/ignored.txt"
    )
    runtime=$(clang -print-file-name="libclang_rt.asan-$(uname -m).so")
    local sets=()
    grep -qw avx512vl /proc/cpuinfo || sets=(--disable-avx512)
    use_build address "${sets[@]}" CC="clang -fsanitize=address,undefined -shared-libasan" \
        CFLAGS="${flags[*]}" LDFLAGS="-Wl,-rpath,${runtime%/*}"
    # shellcheck disable=SC2016  # this is for make
    printf '%s\n' 'include Makefile' \
        '$(filter lib/host/% lib/ir/%,$(libgpuarr_la_OBJECTS)): CFLAGS += -O1' >"$build/GNUmakefile"

    # Tests ask for more memory than there is, and expect an error. A driver's compiler replaces
    # the signal stack of a thread, which the sanitizer would then try to free.
    export ASAN_OPTIONS=allocator_may_return_null=1:use_sigaltstack=0:${ASAN_OPTIONS:-}
    export UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS:-}
}

# ThreadSanitizer, from GCC, whose runtime is a shared library.
use_thread_build() {
    install_packages "${build_packages[@]}"
    use_build thread --disable-avx2 --disable-avx512 --without-vkfft CC="gcc -fsanitize=thread" \
        CFLAGS="-O0 -g1 -w"
    runtime=$(gcc -print-file-name=libtsan.so)
    export TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:allocator_may_return_null=1:${TSAN_OPTIONS:-}
}
