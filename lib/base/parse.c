/* Tokens, choices and quantities. <ctype.h> follows the locale, so it is not used. */
#include "base/parse.h"

#include <limits.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static pthread_once_t c_locale_made = PTHREAD_ONCE_INIT;
static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

bool gpuarr_parse_double(const char *text, const char **end, double *value)
{
    pthread_once(&c_locale_made, make_c_locale);
    if (!c_locale)
        return false;
    char *stop = NULL;
    *value = strtod_l(text, &stop, c_locale);
    *end = stop;
    return stop != text;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static gpuarr_token trim(const char *text, int length)
{
    for (; length > 0 && is_space(*text); length--)
        text++;
    while (length > 0 && is_space(text[length - 1]))
        length--;
    return (gpuarr_token){length, text};
}

gpuarr_token gpuarr_token_unquoted(gpuarr_token token)
{
    const bool quoted = token.length >= 2 && (token.text[0] == '"' || token.text[0] == '\'') &&
                        token.text[token.length - 1] == token.text[0];
    return quoted ? trim(token.text + 1, token.length - 2) : token;
}

/* Environment files of some tools pass their quotes on. */
gpuarr_token gpuarr_token_of(const char *string)
{
    return gpuarr_token_unquoted(
        trim(string ? string : "", string ? (int)strnlen(string, INT_MAX) : 0));
}

gpuarr_token gpuarr_token_take(gpuarr_token *rest, int length)
{
    const gpuarr_token first = trim(rest->text, length);
    const int used = length + (length < rest->length);
    *rest = trim(rest->text + used, rest->length - used);
    return first;
}

gpuarr_token gpuarr_token_next(gpuarr_token *rest, char separator)
{
    const char *found = memchr(rest->text, separator, (size_t)rest->length);
    return gpuarr_token_take(rest, found ? (int)(found - rest->text) : rest->length);
}

static bool begins(gpuarr_token token, const char *string)
{
    for (int i = 0; i < token.length; i++)
        if (lower(token.text[i]) != lower(string[i]))
            return false;
    return true;
}

bool gpuarr_token_is(gpuarr_token token, const char *word)
{
    return begins(token, word) && word[token.length] == '\0';
}

bool gpuarr_token_occurs_in(gpuarr_token token, const char *string)
{
    for (; *string; string++)
        if (begins(token, string))
            return true;
    return false;
}

bool gpuarr_find_choice(gpuarr_token token, const gpuarr_choice *choices, int *value)
{
    for (; choices->name; choices++) {
        if (gpuarr_token_is(token, choices->name)) {
            *value = choices->value;
            return true;
        }
    }
    return false;
}

gpuarr_status gpuarr_parse_choice(const char *variable, gpuarr_token token,
                                  const gpuarr_choice *choices, int *value)
{
    if (token.length == 0)
        *value = choices->value;
    if (token.length == 0 || gpuarr_find_choice(token, choices, value))
        return GPUARR_OK;

    char list[512] = "";
    for (const gpuarr_choice *choice = choices; choice->name; choice++) {
        const char *joint = choice[1].name ? ", " : " or ";
        const size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", used ? joint : "", choice->name);
    }
    return GPUARR_FAIL(GPUARR_ERROR_SETTING, "%s: expected %s, not \"%.*s\"", variable, list,
                       token.length, token.text);
}

const char *gpuarr_choice_name(const gpuarr_choice *choices, int value)
{
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}

gpuarr_status gpuarr_parse_switch(const char *variable, gpuarr_token token, bool usual, bool *value)
{
    static const gpuarr_choice words[] = {{"on", 1}, {"true", 1}, {"yes", 1},
                                          {"1", 1},  {"off", 0},  {"false", 0},
                                          {"no", 0}, {"0", 0},    {NULL, 0}};
    int on = usual;
    if (token.length > 0 && !gpuarr_find_choice(token, words, &on))
        return GPUARR_FAIL(GPUARR_ERROR_SETTING, "%s: expected on or off, not \"%.*s\"", variable,
                           token.length, token.text);
    *value = on;
    return GPUARR_OK;
}

/* Whether the character at `at` only groups digits. A comma or space must come before exactly
 * three, so that a decimal comma as in 1,5 is refused and not misread. */
static bool groups_digits(gpuarr_token token, int at)
{
    int digits = 0;
    while (at + 1 + digits < token.length && is_digit(token.text[at + 1 + digits]))
        digits++;
    if (at == 0 || !is_digit(token.text[at - 1]))
        return false;
    const char c = token.text[at];
    return c == '_' ? digits > 0 : (c == ',' || c == ' ') && digits == 3;
}

static bool parse_unit(gpuarr_token unit, bool of_bytes, double *factor)
{
    static const char prefixes[] = "kmgtp";
    const char *prefix = unit.length ? strchr(prefixes, lower(unit.text[0])) : NULL;
    const gpuarr_token rest = prefix ? trim(unit.text + 1, unit.length - 1) : unit;
    const bool binary = prefix && (gpuarr_token_is(rest, "i") ||
                                   (of_bytes && (gpuarr_token_is(rest, "ib") || !rest.length)));
    *factor = prefix ? pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1)) : 1;
    return binary || !rest.length ||
           (of_bytes && (gpuarr_token_is(rest, "b") || gpuarr_token_is(rest, "bytes")));
}

static bool parse_quantity(gpuarr_token token, bool of_bytes, int64_t *quantity)
{
    char plain[64] = "";
    if (token.length >= (int)sizeof plain)
        return false;
    int length = 0;
    for (int at = 0; at < token.length; at++)
        if (!groups_digits(token, at))
            plain[length++] = token.text[at];

    const char *unit = NULL;
    double number = 0;
    double factor = 0;
    if (!gpuarr_parse_double(plain, &unit, &number) ||
        !parse_unit(gpuarr_token_of(unit), of_bytes, &factor))
        return false;
    if (!(number >= 0 && number * factor < 0x1p63) || (factor == 1 && number != floor(number)))
        return false;
    *quantity = llround(number * factor);
    return true;
}

bool gpuarr_parse_count(gpuarr_token token, int64_t *count)
{
    return parse_quantity(token, false, count);
}

bool gpuarr_parse_bytes(gpuarr_token token, int64_t *bytes)
{
    return parse_quantity(token, true, bytes);
}
