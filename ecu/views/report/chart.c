#include "views/report/chart.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

#include "base/escape.h"

enum {
    TIME_TICKS_MAX = 8,
    LABEL_HEIGHT_PX = 12,
    MARK_WIDTH_PERCENT = 5, /* two digits on a phone */
};

struct scale {
    double bottom;
    double top;
    double step;
    int height_px;
};

struct time_axis time_axis_over(FILE *stream, int64_t from_us, int64_t to_us)
{
    static const int64_t ticks_ms[] = {
        1,    2,     5,     10,    20,    50,     100,    200,    500,    1000,    2000,
        5000, 10000, 15000, 30000, 60000, 120000, 300000, 600000, 900000, 1800000, 3600000,
    };
    struct time_axis axis = {.stream = stream,
                             .from_us = from_us,
                             .length_us = to_us > from_us ? to_us - from_us : US_PER_MS};
    /* A window's labels are longer. */
    int ticks_max = from_us > 0 ? TIME_TICKS_MAX * 2 / 3 : TIME_TICKS_MAX;

    for (size_t i = 0; axis.tick_us * ticks_max < axis.length_us; i++) {
        axis.tick_us = i < G_N_ELEMENTS(ticks_ms) ? ticks_ms[i] * US_PER_MS : axis.tick_us * 2;
    }
    return axis;
}

static double percent_of(const struct time_axis *axis, int64_t time_us)
{
    return 100.0 * (double)(time_us - axis->from_us) / (double)axis->length_us;
}

static int64_t first_tick_us(const struct time_axis *axis)
{
    return (axis->from_us + axis->tick_us - 1) / axis->tick_us * axis->tick_us;
}

void draw_time_axis(const struct time_axis *axis)
{
    const char *unit = "s";
    int64_t unit_us = US_PER_S;

    if (axis->tick_us >= 3600 * US_PER_S) {
        unit = "h";
        unit_us = 3600 * US_PER_S;
    } else if (axis->tick_us >= 60 * US_PER_S) {
        unit = "min";
        unit_us = 60 * US_PER_S;
    }
    fprintf(axis->stream,
            "<svg class=\"axis\" height=\"20\" aria-hidden=\"true\">"
            "<text class=\"name\" x=\"-14\" y=\"14\">Time, %s</text>",
            unit);
    for (int64_t tick_us = first_tick_us(axis); tick_us <= axis->from_us + axis->length_us;
         tick_us += axis->tick_us) {
        fprintf(axis->stream, "<text x=\"%.2f%%\" y=\"14\">%.10g</text>", percent_of(axis, tick_us),
                (double)tick_us / (double)unit_us);
    }
    fputs("</svg>\n", axis->stream);
}

static double width_in_slices(const struct time_axis *axis, const struct trace *trace)
{
    return (double)axis->length_us / (double)trace->slice_us;
}

/* Moves on to the next run of slices that reach 1. Both start at 0; *end is just after the run. */
static bool next_run(const struct trace *trace, size_t *first, size_t *end)
{
    for (*first = *end; *first < trace->count && trace->slices[*first].high != 1; ++*first) {
    }
    for (*end = *first; *end < trace->count && trace->slices[*end].high == 1; ++*end) {
    }
    return *first < *end;
}

static void draw_unknown(const struct time_axis *axis)
{
    double width = width_in_slices(axis, axis->unknown);

    for (size_t first, end = 0; next_run(axis->unknown, &first, &end);) {
        double percent = 100 * (fmin((double)end, width) - (double)first) / width;

        if (end - first > 1) {
            fprintf(axis->stream,
                    "<rect class=\"unknown\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"/>",
                    100 * (double)first / width, percent);
        }
    }
}

static void open_strip(const struct time_axis *axis, struct strip strip, const char *kind)
{
    fprintf(axis->stream, "<svg class=\"%s %s\" height=\"%d\" role=\"img\" aria-label=\"", kind,
            strip.style, strip.height_px);
    print_for_markup(axis->stream, strip.name);
    fputs("\"><rect class=\"ground\" width=\"100%\" height=\"100%\"/>", axis->stream);
    draw_unknown(axis);
    for (int64_t tick_us = first_tick_us(axis); tick_us < axis->from_us + axis->length_us;
         tick_us += axis->tick_us) {
        double x = percent_of(axis, tick_us);

        fprintf(axis->stream, "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>", x, x);
    }
}

