/* Reads a CAN log from start to end, in constant memory. Its format, compression and encoding are
 * told from its content. The reader itself tells the user of bad lines, and shows its progress
 * on a terminal. */
#pragma once

#include "base/problem.h"
#include "formats/log/entry.h"

struct log_request {
    const char *path;  /* "-" for standard input */
    const char *iface; /* only its frames are read; NULL for all */
    bool strict;       /* a line that cannot be read is a problem, not a warning */
};

/* How far the reading has got. */
struct log_position {
    const char *name; /* the path, or "standard input" */
    long line;
    long bad_lines;
};

enum log_step {
    LOG_FRAME, /* remote and error frames too */
    LOG_END,
    LOG_FAILED, /* with a problem; so ends a log that held no readable frame */
};

struct log_reader;

/* The request's texts must outlive the reader. Returns NULL after a problem. */
struct log_reader *log_open(const struct log_request *request, struct problem *problem);

/* Times are as the log gives them, so they can step back; stamps that count from the line before
 * have been added up. */
enum log_step log_read(struct log_reader *reader, struct log_entry *entry, struct problem *problem);

/* It stays up to date until the reader is closed. */
const struct log_position *log_position(const struct log_reader *reader);

/* Takes NULL too. */
void log_close(struct log_reader *reader);
