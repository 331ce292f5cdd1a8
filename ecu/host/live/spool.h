/* A stream whose lines a thread writes out, so that a slow reader or disk holds up nothing. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum spool_when_full {
    SPOOL_DROPS_LINES,
    SPOOL_WAITS,
};

struct spool;

/* The descriptor stays the caller's. */
struct spool *spool_open(int fd, enum spool_when_full when_full);
FILE *spool_stream(const struct spool *spool);

/* Sets the thread to work on the lines so far. Returns the errno of a write that failed, which
 * ends the writing; ENOBUFS once lines have been dropped; else 0. */
int spool_flush(struct spool *spool);

/* Writes the rest, frees it, and returns as spool_flush does. In a hurry, it drops what has not
 * been written after two seconds. */
int spool_close(struct spool *spool, bool hurry);
