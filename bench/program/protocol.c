/* Requests on standard input, and replies on standard output. */
#include "bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *replies;

void bench_open(void)
{
    replies = fdopen(dup(STDOUT_FILENO), "wb");
    if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        perror("gpuarr-bench: standard output");
        exit(EXIT_FAILURE);
    }
}

int bench_next_request(char **words, int room)
{
    static char *line;
    static size_t capacity;
    if (getline(&line, &capacity, stdin) < 0)
        return 0;
    line[strcspn(line, "\n")] = '\0';

    int count = 0;
    for (char *rest = line; rest; count++) {
        if (count == room)
            bench_fail("a request has more than %d words", room);
        words[count] = strsep(&rest, "\t");
    }
    return count;
}

void *bench_read_bytes(size_t bytes)
{
    void *data = bench_allocate(bytes);
    if (fread(data, 1, bytes, stdin) != bytes)
        bench_fail("the input ends before its %zu bytes", bytes);
    return data;
}

__attribute__((format(printf, 1, 0))) static void put_word(const char *format, va_list arguments)
{
    char word[1024];
    vsnprintf(word, sizeof word, format, arguments);
    for (char *separator; (separator = strpbrk(word, "\t\n"));)
        *separator = ' ';
    fprintf(replies, "%s\t", word);
}

void bench_reply(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_word(format, arguments);
    va_end(arguments);
}

void bench_end_reply(void)
{
    fputs("ok\n", replies);
    fflush(replies);
}

void bench_reply_array(const void *data, gpuarr_dtype dtype, int ndim, const int64_t *shape)
{
    size_t bytes = gpuarr_dtype_size(dtype);
    bench_reply("%s", gpuarr_dtype_name(dtype));
    for (int axis = 0; axis < ndim; axis++) {
        bench_reply("%lld", (long long)shape[axis]);
        bytes *= (size_t)shape[axis];
    }
    bench_end_reply();
    fwrite(data, 1, bytes, replies);
    fflush(replies);
}

void bench_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_word(format, arguments);
    va_end(arguments);
    fputs("error\n", replies);
    fflush(replies);
    _exit(EXIT_FAILURE);
}

void bench_check(bool succeeded)
{
    if (!succeeded)
        bench_fail("%s", gpuarr_last_error());
}

void *bench_allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        bench_fail("no memory for %zu bytes", bytes);
    return memory;
}
