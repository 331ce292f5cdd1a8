/* Cuts a byte stream into lines, however its reads are split. CR, LF and CRLF each end one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    LINE_BYTES = 320, /* a CAN FD frame with dotted bytes, a time and an interface */
};

/* Starts from all zeroes, but for the first field. */
struct line_splitter {
    char last_character; /* unless NUL, it ends a line too, and is part of it */
    char text[LINE_BYTES];
    size_t length;
    long number;
    bool garbled; /* too long, or not text */
    bool complete;
    bool after_cr;
};

/* Takes bytes from *at, up to `end`. Returns true with a whole line in `text`. */
bool line_splitter_take(struct line_splitter *splitter, const char **at, const char *end);
