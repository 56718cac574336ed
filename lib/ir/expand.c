/* Conditions are the compiler's to decide, so every #include is replaced, and one that cannot be
 * followed becomes an #error. Files are named as the user wrote them, without their folder, so the
 * text is the same from wherever it is loaded. */
#include "ir/expand.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/list.h"
#include "ir/lexeme.h"

enum {
    MOST_BYTES = 1 << 24,
    MOST_OPTION_BYTES = 1 << 16,
    MOST_INCLUDES = 10000,
    DEEPEST = 64
};

/* A file that is being copied. */
typedef struct frame {
    char *path, *name, *text;
    struct stat file;
    const char *copied; /* up to here, */
    int line;           /* which is on this line */
    gpuarr_lexeme last; /* that has been looked at */
    bool has_included, is_once;
} frame;

typedef struct expander {
    gpuarr_text out;
    gpuarr_text folders; /* of the options, each with a NUL after it */
    frame stack[DEEPEST];
    int depth, includes;
} expander;

/* Drops a byte order mark, and makes each line end in a line feed alone. */
static void tidy(char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *from = text;
    while (strncmp(from, byte_order_mark, strlen(byte_order_mark)) == 0)
        from += strlen(byte_order_mark);
    for (; *from; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    }
    *text = '\0';
}

/* As a string literal, which no name can break out of. */
static void write_name(gpuarr_text *text, const char *name)
{
    gpuarr_text_put(text, "\"");
    for (; *name; name++) {
        if (strchr("\"\\?", *name))
            gpuarr_text_put(text, "\\");
        gpuarr_text_append(text, (unsigned char)*name < ' ' ? " " : name, 1);
    }
    gpuarr_text_put(text, "\"");
}

/* Makes the compiler call the next line `line` of `name`. */
static void write_line_mark(gpuarr_text *text, const char *name, int line)
{
    gpuarr_text_printf(text, "#line %d ", line);
    write_name(text, name);
    gpuarr_text_put(text, "\n");
}

/* Where the option at `text` ends: at a space outside quotes. NULL if a quote is left open. */
static const char *end_of_option(const char *text)
{
    for (; *text && !strchr(" \t\r\n", *text); text++)
        if ((*text == '"' || *text == '\'') && !(text = strchr(text + 1, *text)))
            return NULL;
    return text;
}

static void add_folder(gpuarr_text *folders, const char *text, const char *end)
{
    for (char quote = '\0'; text < end; text++) {
        if (quote ? *text == quote : *text == '"' || *text == '\'')
            quote = (char)(quote ? '\0' : *text);
        else
            gpuarr_text_append(folders, text, 1);
    }
    gpuarr_text_append(folders, "/", sizeof "/");
}

/* Drivers disagree on folders with spaces in them, and need none of ours. */
static gpuarr_status split_options(const char *options, gpuarr_text *folders, gpuarr_text *others)
{
    if (strnlen(options, MOST_OPTION_BYTES + 1) > MOST_OPTION_BYTES)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "the options are longer than 64 KiB");
    bool wants_folder = false;
    for (const char *at = options, *end = NULL; *(at += strspn(at, " \t\r\n")); at = end) {
        if (!(end = end_of_option(at)))
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "a quote is not closed in option %s", at);
        if (wants_folder || strncmp(at, "-I", 2) == 0) {
            at += wants_folder ? 0 : 2;
            wants_folder = at == end;
            if (!wants_folder)
                add_folder(folders, at, end);
        } else if (strncmp(at, "-i", 2) == 0) {
            return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT,
                               "the cache cannot follow option %.*s: use -I and #include",
                               (int)(end - at), at);
        } else {
            gpuarr_text_printf(others, "%s%.*s", others->length ? " " : "", (int)(end - at), at);
        }
    }
    if (wants_folder)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "option -I has no folder after it");
    return GPUARR_OK;
}

