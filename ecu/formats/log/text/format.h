/* What a text log asks of each line format. */
#pragma once

#include <stddef.h>

#include "formats/log/common/looping_clock.h"
#include "formats/log/common/reading.h"
#include "formats/log/text/stamps.h"

enum {
    LOG_COLUMNS_MAX = 32,
};

enum line_kind {
    LINE_FRAME,
    LINE_HEADER,  /* no frame, but proof of this format */
    LINE_OTHER,   /* an event or a remark that this format allows */
    LINE_BAD,     /* with a flaw */
    LINE_BAD_ROW, /* the same, although it starts as a comment does */
    LINE_REFUSED, /* with a flaw that makes the whole file unreadable */
};

/* What the lines so far have said about the rest. It starts as zeroes, but for `reading`. */
struct dialect {
    struct log_reading *reading; /* for the request, and for log_warn */
    void *state;                 /* for a format that needs more than the rest */
    const char *flaw;
    bool stamps_are_gaps; /* each counts from the line before */
    int64_t clock_us;
    struct looping_clock looping_clock;
    bool has_header;
    bool has_ended;  /* no line is left */
    bool has_warned; /* of what would be said again at many lines */
    bool decimal;
    char separator;
    char columns[LOG_COLUMNS_MAX + 1]; /* a letter each, which the format chooses */
};

/* Until one knows a line for its own, each format is tried on each line with a fresh dialect. Only
 * `read_line` is needed. */
struct line_format {
    enum line_kind (*read_line)(struct dialect *dialect, const char *line, struct log_entry *entry);
    /* Gives the last line's further entries, one a call, and then false. It is asked again at the
     * end. */
    bool (*read_more)(struct dialect *dialect, struct log_entry *entry);
    void (*clear)(struct dialect *dialect); /* frees the state, which may be NULL */
    int64_t unit_ns; /* of its stamps; 0 if it heeds the request's time_unit_ns itself */
};

extern const struct line_format candump_lines;
extern const struct line_format asc_lines;
extern const struct line_format trc_lines;
extern const struct line_format savvycan_lines;
extern const struct line_format python_can_lines;
extern const struct line_format busmaster_lines;
extern const struct line_format canking_lines;
extern const struct line_format canhacker_lines;

static inline enum line_kind frame_unless(struct dialect *dialect, const char *flaw)
{
    dialect->flaw = flaw;
    return flaw == NULL ? LINE_FRAME : LINE_BAD;
}

static inline bool stamps_are_gaps(const struct dialect *dialect)
{
    enum log_stamps named = dialect->reading->request.stamps;

    return named == STAMPS_AS_FOUND ? dialect->stamps_are_gaps : named == STAMPS_RELATIVE;
}

/* To be called once for every stamp, frame or not. The sum stops short of overflowing. */
static inline int64_t time_of_stamp(struct dialect *dialect, int64_t stamp_us)
{
    if (!stamps_are_gaps(dialect)) {
        return stamp_us;
    }
    if (dialect->clock_us + stamp_us < LOG_TIME_US_MAX &&
        dialect->clock_us + stamp_us > -LOG_TIME_US_MAX) {
        dialect->clock_us += stamp_us;
    }
    return dialect->clock_us;
}

/* The same for a clock that starts again after each period. A step back of up to `slack_us` is not
 * taken for that. */
int64_t time_of_looping_stamp(struct dialect *dialect, int64_t stamp_us, int64_t period_us,
                              int64_t slack_us);
