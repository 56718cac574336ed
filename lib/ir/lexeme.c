/* This is enough to find directives and declarations. Judging the text is left to the compiler. */
#include "ir/lexeme.h"

#include <string.h>

static bool is_word_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Passes a backslash that joins two lines, or else one character. */
static const char *step(const char *text)
{
    const char *end = *text == '\\' ? text + 1 + strspn(text + 1, " \t\r") : text;
    return *end == '\n' ? end + 1 : text + 1;
}

static const char *skip_blanks(const char *text, bool *starts_line)
{
    for (;;) {
        if (strncmp(text, "//", 2) == 0) {
            while (*text && *text != '\n')
                text = step(text);
        } else if (strncmp(text, "/*", 2) == 0) {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : text + strlen(text);
        } else if (*text && (strchr(" \t\n\r\f\v", *text) || step(text) > text + 1)) {
            *starts_line |= *text == '\n';
            text = step(text);
        } else {
            return text;
        }
    }
}

static gpuarr_lexeme scan(const char *text, bool starts_line)
{
    text = skip_blanks(text, &starts_line);
    const char *end = text + (*text != '\0');
    if (*text == '"' || *text == '\'') {
        while (*end && *end != '\n' && *end != *text)
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end == *text;
    }
    while (is_word_character(*text) && is_word_character(*end))
        end++;
    return (gpuarr_lexeme){(int)(end - text), text, starts_line};
}

gpuarr_lexeme gpuarr_first_lexeme(const char *text)
{
    return scan(text, true);
}

gpuarr_lexeme gpuarr_next_lexeme(gpuarr_lexeme previous)
{
    return scan(previous.text + previous.length, false);
}

bool gpuarr_lexeme_is(gpuarr_lexeme lexeme, const char *text)
{
    return strncmp(lexeme.text, text, (size_t)lexeme.length) == 0 && !text[lexeme.length];
}

bool gpuarr_lexeme_is_word(gpuarr_lexeme lexeme)
{
    return is_word_character(lexeme.text[0]);
}

gpuarr_lexeme gpuarr_last_of_line(gpuarr_lexeme lexeme)
{
    for (gpuarr_lexeme next = gpuarr_next_lexeme(lexeme); next.length > 0 && !next.starts_line;
         next = gpuarr_next_lexeme(next))
        lexeme = next;
    return lexeme;
}