struct pen {
    FILE *stream;
    size_t x;
    float y; /* NAN while it is lifted */
};

static void draw_across(struct pen *pen, size_t x)
{
    if (!isnan(pen->y) && x > pen->x) {
        fprintf(pen->stream, "H%zu", x);
    }
    pen->x = x;
}

static void draw_to(struct pen *pen, size_t x, float y)
{
    if (isnan(y) && !isnan(pen->y)) {
        draw_across(pen, x + 1); /* so that a lone value still has a width */
    } else if (isnan(pen->y) && !isnan(y)) {
        fprintf(pen->stream, "M%zu %g", x, y);
        pen->x = x;
    } else if (!isnan(y) && y != pen->y) {
        draw_across(pen, x);
        fprintf(pen->stream, "V%g", y);
    }
    pen->y = y;
}

static void open_path(const struct time_axis *axis, const struct trace *trace, struct scale scale)
{
    fprintf(axis->stream,
            "<svg viewBox=\"0 %g %g %g\" preserveAspectRatio=\"none\">"
            "<path transform=\"scale(1 -1)\" d=\"",
            -scale.top, width_in_slices(axis, trace), scale.top - scale.bottom);
}

/* With a floor, the path starts and ends there, which lets it be filled. */
static void draw_path(const struct time_axis *axis, const struct trace *trace, struct scale scale,
                      float floor)
{
    struct pen pen = {.stream = axis->stream, .y = NAN};

    open_path(axis, trace, scale);
    draw_to(&pen, 0, floor);
    for (size_t x = 0; x < trace->count; x++) {
        struct slice slice = trace->slices[x];
        bool high_first = slice.last == slice.low || pen.y == slice.high;
        float values[] = {high_first ? slice.high : slice.low, high_first ? slice.low : slice.high,
                          slice.last};

        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            /* A filled path may break only on its floor. */
            if (!isnan(floor) && isnan(values[i]) != isnan(pen.y)) {
                draw_to(&pen, x, floor);
            }
            draw_to(&pen, x, values[i]);
        }
    }
    draw_across(&pen, trace->count);
    draw_to(&pen, trace->count, floor);
    fputs("\"/></svg>", axis->stream);
}

static void close_lane(const struct time_axis *axis, struct strip strip)
{
    fprintf(axis->stream, "<text class=\"name\" x=\"-8\" y=\"%d\">", strip.height_px / 2 + 4);
    print_for_markup(axis->stream, strip.name);
    fputs("</text></svg>\n", axis->stream);
}

void draw_lane(const struct time_axis *axis, struct strip strip, int top)
{
    open_strip(axis, strip, "lane");
    draw_path(axis, strip.trace, (struct scale){.bottom = -0.08 * top, .top = 1.2 * top}, 0);
    close_lane(axis, strip);
}

void draw_bars(const struct time_axis *axis, struct strip strip)
{
    open_strip(axis, strip, "lane");
    open_path(axis, strip.trace, (struct scale){.top = 1});
    for (size_t first, end = 0; next_run(strip.trace, &first, &end);) {
        fprintf(axis->stream, "M%zu 0V1H%zuV0", first, end);
    }
    fputs("\"/></svg>", axis->stream);
    close_lane(axis, strip);
}

/* One that would cover an earlier one goes on a line below it. */
void draw_marks(const struct time_axis *axis, const int64_t *times_us, size_t count)
{
    int lines[MARKS_MAX] = {0};
    g_autoptr(GString) marks = g_string_new(NULL);
    int line_count = 0;

    for (size_t i = 0; i < count; i++) {
        double x = percent_of(axis, times_us[i]);

        for (size_t earlier = 0; earlier < i; earlier++) {
            if (fabs(percent_of(axis, times_us[earlier]) - x) < MARK_WIDTH_PERCENT) {
                lines[i] = MAX(lines[i], lines[earlier] + 1);
            }
        }
        line_count = MAX(line_count, lines[i] + 1);
        g_string_append_printf(marks, "<text x=\"%.2f%%\" y=\"%d\">%zu</text>", x,
                               (lines[i] + 1) * LABEL_HEIGHT_PX - 2, i + 1);
    }
    fprintf(axis->stream, "<svg class=\"marks\" height=\"%d\">%s</svg>\n",
            line_count * LABEL_HEIGHT_PX, marks->str);
}

