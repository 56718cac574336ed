/* The file is a JSON array of events. Each event is written over the closing bracket and brings a
 * new one, so the file is whole at all times, and nothing has to be done at exit. A pipe gets no
 * bracket, which the format allows. */
#include "base/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <gpuarr/observe.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fork.h"
#include "base/parse.h"
#include "base/system.h"
#include "base/text.h"

enum {
    FIRST_TRACK = 1 << 23 /* above any thread's number */
};

static const char closing[] = "\n]\n";

atomic_int gpuarr_trace_serial;

/* Under the process lock. */
static int file = -1;
static bool is_seekable, is_chosen;
static unsigned owner; /* the fork generation that opened it */
static double origin;
static int traces, tracks;

/* Names come from drivers and users, in any encoding. */
static void put_string(gpuarr_text *text, const char *string)
{
    gpuarr_text_put(text, "\"");
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            gpuarr_text_put(text, "\\");
        gpuarr_text_append(text, *string >= ' ' && *string <= '~' ? string : "?", 1);
    }
    gpuarr_text_put(text, "\"");
}

/* %f would follow the locale. */
static void put_microseconds(gpuarr_text *text, const char *field, double seconds)
{
    const int64_t nanoseconds = llround(fmax(seconds, 0) * 1e9);
    gpuarr_text_printf(text, ",\"%s\":%" PRId64 ".%03d", field, nanoseconds / 1000,
                       (int)(nanoseconds % 1000));
}

static void put_name(gpuarr_text *text, const char *kind, int id, const char *name)
{
    gpuarr_text_printf(text,
                       "\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"%s\",\"args\":{\"name\":",
                       (int)getpid(), id, kind);
    put_string(text, name);
    gpuarr_text_put(text, "}}");
}

static void stop(void)
{
    gpuarr_trace_serial = 0;
    if (file >= 0)
        close(file);
    file = -1;
}

/* A trace that cannot be written ends there, and the work goes on. */
static bool append(gpuarr_text *text)
{
    if (is_seekable)
        gpuarr_text_put(text, closing);
    const bool written =
        text->failed || (write(file, text->data, text->length) == (ssize_t)text->length &&
                         (!is_seekable || lseek(file, -(off_t)strlen(closing), SEEK_CUR) >= 0));
    const int cause = errno;
    if (!written)
        stop();
    free(text->data);
    errno = cause;
    return written;
}

void gpuarr_trace_interval(gpuarr_track *track, gpuarr_interval interval)
{
    if (!gpuarr_is_tracing())
        return;
    gpuarr_lock_process();
    if (file >= 0 && owner == gpuarr_fork_generation()) {
        gpuarr_text text = {0};
        if (track && track->serial != traces) {
            *track = (gpuarr_track){track->name, FIRST_TRACK + tracks++, traces};
            gpuarr_text_put(&text, ",");
            put_name(&text, "thread_name", track->id, track->name);
        }
        gpuarr_text_printf(&text, ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"cat\":\"%s\",\"name\":",
                           (int)getpid(), track ? track->id : (int)gettid(), interval.category);
        put_string(&text, interval.name);
        put_microseconds(&text, "ts", interval.start - origin);
        put_microseconds(&text, "dur", interval.end - interval.start);
        if (interval.unit)
            gpuarr_text_printf(&text, ",\"args\":{\"%s\":%" PRId64 "}", interval.unit,
                               interval.amount);
        gpuarr_text_put(&text, "}");
        append(&text);
    }
    gpuarr_unlock_process();
}

/* %p is the process's number, so that each of several has a file of its own. */
static char *expand(gpuarr_token path)
{
    const char *home = gpuarr_system_variable("HOME");
    const bool from_home = home && path.length > 1 && strncmp(path.text, "~/", 2) == 0;
    gpuarr_text text = {0};
    gpuarr_text_put(&text, from_home ? home : "");
    for (int at = from_home; at < path.length; at++) {
        const bool is_mark = at + 1 < path.length && strncmp(path.text + at, "%p", 2) == 0;
        if (is_mark)
            gpuarr_text_printf(&text, "%d", (int)getpid());
        else
            gpuarr_text_append(&text, path.text + at, 1);
        at += is_mark;
    }
    return gpuarr_text_finish(&text);
}

/* False, with errno set, on failure. */
static bool restart(const char *path)
{
    const int opened = *path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (*path && opened < 0)
        return false;
    stop();
    if (!*path)
        return true;
    file = opened;
    is_seekable = lseek(file, 0, SEEK_CUR) == 0;
    owner = gpuarr_fork_generation();
    origin = gpuarr_system_seconds();
    gpuarr_trace_serial = ++traces;
    gpuarr_text text = {0};
    gpuarr_text_put(&text, "[");
    put_name(&text, "process_name", 0, "gpuarr");
    return append(&text);
}

static gpuarr_status choose(const char *operation, gpuarr_token name, bool overrides)
{
    char *path = expand(name);
    if (!path)
        return gpuarr_blame(operation);
    gpuarr_lock_process();
    const bool good = (is_chosen && !overrides) || restart(path);
    const int cause = errno;
    is_chosen |= good;
    gpuarr_unlock_process();
    if (!good)
        gpuarr_set_error(GPUARR_ERROR_IO, "%s: cannot write %s: %s", operation, path,
                         strerror(cause));
    free(path);
    return good ? GPUARR_OK : GPUARR_ERROR_IO;
}

gpuarr_status gpuarr_set_trace(const char *path)
{
    if (!path)
        return GPUARR_FAIL(GPUARR_ERROR_ARGUMENT, "set_trace: the path is NULL");
    return choose("set_trace", gpuarr_token_of(path), true);
}

gpuarr_status gpuarr_trace_read_environment(void)
{
    const gpuarr_token path = gpuarr_token_of(gpuarr_system_variable("GPUARR_TRACE"));
    return path.length > 0 ? choose("GPUARR_TRACE", path, false) : GPUARR_OK;
}
