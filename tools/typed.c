/* Reading numbers: what strtod cannot is tried as an expression. */
#include "typed.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum {
    LONGEST = 256
};

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

char *unwrap(char *text, const char *pairs)
{
    text = trim(text);
    const size_t length = strlen(text);
    for (; *pairs && length >= 2; pairs += 2) {
        if (text[0] != pairs[0] || strchr(text + 1, pairs[1]) != &text[length - 1])
            continue;
        text[length - 1] = '\0';
        return trim(text + 1);
    }
    return text;
}

/* Copies a number without its commas between thousands, with a typeset minus sign as '-', and with
 * 2^10 as the power that people mean. No group of thousands follows a leading 0, so 0,125 keeps its
 * comma, and is refused. */
static char *make_plain(const char *text, char plain[LONGEST])
{
    static const char minus[] = "\xe2\x88\x92";
    if (strlen(text) >= LONGEST / 2)
        return NULL;
    const bool is_grouped = text[strspn(text, " +-")] != '0' && !strchr(text, '(');
    char *end = plain;
    for (const char *c = text; *c; c++) {
        if (strncmp(c, minus, strlen(minus)) == 0) {
            *end++ = '-';
            c += strlen(minus) - 1;
        } else if (*c == '^') {
            end = stpcpy(end, "**");
        } else if (*c != ',' || !is_grouped || strspn(c + 1, "0123456789") != 3) {
            *end++ = *c;
        }
    }
    *end = '\0';
    return trim(plain);
}

bool read_real(gpuarr_context *ctx, const char *text, double *value)
{
    char room[LONGEST] = "";
    char *plain = make_plain(text, room);
    if (!plain)
        return false;
    char *end = NULL;
    *value = strtod(plain, &end);
    const char *unit = end + strspn(end, " ");
    if (end > plain && strlen(unit) <= 1 && strchr("%kKM", *unit)) {
        *value = *unit == '%' ? *value / 100 : *value * (*unit == 'M' ? 1e6 : *unit ? 1e3 : 1);
        return !isnan(*value);
    }
    const bool is_read = gpuarr_item(gpuarr_expr(ctx, plain, 0, NULL, NULL), value) == GPUARR_OK;
    gpuarr_clear_error();
    return is_read && !isnan(*value);
}

bool read_whole(gpuarr_context *ctx, const char *text, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end > text && *end == '\0')
        return errno == 0;
    double real = 0;
    if (!read_real(ctx, text, &real) || fabs(real) >= 0x1p63 || real != floor(real))
        return false;
    *value = (int64_t)real;
    return true;
}
