/* Reading and writing the calibration file, which doc/calibration.md describes. One table of fields
 * serves both. */
#include "runtime/records.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"
#include "base/text.h"
#include "runtime/decide.h"

enum {
    FORMAT = 1,
    MOST_BYTES = 1 << 20,
    MOST_FIELDS = 12 + 2 * GPUARR_CLASS_COUNT
};

#define MICROSECOND 1e-6
#define LARGEST_NUMBER 1e12

typedef enum kind {
    TEXT,
    TYPE,
    COUNT,
    NUMBER,
    CURVE,
    THRESHOLD,
    RANGE
} kind;

static const char *const expectations[] = {
    [TEXT] = "a shorter text",
    [TYPE] = "gpu, cpu or accelerator",
    [COUNT] = "a whole number",
    [NUMBER] = "a positive number",
    [CURVE] = "1 to 21 positive times, with spaces between",
    [THRESHOLD] = "two sizes, the smaller first, such as 1e5 never",
    [RANGE] = "two sizes, the smaller first, or unknown",
};

static const gpuarr_choice types[] = {{"gpu", GPUARR_DEVICE_GPU},
                                      {"cpu", GPUARR_DEVICE_CPU},
                                      {"accelerator", GPUARR_DEVICE_ACCELERATOR},
                                      {NULL, 0}};

typedef struct field {
    char key[32];
    kind kind;
    void *value;
    bool is_optional;
} field;

typedef struct fields {
    int count;
    field items[MOST_FIELDS];
} fields;

static void add(fields *list, const char *key, const char *suffix, kind of_kind, void *value)
{
    field *next = &list->items[list->count++];
    *next = (field){.kind = of_kind, .value = value, .is_optional = of_kind == THRESHOLD};
    snprintf(next->key, sizeof next->key, "%s%s", key, suffix);
}

static fields fields_of(gpuarr_record *record, bool is_host)
{
    gpuarr_model *model = &record->model;
    fields list = {0};
    add(&list, "name", "", TEXT, record->name);
    add(&list, "platform", "", TEXT, record->platform);
    add(&list, "driver", "", TEXT, record->driver);
    add(&list, is_host ? "threads" : "compute_units", "", COUNT, &record->units);
    add(&list, "float64_slowdown", "", NUMBER, &model->float64);
    if (!is_host) {
        add(&list, "type", "", TYPE, &model->type);
        add(&list, "start_seconds", "", NUMBER, &model->start);
        add(&list, "compile_seconds", "", NUMBER, &model->compile);
        add(&list, "clblast_sizes", "", RANGE, &model->clblast);
        for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++)
            add(&list, gpuarr_class_names[i].name, "_thresholds", THRESHOLD, &model->thresholds[i]);
        add(&list, "upload", "_us", CURVE, &model->upload);
        add(&list, "download", "_us", CURVE, &model->download);
    }
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++) {
        add(&list, gpuarr_class_names[i].name, "_us", CURVE, &model->classes[i]);
        list.items[list.count - 1].is_optional = true;
    }
    return list;
}

/* Writing */

static void put_sizes(gpuarr_text *text, int64_t first, int64_t second)
{
    for (int i = 0; i < 2; i++, first = second) {
        if (first == GPUARR_NEVER)
            gpuarr_text_put(text, " never");
        else
            gpuarr_text_printf(text, " %" PRId64, first);
    }
}

