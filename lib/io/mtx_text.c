/* The file goes through a buffer of fixed size, so it may be a pipe, and of any length. */
#include "io/mtx_text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define BANNER "MatrixMarket"

enum {
    LONGEST = GPUARR_MTX_MAX_LINE + 2, /* with its ending */
    BUFFER_SIZE = 4 * LONGEST,
    LONGEST_SHOWN = 40
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Sees to it that the buffer holds the whole of the next line, and a NUL after its last byte. */
static gpuarr_status refill(gpuarr_mtx_text *text)
{
    const size_t kept = (size_t)(text->end - text->next);
    if (kept >= LONGEST || text->is_all_read)
        return GPUARR_OK;
    text->next = memmove(text->buffer, text->next, kept);
    const int64_t got = gpuarr_file_read(text->fd, text->buffer + kept, BUFFER_SIZE - kept);
    if (got < 0)
        return GPUARR_FAIL(GPUARR_ERROR_IO, "%s: %s", text->subject, strerror(errno));
    text->end = text->buffer + kept + got;
    *text->end = '\0';
    text->is_all_read = text->end < text->buffer + BUFFER_SIZE;
    return GPUARR_OK;
}

static gpuarr_status check_start(gpuarr_mtx_text *text)
{
    static const struct {
        const char *signature, *cause;
    } strangers[] = {
        {"\x1f\x8b", "this file is compressed: gunzip it first"},
        {"\xff\xfe", "this file is in UTF-16: save it as UTF-8"},
        {"\xfe\xff", "this file is in UTF-16: save it as UTF-8"},
        {"\x93NUMPY", "this is an .npy file, not a Matrix Market file"},
    };
    for (int i = 0; i < GPUARR_COUNT_OF(strangers); i++)
        if (starts_with(text->next, strangers[i].signature))
            return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: %s", text->subject, strangers[i].cause);
    if (starts_with(text->next, BYTE_ORDER_MARK))
        text->next += strlen(BYTE_ORDER_MARK);
    return GPUARR_OK;
}

gpuarr_status gpuarr_mtx_open(gpuarr_mtx_text *text, const char *path)
{
    *text = (gpuarr_mtx_text){.fd = -1};
    if (!path)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "load_mtx: the path is NULL");
    snprintf(text->subject, sizeof text->subject, "load_mtx: %s", path);
    text->fd = gpuarr_file_open(path, O_RDONLY);
    if (text->fd < 0)
        return GPUARR_FAIL(GPUARR_ERROR_IO, "%s: %s", text->subject, strerror(errno));
    text->next = text->end = text->buffer = gpuarr_malloc(BUFFER_SIZE + 1);
    if (!text->buffer)
        return gpuarr_blame(text->subject);
    GPUARR_TRY(refill(text));
    return check_start(text);
}

void gpuarr_mtx_close(gpuarr_mtx_text *text)
{
    if (text->fd >= 0)
        close(text->fd);
    free(text->buffer);
}

gpuarr_status gpuarr_mtx_fail(const gpuarr_mtx_text *text, const char *format, ...)
{
    char cause[GPUARR_MESSAGE_SIZE / 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: line %" PRId64 ": %s", text->subject, text->line,
                       cause);
}

gpuarr_status gpuarr_mtx_reject(const gpuarr_mtx_text *text, int word, const char *wanted)
{
    const gpuarr_token token = text->words[word];
    char shown[LONGEST_SHOWN + 1] = "";
    for (int i = 0; i < token.length && i < LONGEST_SHOWN; i++)
        shown[i] = (char)(token.text[i] >= ' ' && token.text[i] <= '~' ? token.text[i] : '?');
    return gpuarr_mtx_fail(
        text, "'%s%s' is not %s%s", shown, token.length > LONGEST_SHOWN ? "..." : "", wanted,
        strchr(shown, ',') ? "; use spaces between numbers, and a decimal point" : "");
}

/* Lines */

/* The bytes in the space at `c`, or 0 if there is none. */
static int space_at(const char *c)
{
    if (*c == ' ' || *c == '\t' || *c == '\f' || *c == '\v')
        return 1;
    return *c == NO_BREAK_SPACE[0] && c[1] == NO_BREAK_SPACE[1] ? 2 : 0;
}

static bool ends_words(char c)
{
    return c == '\0' || c == '%' || c == '#';
}

