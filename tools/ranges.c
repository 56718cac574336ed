/* Telling ranges, lists and files apart, and making parameters of the first two. */
#include "ranges.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "inputs.h"
#include "typed.h"

#define BRACKETS "[](){}"

bool split_binding(char *operand, binding *found)
{
    char *name = operand + strspn(operand, " ");
    char *end = skip_name(name);
    char *rest = end;
    const bool is_vector = *end == '[';
    const long length = is_vector ? strtol(end + 1, &rest, 10) : 1;
    if (is_vector && *rest++ != ']')
        return false;
    rest += strspn(rest, " ");
    if (end == name || rest[0] != '=' || rest[1] == '=')
        return false;
    *end = '\0';
    *found = (binding){.name = name,
                       .text = rest + 1,
                       .is_vector = is_vector,
                       .length = (int)fmax(INT_MIN, fmin((double)length, INT_MAX))};
    return true;
}

static int report_form(const invocation *call, const binding *b)
{
    return report_usage(call->command,
                        "'%s' needs LOW:HIGH for floats, LOW..HIGH for integers, A,B,C for "
                        "categories, or an .npy or .mtx file",
                        b->name);
}

/* Cuts a text at each separator, and returns how many parts it has. The first `room` are kept. */
static int split(char *text, const char *separator, char **parts, int room)
{
    for (int count = 1;; count++) {
        char *end = strstr(text, separator);
        if (end)
            *end = '\0';
        if (count <= room)
            parts[count - 1] = unwrap(text, "''\"\"");
        if (!end)
            return count;
        text = end + strlen(separator);
    }
}

/* Ranges */

static int add_floats(const invocation *call, gpuarr_genetic *ga, const binding *b, char **bounds)
{
    double ends[2];
    for (int i = 0; i < 2; i++)
        if (!read_real(call->ctx, bounds[i], &ends[i]))
            return report_usage(call->command, "the range of '%s' needs a number, not '%s'",
                                b->name, bounds[i]);
    const gpuarr_status status =
        b->is_vector ? gpuarr_genetic_add_float_vector(ga, b->name, b->length, ends[0], ends[1])
                     : gpuarr_genetic_add_float(ga, b->name, ends[0], ends[1]);
    return status == GPUARR_OK ? EXIT_SUCCESS : report_refusal(call, NULL);
}

static int add_integers(const invocation *call, gpuarr_genetic *ga, binding *b, char **bounds)
{
    int64_t ends[2];
    for (int i = 0; i < 2; i++)
        if (!read_whole(call->ctx, bounds[i], &ends[i]))
            return report_usage(call->command,
                                "the range of '%s' needs a whole number, not '%s'; floats are "
                                "LOW:HIGH",
                                b->name, bounds[i]);
    b->kind = BINDING_INTEGER;
    const gpuarr_status status =
        b->is_vector ? gpuarr_genetic_add_integer_vector(ga, b->name, b->length, ends[0], ends[1])
                     : gpuarr_genetic_add_integer(ga, b->name, ends[0], ends[1]);
    return status == GPUARR_OK ? EXIT_SUCCESS : report_refusal(call, NULL);
}

static bool names_integers(const char *word)
{
    return strcasecmp(word, "int") == 0 || strcasecmp(word, "integer") == 0;
}

/* LOW:HIGH, perhaps with a type before or after it. */
static int add_with_colons(const invocation *call, gpuarr_genetic *ga, binding *b, char *text)
{
    char *parts[3];
    const int count = split(text, ":", parts, COUNT_OF(parts));
    if (count == 2)
        return add_floats(call, ga, b, parts);
    for (int at = 0; count == 3 && at <= 2; at += 2) {
        if (names_integers(parts[at]))
            return add_integers(call, ga, b, parts + (at == 0));
        if (strcasecmp(parts[at], "float") == 0)
            return add_floats(call, ga, b, parts + (at == 0));
    }
    return report_form(call, b);
}

