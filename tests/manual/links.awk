# Lists the links of the pages given that lead to no file, or to no heading. Paths are relative to
# the working folder. Exits with 1 if there are any.

FNR == 1 { exists[FILENAME] = 1 }
/^```/ { in_block = !in_block }
in_block || /^    / { next }

/^#+ / { exists[FILENAME "#" anchor($0)] = 1 }

{
    rest = $0
    gsub(/`[^`]*`/, "", rest)
    while (match(rest, /\]\([^)]+\)/)) {
        target = substr(rest, RSTART + 2, RLENGTH - 3)
        rest = substr(rest, RSTART + RLENGTH)
        if (target !~ /^[a-z]+:/)
            links[FILENAME ":" FNR ": " target] = resolve(target)
    }
}

END {
    for (link in links) {
        path = links[link]
        if (!(path in exists) && system("test -e '" path "'") != 0) {
            print link " leads nowhere"
            status = 1
        }
    }
    exit status
}

# As GitHub makes it.
function anchor(heading)
{
    sub(/^#+ /, "", heading)
    heading = tolower(heading)
    gsub(/[^a-z0-9_ -]/, "", heading)
    gsub(/ /, "-", heading)
    return heading
}

function resolve(target,    path)
{
    if (target ~ /^#/)
        return FILENAME target
    path = FILENAME
    sub(/[^\/]*$/, "", path)
    path = path target
    while (sub(/[^\/.]+\/\.\.\//, "", path))
        continue
    return path
}
