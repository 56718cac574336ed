/* Reading values as people type them, in any locale. */
#ifndef GPUARR_BASE_PARSE_H
#define GPUARR_BASE_PARSE_H

#include <gpuarr/types.h>
#include <string.h>

/* strtod in the C locale. False if no number is there. */
bool gpuarr_parse_double(const char *text, const char **end, double *value);

/* A piece of a string, without the spaces or quotes around it. Print it with "%.*s". */
typedef struct gpuarr_token {
    int length;
    const char *text;
} gpuarr_token;

/* All of a string; empty for NULL. */
gpuarr_token gpuarr_token_of(const char *string);

/* A token without the quotes around it, if it has any. */
gpuarr_token gpuarr_token_unquoted(gpuarr_token token);

/* Returns the first `length` characters of `rest`, and drops them and one separator from it. */
gpuarr_token gpuarr_token_take(gpuarr_token *rest, int length);

/* The same, up to the first `separator` or the end. */
gpuarr_token gpuarr_token_next(gpuarr_token *rest, char separator);

/* These ignore the case of ASCII letters. */
bool gpuarr_token_is(gpuarr_token token, const char *word);
bool gpuarr_token_occurs_in(gpuarr_token token, const char *string);

/* Unlike gpuarr_token_is, this minds case. */
static inline bool gpuarr_token_spells(gpuarr_token token, const char *word)
{
    return token.length > 0 && *token.text == *word &&
           strncmp(token.text, word, (size_t)token.length) == 0 && word[token.length] == '\0';
}

/* A list of these ends with a NULL name. */
typedef struct gpuarr_choice {
    const char *name;
    int value;
} gpuarr_choice;

bool gpuarr_find_choice(gpuarr_token token, const gpuarr_choice *choices, int *value);

/* The same, but an empty token is the first choice, and an unknown one is an error that names
 * `variable` and lists them. */
gpuarr_status gpuarr_parse_choice(const char *variable, gpuarr_token token,
                                  const gpuarr_choice *choices, int *value);

/* The name of the choice that has `value`, or NULL. */
const char *gpuarr_choice_name(const gpuarr_choice *choices, int value);

/* on, true, yes or 1, and their opposites. An empty token is `usual`. */
gpuarr_status gpuarr_parse_switch(const char *variable, gpuarr_token token, bool usual,
                                  bool *value);

/* A whole number from 0 up: 1000000, 1_000_000, 1,000,000, 1e6, 1M or 1.5 Ki. */
bool gpuarr_parse_count(gpuarr_token token, int64_t *count);

/* The same, perhaps ending in B. 4G and 4 GiB are powers of 1024, and 4 GB of 1000. */
bool gpuarr_parse_bytes(gpuarr_token token, int64_t *bytes);

#endif
