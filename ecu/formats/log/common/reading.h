/* What the reader asks of each kind of log, and what it gives them to work with. */
#pragma once

#include <glib.h>

#include "formats/log/common/entry.h"
#include "formats/log/common/request.h"
#include "formats/log/common/source.h"

#define NEGATIVE_FIRST_STAMP "its first stamp is negative, so times count from that frame"

enum {
    LOG_MAGIC_BYTES = 8,
    LOG_FLAW_BYTES = 320,
};

/* How far the reading has got. */
struct log_position {
    const char *name; /* the path, or "standard input" */
    long line;        /* in a binary log, the frame's number */
    long bad_lines;
    bool stamps_may_be_gaps; /* they are taken as times, and --stamps could say otherwise */
    int64_t clock_period_us; /* after which the stamps start again, such as a day; else 0 */
    int64_t start_us; /* the Unix time from which the stamps count, if a header says; else 0 */
    bool start_may_be_late; /* it may be that of this file, in a recording whose stamps run on */
};

enum log_step {
    LOG_FRAME, /* remote and error frames too */
    LOG_END,
    LOG_FAILED, /* with a problem; so ends a log that held no readable frame */
};

/* A table's first headings, or its names if it has one row a reading. */
struct table_names {
    GPtrArray *names; /* NULL until they are known */
    GPtrArray *units; /* from a row or column of them; there may be fewer */
    bool are_headings;
};

struct log_reading {
    struct log_request request;
    struct log_position position;
    struct source *source;
    bool is_table;      /* of decoded values: see table.h */
    bool is_of_no_kind; /* its first lines have neither a table nor a frame */
    char date[64];      /* a text log's start, as in "Sat Sep 30 03:06:13.191 pm 2017"; or "" */
    const struct table_column *columns; /* NULL until they are bound */
    struct table_names *wanted_names;   /* to be filled in; or NULL */
    const char *piece;                  /* what a position counts: "line" or "frame" */

    /* Nothing is said until a frame is read, so that a file of the wrong kind gets one error. */
    bool has_frames;
    GPtrArray *held_warnings; /* NULL in a survey, which says nothing */
    long skipped_count;
    long first_skipped_line;
    char first_flaw[LOG_FLAW_BYTES];
};

struct log_format {
    const char *piece;
    /* By at least LOG_MAGIC_BYTES, padded with zeroes if the file is shorter. */
    bool (*starts)(const uint8_t *bytes);
    size_t state_bytes; /* the state starts as zeroes */
    bool (*open)(void *state, struct log_reading *reading, struct problem *problem);
    enum log_step (*read)(void *state, struct log_entry *entry, struct problem *problem);
    void (*close)(void *state); /* after a failed open too */
};

/* Says what was guessed or assumed, after the log's name. */
void log_warn(struct log_reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* These return false under --strict, once there is both a frame and a flaw. log_skip counts the
 * piece at the position as unreadable; log_skip_rest is for a file that is cut off after it. */
bool log_skip(struct log_reading *reading, const char *flaw, struct problem *problem);
bool log_skip_rest(struct log_reading *reading, const char *flaw, struct problem *problem);
bool log_take_first_frame(struct log_reading *reading, struct problem *problem);

/* A format calls it before it gives LOG_END. */
void log_sum_up_skipped(struct log_reading *reading);
