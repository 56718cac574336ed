/* Sweeps as an SVG picture that needs no other file: time against size, on logarithmic axes that
 * all panels share. The forced policies are lines and `auto` is dots, so a good choice is a dot on
 * the lower line. */
#include "plot.h"

#include <math.h>

#include "utf8.h"

/* In pixels. A panel is a plot and the margins around it. */
enum {
    COLUMNS = 3,
    HEADER = 112,
    EDGE = 16,
    PLOT_WIDTH = 290,
    PLOT_HEIGHT = 230,
    LEFT = 50,
    TOP = 28,
    PANEL_WIDTH = LEFT + PLOT_WIDTH + 22,
    PANEL_HEIGHT = TOP + PLOT_HEIGHT + 52,
    KEY_WIDTH = 84
};

static const char *const colours[POLICIES] = {"#1f6fb4", "#e06c00", "#222"};

/* The powers of ten at the ends of an axis. */
typedef struct axis {
    int low, high;
} axis;

typedef struct plot {
    FILE *out;
    axis size, time;
} plot;

static void widen(axis *a, double value)
{
    a->low = (int)fmin(a->low, floor(log10(value)));
    a->high = (int)fmax(a->high, ceil(log10(value)));
}

static void fit_curve(plot *p, const curve *c)
{
    for (const point *at = c->points; at < c->points + c->count; at++) {
        widen(&p->size, (double)at->size);
        for (int policy = 0; policy < POLICIES; policy++)
            if (at->timings[policy].seconds > 0)
                widen(&p->time, at->timings[policy].seconds);
    }
}

static double x_of(const plot *p, double size)
{
    return PLOT_WIDTH * (log10(size) - p->size.low) / (p->size.high - p->size.low);
}

static double y_of(const plot *p, double seconds)
{
    return PLOT_HEIGHT * (p->time.high - log10(seconds)) / (p->time.high - p->time.low);
}

/* What XML cannot hold becomes U+FFFD. */
static void put_text(FILE *out, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int length = utf8_length(c);
        const bool is_noncharacter = length == 3 && c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe;
        if (length == 0 || *c < ' ' || is_noncharacter)
            fputs("&#xfffd;", out);
        else if (*c == '<' || *c == '>' || *c == '&')
            fprintf(out, "&#%d;", *c);
        else
            fwrite(c, 1, (size_t)length, out);
        c += length ? length : 1;
    }
}

static void draw_axes(const plot *p)
{
    static const char *const units[] = {"ns", "&#181;s", "ms", "s"};
    for (int power = p->size.low; power <= p->size.high; power++) {
        const double x = x_of(p, pow(10, power));
        fprintf(p->out, "<path d='M%.1f 0V%d' stroke='#e4e4e4'/>\n", x, PLOT_HEIGHT);
        fprintf(p->out,
                "<text x='%.1f' y='%d' fill='#555'>10<tspan dy='-5' font-size='9'>%d</tspan>"
                "</text>\n",
                x - 9, PLOT_HEIGHT + 18, power);
    }
    for (int power = p->time.low; power <= p->time.high; power++) {
        const double y = y_of(p, pow(10, power));
        const int unit = power >= 0 ? 3 : power >= -9 ? (power + 9) / 3 : 0;
        fprintf(p->out, "<path d='M0 %.1fH%d' stroke='#e4e4e4'/>\n", y, PLOT_WIDTH);
        fprintf(p->out, "<text x='-6' y='%.1f' text-anchor='end' fill='#555'>%g %s</text>\n", y + 4,
                pow(10, power + 9 - 3 * unit), units[unit]);
    }
    fprintf(p->out, "<rect width='%d' height='%d' fill='none' stroke='#999'/>\n", PLOT_WIDTH,
            PLOT_HEIGHT);
    fprintf(p->out, "<text x='%d' y='%d' text-anchor='middle' fill='#555'>elements</text>\n",
            PLOT_WIDTH / 2, PLOT_HEIGHT + 35);
}

/* The points follow, and then end_line. */
static void begin_line(FILE *out, int policy, int start)
{
    fprintf(out, "<polyline fill='none' stroke='%s' stroke-width='1.8'%s points='", colours[policy],
            start == ON_DEVICE ? " stroke-dasharray='5 3'" : "");
}

static void end_line(FILE *out)
{
    fputs("'/>\n", out);
}

static void draw_dot(FILE *out, int start, double x, double y)
{
    fprintf(out, "<circle cx='%.1f' cy='%.1f' r='%s' fill='%s' stroke='%s'/>\n", x, y,
            start == ON_HOST ? "1.8" : "3.6", start == ON_HOST ? colours[ON_EITHER] : "none",
            colours[ON_EITHER]);
}

