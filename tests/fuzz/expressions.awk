# Turns the cases of tests/conformance/cases into seeds for expr.c, a file each in `corpus`. A line
# gives one for each place in its longest list of choices, and its inputs become those of expr.c.

BEGIN {
    split("0d s v v w v unit v long v cube c fortran c empty e hollow e edge g spread g", words)
    for (i = 1; i in words; i += 2)
        input[words[i]] = words[i + 1]
    type_count = split("float32 int64 float64 uint8 complex64 bool float16", types)
}

function choose(line, turn,    list, count, choices) {
    while (match(line, /\{[^{}]*\}/)) {
        list = substr(line, RSTART + 1, RLENGTH - 2)
        count = split(list, choices, list ~ /;/ ? "; ?" : " ")
        turns = count > turns ? count : turns
        line = substr(line, 1, RSTART - 1) choices[turn % count + 1] substr(line, RSTART + RLENGTH)
    }
    gsub(/\$VIEW/, turn % 2 ? ".T" : "[::-1, 1::2]", line)
    gsub(/\$[A-Z]+/, types[(NR + turn) % type_count + 1], line)
    return line
}

function rename_inputs(line,    parts, name) {
    while (match(line, /(bool|u?int[0-9]+|float[0-9]+|complex[0-9]+)_[a-z0-9]+/)) {
        split(substr(line, RSTART, RLENGTH), parts, "_")
        name = parts[2] in input ? input[parts[2]] : "m"
        name = parts[1] ~ /^float(32|64)/ && NR % 2 ? name : name ".astype(" parts[1] ")"
        line = substr(line, 1, RSTART - 1) name substr(line, RSTART + RLENGTH)
    }
    return line
}

!/^(#|$|\[[a-z0-9][^,]*\]$)/ {
    sub(/ => .*/, "")
    turns = 1
    for (turn = 0; turn < turns; turn++) {
        file = corpus "/case-" NR "-" turn
        printf "%s", rename_inputs(choose($0, turn)) >file
        close(file)
    }
}
