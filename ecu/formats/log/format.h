/* What the reader asks of each log format. */
#pragma once

#include <stddef.h>

#include "formats/log/entry.h"

enum {
    LOG_COLUMNS_MAX = 32,
};

enum line_kind {
    LINE_FRAME,
    LINE_HEADER,  /* no frame, but proof of this format */
    LINE_OTHER,   /* an event or a remark that this format allows */
    LINE_BAD,     /* with a flaw */
    LINE_REFUSED, /* with a flaw that makes the whole file unreadable */
};

/* What the lines so far have said about the rest. It starts as all zeroes. */
struct dialect {
    const char *flaw;
    bool stamps_are_gaps; /* each counts from the line before */
    int64_t clock_us;
    bool decimal;
    char separator;
    char columns[LOG_COLUMNS_MAX + 1]; /* a letter each, which the format chooses */
};

typedef enum line_kind line_reader(struct dialect *dialect, const char *line,
                                   struct log_entry *entry);

line_reader read_candump_line;
line_reader read_asc_line;
line_reader read_trc_line;
line_reader read_savvycan_line;

static inline enum line_kind frame_unless(struct dialect *dialect, const char *flaw)
{
    dialect->flaw = flaw;
    return flaw == NULL ? LINE_FRAME : LINE_BAD;
}

/* To be called once for every stamp, frame or not. The sum stops short of overflowing. */
static inline int64_t time_of_stamp(struct dialect *dialect, int64_t stamp_us)
{
    if (!dialect->stamps_are_gaps) {
        return stamp_us;
    }
    if (dialect->clock_us < INT64_MAX / 64) {
        dialect->clock_us += stamp_us;
    }
    return dialect->clock_us;
}
