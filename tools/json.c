/* JSON strings. Drivers choose the names of devices, and may put anything in them. */
#include "json.h"

#include <stdio.h>

/* The length of the character outside ASCII that starts at `bytes`, or 0 if it is not UTF-8. */
static int utf8_length(const unsigned char *bytes)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*bytes < 0xc0 || *bytes > 0xf4)
        return 0;
    const int length = 2 + (*bytes >= 0xe0) + (*bytes >= 0xf0);
    unsigned code = *bytes & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    const int is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void json_print_string(const char *string)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        const int length = *c < 0x80 ? 1 : utf8_length(c);
        if (length == 0) {
            fputs("\\ufffd", stdout);
        } else if (*c < ' ') {
            printf("\\u%04x", *c);
        } else {
            printf("%s%.*s", *c == '"' || *c == '\\' ? "\\" : "", length, (const char *)c);
            c += length - 1;
        }
    }
    putchar('"');
}
