# Sorts the code of the manual's pages into files in the folder `out`. PLACE is a page and a line.
#
#   a ```c block with main()                  PLACE.c
#   the ```output block after it              PLACE.output
#   any other ```c block that has statements  a function in fragments.c
#   a ```console block                        PLACE.console
#   a row under | NumPy | expression | C...   a line of rows.inc

in_block && /^```$/ {
    in_block = 0
    if (kind == "c" && text ~ /int main\(/) {
        program = place
        printf "%s", origin(start) text > (program ".c")
    } else if (kind == "c" && text ~ /;/) {
        write_fragment()
    } else if (kind == "output") {
        printf "%s", text > (program ".output")
    } else if (kind == "console") {
        printf "%s", text > (place ".console")
    }
    next
}

in_block {
    text = text $0 "\n"
    next
}

/^```/ {
    in_block = 1
    kind = substr($0, 4)
    text = ""
    start = FNR + 1
    place = FILENAME "-" FNR
    sub(/.*\//, "", place)
    place = out "/" place
}

!/^\|/ { row_macro = "" }
/^\| NumPy \| expression \| C/ { row_macro = $0 ~ /changes/ ? "WRITES" : "GIVES" }

row_macro && /^\| `/ {
    split($0, cells, "`")
    printf "%s%s(\"%s\", %s);\n", origin(FNR), row_macro, cells[4], cells[6] > (out "/rows.inc")
}

# So that the compiler's messages name the page.
function origin(line)
{
    return "#line " line " \"" FILENAME "\"\n"
}

# The functions that a fragment defines come first, and stay outside the one that wraps the rest.
function write_fragment(    head)
{
    if (text ~ /^static /)
        head = substr(text, 1, index(text, "\n}\n") + 2)
    printf "%s%svoid fragment_%d(void) { %s}\n", origin(start), head, ++fragments,
           substr(text, length(head) + 1) > (out "/fragments.c")
}
