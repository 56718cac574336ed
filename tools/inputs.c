/* Telling NAME=FILE from an expression, and loading each kind of FILE. */
#include "inputs.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const char standard_input[] = "/dev/stdin";

char *skip_name(char *text)
{
    char *end = text;
    while (isalpha((unsigned char)*end) || *end == '_' ||
           (end > text && isdigit((unsigned char)*end)))
        end++;
    return end;
}

bool has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

inputs new_inputs(int most)
{
    const size_t room = (size_t)most;
    return (inputs){.names = allocate(room, sizeof(char *)),
                    .paths = allocate(room, sizeof(char *)),
                    .array_names = allocate(room, sizeof(char *)),
                    .matrix_names = allocate(room, sizeof(char *)),
                    .arrays = allocate(room, sizeof(gpuarr *)),
                    .matrices = allocate(room, sizeof(gpuarr_sparse *))};
}

void free_inputs(inputs *given)
{
    for (int i = 0; i < given->matrix_count; i++)
        gpuarr_sparse_free(given->matrices[i]);
    free(given->names);
    free(given->paths);
    free(given->array_names);
    free(given->matrix_names);
    free(given->arrays);
    free(given->matrices);
}

void add_input(inputs *given, const char *name, const char *path)
{
    given->names[given->count] = name;
    given->paths[given->count++] = strcmp(path, "-") == 0 ? standard_input : path;
}

int take_inputs(invocation *call, inputs *given)
{
    const int total = call->count;
    *given = new_inputs(total);
    call->count = 0;
    for (int i = 0; i < total; i++) {
        char *operand = call->operands[i];
        char *equals = skip_name(operand);
        /* No expression begins as NAME=FILE does. */
        if (equals == operand || equals[0] != '=' || equals[1] == '=') {
            call->operands[call->count++] = operand;
            continue;
        }
        *equals = '\0';
        if (equals[1] == '\0')
            return report_usage(call->command, "'%s=' lacks its file", operand);
        for (int earlier = 0; earlier < given->count; earlier++)
            if (strcmp(given->names[earlier], operand) == 0)
                return report_usage(call->command, "the name '%s' is given twice", operand);
        add_input(given, operand, equals + 1);
    }
    return EXIT_SUCCESS;
}

static ssize_t peek_at_file(const char *path, char *start, size_t room)
{
    const int fd = open(path, O_RDONLY);
    if (fd < 0)
        return -1;
    const ssize_t length = pread(fd, start, room, 0);
    close(fd);
    return length;
}

/* Reading a pipe would use up what it holds, and tee does not. */
static ssize_t peek_at_pipe(int fd, char *start, size_t room)
{
    int copy[2];
    if (pipe(copy) != 0)
        return -1;
    const ssize_t length = tee(fd, copy[1], room, 0) > 0 ? read(copy[0], start, room) : -1;
    close(copy[0]);
    close(copy[1]);
    return length;
}

/* Of pipes, only standard input is looked at: opening and closing another can end its writer. */
static bool begins_with_comment(const char *path)
{
    char start[8] = "";
    ssize_t length = -1;
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
        length = peek_at_file(path, start, sizeof start - 1);
    else if (strcmp(path, standard_input) == 0)
        length = peek_at_pipe(STDIN_FILENO, start, sizeof start - 1);
    /* A byte order mark or blank lines may come first. */
    return length > 0 && start[strspn(start, "\xef\xbb\xbf \t\r\n")] == '%';
}

bool set_input(inputs *given, int index, const gpuarr *array)
{
    if (!array)
        return false;
    given->array_names[given->array_count] = given->names[index];
    given->arrays[given->array_count++] = array;
    return true;
}

bool load_input(gpuarr_context *ctx, inputs *given, int index)
{
    const char *path = given->paths[index];
    if (!has_suffix(path, ".mtx") && !begins_with_comment(path))
        return set_input(given, index, gpuarr_load_npy(ctx, path));

    gpuarr *array = NULL;
    gpuarr_sparse *matrix = NULL;
    gpuarr_load_mtx_as_stored(ctx, path, &matrix, &array);
    if (!matrix)
        return set_input(given, index, array);
    given->matrix_names[given->matrix_count] = given->names[index];
    given->matrices[given->matrix_count++] = matrix;
    return true;
}

bool load_inputs(gpuarr_context *ctx, inputs *given)
{
    for (int i = 0; i < given->count; i++)
        if (!load_input(ctx, given, i))
            return false;
    return true;
}
