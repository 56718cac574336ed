/* Telling NAME=FILE from an expression, and one kind of FILE from another. */
#include "inputs.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* The equals sign of NAME=FILE, which no expression looks like; NULL for anything else. */
static char *find_binding(char *operand)
{
    char *end = operand;
    while (isalpha((unsigned char)*end) || *end == '_' ||
           (end > operand && isdigit((unsigned char)*end)))
        end++;
    return end > operand && end[0] == '=' && end[1] != '=' ? end : NULL;
}

static int add_input(const command *about, inputs *found, const char *name, const char *path)
{
    if (*path == '\0')
        return report_usage(about, "'%s=' lacks its file", name);
    for (int i = 0; i < found->count; i++)
        if (strcmp(found->names[i], name) == 0)
            return report_usage(about, "the name '%s' is given twice", name);
    found->names[found->count] = name;
    found->paths[found->count++] = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
    return EXIT_SUCCESS;
}

int take_inputs(invocation *call, inputs *found)
{
    const size_t total = (size_t)call->count;
    *found = (inputs){.names = allocate(total, sizeof(char *)),
                      .paths = allocate(total, sizeof(char *)),
                      .arrays = allocate(total, sizeof(gpuarr *))};
    call->count = 0;
    for (size_t i = 0; i < total; i++) {
        char *operand = call->operands[i];
        char *equals = find_binding(operand);
        if (!equals) {
            call->operands[call->count++] = operand;
            continue;
        }
        *equals = '\0';
        if (add_input(call->command, found, operand, equals + 1) != EXIT_SUCCESS)
            return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}

void free_inputs(inputs *found)
{
    free(found->names);
    free(found->paths);
    free(found->arrays);
}

/* Reading a pipe would use up what it holds. */
static bool begins_with_comment(const char *path)
{
    struct stat file;
    const int fd = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY) : -1;
    if (fd < 0)
        return false;
    char start[8] = "";
    const bool is_read = pread(fd, start, sizeof start - 1, 0) > 0;
    close(fd);
    /* A byte order mark or blank lines may come first. */
    return is_read && start[strspn(start, "\xef\xbb\xbf \t\r\n")] == '%';
}

bool is_matrix_market(const char *path)
{
    const char *dot = strrchr(path, '.');
    return (dot && strcasecmp(dot, ".mtx") == 0) || begins_with_comment(path);
}