static struct scale scale_for(struct strip strip, const struct band *bands, size_t band_count)
{
    double low = strip.is_percent ? 0 : strip.trace->whole.low;
    double high = strip.is_percent ? 100 : strip.trace->whole.high;

    for (size_t i = 0; i < band_count; i++) {
        low = fmin(low, fmin(bands[i].sets, bands[i].clears));
        high = fmax(high, fmax(bands[i].sets, bands[i].clears));
    }
    if (isnan(low)) {
        low = high = 0;
    }
    double span = fmax(high - low, 10);
    double rough_step = span * 30 / strip.height_px;
    double decade = pow(10, floor(log10(rough_step)));
    double step = decade * (rough_step > 5 * decade ? 10 : rough_step > 2 * decade ? 5 : 2);

    return (struct scale){
        .bottom = low - span * 8 / strip.height_px,
        .top = low + span + span * 16 / strip.height_px,
        .step = step,
        .height_px = strip.height_px,
    };
}

static double y_px(struct scale scale, double value)
{
    return (scale.top - value) / (scale.top - scale.bottom) * scale.height_px;
}

static void draw_level(FILE *stream, const char *style, double y)
{
    fprintf(stream, "<line class=\"%s\" x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>", style, y, y);
}

static void draw_scale(FILE *stream, struct scale scale)
{
    for (long tick = lround(ceil(scale.bottom / scale.step)); (double)tick * scale.step < scale.top;
         tick++) {
        double value = (double)tick * scale.step;

        draw_level(stream, "level", y_px(scale, value));
        fprintf(stream, "<text class=\"tick\" x=\"-8\" y=\"%.1f\">%g</text>",
                y_px(scale, value) + 4, value);
    }
}

static void draw_band(FILE *stream, struct scale scale, struct band band)
{
    double sets_px = y_px(scale, band.sets);
    double clears_px = y_px(scale, band.clears);

    fprintf(stream, "<rect class=\"band\" width=\"100%%\" y=\"%.1f\" height=\"%.1f\"/>",
            fmin(sets_px, clears_px), fabs(sets_px - clears_px));
    draw_level(stream, "sets", sets_px);
    draw_level(stream, "clears", clears_px);
}

struct threshold_label {
    double value;
    const char *name;
};

static int highest_first(const void *left, const void *right)
{
    double one = ((const struct threshold_label *)left)->value;
    double other = ((const struct threshold_label *)right)->value;

    return (one < other) - (one > other);
}

/* Each stands on its line, or as near below it as the one above leaves room. */
static void label_thresholds(FILE *stream, struct scale scale, const struct band *bands,
                             size_t band_count)
{
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(struct threshold_label));
    double y = 0;

    for (const struct band *band = bands; band < bands + band_count; band++) {
        g_array_append_val(labels, ((struct threshold_label){band->sets, band->sets_name}));
        if (band->clears != band->sets) {
            g_array_append_val(labels, ((struct threshold_label){band->clears, band->clears_name}));
        }
    }
    g_array_sort(labels, highest_first);
    for (unsigned i = 0; i < labels->len; i++) {
        struct threshold_label label = g_array_index(labels, struct threshold_label, i);

        y = fmax(y_px(scale, label.value) - 3, y + LABEL_HEIGHT_PX);
        fprintf(stream, "<text class=\"threshold\" x=\"4\" y=\"%.1f\">", y);
        print_for_markup(stream, label.name);
        fprintf(stream, " %.4g</text>", label.value);
    }
}

void draw_curve(const struct time_axis *axis, struct strip strip, const struct band *bands,
                size_t band_count)
{
    struct scale scale = scale_for(strip, bands, band_count);

    open_strip(axis, strip, "curve");
    draw_scale(axis->stream, scale);
    for (size_t i = 0; i < band_count; i++) {
        draw_band(axis->stream, scale, bands[i]);
    }
    label_thresholds(axis->stream, scale, bands, band_count);
    draw_path(axis, strip.trace, scale, NAN);
    fputs("</svg>\n", axis->stream);
}