static void put_field(gpuarr_text *text, const field *f)
{
    const gpuarr_curve *curve = f->value;
    const gpuarr_threshold *threshold = f->value;
    const gpuarr_range *range = f->value;
    gpuarr_text_printf(text, "%s =", f->key);
    switch (f->kind) {
    case TEXT:
        gpuarr_text_printf(text, " %.*s", (int)strcspn(f->value, "\r\n"), (const char *)f->value);
        break;
    case TYPE:
        gpuarr_text_printf(text, " %s",
                           gpuarr_choice_name(types, *(const gpuarr_device_type *)f->value));
        break;
    case COUNT:
        gpuarr_text_printf(text, " %" PRId64, *(const int64_t *)f->value);
        break;
    case NUMBER:
        gpuarr_text_printf(text, " %s", gpuarr_decimal_of(*(const double *)f->value).text);
        break;
    case CURVE:
        for (int i = 0; i < curve->count; i++)
            gpuarr_text_printf(text, " %s",
                               gpuarr_decimal_of(curve->seconds[i] / MICROSECOND).text);
        break;
    case THRESHOLD:
        put_sizes(text, threshold->lower, threshold->upper);
        break;
    case RANGE:
        if (range->is_known)
            put_sizes(text, range->first, range->end);
        else
            gpuarr_text_put(text, " unknown");
        break;
    }
    gpuarr_text_put(text, "\n");
}

gpuarr_status gpuarr_records_write(const char *folder, const char *path,
                                   const gpuarr_records *records)
{
    if (!gpuarr_make_private_folders(folder))
        return GPUARR_FAIL(GPUARR_ERROR_IO, "cannot make the folder %s: %s", folder,
                           strerror(errno));
    gpuarr_text text = {0};
    gpuarr_text_printf(&text,
                       "# Written by `gpuarr calibrate`. You may edit it, or delete it.\n"
                       "# Times in microseconds are for %d, %d, %d... elements of float32.\n"
                       "format = %d\n",
                       GPUARR_FIRST_POINT, 2 * GPUARR_FIRST_POINT, 4 * GPUARR_FIRST_POINT, FORMAT);
    for (int i = 0; i < records->count; i++) {
        const fields list = fields_of(&records->items[i], i == 0);
        gpuarr_text_put(&text, i == 0 ? "\n[host]\n" : "\n[device]\n");
        for (int k = 0; k < list.count; k++)
            put_field(&text, &list.items[k]);
    }
    gpuarr_text_put(&text, "\n[end]\n");
    const size_t bytes = text.length;
    char *contents = gpuarr_text_finish(&text);
    const gpuarr_status status =
        contents ? gpuarr_file_replace("storing the result", path, &(gpuarr_span){contents, bytes},
                                       1, 0666, true)
                 : gpuarr_failure();
    free(contents);
    return status;
}

/* Reading */

typedef struct reader {
    gpuarr_records *records;
    fields section;
    bool seen[MOST_FIELDS];
    bool has_format, has_ended;
} reader;

/* A comma may follow a word. One inside it may be a decimal comma, and is left to be refused. */
static gpuarr_token next_word(gpuarr_token *rest)
{
    int length = 0;
    while (length < rest->length && rest->text[length] != ' ' && rest->text[length] != '\t')
        length++;
    gpuarr_token word = gpuarr_token_take(rest, length);
    word.length -= word.length > 1 && word.text[word.length - 1] == ',';
    return word;
}

static bool take_number(gpuarr_token *rest, double *value)
{
    const gpuarr_token word = next_word(rest);
    const char *end = NULL;
    return word.length > 0 && gpuarr_parse_double(word.text, &end, value) &&
           end == word.text + word.length && *value >= 1 / LARGEST_NUMBER &&
           *value <= LARGEST_NUMBER;
}

static bool take_curve(gpuarr_token *rest, gpuarr_curve *curve)
{
    double time = 0;
    for (curve->count = 0; rest->length > 0 && curve->count < GPUARR_POINTS;) {
        if (!take_number(rest, &time))
            return false;
        curve->seconds[curve->count++] = (float)(time * MICROSECOND);
    }
    return curve->count > 0;
}

static bool take_size(gpuarr_token *rest, int64_t *size)
{
    const gpuarr_token word = next_word(rest);
    *size = GPUARR_NEVER;
    return gpuarr_token_is(word, "never") || gpuarr_parse_count(word, size);
}

static bool take_sizes(gpuarr_token *rest, int64_t *first, int64_t *second)
{
    return take_size(rest, first) && take_size(rest, second) && *first <= *second;
}

