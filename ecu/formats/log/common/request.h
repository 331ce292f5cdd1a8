/* Which log to read, and how. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)
#define NS_PER_DAY (86400 * NS_PER_S)

enum log_stamps {
    STAMPS_AS_FOUND,
    STAMPS_ABSOLUTE,
    STAMPS_RELATIVE, /* each counts from the line before */
};

struct log_request {
    const char *path;  /* "-" for standard input */
    const char *iface; /* only its frames are read; NULL for all */
    bool strict;       /* a line that cannot be read is a problem, not a warning */
    enum log_stamps stamps;
    int64_t time_unit_ns;    /* of the stamps in a text log; 0 for the format's own */
    const char *time_column; /* of a table of values; NULL to find it */
    long headings_line;      /* likewise; 0 to find it */
};
