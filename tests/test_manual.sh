#!/usr/bin/env bash
# The manual's code compiles and prints what is shown, its links resolve, and its names exist.
# manual/extract.awk says what counts as code. With GPUARR_TEST_FULL=1, programs run on a device too.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

helpers=$root/tests/manual
export GPUARR_POLICY=host PATH=$build/tools:$PATH LC_ALL=C

# The build's own flags, since a sanitizer has to be in the program too.
read -ra compiler < <(sed -En 's/^(CC|CFLAGS|LDFLAGS) = //p' "$build/Makefile" | tr '\n' ' ')
compiler+=(-std=c11 -Wall -Wpedantic -Werror -I"$root/include")

# check COMMAND...: it succeeds.
check() {
    local output
    output=$("$@" 2>&1)
    judge $? "${*:1:3}" "$output"
}

link_program() {
    "$build/libtool" --quiet --tag=CC --mode=link "${compiler[@]}" -no-install -o "$1" "$1.c" \
        "$build/libgpuarr.la"
}

# runs POLICY PROGRAM: it succeeds, and prints the output that is shown, if any is.
runs() {
    GPUARR_POLICY=$1 "$2" >"$2.printed" || return
    [[ ! -e $2.output ]] || diff "$2.output" "$2.printed"
}

# Runs the commands of a transcript, which must come out the same.
replays() (
    # The tree's entries are links, through which a transcript would write to the source folder.
    cd "$(mktemp -d -p "$scratch")" || return
    local line
    grep '^\$ ' "$1" | while IFS= read -r line; do
        printf '%s\n' "$line"
        bash -c "${line#'$ '}" 2>&1 </dev/null || true
    done | diff "$1" -
)

fragments_compile() {
    "${compiler[@]}" -Wno-unused -fsyntax-only -include "$helpers/context.h" "$scratch/fragments.c"
}

rows_agree() {
    cat "$helpers/rows.h" - >"$scratch/rows.c" <<'END'
int main(void)
{
    int failures = 0;
    gpuarr_scope *scope = gpuarr_scope_begin();
#include "rows.inc"
    gpuarr_scope_end(scope, NULL);
    return failures != 0;
}
END
    link_program "$scratch/rows" && "$scratch/rows"
}

# are_known PREFIX SOURCE... -- PAGE...: the sources have each such name in the pages. One that
# ends in _ need only begin a name.
are_known() {
    local pattern="\\b$1[A-Za-z0-9_]*" sources=() known name status=0
    shift
    while [[ $1 != -- ]]; do
        sources+=("$1")
        shift
    done
    shift
    known=$'\n'$(grep -rhoI "$pattern" "${sources[@]}" | sort -u)$'\n'
    while read -r name; do
        [[ $known == *$'\n'$name$'\n'* || ($name == *_ && $known == *$'\n'$name*) ]] && continue
        grep -nwo -- "$name" "$@" /dev/null
        status=1
    done < <(grep -ho "$pattern" "$@" | sort -u)
    return "$status"
}

# The reference declares what the library exports.
reference_is_whole() {
    # shellcheck disable=SC2016  # the backquotes are Markdown's
    sed -n '/^```c$/,/^```$/p' doc/reference.md | grep -o 'gpuarr_[a-z0-9_]*(' | tr -d '(' | sort -u |
        comm -13 - "$root/lib/gpuarr.exports" | diff /dev/null -
}

# The source tree, with the generated page among the others.
mkdir -p "$scratch/tree/doc"
cd "$scratch/tree" || exit
ln -s "$root"/doc/* doc/
ln -sf "$build/doc/reference.md" doc/
for entry in "$root"/*; do
    [[ $entry == "$root/doc" ]] || ln -s "$entry" .
done

written=(README.md DEVELOPERS.md)
for_users=(README.md)
for page in doc/*.md; do
    [[ $page == doc/reference.md ]] || written+=("$page")
    [[ $page == doc/architecture.md ]] || for_users+=("$page")
done

check awk -v out="$scratch" -f "$helpers/extract.awk" "${written[@]}"
for source in "$scratch"/*.md-*.c; do
    check link_program "${source%.c}"
    for policy in "${policies[@]}"; do
        check runs "$policy" "${source%.c}"
    done
done
for transcript in "$scratch"/*.console; do
    check replays "$transcript"
done
check fragments_compile
check rows_agree

check awk -f "$helpers/links.awk" "${written[@]}" doc/reference.md bench/README.md \
    tests/conformance/README.md
check are_known gpuarr_ include/ -- "${for_users[@]}"
check are_known gpuarr_ include/ lib/ -- DEVELOPERS.md doc/architecture.md
check are_known GPUARR_ include/ lib/ scripts/ tests/support/ tests/*.c -- "${written[@]}"
check reference_is_whole

finish
