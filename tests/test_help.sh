#!/usr/bin/env bash
# The man pages and the completion say what the command's help, the headers and the library do.
# shellcheck source=tests/harness/script.sh
source "$(dirname "$0")/harness/script.sh" || exit

export LC_ALL=C

# same WHAT EXPECTED ACTUAL: they have the same lines, in any order, and not none.
same() {
    local difference status=0
    difference=$(diff <(sort -u <<<"$2") <(sort -u <<<"$3")) && [[ $2 ]] || status=1
    judge $status "$1 (< is missing, > is extra)" "$difference"
}

words() {
    printf '%s\n' "$@"
}

# page NAME: a man page without its fonts, quotes and escapes.
page() {
    sed -E 's/\\f[BIR]//g; s/\\-/-/g; s/^\.(B|I|BI|BR|IR) //; s/"//g; s/ +/ /g' "$root/doc/man/$1"
}

# section HEADING: the lines under it.
section() {
    awk -v heading="$1" '/^\.S[HS] / { inside = substr($0, 5) == heading; next } inside'
}

# The tags of a man page's lists.
tags() {
    sed -n '/^\.T[PQ]$/ { n; p }'
}

# completions WORD...: what is offered for the last word, with Bash's own ways in brackets.
completions() (
    # shellcheck disable=SC2317  # the completion calls it
    compopt() { echo "[$2]"; }
    # shellcheck source=tools/completion/gpuarr
    source "$root/tools/completion/gpuarr"
    COMP_WORDS=("$build/tools/gpuarr" "$@")
    COMP_CWORD=$#
    _gpuarr "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    ((${#COMPREPLY[@]} == 0)) || words "${COMPREPLY[@]}"
)

# accepted ARGUMENT...: the choices that the command names when it refuses the last.
accepted() {
    gpuarr "$@" 2>&1 | sed -nE 's/.*(expected|needs) (.*), not .*/\2/p' | grep -oE '\w+' | grep -vx or
}

commands=$(gpuarr --help | awk '/^Commands:/, /^$/ { if (/^ /) print $1 }')
same 'the commands of gpuarr.1' "$commands" "$(page gpuarr.1 | sed -n 's/^\.SS //p')"
same 'completed commands' "$(words "$commands" --help --version)" "$(completions '')"

for command in $commands; do
    help=$(gpuarr "$command" --help)
    options=$(sed '1,/^Options:/d' <<<"$help" | grep -oE '^ {2,6}(-., )?--[a-z-]+( [A-Z]+)?' | sed 's/^ *//')
    same "the lines of $command's help that fit a terminal" "$help" "$(grep -vE '.{81}' <<<"$help")"
    same "the usage of $command" "$(sed -n 's/^Usage: //p' <<<"$help")" \
        "$(page gpuarr.1 | section SYNOPSIS | grep "^gpuarr $command ")"
    same "the options of $command" "$options" "$(page gpuarr.1 | section "$command" | tags | grep '^-')"
    same "completed options of $command" "$(grep -oE -- '--[a-z-]+' <<<"$options")" \
        "$(completions "$command" -)"
done

actions=$(accepted cache '?')
classes=$(accepted bench --classes '?')
policy_names=$(accepted eval --policy '?' | grep -vx callback) # which only a program can give
same 'the actions of cache' "$actions" "$(page gpuarr.1 | section cache | tags | grep -v '^-')"
same 'the classes of bench' "$classes" "$(page gpuarr.1 | section bench | grep -owF "$classes")"
same 'the policies of eval' "$policy_names" \
    "$(page gpuarr.1 | section eval | grep -owF "$policy_names")"

same 'completed actions' "$actions" "$(completions cache --dir folder '')"
same 'completed classes' "$classes" "$(completions bench --classes '')"
same 'completed policies' "$policy_names" "$(completions eval --policy '')"
same 'completed types' "$(accepted optimize x x=0:1 --dtype '?')" "$(completions optimize --dtype '')"
same 'a part of a command' "$(words cache calibrate)" "$(completions ca)"
same 'a value after =' host "$(completions eval --policy = h)"
same 'no value yet after =' "$policy_names" "$(completions eval --policy =)"
same 'a list' dot,fft "$(completions bench --classes dot,f)"
same 'a file to write' '[default]' "$(completions eval -o '')"
same 'a file to read' '[default]' "$(completions eval a a = '')"
same 'a file after an action' '[default]' "$(completions cache warm '')"
same 'a file after a switch' '[default]' "$(completions eval --full '')"
same 'a folder' '[dirnames]' "$(completions cache --dir '')"
same 'a command without operands' "$(words --json --device --help)" "$(completions devices '')"

same 'the headers of gpuarr.3' "$(basename -a "$root"/include/gpuarr/*.h)" \
    "$(page gpuarr.3 | section Headers | tags | xargs -n 1)"
same 'the variables of gpuarr.3' "$(sed -nE 's/^\| .(GPUARR_\w+). .*/\1/p' "$root/doc/settings.md")" \
    "$(page gpuarr.3 | section ENVIRONMENT | tags)"
functions=$(page gpuarr.3 | grep -oE 'gpuarr_\w+ ?\(' | tr -d ' (')
same 'the functions of gpuarr.3' "$(grep -xF "$functions" "$root/lib/gpuarr.exports")" "$functions"

finish
