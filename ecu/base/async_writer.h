/* A stream whose lines a thread writes out, so that a slow reader or disk holds up nothing. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum async_writer_when_full {
    ASYNC_WRITER_DROPS_LINES,
    ASYNC_WRITER_WAITS, /* until a signal is caught */
};

struct async_writer;

/* The descriptor stays the caller's. */
struct async_writer *async_writer_open(int fd, enum async_writer_when_full when_full);
FILE *async_writer_stream(const struct async_writer *writer);

/* Sets the thread to work on the lines so far. Returns the errno of a write that failed, which
 * ends the writing; ENOBUFS once lines have been dropped; else 0. */
int async_writer_flush(struct async_writer *writer);

/* Writes the rest, frees it, and returns as async_writer_flush does. In a hurry, it drops what has
 * not been written after two seconds. */
int async_writer_close(struct async_writer *writer, bool hurry);

/* For work in real time. From here to the program's exit, stderr is such a stream, which drops
 * lines when full. A writer that is opened on its descriptor is this one, so lines keep their
 * order. The exit closes it in a hurry. */
void make_stderr_async(void);