static void draw_policy(const plot *p, const curve *c, int policy, int start)
{
    if (c->count == 0 || c->points[0].timings[policy].seconds == 0)
        return;
    if (policy != ON_EITHER)
        begin_line(p->out, policy, start);
    for (int i = 0; i < c->count && c->points[i].timings[policy].seconds > 0; i++) {
        const double x = x_of(p, (double)c->points[i].size);
        const double y = y_of(p, c->points[i].timings[policy].seconds);
        if (policy == ON_EITHER)
            draw_dot(p->out, start, x, y);
        else
            fprintf(p->out, "%s%.1f,%.1f", i ? " " : "", x, y);
    }
    if (policy != ON_EITHER)
        end_line(p->out);
}

static void note_crossover(FILE *out, const curve *c, int start)
{
    const int64_t size = find_crossover(c);
    fprintf(out, "<text x='8' y='%d' font-size='10' fill='#555'>data on the %s: ", 16 + 14 * start,
            policy_names[start]);
    if (size == 0) {
        fputs("no crossover</text>\n", out);
        return;
    }
    const double power = floor(log10((double)size / 0.995)); /* 9.96 is to round to 1.0, not 10.0 */
    fprintf(out, "device from %.1f&#215;10<tspan dy='-4' font-size='8'>%.0f</tspan></text>\n",
            (double)size / pow(10, power), power);
}

static void draw_panel(const plot *p, const sweep *s, int index)
{
    fprintf(p->out, "<g transform='translate(%d %d)'>\n",
            EDGE + LEFT + index % COLUMNS * PANEL_WIDTH,
            HEADER + TOP + index / COLUMNS * PANEL_HEIGHT);
    fprintf(p->out, "<text y='-8' font-size='13' font-weight='bold'>%s</text>\n", s->work->name);
    fprintf(p->out, "<text x='%d' y='-8' text-anchor='end' fill='#555'>", PLOT_WIDTH);
    put_text(p->out, s->work->text);
    fputs("</text>\n", p->out);
    draw_axes(p);
    for (int policy = 0; policy < POLICIES; policy++)
        for (int start = 0; start < SIDES; start++)
            draw_policy(p, &s->from[start], policy, start);
    for (int start = 0; start < SIDES && s->from[ON_DEVICE].count > 0; start++)
        note_crossover(p->out, &s->from[start], start);
    fputs("</g>\n", p->out);
}

static void draw_key(FILE *out, int start, bool has_device)
{
    const int y = 84 + 18 * start;
    fprintf(out, "<text x='%d' y='%d'>Data starts on the %s:</text>\n", EDGE, y + 4,
            policy_names[start]);
    for (int policy = 0, x = EDGE + 165; policy < POLICIES; policy++) {
        if (policy == ON_DEVICE && !has_device)
            continue;
        if (policy == ON_EITHER) {
            draw_dot(out, start, x + 18, y);
        } else {
            begin_line(out, policy, start);
            fprintf(out, "%d,%d %d,%d", x, y, x + 22, y);
            end_line(out);
        }
        fprintf(out, "<text x='%d' y='%d'>%s</text>\n", x + 28, y + 4, policy_names[policy]);
        x += KEY_WIDTH;
    }
}

static void draw_header(FILE *out, const testbed *bed)
{
    fprintf(out,
            "<text x='%d' y='26' font-size='16' font-weight='bold'>"
            "The time of one float32 call, by policy</text>\n",
            EDGE);
    fprintf(out, "<text x='%d' y='46'>Host: ", EDGE);
    put_text(out, gpuarr_device_name(gpuarr_host_device(bed->ctx)));
    fprintf(out, ", threads: %d</text>\n", gpuarr_get_threads(bed->ctx));
    fprintf(out, "<text x='%d' y='62'>Device: ", EDGE);
    put_text(out, bed->device ? gpuarr_device_name(bed->device) : "none");
    if (bed->device) {
        fputs(", driver: ", out);
        put_text(out, gpuarr_device_driver(bed->device));
    }
    fputs("</text>\n", out);
    for (int start = 0; start < (bed->device ? SIDES : 1); start++)
        draw_key(out, start, bed->device != NULL);
}

void plot_sweeps(FILE *out, const testbed *bed, const sweep *sweeps, int count)
{
    plot p = {.out = out, .size = {1, 2}, .time = {-6, -5}};
    for (int i = 0; i < count; i++)
        for (int start = 0; start < SIDES; start++)
            fit_curve(&p, &sweeps[i].from[start]);
    p.size.low = 1; /* a 3 by 3 matrix is not worth another power of ten */

    /* The header needs the width of two panels. */
    const int width = 2 * EDGE + (count < COLUMNS ? 2 : COLUMNS) * PANEL_WIDTH;
    const int height = HEADER + (count + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
            "font-family='sans-serif' font-size='11' fill='#222'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            width, height, width, height);
    draw_header(out, bed);
    for (int i = 0; i < count; i++)
        draw_panel(&p, &sweeps[i], i);
    fputs("</svg>\n", out);
}
