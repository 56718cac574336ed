# Turns .cl files into C: kernels/NAME.cl becomes the string gpuarr_NAME_cl.
# Prints the declarations with -v header=1, and the definitions without.

BEGIN {
    print "/* Generated from the .cl files by kernels/embed.awk. */"
    if (!header)
        print "#include \"kernels/embedded.h\"\n#pragma GCC diagnostic ignored \"-Woverlength-strings\""
}

FNR == 1 {
    name = FILENAME
    sub(/.*\//, "", name)
    sub(/\./, "_", name)
    if (header)
        print "extern const char gpuarr_" name "[];"
    else
        print (NR > 1 ? ";\n" : "") "const char gpuarr_" name "[] ="
}

!header {
    gsub(/[\\"?]/, "\\\\&")
    print "    \"" $0 "\\n\""
}

END {
    if (!header)
        print ";"
}
