/* Draws traces as SVG strips on one time axis. Only the curves stretch with the page: text and
 * line widths keep their size, so a strip reads on a phone as on a laptop. A curve's path has
 * slices for x and the true values for y. */
#pragma once

#include <stdio.h>

#include "views/report/trace.h"

struct time_axis {
    FILE *stream;
    int64_t from_us; /* time zero of the traces */
    int64_t length_us;
    int64_t tick_us;
    const struct trace *unknown; /* each strip is grey where it is 1 */
};

/* The two thresholds of a switch. */
struct band {
    double sets;
    double clears;
    char sets_name[64];
    char clears_name[64];
};

/* `style` is a CSS class. */
struct strip {
    const char *name;
    const char *style;
    const struct trace *trace;
    int height_px;
    bool is_percent; /* its scale runs from 0 to 100, whatever its values */
};

struct time_axis time_axis_over(FILE *stream, int64_t from_us, int64_t to_us);
void draw_time_axis(const struct time_axis *axis);

/* A measured value, on a scale that holds all of it and the bands. */
void draw_curve(const struct time_axis *axis, struct strip strip, const struct band *bands,
                size_t band_count);

/* A state from 0 to `top`, as a logic analyser shows it. */
void draw_lane(const struct time_axis *axis, struct strip strip, int top);

/* A bar wherever the trace is 1, however briefly, and no ink elsewhere. */
void draw_bars(const struct time_axis *axis, struct strip strip);

enum {
    MARKS_MAX = 10,
};

/* Numbers the times from 1, under the last strip. */
void draw_marks(const struct time_axis *axis, const int64_t *times_us, size_t count);
