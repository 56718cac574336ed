/* What a subcommand is, and what they all share: options, the context, and reporting errors. */
#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include <gpuarr.h>
#include <stdlib.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum {
    EXIT_USAGE = 2,
    MOST_OPTIONS = 16
};

/* A list of these ends with a NULL name. */
typedef struct option {
    const char *name;    /* such as "--output" */
    const char *letter;  /* such as "-o", or NULL */
    const char *value;   /* what help calls its value; NULL if it takes none */
    const char *help;    /* lines of up to 56 characters */
    const char *setting; /* the library's setting that it changes, or NULL */
} option;

/* The fields of options that several subcommands take. */
#define POLICY_OPTION           \
    "--policy", NULL, "POLICY", \
        "where work runs: auto (the default), host, device,\nresident, cost or adaptive", "policy"
#define DEVICE_OPTION                                              \
    "--device", NULL, "LIST",                                      \
        "the devices to use, preferred one first: indices, gpu,\n" \
        "cpu or parts of names, with commas between; or none",     \
        "device"
#define STATS_OPTION \
    "--stats", NULL, NULL, "write each counter to standard error, as 'name value'", NULL

typedef struct command command;

typedef struct invocation {
    const command *command;
    gpuarr_context *ctx;              /* with the options' settings */
    const char *values[MOST_OPTIONS]; /* by option: NULL if it is absent, "" if it takes no value */
    int count;
    char **operands;
} invocation;

struct command {
    const char *name;
    const char *operands; /* for the usage line; NULL if it takes none */
    const char *summary;  /* a few words */
    const char *details;  /* the text before the options in its help */
    const option *options;
    int (*run)(const invocation *call); /* returns the exit status */
};

extern const command bench_command;
extern const command cache_command;
extern const command calibrate_command;
extern const command devices_command;
extern const command eval_command;
extern const command optimize_command;

/* Reads the arguments after a subcommand's name, which end with NULL, and runs it inside a scope.
 * Returns the exit status. */
int run_command(const command *chosen, char **arguments);

/* What --help asks for. Returns EXIT_SUCCESS. */
int print_help(const command *about);

/* What --stats asks for. */
void print_stats(gpuarr_context *ctx);

/* Print a message, or the library's last error, and return EXIT_FAILURE. */
int report_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int report_failure(void);

/* Prints a message and how to get help, and returns EXIT_USAGE. `about` may be NULL. */
int report_usage(const command *about, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reports as wrong usage what the library has just refused. `subject`, such as an option, may be
 * NULL. */
int report_refusal(const invocation *call, const char *subject);

/* Zeroed memory. Ends the program if there is none. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
