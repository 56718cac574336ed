# shellcheck shell=bash
# What the scripts share: the packages, and a build in build/ (or in $BUILD_DIR).

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${JOBS:-$(nproc)}

# Autoconf refuses a second build of a tree that is configured in place.
if [[ -f $root/config.status ]]; then
    build=$root
else
    build=$(realpath -m "${BUILD_DIR:-$root/build}")
fi

build_packages=(
    build-essential autoconf automake libtool pkg-config
    ocl-icd-opencl-dev opencl-headers pocl-opencl-icd
    libclblast-dev libopenblas-dev liblapacke-dev libsleef-dev libxxhash-dev libdlpack-dev
    libvkfft-dev mpich libmpich-dev check locales
)

die() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Installs those of the named packages that are missing, so it needs root only the first time.
# Sets has_new_packages if there were any.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here, so the equivalents of these must be installed: $*" >&2
        return
    fi

    local package missing=()
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "there is no sudo; as root, install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
        die "could not install ${missing[*]}"
    has_new_packages=1
}

# Makes the folder that is named first an environment with the other arguments, from conda-forge.
install_with_conda() {
    local conda
    conda=$(type -P micromamba mamba conda | head -n 1)
    [[ -n $conda ]] &&
        "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

in_build() {
    make -C "$build" --no-print-directory -j "$jobs" "$@"
}

# Installs the packages, configures if that has not been done, and builds.
set_up() {
    local has_new_packages=
    install_packages "${build_packages[@]}"
    [[ -x $root/configure ]] || autoreconf --install "$root"
    if [[ ! -f $build/Makefile ]]; then
        mkdir -p "$build"
        local flags
        read -ra flags <<<"${CONFIGURE_FLAGS:-}"
        # Libtool runs for each file, and is quicker under dash.
        (cd "$build" && CONFIG_SHELL=/bin/sh /bin/sh "$root/configure" --quiet --disable-static "${flags[@]}")
    elif [[ $has_new_packages ]]; then
        # It was configured without them, as an installation is without Check.
        (cd "$build" && ./config.status --quiet --recheck)
    fi
    in_build all
}

# Prints a variable of the Makefile.
variable() {
    in_build -s --eval "print-variable: ; @echo \$($1)" print-variable | tail -n 1
}

# Calls a function with each of the other arguments, $jobs at a time. Fails if any call does.
side_by_side() {
    local work=$1 item running=0 status=0
    shift
    for item; do
        if ((running++ >= jobs)); then
            wait -n || status=1
            running=$jobs
        fi
        "$work" "$item" &
    done
    while ((running-- > 0)); do
        wait -n || status=1
    done
    return "$status"
}