static bool read_value(const field *f, gpuarr_token value)
{
    gpuarr_threshold *threshold = f->value;
    gpuarr_range *range = f->value;
    int type = 0;
    switch (f->kind) {
    case TEXT:
        return snprintf(f->value, GPUARR_NAME_SIZE, "%.*s", value.length, value.text) <
               GPUARR_NAME_SIZE;
    case TYPE:
        if (!gpuarr_find_choice(value, types, &type))
            return false;
        *(gpuarr_device_type *)f->value = (gpuarr_device_type)type;
        return true;
    case COUNT:
        return gpuarr_parse_count(value, f->value);
    case NUMBER:
        return take_number(&value, f->value) && value.length == 0;
    case CURVE:
        return take_curve(&value, f->value) && value.length == 0;
    case THRESHOLD:
        if (!take_sizes(&value, &threshold->lower, &threshold->upper))
            return false;
        threshold->upper = gpuarr_most(threshold->upper, 1);
        return value.length == 0;
    case RANGE:
        range->is_known = !gpuarr_token_is(value, "unknown");
        return !range->is_known ||
               (take_sizes(&value, &range->first, &range->end) && value.length == 0);
    }
    return false;
}

static gpuarr_status read_format(reader *r, gpuarr_token key, gpuarr_token value)
{
    int64_t format = 0;
    if (!gpuarr_token_is(key, "format") || !gpuarr_parse_count(value, &format))
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "expected format = %d, or a heading", FORMAT);
    if (format != FORMAT)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "the format is %" PRId64 ", and gpuarr reads %d",
                           format, FORMAT);
    r->has_format = true;
    return GPUARR_OK;
}

/* In a text, # is part of the name. Elsewhere it begins a comment. */
static gpuarr_status read_field(reader *r, gpuarr_token line)
{
    const gpuarr_token key = gpuarr_token_next(&line, '=');
    gpuarr_token rest = line;
    const gpuarr_token bare = gpuarr_token_next(&rest, '#');
    if (r->records->count == 0)
        return read_format(r, key, gpuarr_token_unquoted(bare));
    for (int i = 0; i < r->section.count; i++) {
        const field *f = &r->section.items[i];
        if (!gpuarr_token_is(key, f->key))
            continue;
        r->seen[i] = true;
        if (read_value(f, gpuarr_token_unquoted(f->kind == TEXT ? line : bare)))
            return GPUARR_OK;
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s: expected %s, not \"%.*s\"", f->key,
                           expectations[f->kind], line.length, line.text);
    }
    return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "there is no field \"%.*s\" here", key.length,
                       key.text);
}

/* A class without times gets the default ones, so a file outlives the addition of a class. */
static void complete_last(gpuarr_records *records)
{
    gpuarr_record *last = &records->items[records->count - 1];
    const gpuarr_model *host = &records->items[0].model;
    gpuarr_model usual;
    if (records->count == 1)
        gpuarr_model_of_host(&usual, (int)gpuarr_least(last->units, INT32_MAX));
    else
        gpuarr_model_of_device(&usual, last->model.type, host);
    for (gpuarr_class i = 0; i < GPUARR_CLASS_COUNT; i++)
        if (last->model.classes[i].count == 0)
            last->model.classes[i] = usual.classes[i];
    if (records->count > 1)
        gpuarr_complete_thresholds(&last->model, host);
}

static gpuarr_status end_section(reader *r)
{
    for (int i = 0; i < r->section.count; i++)
        if (!r->seen[i] && !r->section.items[i].is_optional)
            return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "the section before lacks %s",
                               r->section.items[i].key);
    if (r->records->count > 0)
        complete_last(r->records);
    r->section.count = 0;
    memset(r->seen, 0, sizeof r->seen);
    return GPUARR_OK;
}

