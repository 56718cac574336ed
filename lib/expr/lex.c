/* The lexer. <ctype.h> follows the locale, so it is not used. */
#include "expr/lex.h"

#include <gpuarr/expr.h>
#include <stdlib.h>

#include "base/arith.h"

static const struct {
    const char *word;
    gpuarr_term value;
} literals[] = {
    {"True", {.kind = GPUARR_TERM_BOOL, .integer = 1}},
    {"False", {.kind = GPUARR_TERM_BOOL, .integer = 0}},
    {"None", {.kind = GPUARR_TERM_NONE}},
    {"...", {.kind = GPUARR_TERM_ELLIPSIS}},
};

/* What Python or C has and arrays cannot use, and what to write for it. */
static const struct {
    const char *word, *advice;
} refused[] = {
    {"and", "(a) & (b)"},
    {"&&", "(a) & (b)"},
    {"or", "(a) | (b)"},
    {"||", "(a) | (b)"},
    {"not", "~(a)"},
    {"!", "~(a)"},
    {"if", "where(condition, a, b)"},
    {"?", "where(condition, a, b)"},
};

/* Longer ones first. */
static const char *const long_symbols[] = {
    "...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
static const char short_symbols[] = "+-*/%@&|^~<>=()[],:.!?";

/* The value of a digit in any base up to 36, or 36. */
static int digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    const int letter = (c | ' ') - 'a';
    return letter >= 0 && letter < 26 ? 10 + letter : 36;
}

static bool is_digit(char c)
{
    return digit_value(c) < 10;
}

static int word_length(const char *text)
{
    int length = 0;
    while (digit_value(text[length]) < 36 || text[length] == '_')
        length++;
    return length;
}

/* Skips digits, and single underscores between them. */
static const char *skip_digits(const char *text, int base)
{
    while (digit_value(*text) < base)
        text += 1 + (text[1] == '_' && digit_value(text[2]) < base);
    return text;
}

static gpuarr_status read_integer(gpuarr_lexer *lexer, const char *digits, int base)
{
    const gpuarr_token token = lexer->token;
    gpuarr_integer value = 0;
    for (const char *c = digits; c < token.text + token.length; c++)
        if (*c != '_' && (__builtin_mul_overflow(value, base, &value) ||
                          __builtin_add_overflow(value, digit_value(*c), &value)))
            return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "the integer is too large; write it as a float");
    /* C would read it as octal, and Python refuses it. */
    if (base == 10 && *digits == '0' && value != 0)
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "an integer cannot begin with 0");
    lexer->literal = gpuarr_int_term(value);
    return GPUARR_OK;
}

static gpuarr_status read_float(gpuarr_lexer *lexer)
{
    char *plain = gpuarr_calloc((size_t)lexer->token.length + 1, 1);
    if (!plain)
        return gpuarr_failure();
    for (int from = 0, to = 0; from < lexer->token.length; from++)
        if (lexer->token.text[from] != '_')
            plain[to++] = lexer->token.text[from];
    const char *end = NULL;
    lexer->literal = gpuarr_float_term(0);
    const bool read = gpuarr_parse_double(plain, &end, &lexer->literal.real);
    free(plain);
    return read ? GPUARR_OK : GPUARR_FAIL(GPUARR_ERROR_MEMORY, "no memory for the C locale");
}

static int base_of(const char *number)
{
    const int letter = number[0] == '0' ? number[1] | ' ' : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
}

static const char *skip_fraction_and_exponent(const char *text)
{
    if (*text == '.')
        text = skip_digits(text + 1, 10);
    if (*text != 'e' && *text != 'E')
        return text;
    const char *exponent = text + 1 + (text[1] == '+' || text[1] == '-');
    return is_digit(*exponent) ? skip_digits(exponent, 10) : text;
}

static gpuarr_status read_number(gpuarr_lexer *lexer)
{
    const char *start = lexer->token.text;
    const int base = base_of(start);
    const char *digits = base == 10 ? start : start + 2 + (start[2] == '_');
    const char *integer_end = skip_digits(digits, base);
    const char *end = base == 10 ? skip_fraction_and_exponent(integer_end) : integer_end;

    const int suffix = word_length(end);
    lexer->kind = GPUARR_LEX_LITERAL;
    lexer->token.length = (int)(end - start) + suffix;
    if (base == 10 && suffix == 1 && (*end == 'j' || *end == 'J')) {
        GPUARR_TRY(read_float(lexer));
        lexer->literal = gpuarr_complex_term(0, lexer->literal.real);
        return GPUARR_OK;
    }
    if (suffix > 0 || end == digits)
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "'%.*s' is not a number",
                           GPUARR_SHOWN(lexer->token));
    return end == integer_end ? read_integer(lexer, digits, base) : read_float(lexer);
}

