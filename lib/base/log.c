/* The log's level, and where its messages go. */
#include "base/log.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/fork.h"
#include "base/parse.h"
#include "base/system.h"

static const gpuarr_choice levels[] = {
    {"off", GPUARR_LOG_OFF},   {"error", GPUARR_LOG_ERROR}, {"warning", GPUARR_LOG_WARNING},
    {"info", GPUARR_LOG_INFO}, {"debug", GPUARR_LOG_DEBUG}, {NULL, 0},
};

static const gpuarr_choice level_synonyms[] = {
    {"none", GPUARR_LOG_OFF},     {"false", GPUARR_LOG_OFF},
    {"no", GPUARR_LOG_OFF},       {"0", GPUARR_LOG_OFF},
    {"warn", GPUARR_LOG_WARNING}, {"on", GPUARR_LOG_INFO},
    {"true", GPUARR_LOG_INFO},    {"yes", GPUARR_LOG_INFO},
    {"1", GPUARR_LOG_INFO},       {NULL, 0},
};

static atomic_int current_level;
static atomic_bool level_is_chosen;

/* Under the process lock. */
static gpuarr_log_callback sink;
static void *sink_user;

gpuarr_status gpuarr_set_log_level(gpuarr_log_level level)
{
    if ((unsigned)level > GPUARR_LOG_DEBUG)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_log_level: %d is not a level", (int)level);
    level_is_chosen = true;
    current_level = (int)level;
    return GPUARR_OK;
}

gpuarr_log_level gpuarr_get_log_level(void)
{
    return (gpuarr_log_level)atomic_load_explicit(&current_level, memory_order_relaxed);
}

gpuarr_status gpuarr_log_read_environment(void)
{
    const gpuarr_token value = gpuarr_token_of(gpuarr_system_variable("GPUARR_LOG"));
    if (level_is_chosen)
        return GPUARR_OK;
    int level = GPUARR_LOG_OFF;
    if (!gpuarr_find_choice(value, level_synonyms, &level))
        GPUARR_TRY(gpuarr_parse_choice("GPUARR_LOG", value, levels, &level));
    current_level = level;
    return GPUARR_OK;
}

static void set_sink(gpuarr_log_callback callback, void *user)
{
    gpuarr_lock_process();
    sink = callback;
    sink_user = user;
    gpuarr_unlock_process();
}

gpuarr_status gpuarr_set_log_callback(gpuarr_log_callback callback, void *user)
{
    if (!callback)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_log_callback: the callback is NULL");
    set_sink(callback, user);
    return GPUARR_OK;
}

void gpuarr_clear_log_callback(void)
{
    set_sink(NULL, NULL);
}

void gpuarr_write_log(gpuarr_log_level level, const char *format, ...)
{
    if (level > gpuarr_get_log_level())
        return;
    char *message = NULL;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&message, format, args);
    va_end(args);
    if (length < 0)
        return;

    gpuarr_lock_process();
    const gpuarr_log_callback callback = sink;
    void *const user = sink_user;
    gpuarr_unlock_process();
    if (callback)
        callback(level, message, user);
    else
        fprintf(stderr, "gpuarr: %s: %s\n", levels[level].name, message);
    free(message);
}
