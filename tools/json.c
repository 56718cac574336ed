/* JSON strings. Drivers choose the names of devices, and may put anything in them. */
#include "json.h"

#include <stdio.h>

#include "utf8.h"

void json_print_string(const char *string)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        const int length = utf8_length(c);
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
