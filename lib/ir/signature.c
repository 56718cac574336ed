/* Most kernels spell their parameters out, and reading those here lets a launch be checked with no
 * driver. The others are described by a compiler, in declarations that are then read here too. */
#include "ir/signature.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/list.h"
#include "base/text.h"
#include "ir/lexeme.h"

enum {
    MOST_MACROS = 1024,
    MOST_PARAMETERS = 4096
};

const gpuarr_cl_type gpuarr_cl_types[] = {
    {"char", GPUARR_KIND_SIGNED, 1},  {"uchar", GPUARR_KIND_UNSIGNED, 1},
    {"short", GPUARR_KIND_SIGNED, 2}, {"ushort", GPUARR_KIND_UNSIGNED, 2},
    {"int", GPUARR_KIND_SIGNED, 4},   {"uint", GPUARR_KIND_UNSIGNED, 4},
    {"long", GPUARR_KIND_SIGNED, 8},  {"ulong", GPUARR_KIND_UNSIGNED, 8},
    {"float", GPUARR_KIND_FLOAT, 4},  {"double", GPUARR_KIND_FLOAT, 8},
    {"half", GPUARR_KIND_FLOAT, 2},   {"bool", GPUARR_KIND_BOOL, 1},
    {NULL, GPUARR_KIND_BOOL, 0},
};

typedef struct reader {
    gpuarr_lexeme at;
    bool is_plain;
    int conditions; /* that are open */
    int macro_count;
    uint64_t macros[MOST_MACROS]; /* hashes of their names */
} reader;

/* What the words of one parameter have said so far. */
typedef struct declaration {
    const gpuarr_cl_type *type;
    bool is_const, is_global, is_local, is_unsigned, is_vector, is_void;
    int stars, other_words;
} declaration;

static bool is_keyword(gpuarr_lexeme word, const char *keyword)
{
    if (word.length > 2 && strncmp(word.text, "__", 2) == 0)
        word = (gpuarr_lexeme){word.length - 2, word.text + 2, false};
    return gpuarr_lexeme_is(word, keyword);
}

static const gpuarr_cl_type *find_type(gpuarr_lexeme word, bool *is_vector)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    for (const gpuarr_cl_type *type = gpuarr_cl_types; type->name; type++) {
        const int length = (int)strlen(type->name);
        if (strncmp(word.text, type->name, (size_t)length) != 0)
            continue;
        const gpuarr_lexeme width = {word.length - length, word.text + length, false};
        for (int i = 0; i < GPUARR_COUNT_OF(widths); i++) {
            if (gpuarr_lexeme_is(width, widths[i])) {
                *is_vector = i > 0;
                return type;
            }
        }
    }
    return NULL;
}

bool gpuarr_is_builtin_type(const char *name)
{
    bool is_vector = false;
    const gpuarr_lexeme word = gpuarr_first_lexeme(name);
    return find_type(word, &is_vector) || gpuarr_lexeme_is(word, "void") ||
           gpuarr_lexeme_is(word, "unsigned");
}

static bool begins_structure(gpuarr_lexeme word)
{
    return gpuarr_lexeme_is(word, "struct") || gpuarr_lexeme_is(word, "union");
}

bool gpuarr_is_structure(const char *text, const char *name)
{
    if (begins_structure(gpuarr_first_lexeme(name)))
        return true;
    for (gpuarr_lexeme at = gpuarr_first_lexeme(text); at.length > 0; at = gpuarr_next_lexeme(at)) {
        if (!gpuarr_lexeme_is(at, "typedef") || !begins_structure(gpuarr_next_lexeme(at)))
            continue;
        gpuarr_lexeme last = at;
        for (int depth = 0; at.length > 0 && (depth > 0 || !gpuarr_lexeme_is(at, ";"));
             at = gpuarr_next_lexeme(at)) {
            depth += gpuarr_lexeme_is(at, "{") - gpuarr_lexeme_is(at, "}");
            last = at;
        }
        if (gpuarr_lexeme_is(last, name))
            return true;
    }
    return false;
}