/* LOW..HIGH, which is of floats only if a bound has a decimal point. */
static int add_with_dots(const invocation *call, gpuarr_genetic *ga, binding *b, char *text)
{
    char *parts[2];
    if (strstr(text, "...") || split(text, "..", parts, COUNT_OF(parts)) != 2)
        return report_form(call, b);
    const bool has_point = strchr(parts[0], '.') || strchr(parts[1], '.');
    return has_point ? add_floats(call, ga, b, parts) : add_integers(call, ga, b, parts);
}

/* Lists */

/* Reads the items that are numbers, and returns the first that is not, or NULL. A word such as e or
 * pi is a number only in a list that has a plainer one. */
static const char *read_numbers(const invocation *call, int count, char *const *items,
                                double *numbers, bool *has_any)
{
    const char *label = NULL;
    *has_any = false;
    for (int i = 0; i < count; i++) {
        const bool is_number = *items[i] && read_real(call->ctx, items[i], &numbers[i]);
        *has_any |= is_number && !isalpha((unsigned char)*items[i]);
        label = label || is_number ? label : items[i];
    }
    return label || *has_any ? label : items[0];
}

/* A category is its index, so the word for truth must come second to be true as a condition. */
static void put_false_first(char *items[2])
{
    static const char *const pairs[][2] = {{"true", "false"}, {"yes", "no"}, {"on", "off"}};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        if (strcasecmp(items[0], pairs[i][0]) == 0 && strcasecmp(items[1], pairs[i][1]) == 0) {
            char *truth = items[0];
            items[0] = items[1];
            items[1] = truth;
        }
    }
}

/* A lone value is never an expression, since 1-10 would be meant as a range. */
static bool is_plain_number(const char *text)
{
    char *end = NULL;
    return isfinite(strtod(text, &end)) && end > text && *end == '\0';
}

static int add_list(const invocation *call, gpuarr_genetic *ga, binding *b, char *text,
                    bool may_be_interval)
{
    const size_t room = strlen(text) + 1;
    char **items = allocate(room, sizeof *items);
    double *numbers = allocate(room, sizeof *numbers);
    const int count = split(text, ",", items, (int)room);
    bool has_number = false;
    const char *label = read_numbers(call, count, items, numbers, &has_number);
    const bool are_numbers = !label;
    if (count == 2)
        put_false_first(items);
    b->kind = are_numbers ? BINDING_FLOAT : BINDING_LABEL;

    int status = EXIT_SUCCESS;
    if (count == 1 && !is_plain_number(items[0]))
        status = report_form(call, b);
    else if (b->is_vector)
        status = report_usage(call->command, "the vector '%s' needs a range", b->name);
    else if (label && has_number)
        status = report_usage(call->command, "the list of '%s' has numbers, but '%s' is not one",
                              b->name, label);
    else if (count == 2 && are_numbers && may_be_interval)
        status = report_usage(call->command, "write %s=%s:%s for a range, or %s=%s,%s for a choice",
                              b->name, items[0], items[1], b->name, items[0], items[1]);
    else if (are_numbers
                 ? gpuarr_genetic_add_choice(ga, b->name, count, numbers)
                 : gpuarr_genetic_add_categorical(ga, b->name, count, (const char *const *)items))
        status = report_refusal(call, NULL);
    free(numbers);
    free(items);
    return status;
}

static bool is_file(const char *text)
{
    return strcmp(text, "-") == 0 || has_suffix(text, ".npy") || has_suffix(text, ".mtx") ||
           (strchr(text, '/') && access(text, F_OK) == 0);
}

int add_binding(const invocation *call, gpuarr_genetic *ga, binding *b)
{
    b->kind = is_file(b->text) ? BINDING_FILE : BINDING_FLOAT;
    if (b->kind == BINDING_FILE)
        return b->is_vector ? report_usage(call->command, "the vector '%s' needs a range", b->name)
                            : EXIT_SUCCESS;
    const char opening = b->text[strspn(b->text, " ")];
    char *text = unwrap(b->text, BRACKETS);
    if (strchr(text, ':'))
        return add_with_colons(call, ga, b, text);
    if (strstr(text, ".."))
        return add_with_dots(call, ga, b, text);
    return add_list(call, ga, b, text, opening == '[' || opening == '(');
}
