/* Makes sense of a log's lines. The first line that a format knows for its own settles the format.
 */
#pragma once

#include "formats/log/text/format.h"
#include "formats/log/text/lines.h"

/* Starts as zeroes, but for the dialect's `reading`. */
struct interpreter {
    const struct line_format *format; /* NULL until it is known */
    struct dialect dialect;
    bool stamp_may_be_gap; /* see stamps.h */
};

/* The flaw of a line above the first that any format knows. */
extern const char title_flaw[];

enum line_kind interpret_line(struct interpreter *interpreter, struct line line,
                              struct log_entry *entry);

void interpreter_clear(struct interpreter *interpreter);
