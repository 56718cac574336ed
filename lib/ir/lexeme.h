/* Cutting the user's OpenCL C into words, strings and single characters. */
#ifndef GPUARR_IR_LEXEME_H
#define GPUARR_IR_LEXEME_H

#include <gpuarr/types.h>

/* Print one with "%.*s". The last is empty. */
typedef struct gpuarr_lexeme {
    int length;
    const char *text;
    bool starts_line;
} gpuarr_lexeme;

/* The first lexeme of a text, and the one after another. Comments are passed over. */
gpuarr_lexeme gpuarr_first_lexeme(const char *text);
gpuarr_lexeme gpuarr_next_lexeme(gpuarr_lexeme previous);

bool gpuarr_lexeme_is(gpuarr_lexeme lexeme, const char *text);
bool gpuarr_lexeme_is_word(gpuarr_lexeme lexeme);

/* Whether it is the # that begins a directive. */
static inline bool gpuarr_lexeme_is_directive(gpuarr_lexeme lexeme)
{
    return lexeme.starts_line && lexeme.text[0] == '#';
}

/* The last lexeme of the line that one is on. */
gpuarr_lexeme gpuarr_last_of_line(gpuarr_lexeme lexeme);

#endif