/* What follows the first word if the line is a banner, or else NULL. */
static const char *after_banner(const char *line)
{
    const char *word = line + strspn(line, "% \t");
    if (*word != 'M' && *word != 'm')
        return NULL;
    const int length = (int)strcspn(word, " \t" NO_BREAK_SPACE);
    return gpuarr_token_is((gpuarr_token){length, word}, BANNER) ? word + length : NULL;
}

static void split(gpuarr_mtx_text *text, const char *c)
{
    for (text->count = 0;; text->count++) {
        while (space_at(c))
            c += space_at(c);
        if (ends_words(*c))
            return;
        const char *word = c;
        while (!ends_words(*c) && !space_at(c))
            c++;
        if (text->count < GPUARR_MTX_WORDS)
            text->words[text->count] = (gpuarr_token){(int)(c - word), word};
    }
}

/* A line ends in LF, CRLF or CR. This puts a NUL there. */
static gpuarr_status take_line(gpuarr_mtx_text *text, const char **line)
{
    *line = text->next;
    text->line++;
    char *end = text->next + strcspn(text->next, "\r\n");
    if (end - *line > GPUARR_MTX_MAX_LINE)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: line %" PRId64 " is longer than %d bytes",
                           text->subject, text->line, GPUARR_MTX_MAX_LINE);
    if (*end == '\0' && end < text->end)
        return gpuarr_mtx_fail(text, "there is a NUL byte, so this is not ASCII or UTF-8 text");
    text->next = end + (end < text->end) + starts_with(end, "\r\n");
    *end = '\0';
    return GPUARR_OK;
}

gpuarr_status gpuarr_mtx_next_line(gpuarr_mtx_text *text)
{
    text->count = 0;
    text->is_banner = false;
    while (text->count == 0 && !text->is_banner) {
        GPUARR_TRY(refill(text));
        if (text->next == text->end)
            break;
        const char *line = NULL;
        GPUARR_TRY(take_line(text, &line));
        const char *rest = after_banner(line);
        text->is_banner = rest != NULL;
        split(text, rest ? rest : line);
    }
    return GPUARR_OK;
}

/* Numbers */

static bool read_real(gpuarr_token word, double *value)
{
    const char *end = NULL;
    if (!gpuarr_parse_double(word.text, &end, value))
        return false;
    if (end == word.text + word.length)
        return true;

    /* Fortran writes the exponent of a double after a D. */
    char respelt[2 * LONGEST_SHOWN];
    if ((*end != 'D' && *end != 'd') || word.length >= (int)sizeof respelt)
        return false;
    snprintf(respelt, sizeof respelt, "%.*s", word.length, word.text);
    respelt[end - word.text] = 'e';
    return gpuarr_parse_double(respelt, &end, value) && *end == '\0';
}

gpuarr_status gpuarr_mtx_real(const gpuarr_mtx_text *text, int word, double *value)
{
    return read_real(text->words[word], value) ? GPUARR_OK
                                               : gpuarr_mtx_reject(text, word, "a number");
}

static bool read_integer(gpuarr_token word, bool *is_negative, uint64_t *magnitude)
{
    *is_negative = *word.text == '-';
    *magnitude = 0;
    const int first = *is_negative || *word.text == '+';
    int at = first;
    for (; at < word.length && word.text[at] >= '0' && word.text[at] <= '9'; at++)
        if (__builtin_mul_overflow(*magnitude, 10, magnitude) ||
            __builtin_add_overflow(*magnitude, word.text[at] - '0', magnitude))
            return false;
    if (at == word.length)
        return at > first;

    double real = 0;
    if (!read_real(word, &real) || real != trunc(real) || fabs(real) >= 0x1p53)
        return false;
    *magnitude = (uint64_t)fabs(real);
    return true;
}

gpuarr_status gpuarr_mtx_signed(const gpuarr_mtx_text *text, int word, int64_t *value)
{
    bool is_negative = false;
    uint64_t magnitude = 0;
    if (!read_integer(text->words[word], &is_negative, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + is_negative)
        return gpuarr_mtx_reject(text, word, "an integer that int64 holds");
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    return GPUARR_OK;
}

gpuarr_status gpuarr_mtx_unsigned(const gpuarr_mtx_text *text, int word, uint64_t *value)
{
    bool is_negative = false;
    if (!read_integer(text->words[word], &is_negative, value) || (is_negative && *value > 0))
        return gpuarr_mtx_reject(text, word, "an integer that uint64 holds");
    return GPUARR_OK;
}