static char *read_text(int fd, const char *path)
{
    gpuarr_text text = {0};
    char block[8192];
    int64_t got = 0;
    bool has_nul = false;
    while (text.length <= MOST_BYTES && !text.failed && !has_nul &&
           (got = gpuarr_file_read(fd, block, sizeof block)) > 0) {
        has_nul = memchr(block, '\0', (size_t)got) != NULL;
        gpuarr_text_append(&text, block, (size_t)got);
    }
    if (got < 0)
        gpuarr_set_error(GPUARR_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    else if (has_nul)
        gpuarr_set_error(GPUARR_ERROR_FORMAT,
                         "%s has NUL bytes, so it is binary or UTF-16: save it as UTF-8", path);
    else
        return gpuarr_text_finish(&text);
    free(text.data);
    return NULL;
}

static bool is_pragma_once(gpuarr_lexeme hash)
{
    const gpuarr_lexeme word = gpuarr_next_lexeme(hash);
    return gpuarr_lexeme_is(word, "pragma") && gpuarr_lexeme_is(gpuarr_next_lexeme(word), "once");
}

/* #pragma once needs a real file, so a guard takes its place. */
static void write_guard(gpuarr_text *text, const char *directive, const frame *file)
{
    gpuarr_text_printf(text, "#%s GPUARR_ONCE_%016" PRIx64 "\n", directive,
                       gpuarr_hash_bytes(file->text, strlen(file->text)).low);
}

/* Starts on a file, and takes over its text, which may be NULL after a failure. */
static gpuarr_status push(expander *state, const char *path, const char *name, char *text)
{
    frame *file = &state->stack[state->depth++];
    *file = (frame){.text = text, .copied = text, .line = 1};
    if (!text || !(file->path = gpuarr_strdup(path)) || !(file->name = gpuarr_strdup(name)))
        return gpuarr_failure();
    if (strlen(text) > MOST_BYTES)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s is longer than 16 MiB", name);
    tidy(text);
    for (gpuarr_lexeme at = gpuarr_first_lexeme(text); state->depth > 1 && at.length > 0;
         at = gpuarr_next_lexeme(at))
        file->is_once |= gpuarr_lexeme_is_directive(at) && is_pragma_once(at);
    if (file->is_once)
        write_guard(&state->out, "ifndef", file);
    write_line_mark(&state->out, name, 1);
    return GPUARR_OK;
}

static gpuarr_status push_file(expander *state, const char *path, const char *name)
{
    const int fd = gpuarr_file_open(path, O_RDONLY);
    if (fd < 0)
        return GPUARR_FAIL(GPUARR_ERROR_IO, "cannot open %s: %s", path, strerror(errno));
    const gpuarr_status status = push(state, path, name, read_text(fd, path));
    fstat(fd, &state->stack[state->depth - 1].file);
    close(fd);
    return status;
}

static void pop(expander *state)
{
    frame *file = &state->stack[--state->depth];
    free(file->path);
    free(file->name);
    free(file->text);
}

/* Moves on to `end`, and copies what lies between unless `out` is NULL. */
static void advance(frame *file, const char *end, gpuarr_text *out)
{
    if (out)
        gpuarr_text_append(out, file->copied, (size_t)(end - file->copied));
    for (; file->copied < end; file->copied++)
        file->line += *file->copied == '\n';
}

/* Says where the text that follows is from. */
static void resume(expander *state, const frame *file)
{
    gpuarr_text_put(&state->out, "\n");
    write_line_mark(&state->out, file->name, file->line);
}

static bool is_in_folder(char path[PATH_MAX], struct stat *file, const char *folder, int length,
                         const char *name)
{
    return snprintf(path, PATH_MAX, "%.*s%s", *name == '/' ? 0 : length, folder, name) < PATH_MAX &&
           stat(path, file) == 0 && S_ISREG(file->st_mode);
}

static bool find(const expander *state, const char *name, char path[PATH_MAX], struct stat *file)
{
    const char *beside = state->stack[state->depth - 1].path;
    const char *slash = strrchr(beside, '/');
    bool found = is_in_folder(path, file, beside, slash ? (int)(slash + 1 - beside) : 0, name);
    for (size_t at = 0; !found && at < state->folders.length;) {
        const char *folder = state->folders.data + at;
        found = is_in_folder(path, file, folder, (int)strlen(folder), name);
        at += strlen(folder) + 1;
    }
    return found;
}

/* The name between the quotes or brackets at `text`. False if there are none. */
static bool read_name(const char *text, char name[PATH_MAX])
{
    if (*text != '"' && *text != '<')
        return false;
    const size_t length = strcspn(text + 1, *text == '"' ? "\"\n" : ">\n");
    if (length >= PATH_MAX || text[1 + length] != (*text == '"' ? '"' : '>'))
        return false;
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(text[1 + i] == '\\' ? '/' : text[1 + i]);
    name[length] = '\0';
    return true;
}

static gpuarr_status include(expander *state, frame *from, gpuarr_lexeme operand)
{
    char name[PATH_MAX];
    char path[PATH_MAX];
    struct stat file;
    bool is_skipped = true;
    if (operand.starts_line || !read_name(operand.text, name)) {
        gpuarr_text_put(&state->out, "#error the cache can follow only #include \"FILE\"");
    } else if (!find(state, name, path, &file)) {
        gpuarr_text_put(&state->out, "#error cannot find the included file ");
        write_name(&state->out, name);
    } else {
        /* Headers that include one another have guards, which would leave nothing. */
        is_skipped = false;
        for (const frame *open = state->stack; open <= from; open++)
            is_skipped |= open->file.st_ino == file.st_ino && open->file.st_dev == file.st_dev;
    }
    if (is_skipped) {
        resume(state, from);
        return GPUARR_OK;
    }
    if (state->depth == DEEPEST || ++state->includes > MOST_INCLUDES)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT,
                           "%s:%d: files are included over %d deep, or over %d times", from->name,
                           from->line, DEEPEST, MOST_INCLUDES);
    return push_file(state, path, name);
}

