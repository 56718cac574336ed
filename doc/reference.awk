# Writes the API reference, in Markdown, from the public headers: awk -f reference.awk HEADER...
# A comment in the first column becomes prose, and all else is shown as code.

BEGIN {
    RS = ""
    FS = "\n"
    API = "GPUARR_API "

    print "# API reference\n"
    print "This page is made from the headers.\n"
    for (i = 1; i < ARGC; i++) {
        anchor = base_name(ARGV[i])
        sub(/\./, "", anchor)
        print "[" base_name(ARGV[i]) "](#" anchor ")" (i < ARGC - 1 ? "," : "")
    }
}

FNR == 1 {
    end_code()
    print "\n## " base_name(FILENAME)
}

# These macros are the headers' own.
/#define GPUARR_(API|BEGIN_DECLS)/ { next }

FNR > 1 && (title = declared_names()) != "" {
    end_code()
    print "\n### " title
}

{
    for (i = 1; i <= NF; i++) {
        if (in_comment || $i ~ /^\/\*/)
            comment($i)
        else if (!is_boilerplate($i))
            code($i)
    }
    gap = "\n"
}

END { end_code() }

function base_name(path)
{
    sub(/.*\//, "", path)
    return path
}

# The first few functions, types or macros of a paragraph.
function declared_names(    k, name, names, count)
{
    for (k = 1; k <= NF; k++) {
        if ($k ~ /^typedef (struct|enum) /)
            match($k, /gpuarr[a-z_]*/)
        else if ($k !~ /^(GPUARR_API|typedef|#define) / || is_boilerplate($k) ||
                 !match($k, /gpuarr_[a-z0-9_]+\)?\(|GPUARR_[A-Z0-9_]+(\(| +[0-9I])/))
            continue
        name = substr($k, RSTART, RLENGTH)
        sub(/[ ()].*/, "", name)
        if (!index(names, "`" name "`") && ++count <= 4)
            names = names (count > 1 ? ", " : "") "`" name "`"
    }
    return names (count > 4 ? " and others" : "")
}

# An #endif that stands alone closes the include guard.
function is_boilerplate(line)
{
    return line ~ /^(GPUARR_(BEGIN|END)_DECLS|#(ifndef|define) GPUARR_([A-Z]+_)?H)$/ ||
           line ~ /^#include <(gpuarr\/|std)/ || $0 == "#endif"
}

function code(line)
{
    # Parameters that were lined up after a bracket stay so.
    if (index(line, API) == 1) {
        line = substr(line, length(API) + 1)
        shift = length(API)
    } else if (match(line, /^ +/) && RLENGTH > shift) {
        line = substr(line, shift + 1)
    } else {
        shift = 0
    }
    print (in_code ? gap : "\n```c\n") line
    in_code = 1
    gap = ""
}

function end_code()
{
    if (in_code)
        print "```"
    in_code = 0
}

function comment(line)
{
    if (!in_comment) {
        end_code()
        print ""
    }
    in_comment = !sub(/ ?\*\/$/, "", line)
    line = substr(line, 4)
    if (line != "" || in_comment)
        print (line ~ /^    / ? line : prose(line))
}

# Marks up what lies outside backquotes.
function prose(line,    parts, count, k, text)
{
    count = split(line, parts, "`")
    for (k = 1; k <= count; k++)
        text = text (k % 2 ? mark_up(parts[k]) : "`" parts[k] "`")
    return text
}

# Sets the library's names as code, links to the manual, and escapes what Markdown would read.
function mark_up(rest,    word, text)
{
    while (match(rest, /(gpuarr|GPUARR)_[A-Za-z0-9_*]*|doc\/[a-z-]+\.md|[*_<~]|^[>+#]/)) {
        word = substr(rest, RSTART, RLENGTH)
        if (word ~ /^doc/)
            word = "[" substr(word, 5) "](" substr(word, 5) ")"
        else
            word = RLENGTH > 1 ? "`" word "`" : "\\" word
        text = text substr(rest, 1, RSTART - 1) word
        rest = substr(rest, RSTART + RLENGTH)
    }
    return text rest
}