static gpuarr_status read_heading(reader *r, gpuarr_token line)
{
    gpuarr_token_take(&line, 0);
    const gpuarr_token name = gpuarr_token_next(&line, ']');
    const bool is_host = r->records->count == 0;
    if (!r->has_format)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "expected format = %d first", FORMAT);
    GPUARR_TRY(end_section(r));
    r->has_ended = !is_host && gpuarr_token_is(name, "end");
    if (r->has_ended)
        return GPUARR_OK;
    if (!gpuarr_token_is(name, is_host ? "host" : "device"))
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "expected %s",
                           is_host ? "[host]" : "[device] or [end]");
    if (r->records->count == GPUARR_MOST_PLACES)
        return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "there are more than %d devices",
                           GPUARR_MOST_PLACES - 1);

    gpuarr_record *record = &r->records->items[r->records->count++];
    record->model.is_measured = true;
    r->section = fields_of(record, is_host);
    return GPUARR_OK;
}

static gpuarr_status parse(const char *path, const char *text, gpuarr_records *records)
{
    reader r = {.records = records};
    for (int number = 1; *text; number++) {
        const int length = (int)strcspn(text, "\r\n");
        const gpuarr_token line = gpuarr_token_take(&(gpuarr_token){length, text}, length);
        text += length;
        text += strncmp(text, "\r\n", 2) == 0 ? 2 : *text != '\0';
        if (line.length > 0 && *line.text != '#' && *line.text != ';' &&
            (*line.text == '[' ? read_heading : read_field)(&r, line) != GPUARR_OK)
            return GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s, line %d: %s", path, number,
                               gpuarr_last_error());
    }
    return r.has_ended ? GPUARR_OK
                       : GPUARR_FAIL(GPUARR_ERROR_FORMAT, "%s is cut short: it has no [end]", path);
}

/* Text that was copied from a web page has no-break spaces. */
static const char *with_plain_spaces(char *text)
{
    for (char *at = text; (at = strstr(at, "\xc2\xa0"));)
        at[0] = at[1] = ' ';
    return text;
}

/* Windows's editors begin a file with a byte-order mark, and its shell saves UTF-16. Names are in
 * ASCII, and any other character is replaced. */
static const char *decode(char *text, int64_t bytes)
{
    const bool is_big = strncmp(text, "\xfe\xff", 2) == 0;
    if (!is_big && strncmp(text, "\xff\xfe", 2) != 0)
        return with_plain_spaces(text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
    char *out = text;
    for (int64_t at = 2; at + 1 < bytes; at += 2) {
        const char low = text[at + is_big];
        *out++ = (char)(text[at + !is_big] ? '?' : low == '\xa0' ? ' ' : low);
    }
    *out = '\0';
    return text;
}

static gpuarr_status read_open(const char *path, int fd, char *text, gpuarr_records *records)
{
    const int64_t bytes = gpuarr_file_read(fd, text, MOST_BYTES + 1);
    if (bytes < 0)
        return GPUARR_FAIL(GPUARR_ERROR_IO, "cannot read %s: %s", path, strerror(errno));
    if (bytes > MOST_BYTES)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "%s has more than %d bytes", path, MOST_BYTES);
    text[bytes] = '\0';
    return parse(path, decode(text, bytes), records);
}

gpuarr_status gpuarr_records_read(const char *path, gpuarr_records *records)
{
    *records = (gpuarr_records){0};
    const int fd = gpuarr_file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR
                   ? GPUARR_OK
                   : GPUARR_FAIL(GPUARR_ERROR_IO, "cannot open %s: %s", path, strerror(errno));
    char *text = gpuarr_malloc(MOST_BYTES + 1);
    records->items = text ? gpuarr_calloc(GPUARR_MOST_PLACES, sizeof *records->items) : NULL;
    const gpuarr_status status =
        records->items ? read_open(path, fd, text, records) : gpuarr_failure();
    close(fd);
    free(text);
    if (status != GPUARR_OK) {
        free(records->items);
        *records = (gpuarr_records){0};
    }
    return status;
}
