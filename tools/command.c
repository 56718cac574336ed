/* Reading a subcommand's options, printing its help, and running it. */
#include "command.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 23
};

static const option help_option = {"--help", "-h", NULL, "print this help", NULL};

void print_stats(gpuarr_context *ctx)
{
    fflush(stdout);
    const char *name = NULL;
    for (int i = 0; (name = gpuarr_counter_name(i)); i++)
        fprintf(stderr, "%s %" PRId64 "\n", name, gpuarr_counter(ctx, name));
}

__attribute__((format(printf, 1, 0))) static void complain(const char *format, va_list args)
{
    fflush(stdout);
    fputs("gpuarr: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

int report_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    return EXIT_FAILURE;
}

int report_failure(void)
{
    return report_error("%s", gpuarr_last_error());
}

int report_usage(const command *about, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    fprintf(stderr, "Try 'gpuarr %s%s--help'.\n", about ? about->name : "", about ? " " : "");
    return EXIT_USAGE;
}

int report_refusal(const invocation *call, const char *subject)
{
    if (gpuarr_last_status() == GPUARR_ERROR_MEMORY)
        return report_failure();
    /* The message begins with the name of a function or a variable that the user has not given. */
    const char *cause = strstr(gpuarr_last_error(), ": ");
    return report_usage(call->command, "%s%s%s", subject ? subject : "", subject ? ": " : "",
                        cause ? cause + 2 : gpuarr_last_error());
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        exit(report_error("the host has no memory for %zu times %zu bytes", count, size));
    return memory;
}

static void print_option(const option *o)
{
    int column = printf("  %2s%s %s %s", o->letter ? o->letter : "", o->letter ? "," : " ", o->name,
                        o->value ? o->value : "");
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    for (const char *line = o->help; *line; column = 0) {
        const int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

int print_help(const command *about)
{
    printf("Usage: gpuarr %s [OPTION]...%s%s\n\n%s\n\nOptions:\n", about->name,
           about->operands ? " " : "", about->operands ? about->operands : "", about->details);
    for (const option *o = about->options; o->name; o++)
        print_option(o);
    print_option(&help_option);
    return EXIT_SUCCESS;
}

/* Whether `argument` is the option, alone or followed by an equals sign. */
static bool is_option(const char *argument, const option *o)
{
    const size_t length = strcspn(argument, "=");
    return (o->letter && strcmp(argument, o->letter) == 0) ||
           (strncmp(argument, o->name, length) == 0 && o->name[length] == '\0');
}

static const option *find_option(const command *about, const char *argument)
{
    for (const option *o = about->options; o->name; o++)
        if (is_option(argument, o))
            return o;
    return is_option(argument, &help_option) ? &help_option : NULL;
}

/* An unset variable in a script must not come to mean a default, such as the user's own cache. */
static bool is_blank_path(const option *o, const char *value)
{
    return (strcmp(o->value, "FILE") == 0 || strcmp(o->value, "FOLDER") == 0) &&
           value[strspn(value, " \t\r\n")] == '\0';
}

/* Reads the option at `*next` and its value, and moves past them. */
static int read_option(invocation *call, const option *o, char ***next)
{
    const char *equals = strchr(*(*next)++, '=');
    if (equals && !o->value)
        return report_usage(call->command, "%s takes no value", o->name);
    const char *value = "";
    if (o->value) {
        const bool is_next = !equals && **next && strncmp(**next, "--", 2) != 0;
        value = equals ? equals + 1 : is_next ? *(*next)++ : NULL;
        if (!value || is_blank_path(o, value))
            return report_usage(call->command, "%s needs its %s", o->name, o->value);
    }
    call->values[o - call->command->options] = value;
    return EXIT_SUCCESS;
}

/* Options and operands come in any order. An expression may begin with a minus sign, so unlike
 * getopt this takes an unknown argument with one dash for an operand. */
static int read_arguments(invocation *call, char **next, bool *wants_help)
{
    for (bool options_ended = false; *next && !*wants_help;) {
        const option *o = options_ended ? NULL : find_option(call->command, *next);
        const bool dashed = !options_ended && strncmp(*next, "--", 2) == 0;
        if (o == &help_option) {
            *wants_help = true;
        } else if (o) {
            if (read_option(call, o, &next) != EXIT_SUCCESS)
                return EXIT_USAGE;
        } else if (dashed && (*next)[2] == '\0') {
            options_ended = true;
            next++;
        } else if (dashed && isalpha((unsigned char)(*next)[2])) {
            return report_usage(call->command, "unknown option '%s'", *next);
        } else if (!call->command->operands) {
            return report_usage(call->command, "unexpected argument '%s'", *next);
        } else {
            call->operands[call->count++] = *next++;
        }
    }
    return EXIT_SUCCESS;
}

static int configure(const invocation *call)
{
    const option *options = call->command->options;
    for (int i = 0; options[i].name; i++)
        if (options[i].setting && call->values[i] &&
            gpuarr_configure(call->ctx, options[i].setting, call->values[i]) != GPUARR_OK)
            return report_refusal(call, options[i].name);
    return EXIT_SUCCESS;
}

int run_command(const command *chosen, char **arguments)
{
    invocation call = {.command = chosen, .operands = arguments};
    bool wants_help = false;
    int status = read_arguments(&call, arguments, &wants_help);
    if (status != EXIT_SUCCESS || wants_help)
        return wants_help ? print_help(chosen) : status;

    call.ctx = gpuarr_context_new();
    status = call.ctx ? configure(&call) : report_failure();
    if (status == EXIT_SUCCESS) {
        gpuarr_scope *scope = gpuarr_scope_begin();
        status = scope ? chosen->run(&call) : report_failure();
        gpuarr_scope_end(scope, NULL);
    }
    gpuarr_context_free(call.ctx);
    return status;
}