static void note_macro(reader *state, gpuarr_lexeme name)
{
    if (state->macro_count < MOST_MACROS)
        state->macros[state->macro_count++] = gpuarr_hash_bytes(name.text, (size_t)name.length).low;
    else
        state->is_plain = false;
}

/* Moves past a lexeme of a declaration. */
static gpuarr_lexeme take(reader *state)
{
    const gpuarr_lexeme taken = state->at;
    const uint64_t hash = gpuarr_hash_bytes(taken.text, (size_t)taken.length).low;
    for (int i = 0; state->is_plain && i < state->macro_count; i++)
        state->is_plain = state->macros[i] != hash;
    state->at = gpuarr_next_lexeme(taken);
    return taken;
}

static void skip_attributes(reader *state)
{
    while (gpuarr_lexeme_is(state->at, "__attribute__")) {
        int depth = 0;
        do {
            state->at = gpuarr_next_lexeme(state->at);
            depth += gpuarr_lexeme_is(state->at, "(") - gpuarr_lexeme_is(state->at, ")");
        } while (depth > 0 && state->at.length > 0);
        state->at = gpuarr_next_lexeme(state->at);
    }
}

static void add_word(declaration *said, gpuarr_lexeme word)
{
    const gpuarr_cl_type *type = find_type(word, &said->is_vector);
    if (type) {
        /* "long int" is a long. */
        if (!said->type || !gpuarr_lexeme_is(word, "int"))
            said->type = type;
    } else if (gpuarr_lexeme_is(word, "*")) {
        said->stars++;
    } else if (is_keyword(word, "const") || is_keyword(word, "constant")) {
        said->is_const |= said->stars == 0;
        said->is_global |= is_keyword(word, "constant");
    } else if (is_keyword(word, "global")) {
        said->is_global = true;
    } else if (is_keyword(word, "local")) {
        said->is_local = true;
    } else if (gpuarr_lexeme_is(word, "unsigned")) {
        said->is_unsigned = true;
    } else if (gpuarr_lexeme_is(word, "void")) {
        said->is_void = true;
    } else if (!is_keyword(word, "restrict") && !is_keyword(word, "restrict__") &&
               !is_keyword(word, "volatile") && !is_keyword(word, "private") &&
               !gpuarr_lexeme_is(word, "signed")) {
        said->other_words += gpuarr_lexeme_is_word(word) ? 1 : 2;
    }
}

static gpuarr_passing passing_of(const declaration *said)
{
    if (said->is_local)
        return GPUARR_PASS_LOCAL;
    if (said->is_global)
        return said->is_const ? GPUARR_PASS_CONST : GPUARR_PASS_WRITABLE;
    const bool is_half =
        said->type && said->type->kind == GPUARR_KIND_FLOAT && said->type->size < 4;
    return said->type && !said->is_vector && !is_half ? GPUARR_PASS_NUMBER : GPUARR_PASS_OTHER;
}

static bool ends_parameter(gpuarr_lexeme lexeme)
{
    return lexeme.length == 0 || strchr(",)", lexeme.text[0]);
}

static void read_parameter(reader *state, gpuarr_parameter *parameter)
{
    declaration said = {0};
    char *text = parameter->text;
    *text = '\0';
    while (!ends_parameter(state->at)) {
        const gpuarr_lexeme word = take(state);
        const size_t length = strlen(text);
        snprintf(text + length, sizeof parameter->text - length, "%s%.*s",
                 length > 0 && text[length - 1] != '*' ? " " : "", word.length, word.text);
        add_word(&said, word);
    }
    if (said.is_unsigned && !said.type)
        said.type = find_type(gpuarr_first_lexeme("int"), &said.is_vector);
    /* In the table, each unsigned type follows its signed one. */
    if (said.is_unsigned && said.type->kind == GPUARR_KIND_SIGNED)
        said.type++;
    parameter->type = said.type;
    parameter->passing = passing_of(&said);
    state->is_plain &= (said.type || said.is_void) && said.other_words == 1 &&
                       said.stars == (said.is_global || said.is_local);
}