/* Strings only name types and modes, so they have no escapes. */
static gpuarr_status read_string(gpuarr_lexer *lexer)
{
    const char *start = lexer->token.text;
    const int length = (int)strcspn(start + 1, *start == '"' ? "\"\n" : "'\n");
    if (start[1 + length] != *start)
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "this string is never closed");
    lexer->kind = GPUARR_LEX_LITERAL;
    lexer->token.length = length + 2;
    lexer->literal = (gpuarr_term){.kind = GPUARR_TERM_STRING, .string = {length, start + 1}};
    return GPUARR_OK;
}

static int symbol_length(const char *text)
{
    for (int i = 0; i < GPUARR_COUNT_OF(long_symbols); i++) {
        const char *symbol = long_symbols[i];
        if (*text == *symbol && strncmp(text, symbol, strlen(symbol)) == 0)
            return (int)strlen(symbol);
    }
    return strchr(short_symbols, *text) != NULL;
}

/* Gives the code point of a character outside ASCII, since many look like one inside it. */
static gpuarr_status unexpected_character(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (*bytes > ' ' && *bytes <= '~')
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "unexpected character '%c'", *text);

    const int length = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : *bytes >= 0xc0 ? 2 : 0;
    unsigned code = *bytes & (0x7fU >> length);
    int read = 1;
    for (; read < length && (bytes[read] & 0xc0) == 0x80; read++)
        code = code << 6 | (bytes[read] & 0x3fU);
    if (read != length)
        return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "unexpected byte 0x%02X", *bytes);
    return GPUARR_FAIL(GPUARR_ERROR_SYNTAX,
                       "unexpected character U+%04X; expressions are written in ASCII", code);
}

static gpuarr_status read_name_or_symbol(gpuarr_lexer *lexer)
{
    gpuarr_token *token = &lexer->token;
    const int letters = word_length(token->text);
    lexer->kind = letters ? GPUARR_LEX_NAME : GPUARR_LEX_SYMBOL;
    token->length = letters ? letters : symbol_length(token->text);
    if (token->length == 0)
        return unexpected_character(token->text);

    for (int i = 0; i < GPUARR_COUNT_OF(refused); i++)
        if (gpuarr_token_spells(*token, refused[i].word))
            return GPUARR_FAIL(GPUARR_ERROR_SYNTAX, "'%s' does not work on arrays; write %s",
                               refused[i].word, refused[i].advice);
    for (int i = 0; i < GPUARR_COUNT_OF(literals); i++) {
        if (gpuarr_token_spells(*token, literals[i].word)) {
            lexer->kind = GPUARR_LEX_LITERAL;
            lexer->literal = literals[i].value;
        }
    }
    return GPUARR_OK;
}

gpuarr_status gpuarr_open_text(const char *operation, const char **text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (!*text)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "%s: the text is NULL", operation);
    if (strnlen(*text, GPUARR_EXPR_MAX_LENGTH + 1) > GPUARR_EXPR_MAX_LENGTH)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s: the text is longer than %d bytes", operation,
                           GPUARR_EXPR_MAX_LENGTH);
    if (strncmp(*text, byte_order_mark, strlen(byte_order_mark)) == 0)
        *text += strlen(byte_order_mark);
    return GPUARR_OK;
}

const char *gpuarr_lexer_rest(const gpuarr_lexer *lexer)
{
    const char *text = lexer->token.text + lexer->token.length;
    for (;;) {
        if (*text == '#')
            text += strcspn(text, "\n");
        else if (*text == ' ' || (*text >= '\t' && *text <= '\r') ||
                 (*text == '\\' && (text[1] == '\n' || text[1] == '\r')))
            text++;
        else
            return text;
    }
}

gpuarr_status gpuarr_lexer_advance(gpuarr_lexer *lexer)
{
    const char *text = gpuarr_lexer_rest(lexer);
    lexer->token = (gpuarr_token){0, text};
    lexer->kind = GPUARR_LEX_END;
    if (*text == '\0')
        return GPUARR_OK;
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        return read_number(lexer);
    if (*text == '"' || *text == '\'')
        return read_string(lexer);
    return read_name_or_symbol(lexer);
}

bool gpuarr_is_name(gpuarr_token token)
{
    if (token.length == 0 || is_digit(*token.text) || word_length(token.text) != token.length)
        return false;
    gpuarr_lexer lexer = {.token.text = token.text};
    return gpuarr_lexer_advance(&lexer) == GPUARR_OK && lexer.kind == GPUARR_LEX_NAME;
}
