/* Splits a source into lines, in one fixed buffer. UTF-16 and UTF-32 come out as UTF-8. */
#pragma once

#include <glib.h>

#include "base/encoding.h"
#include "formats/log/common/source.h"
#include "formats/log/text/quick.h"

enum {
    LOG_LINE_BYTES_MAX = 16 * 1024,
    LINES_BUFFER_BYTES = 64 * 1024,
};

struct lines {
    struct source *source;
    char *next; /* what is unread runs from here */
    char *end;  /* to here, where a NUL stands */
    bool ended;
    bool has_line_feeds; /* until one is seen, a carriage return ends a line too */
    bool in_long_line;
    const char *wide_encoding;
    GString *unconverted; /* the start of a wide character that a read has cut */
    char *buffer;
};

/* Without its line feed, and with a NUL after it. It may hold NULs too. */
struct line {
    char *text;
    size_t length;
};

enum lines_step {
    LINES_LINE,
    LINES_TOO_LONG, /* the line is only its start; the rest will be ignored */
    LINES_END,
    LINES_FAILED,
};

/* The bytes that the source has shown (source_peek) tell the encoding. */
bool lines_open(struct lines *lines, struct source *source, struct problem *problem);
void lines_close(struct lines *lines);

/* As source_rewind. */
bool lines_rewind(struct lines *lines, struct problem *problem);

/* A copy of the lines that wait in the buffer, to read ahead in. The caller closes it. */
struct lines lines_preview(const struct lines *lines);

/* A line lasts until the next call. The broken last line of a cut-off gzip file is dropped. */
enum lines_step lines_next(struct lines *lines, struct line *line, struct problem *problem);

/* Waits until `count` lines are unread, or as many as there are or as fit. That may move them. */
bool lines_look_ahead(struct lines *lines, size_t count, struct problem *problem);
