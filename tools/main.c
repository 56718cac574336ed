/* The gpuarr command: picks a subcommand. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

static const command *const commands[] = {&eval_command,  &optimize_command,  &devices_command,
                                          &cache_command, &calibrate_command, &bench_command};

static int print_overview(FILE *out, int status)
{
    fputs("Usage: gpuarr COMMAND [OPTION]... [ARGUMENT]...\n"
          "       gpuarr --help | --version\n\n"
          "NumPy-style array maths on a GPU, an OpenCL CPU device or the host.\n\n"
          "Commands:\n",
          out);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'gpuarr COMMAND --help' describes one. The exit status is 0, 1 for a failure,\n"
          "or 2 for wrong usage.\n",
          out);
    return status;
}

/* NULL if there is none of that name, which may be NULL too. */
static const command *find_command(const char *name)
{
    for (int i = 0; name && i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    return NULL;
}

static int dispatch(char **arguments)
{
    const char *first = arguments[0];
    if (!first)
        return print_overview(stderr, EXIT_USAGE);
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
        const command *about = find_command(arguments[1]);
        return about ? print_help(about) : print_overview(stdout, EXIT_SUCCESS);
    }
    if (strcmp(first, "--version") == 0) {
        printf("gpuarr %s\n", gpuarr_version());
        return EXIT_SUCCESS;
    }
    const command *chosen = find_command(first);
    if (chosen)
        return run_command(chosen, arguments + 1);
    if (*first == '-')
        return report_usage(NULL, "expected a command before the option '%s'", first);
    return report_usage(NULL, "unknown command '%s'", first);
}

int main(int argc, char **argv)
{
    const int status = dispatch(argv + (argc > 0));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    return report_error("cannot write to standard output: %s", strerror(errno));
}