/* From just after the opening parenthesis. */
static int count_parameters(gpuarr_lexeme at)
{
    if (gpuarr_lexeme_is(at, "void") && ends_parameter(gpuarr_next_lexeme(at)))
        return 0;
    int count = !gpuarr_lexeme_is(at, ")");
    for (; at.length > 0 && !gpuarr_lexeme_is(at, ")"); at = gpuarr_next_lexeme(at))
        count += gpuarr_lexeme_is(at, ",");
    return count;
}

/* Leaves `*place` NULL for a declaration that it cannot follow. */
static gpuarr_status read_kernel(reader *state, gpuarr_signature **place)
{
    take(state);
    skip_attributes(state);
    const bool is_void = gpuarr_lexeme_is(take(state), "void");
    skip_attributes(state);
    const gpuarr_lexeme name = take(state);
    if (!is_void || !gpuarr_lexeme_is(take(state), "(") || state->conditions > 0) {
        state->is_plain = false;
        return GPUARR_OK;
    }
    const int count = count_parameters(state->at);
    if (count > MOST_PARAMETERS)
        return GPUARR_FAIL(GPUARR_ERROR_LIMIT, "kernel %.*s has over %d parameters", name.length,
                           name.text, MOST_PARAMETERS);
    const size_t bytes = sizeof **place + (size_t)count * sizeof(gpuarr_parameter);
    gpuarr_signature *signature = *place = gpuarr_calloc(1, bytes + (size_t)name.length + 1);
    if (!signature)
        return gpuarr_failure();
    signature->name = memcpy((char *)signature + bytes, name.text, (size_t)name.length);
    for (; signature->count < count; take(state))
        read_parameter(state, &signature->parameters[signature->count++]);
    state->is_plain &= state->at.length > 0;
    return GPUARR_OK;
}

static void read_directive(reader *state)
{
    const gpuarr_lexeme word = gpuarr_next_lexeme(state->at);
    if (!word.starts_line) {
        state->conditions += (strncmp(word.text, "if", 2) == 0) - gpuarr_lexeme_is(word, "endif");
        if (gpuarr_lexeme_is(word, "define"))
            note_macro(state, gpuarr_next_lexeme(word));
    }
    for (state->at = word; state->at.length > 0 && !state->at.starts_line;
         state->at = gpuarr_next_lexeme(state->at))
        state->is_plain &= !is_keyword(state->at, "kernel");
}

gpuarr_status gpuarr_read_signatures(const char *text, const char *options, gpuarr_signature **list,
                                     bool *is_plain)
{
    reader state = {.at = gpuarr_first_lexeme(text),
                    .is_plain = !strstr(options, "=kernel") && !strstr(options, "__kernel")};
    for (const char *at = options; (at = strstr(at, "-D")); at += 2)
        note_macro(&state, gpuarr_first_lexeme(at + 2 + strspn(at + 2, " \"'")));
    gpuarr_signature **end = list;
    *list = NULL;
    while (state.at.length > 0) {
        if (gpuarr_lexeme_is_directive(state.at))
            read_directive(&state);
        else if (!is_keyword(state.at, "kernel"))
            state.at = gpuarr_next_lexeme(state.at);
        else
            GPUARR_TRY(read_kernel(&state, end));
        end = *end ? &(*end)->next : end;
    }
    /* With no kernel in sight, the compiler knows best what is wrong. */
    *is_plain = state.is_plain && *list;
    return GPUARR_OK;
}

void gpuarr_free_signatures(gpuarr_signature *list)
{
    while (list) {
        gpuarr_signature *next = list->next;
        free(list);
        list = next;
    }
}

const gpuarr_signature *gpuarr_find_signature(const gpuarr_signature *list, const char *source,
                                              const char *name)
{
    for (const gpuarr_signature *signature = list; signature; signature = signature->next)
        if (strcmp(signature->name, name) == 0)
            return signature;
    gpuarr_text names = {0};
    for (const gpuarr_signature *signature = list; signature; signature = signature->next)
        gpuarr_text_printf(&names, "%s%s", signature == list ? ", only " : ", ", signature->name);
    gpuarr_set_error(GPUARR_ERROR_ARGUMENT, "%s has no kernel \"%s\"%s", source, name,
                     names.length > 0 ? names.data : "");
    free(names.data);
    return NULL;
}