static gpuarr_status follow_directive(expander *state, frame *file, gpuarr_lexeme hash)
{
    const gpuarr_lexeme word = gpuarr_next_lexeme(hash);
    file->last = gpuarr_last_of_line(hash);
    const char *end = file->last.text + file->last.length;
    if (word.starts_line)
        return GPUARR_OK;
    if (gpuarr_lexeme_is(word, "include")) {
        advance(file, hash.text, &state->out);
        advance(file, end, NULL);
        file->has_included = true;
        return include(state, file, gpuarr_next_lexeme(word));
    }
    if (file->is_once && is_pragma_once(hash)) {
        advance(file, hash.text, &state->out);
        advance(file, end, NULL);
        write_guard(&state->out, "define", file);
        resume(state, file);
        file->has_included = true;
    } else if (file->has_included &&
               (gpuarr_lexeme_is(word, "elif") || gpuarr_lexeme_is(word, "else") ||
                gpuarr_lexeme_is(word, "endif"))) {
        /* In a branch that it skips, the compiler counts our lines and ignores our marks. */
        advance(file, end, &state->out);
        resume(state, file);
    }
    return GPUARR_OK;
}

/* Copies the innermost file up to its next directive, or finishes it. */
static gpuarr_status proceed(expander *state)
{
    frame *file = &state->stack[state->depth - 1];
    gpuarr_lexeme at =
        file->last.text ? gpuarr_next_lexeme(file->last) : gpuarr_first_lexeme(file->text);
    while (at.length > 0 && !gpuarr_lexeme_is_directive(at))
        at = gpuarr_next_lexeme(at);
    if (at.length > 0)
        return follow_directive(state, file, at);

    advance(file, at.text, &state->out);
    gpuarr_text_put(&state->out, file->is_once ? "\n\n#endif" : "\n");
    pop(state);
    if (state->depth > 0)
        resume(state, file - 1);
    return GPUARR_OK;
}

/* `status` is that of pushing the first file. */
static gpuarr_status expand(expander *state, gpuarr_status status, const char *options,
                            gpuarr_expansion *result)
{
    gpuarr_text others = {0};
    if (status == GPUARR_OK)
        status = split_options(options, &state->folders, &others);
    state->out.failed |= state->folders.failed;
    while (status == GPUARR_OK && state->depth > 0) {
        status = proceed(state);
        if (status == GPUARR_OK && state->depth > 0 && state->out.length > MOST_BYTES)
            status =
                GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s is longer than 16 MiB, with what it includes",
                            state->stack[0].name);
    }
    while (state->depth > 0)
        pop(state);
    free(state->folders.data);
    *result = (gpuarr_expansion){gpuarr_text_finish(&state->out), gpuarr_text_finish(&others)};
    return status != GPUARR_OK || (result->text && result->options) ? status : gpuarr_failure();
}

gpuarr_status gpuarr_expand_text(gpuarr_expansion *result, const char *name, const char *text,
                                 const char *options)
{
    expander state = {0};
    gpuarr_text copy = {0};
    gpuarr_text_append(&copy, text, strnlen(text, MOST_BYTES + 1));
    return expand(&state, push(&state, "", name, gpuarr_text_finish(&copy)), options, result);
}

gpuarr_status gpuarr_expand_file(gpuarr_expansion *result, const char *path, const char *options)
{
    expander state = {0};
    const char *slash = strrchr(path, '/');
    return expand(&state, push_file(&state, path, slash ? slash + 1 : path), options, result);
}
